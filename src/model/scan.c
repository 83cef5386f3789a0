#include "model/scan.h"

enum {
    RELEASE_EVERY_BYTES = 1 << 20,
    // Far more than a runtime writes between the points at which it promises that all is in order.
    HELD_LIMIT_BYTES = 64 << 20,
};

struct scan_client {
    struct event_subscriber subscriber;
    enum scan_order order;
};

struct receiver {
    event_handler *handler; // NULL ends a list
    void *state;
};

struct scan_route {
    struct receiver *at_once, *by_time;
    bool holds_stacks;
};

void scan_deinit(struct scan *scan)
{
    address_stacks_deinit(&scan->stacks);
    vector_deinit(&scan->clients);
    vector_deinit(&scan->routes);
    time_order_deinit(&scan->order);
    arena_deinit(&scan->arena);
}

void scan_add(struct scan *scan, struct event_subscriber subscriber, enum scan_order order)
{
    vector_push(&scan->clients, (struct scan_client){subscriber, order});
}

static void deliver(const struct receiver *receivers, const struct event *event)
{
    for (; receivers->handler; receivers++)
        receivers->handler(receivers->state, event);
}

static void on_released(void *state, const struct event *event)
{
    deliver(((struct scan *)state)->routes.items[event->type->index].by_time, event);
}

static void on_event(void *state, const struct event *event)
{
    struct scan *scan = state;
    const struct scan_route *route = &scan->routes.items[event->type->index];
    deliver(route->at_once, event);
    if (!route->by_time->handler)
        return;
    time_order_hold(&scan->order, event, route->holds_stacks ? scan_stack(scan, event) : NO_ID);
    size_t size_bytes = time_order_size_bytes(&scan->order);
    if (size_bytes < scan->release_at_bytes)
        return;
    time_order_release(&scan->order, scan->trace->settled_ns,
                       size_bytes < HELD_LIMIT_BYTES ? SIZE_MAX : HELD_LIMIT_BYTES / 2, on_released,
                       scan);
    // A release looks at all that is held, so the more stays, the longer the next must wait.
    size_bytes = time_order_size_bytes(&scan->order);
    scan->release_at_bytes = MIN(2 * size_bytes + RELEASE_EVERY_BYTES, HELD_LIMIT_BYTES);
}

static void route_fill(struct scan *scan, struct scan_route *route, const struct event_type *type)
{
    struct receiver *at_once = route->at_once =
        arena_new(&scan->arena, struct receiver, scan->clients.count + 1);
    struct receiver *by_time = route->by_time =
        arena_new(&scan->arena, struct receiver, scan->clients.count + 1);
    for (size_t i = 0; i < scan->clients.count; i++) {
        const struct scan_client *client = &scan->clients.items[i];
        void *state = client->subscriber.state;
        struct receiver receiver = {client->subscriber.subscribe(state, type), state};
        if (!receiver.handler)
            continue;
        *(client->order == SCAN_BY_THREAD ? at_once++ : by_time++) = receiver;
        route->holds_stacks |= client->order == SCAN_BY_TIME_WITH_STACKS;
    }
}

static event_handler *subscribe(void *state, const struct event_type *type)
{
    struct scan *scan = state;
    vector_extend_to(&scan->routes, type->index + 1);
    struct scan_route *route = &scan->routes.items[type->index];
    if (!route->at_once)
        route_fill(scan, route, type);
    return route->at_once->handler || route->by_time->handler ? on_event : NULL;
}

bool scan_run(struct scan *scan, GError **error)
{
    if (!trace_scan(scan->trace, &(struct event_subscriber){subscribe, scan}, error))
        return false;
    time_order_release(&scan->order, INT64_MAX, 0, on_released, scan);
    return true;
}
