#include "record/probes/call.h"

void call_clear(struct call *call)
{
    g_clear_pointer(&call->place.process, live_process_unref);
    descriptor_unref(call->from);
    descriptor_unref(call->to);
    g_free(call->path);
    *call = (struct call){.sample_data = call->sample_data};
}

void call_deinit(struct call *call)
{
    call_clear(call);
    vector_deinit(&call->sample_data);
}

struct call call_copy(const struct call *call, bool wants_stack)
{
    struct call copy = *call;
    live_process_ref(copy.place.process);
    descriptor_ref(copy.from);
    descriptor_ref(copy.to);
    copy.path = NULL;
    copy.sample = (struct perf_record){0};
    copy.sample_data = (byte_buffer){0};
    if (wants_stack && call_sample(call))
        call_keep_sample(&copy, &call->sample);
    return copy;
}

void call_keep_sample(struct call *call, const struct perf_record *sample)
{
    byte_buffer *data = &call->sample_data;
    data->count = 0;
    vector_reserve(data, sample->chain.size + sample->stack.size + 1);
    buffer_put(data, sample->chain);
    buffer_put(data, sample->stack);
    call->sample = *sample;
    call->sample.text = (struct bytes){0};
    call->sample.chain.data = data->items;
    call->sample.stack.data = data->items + sample->chain.size;
}

const struct perf_record *call_sample(const struct call *call)
{
    bool is_own = bytes_equal(BYTES_OF(call->stack_request), BYTES_OF(call->request));
    return call->sample.type != 0 && is_own ? &call->sample : NULL;
}

struct bytes call_memory(const struct call *call, uint64_t address)
{
    const struct perf_record *sample = call_sample(call);
    if (!sample || address - sample->sample.sp >= sample->stack.size)
        return (struct bytes){0};
    size_t offset = address - sample->sample.sp;
    return (struct bytes){sample->stack.data + offset, sample->stack.size - offset};
}

struct given_path call_path(const struct call *call)
{
    // The kernel gives only the start of a path, if that. .NET and C often have it on the stack.
    uint64_t address = call_argument(call, call->kind.path);
    struct bytes memory = call_memory(call, address);
    if (memory.size > 0 && memchr(memory.data, '\0', memory.size))
        return (struct given_path){g_strdup((const char *)memory.data), true};
    if (!call->path || !*call->path || call->path_address != address)
        return (struct given_path){NULL};
    return (struct given_path){g_strdup(call->path), !g_str_has_suffix(call->path, PATH_GAP)};
}
