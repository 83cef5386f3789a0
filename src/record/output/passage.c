#include "record/output/passage.h"

#include "record/clock.h"

#define LONGEST_SILENCE_NS (NS_PER_SECOND / 2)

enum {
    STORE_BYTES = 256 << 10,  // the most that a full disk costs of what was ready for it
    REMEMBERED_LIMIT = 50000, // symbols and threads, of which a segment keeps track
};

void passage_enter(struct recording *recording, struct place place)
{
    if (segment_enter(&recording->segment, place))
        code_names_enter(&recording->names, place);
    if (place.time_ns < recording->last_place.time_ns)
        return;
    if (place.process != recording->last_place.process) {
        g_clear_pointer(&recording->last_place.process, live_process_unref);
        live_process_ref(place.process);
    }
    recording->last_place = place;
}

void passage_write_event(void *state, const struct timeline_entry *entry)
{
    struct recording *recording = state;
    struct place place = entry->place;
    // A process that did nothing that we saw stays out of the file.
    if (!*place.process->is_pid_written && entry->kind == ENTRY_EVENT &&
        event_is(entry->type->identity, PROVIDER_UNIVERSAL_SYSTEM, UNIVERSAL_PROCESS_EXIT))
        return;
    if (place.cpu >= recording->cpu_count) // PerfView refuses the runtime's -1 for "unknown"
        place.cpu = 0;

    passage_enter(recording, place);
    if (G_UNLIKELY(place.process->space.replaced.count > 0))
        address_space_forget_before(&place.process->space, place.time_ns);
    code_names_write(&recording->names, place, entry->stack);
    if (entry->kind == ENTRY_NAMES)
        return;
    segment_write(&recording->segment, place, entry->type,
                  (struct nettrace_event){.activity = entry->activity,
                                          .stack = entry->stack,
                                          .payload = entry->payload});
    code_names_note(&recording->names, place, entry->type, entry->payload);
    if (nettrace_writer_pending_bytes(recording->segment.writer) >= STORE_BYTES)
        passage_store(recording);
}

void passage_write_warnings(struct recording *recording)
{
    const struct intern_table *sentences = &recording->warnings.sentences;
    while (recording->last_place.process && recording->written_warnings < sentences->values.count) {
        passage_enter(recording, recording->last_place);
        segment_write_text(&recording->segment, recording->last_place, PERFGLASS_WARNING,
                           interned_text(sentences, (uint32_t)recording->written_warnings++));
    }
}

void passage_store(struct recording *recording)
{
    struct bytes blocks = segment_flush(&recording->segment);
    recording->written_bytes += blocks.size;
    if (recording->failure)
        return;
    if (recording_has_ring(recording))
        ring_append(&recording->ring, blocks, &recording->failure);
    else if (recording->file)
        output_file_append(recording->file, blocks, &recording->failure);
}

// One copy of a wait is enough for a ring, so it is repeated halfway to being dropped. The repeats
// take at most half of a segment.
static void ring_waits_repeat(struct recording *recording)
{
    uint32_t number = recording->segment.number, slot_count = recording->ring.slot_count;
    uint32_t oldest_left =
        waits_repeat_open(&recording->waits, recording->last_place.time_ns,
                          number - MIN(number, slot_count / 2), recording->segment_limit_bytes / 2);
    if (oldest_left < number && number - oldest_left >= slot_count)
        warnings_add(&recording->warnings,
                     "Some threads that waited all along are missing, since the ring is too small "
                     "to list them. A larger --ring-mb has room for them.");
}

static void ring_close(struct recording *recording)
{
    recording->is_closed = true;
    warnings_add(&recording->warnings,
                 "The delay after the trigger was cut short, to leave most of the ring to what "
                 "came before it. A larger --ring-mb has room for more of both.");
}

static void segment_cut(struct recording *recording)
{
    struct ring *ring = &recording->ring;
    passage_store(recording);
    if (recording_has_ring(recording) && !recording->failure) {
        if (ring_would_crowd_out(ring, recording->protected_ns)) {
            ring_close(recording);
            return;
        }
        int64_t time_ns = MAX(recording->last_place.time_ns, ring->header.start.time_ns);
        if (segment_size_bytes(&recording->segment) > 2 * ring->slot_bytes ||
            ring_is_oversized(ring))
            warnings_add(
                &recording->warnings,
                "The ring is so small that it holds little but names and cannot keep to its size. "
                "Repeating the names costs CPU time. Choose a larger --ring-mb.");
        ring_begin_segment(ring, time_ns, &recording->failure);
        recording->segment_limit_bytes = ring_segment_limit(ring);
    }
    segment_begin_next(&recording->segment);
    recording->written_warnings = 0;
    if (recording_has_ring(recording))
        ring_waits_repeat(recording);
    else
        waits_repeat_open(&recording->waits, recording->last_place.time_ns,
                          recording->segment.number - 1, UINT64_MAX);
}

// At its exit a thread gets samples for what was missed over its whole life, of which a ring may
// hold only the end.
static bool is_from_before_window(struct recording *recording, const struct timeline_entry *entry)
{
    static const uint64_t exited = LABEL_FOR_EXITED;
    if (!bytes_start_with(entry->stack, BYTES_OF(exited)))
        return false;
    struct place place = entry->place;
    int64_t first_ns = live_process_thread(place.process, place.tid)->first_written_ns;
    int64_t start_ns = recording->ring.header.start.time_ns;
    if (first_ns == 0 || first_ns >= MIN(start_ns, place.time_ns))
        return false;
    recording->exited_share +=
        (double)MAX(place.time_ns - start_ns, 0) / (double)(place.time_ns - first_ns);
    if (recording->exited_share < 1)
        return true;
    recording->exited_share--;
    return false;
}

static bool is_ours(const struct timeline_entry *entry, uint32_t event_id)
{
    return entry->kind == ENTRY_EVENT &&
           event_is(entry->type->identity, PROVIDER_PERFGLASS, event_id);
}

// Ends the segment if the entry would not fit, and gives whether to write the entry.
static bool ring_admit(struct recording *recording, const struct timeline_entry *entry)
{
    if (is_from_before_window(recording, entry))
        return false;
    uint64_t size_bytes =
        segment_size_bytes(&recording->segment) + entry->stack.size + entry->payload.size;
    if (size_bytes > recording->segment_limit_bytes && !recording->is_closed)
        segment_cut(recording);
    return !recording->is_closed ||
           (entry->place.time_ns <= recording->last_place.time_ns &&
            (is_ours(entry, PERFGLASS_MARK) || is_ours(entry, PERFGLASS_STUCK)));
}

static bool describes_recording(const struct timeline_entry *entry)
{
    if (entry->kind != ENTRY_EVENT)
        return entry->kind == ENTRY_NAMES;
    enum provider provider = entry->type->identity.provider;
    return provider == PROVIDER_PERFGLASS || provider == PROVIDER_EVENTPIPE ||
           provider == PROVIDER_CLR_RUNDOWN;
}

// A look at threads that comes after the end tells of those that were already still at the end.
static bool stuck_move(struct timeline_entry *entry, int64_t end_ns, byte_buffer *payload)
{
    struct perfglass_stuck_fields fields;
    uint64_t late_ns = (uint64_t)(entry->place.time_ns - end_ns);
    layout_decode(&perfglass_stuck_layout, recorded_payload(entry->type, entry->payload), &fields);
    if (fields.StillNs.number > 0 && fields.StillNs.number <= late_ns)
        return false;
    fields.StillNs.number -= MIN(fields.StillNs.number, late_ns);
    layout_encode(&perfglass_stuck_layout, &fields, payload);
    entry->payload = buffer_bytes(payload);
    entry->place.time_ns = end_ns;
    return true;
}

static void entry_admit(void *state, const struct timeline_entry *entry)
{
    struct recording *recording = state;
    struct timeline_entry at_end;
    if (G_UNLIKELY(entry->place.time_ns > recording->end_ns)) {
        if (!describes_recording(entry))
            return;
        at_end = *entry;
        at_end.place.time_ns = MAX(recording->end_ns, recording->last_place.time_ns);
        entry = &at_end;
    }
    if (!recording_has_ring(recording) || ring_admit(recording, entry)) {
        if (entry->kind == ENTRY_EVENT || entry->kind == ENTRY_NAMES) {
            passage_write_event(recording, entry);
            passage_write_warnings(recording);
        } else {
            waits_take(&recording->waits, entry);
        }
    }
    if (entry->kind == ENTRY_THREAD_END)
        live_process_drop_thread(entry->place.process, entry->place.tid);
}

static void entry_write(void *state, const struct timeline_entry *entry)
{
    const struct recording *recording = state;
    int64_t last_ns = recording->last_place.time_ns;
    int64_t end_ns = recording->is_closed ? last_ns : MAX(recording->end_ns, last_ns);
    if (G_LIKELY(entry->place.time_ns <= end_ns || !is_ours(entry, PERFGLASS_STUCK))) {
        entry_admit(state, entry);
        return;
    }
    g_auto(byte_buffer) payload = {0};
    struct timeline_entry moved = *entry;
    if (stuck_move(&moved, end_ns, &payload))
        entry_admit(state, &moved);
}

static bool is_segment_over(const struct recording *recording)
{
    const struct segment *segment = &recording->segment;
    return segment_size_bytes(segment) >= recording->segment_limit_bytes ||
           segment->thread_count + code_names_symbol_count(&recording->names) > REMEMBERED_LIMIT;
}

static uint64_t waits_limit_bytes(const struct recording *recording)
{
    return recording_has_ring(recording) && !recording->is_closed ? recording->segment_limit_bytes
                                                                  : UINT64_MAX;
}

// Readers end open waits at the last event. While every thread waits, one wait is repeated, so that
// a file that is read now, or left by a kill, shows how long they have lasted.
static void silence_break(struct recording *recording, int64_t time_ns)
{
    if (time_ns >= recording->end_ns ||
        time_ns < recording->last_place.time_ns + LONGEST_SILENCE_NS)
        return;
    if (segment_size_bytes(&recording->segment) >= waits_limit_bytes(recording))
        segment_cut(recording);
    if (!recording->is_closed)
        waits_repeat_open(&recording->waits, time_ns, recording->segment.number, 0);
}

void passage_release(struct recording *recording, int64_t until_ns)
{
    if (!recording_has_ring(recording) && is_segment_over(recording))
        segment_cut(recording);
    timeline_release(&recording->timeline, until_ns, HELD_LIMIT_BYTES / 2, entry_write, recording);
    while (!waits_write_open(&recording->waits, recording->last_place.time_ns,
                             waits_limit_bytes(recording)))
        segment_cut(recording);
    silence_break(recording, until_ns);
    // Losses are noticed before the events around them are written, so they go last.
    if (!recording->is_closed)
        nettrace_writer_add_lost(recording->segment.writer, recording->lost_events);
    recording->lost_events = recording->lost_hits = 0;
}
