#include "record/runtime/runtime_stream.h"

#include "record/clock.h"
#include "record/target/proc_files.h"

#include <errno.h>
#include <unistd.h>

#define UNSENT_NS (NS_PER_SECOND / 2) // well over what a killed runtime takes with it

enum {
    READ_BYTES = 128 << 10,
    COSTLY_STACKS_PER_SECOND = 30000,
};

static void on_header(void *state, const struct nettrace_header *header)
{
    struct runtime_stream *stream = state;
    stream->is_usable =
        header->pointer_size == sizeof(uint64_t) && header->ticks_per_second == NS_PER_SECOND;
    if (!stream->is_usable) {
        warnings_add(&stream->recording->warnings,
                     "The events of %s are left out: its runtime is not a 64-bit one on Linux's "
                     "monotonic clock.",
                     stream->process->name);
    }
}

static void on_metadata(void *state, struct nettrace_metadata *metadata)
{
    struct runtime_stream *stream = state;
    struct recorded_type *type = segment_type(&stream->recording->segment, metadata);
    metadata->sink_data = type;
    // Every session describes the process.
    bool is_left_out = (type->identity.provider == PROVIDER_EVENTPIPE && stream->session > 0) ||
                       session_plan_share(stream->plan, stream->session, metadata) == SHARE_NOTHING;
    metadata->is_wanted = stream->is_usable && !is_left_out &&
                          !event_is(type->identity, PROVIDER_CLR, CLR_ENTRY_POINT_START);
}

static void entry_point_note(struct live_process *process, const struct nettrace_delivery *delivery,
                             const struct clr_entry_point_fields *fields)
{
    const struct live_mapping *mapping =
        address_space_find(&process->space, fields->EntryPoint.number, delivery->event.ticks);
    if (mapping)
        code_file_load(mapping->file);
    managed_code_add_entry_point(&process->managed, fields, !mapping || mapping->file->pe);
}

// Gives whether the event belongs in the file. Entry points reach it as symbols, if sampled.
static bool code_note(struct runtime_stream *stream, const struct recorded_type *type,
                      const struct nettrace_delivery *delivery)
{
    union {
        struct clr_method_fields method;
        struct clr_module_fields module;
        struct clr_entry_point_fields entry_point;
    } fields;
    const struct event_schema *schema = type->identity.schema;
    uint32_t id = type->metadata.event_id;
    bool is_about_code = id == CLR_METHOD_LOAD || id == CLR_METHOD_UNLOAD ||
                         id == CLR_MODULE_LOAD || id == CLR_MODULE_UNLOAD || id == CLR_ENTRY_POINT;
    if (!is_about_code ||
        !layout_decode(schema->layout, recorded_payload(type, delivery->event.payload), &fields))
        return true;

    struct managed_code *code = &stream->process->managed;
    if (id == CLR_ENTRY_POINT) {
        entry_point_note(stream->process, delivery, &fields.entry_point);
    } else if (id == CLR_METHOD_LOAD) {
        managed_code_add_method(code, &fields.method, delivery);
    } else if (id == CLR_METHOD_UNLOAD) {
        managed_code_remove_method(code, &fields.method, delivery->event.ticks);
        live_process_forget_addresses(stream->process);
    } else if (id == CLR_MODULE_LOAD) {
        managed_code_add_module(code, fields.module.ModuleID.number, delivery);
        static const uint16_t web[] = u"Microsoft.AspNetCore.";
        struct bytes path = fields.module.ModuleILPath.text;
        stream->has_loaded_module = true;
        stream->has_loaded_web_server |=
            memmem(path.data, path.size, web, sizeof web - sizeof *web) != NULL;
    } else {
        managed_code_remove_module(code, fields.module.ModuleID.number, delivery->event.ticks);
    }
    return id != CLR_ENTRY_POINT;
}

static void stack_count(struct runtime_stream *stream, int64_t time_ns)
{
    if (time_ns > stream->second_start_ns + NS_PER_SECOND) {
        stream->second_start_ns = time_ns;
        stream->stacks_in_second = 0;
    }
    if (++stream->stacks_in_second == COSTLY_STACKS_PER_SECOND) {
        warnings_add(&stream->recording->warnings,
                     "%s logged over 30,000 events with stacks in a second. Each costs it some "
                     "microseconds, which inflates the CPU time of the code that logs them; "
                     "`--profile cpu` alone has no such cost.",
                     stream->process->name);
    }
}

static uint32_t our_tid(struct runtime_stream *stream, uint64_t inner)
{
    struct live_process *process = stream->process;
    if (inner != 0 && id_map_get(&process->tid_by_inner, inner) == NO_ID)
        proc_thread_ids_read(process->pid, &process->tid_by_inner);
    uint32_t *tid = id_map_place(&process->tid_by_inner, inner);
    if (*tid == NO_ID && inner != 0)
        warnings_add(
            &stream->recording->warnings,
            "%s is in a PID namespace, and some of its threads ended before their ids were known. "
            "Their events are not joined with their samples and waits.",
            process->name);
    return *tid = *tid != NO_ID ? *tid : (uint32_t)inner;
}

// A runtime in a PID namespace, as in a container, gives the ids that it sees.
static void entry_add_with_our_tids(struct runtime_stream *stream, struct timeline_entry entry)
{
    entry.place.tid = our_tid(stream, entry.place.tid);
    g_auto(byte_buffer) payload = {0};
    struct clr_contention_start_fields fields;
    if (event_has_layout(entry.type->identity, &clr_contention_start_layout) &&
        entry.type->metadata.version == 2 &&
        layout_decode(&clr_contention_start_layout, recorded_payload(entry.type, entry.payload),
                      &fields)) {
        buffer_put(&payload,
                   (struct bytes){entry.payload.data, entry.payload.size - sizeof(uint64_t)});
        buffer_put_unsigned(&payload, our_tid(stream, fields.LockOwnerThreadID.number),
                            sizeof(uint64_t));
        entry.payload = buffer_bytes(&payload);
    }
    timeline_add(&stream->recording->timeline, &entry);
}

static void on_event(void *state, const struct nettrace_delivery *delivery)
{
    struct runtime_stream *stream = state;
    struct recorded_type *type = delivery->metadata->sink_data;
    const struct nettrace_event *event = &delivery->event;
    if (type->identity.provider == PROVIDER_CLR && !code_note(stream, type, delivery))
        return;
    const struct session_plan *plan = stream->plan;
    bool has_stack = plan->sessions[stream->session].wants_stacks &&
                     (!plan->filters_stacks ||
                      session_plan_share(plan, stream->session, delivery->metadata) == SHARE_ALL);
    struct timeline_entry entry = {
        .place = {stream->process, (uint32_t)delivery->thread->tid, event->cpu, event->ticks},
        .type = type,
        .activity = event->activity,
        .stack = has_stack ? event->stack : (struct bytes){0},
        .payload = event->payload,
    };
    if (entry.stack.size > 0 && type->identity.provider != PROVIDER_CLR_SAMPLER)
        stack_count(stream, event->ticks);
    if (stream->process->has_inner_ids)
        entry_add_with_our_tids(stream, entry);
    else
        timeline_add(&stream->recording->timeline, &entry);
}

void runtime_stream_init(struct runtime_stream *stream, struct recording *recording,
                         struct live_process *process, const struct session_plan *plan,
                         size_t session)
{
    *stream = (struct runtime_stream){
        .recording = recording,
        .process = live_process_ref(process),
        .reader = nettrace_reader_new(
            (struct nettrace_sink){on_header, on_metadata, NULL, on_event, stream}),
        .plan = plan,
        .session = session,
    };
    process->has_inner_ids = proc_has_inner_ids(process->pid);
    if (session == 0)
        process->managed.complete_until_ns = INT64_MAX;
}

static void names_end(struct runtime_stream *stream, int64_t time_ns)
{
    int64_t *complete_until_ns = &stream->process->managed.complete_until_ns;
    if (stream->session == 0)
        *complete_until_ns = MIN(*complete_until_ns, time_ns);
}

void runtime_stream_deinit(struct runtime_stream *stream)
{
    if (!nettrace_reader_progress(stream->reader)->has_ended)
        names_end(stream, clock_now_ns() - UNSENT_NS);
    nettrace_reader_free(stream->reader);
    live_process_unref(stream->process);
}

bool runtime_stream_read(struct runtime_stream *stream, int fd)
{
    ssize_t count = read(fd, nettrace_reader_room(stream->reader, READ_BYTES), READ_BYTES);
    if (count < 0 && errno == EAGAIN)
        return true;
    // A stream that breaks off is that of a process that was killed, which is no fault of ours.
    if (count <= 0)
        return false;
    g_autoptr(GError) error = NULL;
    if (!nettrace_reader_take(stream->reader, count, &error)) {
        warnings_add(&stream->recording->warnings, "The event stream of %s cannot be read: %s.",
                     stream->process->name, error->message);
        return false;
    }
    const struct nettrace_progress *progress = nettrace_reader_progress(stream->reader);
    uint64_t lost_events = progress->lost_events + progress->damaged_events;
    stream->recording->lost_events += lost_events - stream->lost_events;
    stream->process->managed.lost_events += lost_events - stream->lost_events;
    stream->lost_events = lost_events;
    if (lost_events > 0)
        names_end(stream, INT64_MIN);
    return !progress->has_ended;
}

int64_t runtime_stream_reached_ns(const struct runtime_stream *stream)
{
    return nettrace_reader_progress(stream->reader)->last_ticks;
}
