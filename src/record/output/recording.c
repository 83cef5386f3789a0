#include "record/output/recording.h"

#include "record/clock.h"
#include "record/output/passage.h"

#include <unistd.h>

enum {
    SPARING_BELOW_BYTES = 1000000 // of a segment; a web service's modules take 50 KB
};

static void ring_begin(struct recording *recording, const struct file_header *header,
                       struct recording_settings settings)
{
    ring_init(&recording->ring, recording->file, header, settings.ring_bytes,
              settings.segment_limit_bytes);
    recording->segment_limit_bytes = ring_segment_limit(&recording->ring);
    recording->names.is_sparing = recording->ring.slot_bytes < SPARING_BELOW_BYTES;
    segment_flush(&recording->segment); // the ring writes its own header
    segment_begin_next(&recording->segment);
}

void recording_init(struct recording *recording, struct output_file *file,
                    struct recording_settings settings)
{
    struct file_header header = {moment_at(clock_now_ns()), (uint32_t)sysconf(_SC_NPROCESSORS_CONF),
                                 settings.recorded, settings.cpu_interval_ns};
    *recording = (struct recording){
        .ring_bytes = settings.ring_bytes,
        .file = file,
        .names = {&recording->segment, &recording->warnings, settings.is_attached},
        .cpu_count = header.cpu_count,
        .segment_limit_bytes = settings.segment_limit_bytes,
        .protected_ns = INT64_MAX,
        .end_ns = INT64_MAX,
    };
    struct arena arena = {0};
    struct nettrace_header described = file_header_describe(&header, NULL, &arena);
    segment_init(&recording->segment, &described);
    arena_deinit(&arena);
    waits_init(&recording->waits, &recording->segment, passage_write_event, recording);
    if (file && settings.ring_bytes > 0)
        ring_begin(recording, &header, settings);
}

char *recording_shortfall(const struct recording *recording)
{
    const struct ring *ring = &recording->ring;
    uint64_t room_bytes =
        recording_has_ring(recording) ? output_file_room_bytes(recording->file) : 0;
    if (room_bytes >= ring->slot_count * ring->slot_bytes)
        return NULL;
    return g_strdup_printf(
        "A ring of %g MB does not fit: the file has room for %.1f MB, and recording fails if it "
        "gets that far. Choose a smaller --ring-mb, or another place with -o.",
        (double)ring->size_bytes / 1e6, (double)room_bytes / 1e6);
}

static void entry_discard(void *state G_GNUC_UNUSED,
                          const struct timeline_entry *entry G_GNUC_UNUSED)
{
}

void recording_deinit(struct recording *recording)
{
    timeline_release(&recording->timeline, INT64_MAX, 0, entry_discard, NULL);
    timeline_deinit(&recording->timeline);
    g_clear_pointer(&recording->last_place.process, live_process_unref);
    g_clear_pointer(&recording->anchor, live_process_unref);
    waits_deinit(&recording->waits);
    code_names_deinit(&recording->names);
    segment_deinit(&recording->segment);
    ring_deinit(&recording->ring);
    g_clear_error(&recording->failure);
    intern_table_deinit(&recording->warnings.sentences);
}

bool recording_is_full(const struct recording *recording)
{
    return timeline_size_bytes(&recording->timeline) > HELD_LIMIT_BYTES;
}

static bool failure_check(const struct recording *recording, GError **error)
{
    return !recording->failure || fail_with(error, "%s", recording->failure->message);
}

uint64_t recording_written_bytes(const struct recording *recording)
{
    return recording->written_bytes;
}

uint64_t recording_kept_bytes(const struct recording *recording)
{
    return recording_has_ring(recording) ? ring_kept_bytes(&recording->ring)
                                         : recording->written_bytes;
}

void recording_protect(struct recording *recording, int64_t time_ns)
{
    recording->protected_ns = MIN(recording->protected_ns, time_ns);
}

bool recording_is_closed(const struct recording *recording)
{
    return recording->is_closed;
}

void recording_end_window(struct recording *recording, int64_t time_ns)
{
    recording->end_ns = MIN(recording->end_ns, time_ns);
}

void recording_mark(struct recording *recording, struct place place, struct live_process *anchor,
                    const char *text)
{
    if (!place.process) {
        recording->anchor = recording->anchor ?: live_process_ref(anchor);
        place.process = recording->last_place.process ?: recording->anchor;
        place.tid = place.process->pid;
    }
    g_auto(byte_buffer) payload = {0};
    segment_text_encode(text, &payload);
    struct recorded_type *type =
        segment_known_type(&recording->segment, PROVIDER_PERFGLASS, PERFGLASS_MARK, 0);
    timeline_add(&recording->timeline,
                 &(struct timeline_entry){place, type, .payload = buffer_bytes(&payload)});
}

bool recording_write(struct recording *recording, int64_t until_ns, GError **error)
{
    passage_release(recording, until_ns);
    passage_write_warnings(recording);
    passage_store(recording);
    return failure_check(recording, error);
}

// A ring that stays as it is loses nothing, so this is no failure.
static void ring_finish(struct recording *recording)
{
    g_autoptr(GError) error = NULL;
    if (ring_unroll(&recording->ring, &error) || recording->ring.header.dropped_bytes == 0)
        return;
    warnings_add(&recording->warnings,
                 "The ring could not be copied into time order (%s). perfglass reads it in order; "
                 "PerfView does not. Leave room on the disk for twice --ring-mb.",
                 error->message);
    passage_write_warnings(recording);
    passage_store(recording);
    g_clear_error(&recording->failure);
}

bool recording_finish(struct recording *recording, struct live_process *process, const char *reason,
                      GError **error)
{
    passage_release(recording, INT64_MAX);
    struct place place = recording->last_place;
    if (!place.process)
        place = (struct place){process, process->pid};
    if (!recording->is_closed)
        place.time_ns = MAX(place.time_ns, MIN(clock_now_ns(), recording->end_ns));
    passage_enter(recording, place);
    passage_write_warnings(recording);
    segment_write_text(&recording->segment, place, PERFGLASS_RECORDING_STOP, reason);
    passage_store(recording);
    if (recording_has_ring(recording) && !recording->failure)
        ring_finish(recording);
    return failure_check(recording, error);
}
