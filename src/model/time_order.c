#include "model/time_order.h"

// Its data is the activity, if it has one, and then the payload.
struct held_event {
    const struct event_type *type; // NULL once it has been handed on
    int64_t time_ns;
    thread_id thread;
    uint32_t cpu, stack;
    uint32_t data_offset, payload_size;
    bool has_activity;
};

// Events that follow one another in time order. Runs are long, so merging them beats sorting.
struct event_run {
    int64_t time_ns; // of the next
    size_t next, end;
};

static const struct event_activity no_activity;

void time_order_deinit(struct time_order *order)
{
    vector_deinit(&order->events);
    vector_deinit(&order->data);
    vector_deinit(&order->spare_data);
    vector_deinit(&order->runs);
}

void time_order_hold(struct time_order *order, const struct event *event, uint32_t stack)
{
    bool has_activity = memcmp(event->activity, &no_activity, sizeof no_activity) != 0;
    vector_push(&order->events, (struct held_event){event->type, event->time_ns, event->thread,
                                                    event->cpu, stack, (uint32_t)order->data.count,
                                                    (uint32_t)event->payload.size, has_activity});
    if (has_activity)
        buffer_put(&order->data, BYTES_OF(*event->activity));
    buffer_put(&order->data, event->payload);
}

size_t time_order_size_bytes(const struct time_order *order)
{
    return order->events.count * sizeof(struct held_event) + order->data.count;
}

static size_t data_size(const struct held_event *held)
{
    return held->has_activity * sizeof no_activity + held->payload_size;
}

static bool comes_first(const struct event_run *a, const struct event_run *b)
{
    return a->time_ns != b->time_ns ? a->time_ns < b->time_ns : a->next < b->next;
}

// The runs are a heap, with the earliest on top.
static void run_sink(struct time_order *order, size_t at)
{
    struct event_run *runs = order->runs.items, run = runs[at];
    for (size_t child; (child = 2 * at + 1) < order->runs.count; at = child) {
        child += child + 1 < order->runs.count && comes_first(&runs[child + 1], &runs[child]);
        if (!comes_first(&runs[child], &run))
            break;
        runs[at] = runs[child];
    }
    runs[at] = run;
}

static void runs_find(struct time_order *order)
{
    const struct held_event *events = order->events.items;
    order->runs.count = 0;
    for (size_t i = 0; i < order->events.count; i++) {
        if (i == 0 || events[i].time_ns < events[i - 1].time_ns)
            vector_push(&order->runs, (struct event_run){events[i].time_ns, i, i});
        order->runs.items[order->runs.count - 1].end++;
    }
    for (size_t i = order->runs.count / 2; i-- > 0;)
        run_sink(order, i);
}

static void event_hand_on(const struct time_order *order, struct held_event *held,
                          event_handler *handler, void *state)
{
    const uint8_t *data = order->data.items ? order->data.items + held->data_offset : NULL;
    handler(
        state,
        &(struct event){
            .type = held->type,
            .time_ns = held->time_ns,
            .thread = held->thread,
            .cpu = held->cpu,
            .activity = held->has_activity ? (const struct event_activity *)data : &no_activity,
            .payload = {held->has_activity ? data + sizeof no_activity : data, held->payload_size},
            .stack.memo = &held->stack,
        });
    held->type = NULL;
}

static void handed_on_drop(struct time_order *order)
{
    byte_buffer data = order->spare_data;
    data.count = 0;
    size_t kept = 0;
    for (size_t i = 0; order->runs.count > 0 && i < order->events.count; i++) {
        struct held_event held = order->events.items[i];
        if (!held.type)
            continue;
        size_t offset = data.count;
        if (order->data.items)
            buffer_put(&data,
                       (struct bytes){order->data.items + held.data_offset, data_size(&held)});
        held.data_offset = (uint32_t)offset;
        order->events.items[kept++] = held;
    }
    order->events.count = kept;
    order->spare_data = order->data;
    order->data = data;
}

void time_order_release(struct time_order *order, int64_t until_ns, size_t keep_bytes,
                        event_handler *handler, void *state)
{
    runs_find(order);
    size_t size_bytes = time_order_size_bytes(order);
    struct event_run *first = order->runs.items;
    while (order->runs.count > 0 && (first->time_ns <= until_ns || size_bytes > keep_bytes)) {
        struct held_event *held = &order->events.items[first->next++];
        size_bytes -= sizeof *held + data_size(held);
        event_hand_on(order, held, handler, state);
        if (first->next < first->end)
            first->time_ns = held[1].time_ns;
        else
            *first = order->runs.items[--order->runs.count];
        run_sink(order, 0);
    }
    handed_on_drop(order);
}
