#include "record/probes/standing_call.h"

#include "record/clock.h"
#include "record/target/proc_files.h"

struct standing_call {
    struct call_request request;
    struct descriptor *from, *to;
    struct blocked_stack stack;
    int64_t seen_ns;
};

// The file has "running", or the call's number and arguments: see proc(5).
static struct call_request request_read(uint32_t pid, uint32_t tid)
{
    g_autofree char *name = g_strdup_printf("task/%u/syscall", tid);
    g_autofree char *text = proc_file_read(pid, name, NULL);
    if (!text || !g_ascii_isdigit(*text))
        return (struct call_request){UINT64_MAX};
    char *rest;
    struct call_request request = {g_ascii_strtoull(text, &rest, 10)};
    for (size_t i = 0; i < CALL_ARGUMENTS; i++)
        request.arguments[i] = g_ascii_strtoull(rest, &rest, 16);
    return request;
}

static struct descriptor *argument_find(struct descriptor_table *table,
                                        const struct call_request *request, unsigned position)
{
    return position > 0 ? descriptor_table_use(table, (int)request->arguments[position - 1], 0)
                        : NULL;
}

struct standing_call *standing_call_read(struct descriptor_table *table, uint32_t tid)
{
    struct call_request request = request_read(table->pid, tid);
    struct call_kind kind = call_kind_of(request.number);
    if (kind.action != CALL_TRANSFER && kind.action != CALL_SOCKET_TRANSFER)
        return NULL;
    struct standing_call *standing = g_new0(struct standing_call, 1);
    *standing = (struct standing_call){request, argument_find(table, &request, kind.from),
                                       argument_find(table, &request, kind.to)};
    blocked_stack_read(&standing->stack, table->pid, tid);
    g_clear_pointer(&standing->stack.kernel_frames, g_free);
    // If it has returned by now, its exit is before this time.
    standing->seen_ns = clock_now_ns();
    return standing;
}

void standing_call_free(struct standing_call *standing)
{
    descriptor_unref(standing->from);
    descriptor_unref(standing->to);
    blocked_stack_deinit(&standing->stack);
    g_free(standing);
}

void standing_call_resume(struct standing_call *standing, uint64_t number, struct place place,
                          struct call *call)
{
    if (number != standing->request.number || place.time_ns < standing->seen_ns)
        return;
    call->place = place;
    live_process_ref(place.process);
    call->start_ns = standing->seen_ns;
    call->request = call->stack_request = standing->request;
    call->kind = call_kind_of(number);
    call->from = descriptor_ref(standing->from);
    call->to = descriptor_ref(standing->to);

    struct kernel_frames unused = {0};
    struct perf_record sample;
    if (blocked_stack_as_sample(&standing->stack, place, &unused, &sample)) {
        sample.type = PERF_RECORD_SAMPLE;
        call_keep_sample(call, &sample);
    }
    kernel_frames_deinit(&unused);
}
