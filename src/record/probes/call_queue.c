#include "record/probes/call_queue.h"

enum {
    STACKS_LIMIT_BYTES = 24 << 20,
    HELD_LIMIT_BYTES = 48 << 20,
};

struct held_call {
    struct call call;
    int64_t ready_ns;
};

static size_t held_size(const struct held_call *held)
{
    return sizeof *held + held->call.sample_data.capacity;
}

void call_queue_add(struct call_queue *queue, const struct call *call)
{
    enum call_action action = call->kind.action;
    bool has_events =
        action < CALL_OPEN || (action == CALL_OPEN && queue->recorded & RECORDED_FILE_IO);
    int64_t ready_ns = MAX(action == CALL_OPEN ? 0 : descriptor_ready_ns(call->from),
                           descriptor_ready_ns(call->to));
    if (!has_events || ready_ns == 0 || queue->held_bytes > HELD_LIMIT_BYTES) {
        call_events_write(call, queue->recorded, queue->output);
        return;
    }
    call_events_write(call, queue->recorded & RECORDED_SYSCALLS, queue->output);
    struct held_call *held = g_new(struct held_call, 1);
    *held = (struct held_call){call_copy(call, queue->held_bytes < STACKS_LIMIT_BYTES), ready_ns};
    queue->held_bytes += held_size(held);
    g_queue_push_tail(&queue->held, held);
}

void call_queue_advance(struct call_queue *queue, int64_t time_ns, bool is_last)
{
    for (struct held_call *held;
         (held = g_queue_peek_head(&queue->held)) && (is_last || held->ready_ns <= time_ns);) {
        g_queue_pop_head(&queue->held);
        if (held->call.from)
            descriptor_settle(held->call.from, time_ns, queue->peers);
        if (held->call.to)
            descriptor_settle(held->call.to, time_ns, queue->peers);
        call_events_write(&held->call, queue->recorded & ~RECORDED_SYSCALLS, queue->output);
        queue->held_bytes -= held_size(held);
        call_deinit(&held->call);
        g_free(held);
    }
}
