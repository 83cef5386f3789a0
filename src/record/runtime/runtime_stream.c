#include "record/runtime/runtime_stream.h"

#include "analysis/cpu/runtime_sampler.h"
#include "record/clock.h"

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
                     live_process_title(stream->process));
    } else if (stream->marks_start) {
        struct place place = {stream->process, stream->process->pid, 0,
                              inner_view_time_ns(stream->view, header->start_ticks)};
        struct recorded_type *type = segment_known_type(
            &stream->recording->segment, PROVIDER_PERFGLASS, PERFGLASS_RUNTIME_EVENTS, 0);
        timeline_add(&stream->recording->timeline, &(struct timeline_entry){place, type});
    }
}

static bool is_wanted(const struct runtime_stream *stream, const struct recorded_type *type)
{
    const struct session_plan *plan = stream->plan;
    enum provider provider = type->identity.provider;
    if (stream->session == SESSION_BRIEF)
        return provider == PROVIDER_CLR_RUNDOWN || provider == PROVIDER_CLR_SAMPLER;
    // Every session describes the process at its stop, which readers take for the end of events.
    if (provider == PROVIDER_EVENTPIPE)
        return stream->session == session_plan_main(plan);
    return session_plan_share(plan, stream->session, &type->metadata) != SHARE_NOTHING &&
           !event_is(type->identity, PROVIDER_CLR, CLR_ENTRY_POINT_START);
}

static void on_metadata(void *state, struct nettrace_metadata *metadata)
{
    struct runtime_stream *stream = state;
    metadata->sink_data = segment_type(&stream->recording->segment, metadata);
    metadata->is_wanted = stream->is_usable && is_wanted(stream, metadata->sink_data);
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
                     live_process_title(stream->process));
    }
}

static bool keeps_stack(const struct runtime_stream *stream, const struct nettrace_metadata *event)
{
    const struct session_plan *plan = stream->plan;
    return stream->session != SESSION_BRIEF && plan->sessions[stream->session].wants_stacks &&
           (!plan->filters_stacks || session_plan_share(plan, stream->session, event) == SHARE_ALL);
}

// A runtime says this to all its sessions whenever one stops, another tool's too.
static void description_hold(struct runtime_stream *stream, struct timeline_entry entry)
{
    stream->description_payload.count = 0;
    buffer_put(&stream->description_payload, entry.payload);
    entry.payload = buffer_bytes(&stream->description_payload);
    entry.stack = (struct bytes){0};
    stream->description = entry;
}

static void entry_take(struct runtime_stream *stream, struct timeline_entry entry,
                       const struct nettrace_event *event)
{
    enum provider provider = entry.type->identity.provider;
    if (entry.stack.size > 0 && provider != PROVIDER_CLR_SAMPLER)
        stack_count(stream, event->ticks);
    if (provider == PROVIDER_EVENTPIPE) {
        description_hold(stream, entry);
    } else if (provider == PROVIDER_CLR_SAMPLER && stream->session == SESSION_BRIEF) {
        bool is_external = runtime_sample_is_external(&(struct event){.payload = event->payload});
        still_threads_see(stream->still, entry.place,
                          is_external ? event->stack : (struct bytes){0});
    } else {
        timeline_add(&stream->recording->timeline, &entry);
    }
}

static void on_event(void *state, const struct nettrace_delivery *as_sent)
{
    struct runtime_stream *stream = state;
    struct nettrace_delivery delivery = *as_sent;
    struct nettrace_event *event = &delivery.event;
    event->ticks = inner_view_time_ns(stream->view, event->ticks);
    struct recorded_type *type = delivery.metadata->sink_data;
    if (type->identity.provider == PROVIDER_CLR &&
        !code_event_take(stream->process, type, &delivery, &stream->news))
        return;
    if (type->identity.provider == PROVIDER_CLR_RUNDOWN && !stream->copies_rundown) {
        stream->has_rundown = true;
        if (!code_rundown_take(stream->process, type, &delivery, &stream->news))
            return;
    }
    struct timeline_entry entry = {
        .place = {stream->process, (uint32_t)delivery.thread->tid, event->cpu, event->ticks},
        .type = type,
        .activity = event->activity,
        .stack = keeps_stack(stream, delivery.metadata) ? event->stack : (struct bytes){0},
        .payload = event->payload,
    };
    inner_view_translate_tids(stream->view, &entry);
    entry_take(stream, entry, event);
}

static bool is_for_names(const struct runtime_stream *stream)
{
    return stream->session == 0 && session_plan_has_names(stream->plan);
}

void runtime_stream_open(struct runtime_stream *stream)
{
    stream->reader =
        nettrace_reader_new((struct nettrace_sink){on_header, on_metadata, NULL, on_event, stream});
    if (is_for_names(stream))
        stream->process->managed.complete_until_ns = INT64_MAX;
}

static void names_end(struct runtime_stream *stream, int64_t time_ns)
{
    int64_t *complete_until_ns = &stream->process->managed.complete_until_ns;
    if (is_for_names(stream) || stream->awaits_rundown)
        *complete_until_ns = MIN(*complete_until_ns, time_ns);
}

void runtime_stream_close(struct runtime_stream *stream)
{
    struct timeline *timeline = &stream->recording->timeline;
    bool is_whole = runtime_stream_is_whole(stream);
    if (stream->awaits_rundown && !(is_whole && stream->has_rundown))
        names_end(stream, INT64_MIN);
    else if (!is_whole)
        names_end(stream, clock_now_ns() - UNSENT_NS);
    if (is_whole && stream->description.type)
        timeline_add(timeline, &stream->description);
    if (stream->awaits_rundown || stream->has_rundown)
        code_rundown_end((struct place){stream->process, stream->process->pid, 0,
                                        runtime_stream_reached_ns(stream)},
                         timeline);
    vector_deinit(&stream->description_payload);
    nettrace_reader_free(stream->reader);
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
                     live_process_title(stream->process), error->message);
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

bool runtime_stream_is_whole(const struct runtime_stream *stream)
{
    return nettrace_reader_progress(stream->reader)->has_ended;
}

int64_t runtime_stream_reached_ns(const struct runtime_stream *stream)
{
    return inner_view_time_ns(stream->view, nettrace_reader_progress(stream->reader)->last_ticks);
}
