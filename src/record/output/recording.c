#include "record/output/recording.h"

#include "model/recorded.h"
#include "record/clock.h"

#include <inttypes.h>
#include <unistd.h>

enum {
    HELD_LIMIT_BYTES = 12 << 20
};

static void start_time_set(struct nettrace_header *header)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    header->start_ticks = clock_now_ns();
    header->start_utc = (__typeof__(header->start_utc)){
        g_date_time_get_year(now),
        g_date_time_get_month(now),
        g_date_time_get_day_of_week(now) % 7, // Sunday is 0
        g_date_time_get_day_of_month(now),
        g_date_time_get_hour(now),
        g_date_time_get_minute(now),
        g_date_time_get_second(now),
        g_date_time_get_microsecond(now) / 1000,
    };
}

static void event_write(void *state, const struct timeline_entry *entry);

void recording_init(struct recording *recording, struct output_file *file,
                    struct recording_settings settings)
{
    g_autofree char *recorded = recorded_spell(settings.recorded);
    g_autofree char *page_size = g_strdup_printf("%d", getpagesize());
    g_autofree char *interval = g_strdup_printf("%" PRId64, settings.cpu_interval_ns);
    struct nettrace_key keys[] = {
        {"SystemPageSize", page_size},
        {RECORDING_KEY_VERSION, PERFGLASS_VERSION},
        {RECORDING_KEY_RECORDED, recorded},
        {RECORDING_KEY_INTERVAL, interval},
    };
    struct nettrace_header header = {
        .ticks_per_second = NS_PER_SECOND,
        .pointer_size = sizeof(uint64_t),
        .cpu_count = (uint32_t)sysconf(_SC_NPROCESSORS_CONF),
        .keys = keys,
        .key_count = G_N_ELEMENTS(keys) - (settings.cpu_interval_ns == 0),
    };
    start_time_set(&header);

    *recording = (struct recording){
        .file = file,
        .names = {&recording->segment, &recording->warnings},
        .cpu_count = header.cpu_count,
        .segment_limit_bytes = settings.segment_limit_bytes,
    };
    segment_init(&recording->segment, &header);
    waits_init(&recording->waits, &recording->segment, event_write, recording);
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
    waits_deinit(&recording->waits);
    code_names_deinit(&recording->names);
    segment_deinit(&recording->segment);
    intern_table_deinit(&recording->warnings.sentences);
}

bool recording_is_full(const struct recording *recording)
{
    return timeline_size_bytes(&recording->timeline) > HELD_LIMIT_BYTES;
}

static void place_enter(struct recording *recording, struct place place)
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

static void event_write(void *state, const struct timeline_entry *entry)
{
    struct recording *recording = state;
    struct place place = entry->place;
    // A process that did nothing that we saw stays out of the file.
    if (!*place.process->is_pid_written &&
        event_is(entry->type->identity, PROVIDER_UNIVERSAL_SYSTEM, UNIVERSAL_PROCESS_EXIT))
        return;
    if (place.cpu >= recording->cpu_count) // PerfView refuses the runtime's -1 for "unknown"
        place.cpu = 0;

    place_enter(recording, place);
    if (G_UNLIKELY(place.process->space.replaced.count > 0))
        address_space_forget_before(&place.process->space, place.time_ns);
    code_names_write(&recording->names, place, entry->stack);
    segment_write(&recording->segment, place, entry->type,
                  (struct nettrace_event){.activity = entry->activity,
                                          .stack = entry->stack,
                                          .payload = entry->payload});
    code_names_note(&recording->names, place.process, entry->type, entry->payload);
}

static void entry_write(void *state, const struct timeline_entry *entry)
{
    struct recording *recording = state;
    if (entry->kind == ENTRY_EVENT)
        event_write(recording, entry);
    else
        waits_take(&recording->waits, entry);
    if (entry->kind == ENTRY_THREAD_END)
        live_process_drop_thread(entry->place.process, entry->place.tid);
}

static void pending_write(struct recording *recording, int64_t until_ns)
{
    if (recording->segment_bytes >= recording->segment_limit_bytes) {
        segment_begin_next(&recording->segment);
        recording->segment_bytes = recording->written_warnings = 0;
    }
    nettrace_writer_add_lost(recording->segment.writer, recording->lost_events);
    recording->lost_events = 0;
    timeline_release(&recording->timeline, until_ns, HELD_LIMIT_BYTES / 2, entry_write, recording);
    waits_write_open(&recording->waits, recording->last_place.time_ns);
}

static void warnings_write(struct recording *recording)
{
    const struct intern_table *sentences = &recording->warnings.sentences;
    while (recording->last_place.process && recording->written_warnings < sentences->values.count) {
        place_enter(recording, recording->last_place);
        segment_write_text(&recording->segment, recording->last_place, PERFGLASS_WARNING,
                           interned_text(sentences, (uint32_t)recording->written_warnings++));
    }
}

static bool blocks_store(struct recording *recording, GError **error)
{
    struct bytes blocks = nettrace_writer_flush(recording->segment.writer);
    recording->segment_bytes += blocks.size;
    recording->written_bytes += blocks.size;
    return !recording->file || output_file_append(recording->file, blocks, error);
}

uint64_t recording_written_bytes(const struct recording *recording)
{
    return recording->written_bytes;
}

uint64_t recording_kept_bytes(const struct recording *recording)
{
    return recording->written_bytes;
}

void recording_mark(struct recording *recording, struct place place, struct live_process *anchor,
                    const char *text)
{
    if (!place.process) {
        place.process = recording->last_place.process ?: anchor;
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
    pending_write(recording, until_ns);
    warnings_write(recording);
    return blocks_store(recording, error);
}

bool recording_finish(struct recording *recording, struct live_process *process, const char *reason,
                      GError **error)
{
    pending_write(recording, INT64_MAX);
    struct place place = recording->last_place;
    if (!place.process)
        place = (struct place){process, process->pid};
    place.time_ns = clock_now_ns();
    place_enter(recording, place);
    warnings_write(recording);
    segment_write_text(&recording->segment, place, PERFGLASS_RECORDING_STOP, reason);
    return blocks_store(recording, error);
}
