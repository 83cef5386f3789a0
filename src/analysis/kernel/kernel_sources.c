#include "analysis/kernel/kernel_sources.h"

#include "analysis/kernel/kernel_work.h"
#include "analysis/kernel/work_frames.h"
#include "base/text.h"
#include "model/scan.h"
#include "model/thread_roots.h"

#include <inttypes.h>

#define NO_STACK "STACK (lost)"

struct work_question {
    uint32_t topic;
    enum metric_unit unit;
    const char *clock, *count_title;
    bool counts_released;
    const char *remark;
};

struct work_log {
    const struct work_question *question;
    struct scan *scan;
    struct stack_source *source;
    VECTOR(kernel_work_reader *) readers; // by event type
    struct intern_table kinds; // the UTF-16 operation, subject and error, each with its terminator
    VECTOR(uint32_t) kind_by_sample;
    byte_buffer key;
    uint64_t unfinished_count, misfit_count;
    bool has_partial_path;
};

static uint32_t kind_intern(struct work_log *log, const struct kernel_work *work)
{
    const struct bytes texts[] = {work->operation, work->subject, work->error};
    log->key.count = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        buffer_put(&log->key, texts[i]);
        buffer_put_unsigned(&log->key, 0, 2);
    }
    return intern_bytes(&log->kinds, buffer_bytes(&log->key));
}

static struct work_words kind_words(const struct work_log *log, uint32_t kind, struct arena *arena)
{
    struct cursor in = cursor_over(log->kinds.values.items[kind]);
    struct work_words words;
    words.operation = text_from_utf16(arena, cursor_utf16z(&in));
    words.subject = text_from_utf16(arena, cursor_utf16z(&in));
    words.error = text_from_utf16(arena, cursor_utf16z(&in));
    return words;
}

static void on_work(void *state, const struct event *event)
{
    struct work_log *log = state;
    const struct work_question *question = log->question;
    struct kernel_work work;
    if (!log->readers.items[event->type->index](event, &work)) {
        log->misfit_count++;
        return;
    }
    struct sample sample = {event->time_ns,
                            (double)(question->counts_released ? work.released : work.amount),
                            .thread = event->thread};
    if (question->topic == RECORDED_MMAP && sample.metric == 0)
        return;
    if (question->unit == UNIT_MS) { // it may have begun before what a ring has kept
        int64_t duration_ns = MIN(work.duration_ns, MAX(event->time_ns, 0));
        sample.time_ns -= duration_ns;
        sample.metric = (double)duration_ns / NS_PER_MS;
    }
    sample.stack = scan_stack(log->scan, event);
    log->unfinished_count += work.is_unfinished;
    vector_push(&log->kind_by_sample, kind_intern(log, &work));
    vector_push(&log->source->samples, sample);
}

static void on_loss(void *state, const struct event *event)
{
    struct work_log *log = state;
    struct perfglass_loss_fields fields;
    if (event_decode(event, &fields) &&
        recorded_parse(text_from_utf16(&log->scan->arena, fields.Sources.text)) &
            log->question->topic)
        log->source->lost_kernel_events += fields.Count.number;
}

static event_handler *subscribe(void *state, const struct event_type *type)
{
    struct work_log *log = state;
    if (event_has_layout(type->identity, &perfglass_loss_layout))
        return on_loss;
    vector_extend_to(&log->readers, type->index + 1);
    log->readers.items[type->index] = kernel_work_reader_of(type, log->question->topic);
    return log->readers.items[type->index] ? on_work : NULL;
}

// Counts of different things do not add up, so a source has one counter: by default, the first by
// name.
static bool counter_choose(struct work_log *log, const char *wanted, GError **error)
{
    struct stack_source *source = log->source;
    g_autoptr(GString) names = g_string_new(NULL);
    uint32_t chosen = NO_ID;
    const char *chosen_name = NULL;
    for (uint32_t kind = 0; kind < log->kinds.values.count; kind++) {
        const char *name = kind_words(log, kind, &source->arena).subject;
        g_string_append_printf(names, "%s%s", kind > 0 ? ", " : "", name);
        if (wanted ? g_ascii_strcasecmp(name, wanted) == 0
                   : g_strcmp0(chosen_name ?: "~", name) > 0)
            chosen = kind, chosen_name = name;
    }
    if (names->len == 0)
        return true;
    if (!chosen_name)
        return fail_usage(error, "this trace has no sample of the counter '%s', only of %s",
                          wanted ?: "", names->str);
    size_t kept = 0;
    for (size_t i = 0; i < source->samples.count; i++) {
        if (log->kind_by_sample.items[i] == chosen) {
            source->samples.items[kept] = source->samples.items[i];
            log->kind_by_sample.items[kept++] = chosen;
        }
    }
    source->samples.count = kept;
    source->clock = chosen_name;
    source->counters = arena_text(&source->arena, names->str);
    return true;
}

// Gives how many samples have no stack.
static uint64_t stacks_name(struct work_log *log, const struct trace *trace)
{
    struct stack_table *table = &log->source->table;
    g_autoptr(stack_namer) namer =
        stack_namer_new(&log->scan->stacks, trace, kernel_root_check(trace), table);
    g_autofree struct work_frames *frames = g_new0(struct work_frames, log->kinds.values.count + 1);
    struct arena texts = {0};
    for (uint32_t kind = 0; kind < log->kinds.values.count; kind++) {
        struct work_words words = kind_words(log, kind, &texts);
        frames[kind] = work_frames_make(table, log->question->topic, words);
        log->has_partial_path |=
            g_str_has_prefix(words.subject, PATH_GAP) || g_str_has_suffix(words.subject, PATH_GAP);
    }
    arena_deinit(&texts);
    uint64_t stackless_count = 0;
    for (size_t i = 0; i < log->source->samples.count; i++) {
        struct sample *sample = &log->source->samples.items[i];
        uint32_t kind = log->kind_by_sample.items[i];
        stackless_count += sample->stack == NO_ID;
        sample->stack = sample->stack == NO_ID
                            ? stack_table_join(table, NO_ID, stack_table_label(table, NO_STACK))
                            : stack_namer_name(namer, sample->stack, sample->time_ns);
        for (size_t k = 0; k < frames[kind].count; k++)
            sample->stack = stack_table_join(table, sample->stack, frames[kind].frames[k]);
    }
    return stackless_count;
}

bool trace_has_kernel_topic(const struct trace *trace, uint32_t topic)
{
    for (size_t i = 0; i < trace->event_types.count; i++) {
        if (kernel_work_reader_of(trace->event_types.items[i], topic))
            return true;
    }
    return trace->recorded & topic;
}

static void count_tell(GString *remark, uint64_t count, const char *what)
{
    if (count > 0)
        g_string_append_printf(remark, "%s%s: %" PRIu64 " in the whole trace.",
                               remark->len > 0 ? " " : "", what, count);
}

static void source_finish(struct work_log *log, const struct trace *trace)
{
    const struct work_question *question = log->question;
    struct stack_source *source = log->source;
    g_autoptr(GString) remark = g_string_new(source->samples.count > 0 ? question->remark : NULL);
    count_tell(remark, stacks_name(log, trace), "Events whose stack was not kept, under " NO_STACK);
    if (question->unit == UNIT_MS)
        count_tell(remark, log->unfinished_count,
                   "Calls that had not returned when their thread or the recording ended");
    count_tell(remark, log->misfit_count, "Events that could not be decoded, and are left out");
    if (log->has_partial_path)
        g_string_append_printf(remark,
                               "%sA path with " PATH_GAP
                               " is known only in part, and may stand for several files.",
                               remark->len > 0 ? " " : "");
    thread_roots_add(source, trace, NULL);
    source->remark = remark->len > 0 ? arena_text(&source->arena, remark->str) : NULL;
    source->duration_ns = trace->duration_ns;
    source->metric_is_span = question->unit == UNIT_MS;
    source->count_title = question->count_title;
    if (trace_has_kernel_topic(trace, question->topic))
        return;
    g_autofree char *name = recorded_spell(question->topic);
    source->not_recorded = arena_printf(
        &source->arena,
        "This trace does not have %s. `perfglass run --kernel-events %s` records that.",
        question->clock, question->topic == RECORDED_CPU_COUNTERS ? "cycles" : name);
}

static bool build(const struct work_question *question, struct trace *trace,
                  const struct source_options *options, struct stack_source **source,
                  GError **error)
{
    g_auto(scan) pass = {trace};
    g_autoptr(stack_source) built = stack_source_new(question->unit);
    built->clock = question->clock;
    struct work_log log = {question, &pass, built};
    scan_add(&pass, (struct event_subscriber){subscribe, &log}, SCAN_BY_THREAD);
    bool is_built = scan_run(&pass, error) && (question->topic != RECORDED_CPU_COUNTERS ||
                                               counter_choose(&log, options->counter, error));
    if (is_built) {
        source_finish(&log, trace);
        *source = g_steal_pointer(&built);
    }
    vector_deinit(&log.readers);
    intern_table_deinit(&log.kinds);
    vector_deinit(&log.kind_by_sample);
    vector_deinit(&log.key);
    return is_built;
}

#define SOURCE(name, ...)                                                                          \
    bool name##_source_build(struct trace *trace, const struct source_options *options,            \
                             struct stack_source **source, GError **error)                         \
    {                                                                                              \
        return build(&(struct work_question){__VA_ARGS__}, trace, options, source, error);         \
    }

SOURCE(page_faults, RECORDED_PAGE_FAULTS, UNIT_COUNT, "page faults")
SOURCE(file_io, RECORDED_FILE_IO, UNIT_BYTES, "file I/O", "Calls")
SOURCE(file_time, RECORDED_FILE_IO, UNIT_MS, "time in file I/O", "Calls")
SOURCE(disk_io, RECORDED_DISK_IO, UNIT_BYTES, "disk I/O", "Requests",
       .remark = "Writes that wait in the page cache reach the disk later, from the kernel's own "
                 "threads, unless the program syncs them.")
SOURCE(network_io, RECORDED_NETWORK_IO, UNIT_BYTES, "network I/O", "Calls")
SOURCE(network_time, RECORDED_NETWORK_IO, UNIT_MS, "time in network I/O", "Calls",
       .remark = "Asynchronous I/O waits outside these calls; see --source task-time.")
SOURCE(mmap, RECORDED_MMAP, UNIT_BYTES, "bytes mapped", "Calls",
       .remark = "These are addresses, not memory in use. To leave out those that were mapped "
                 "without any access, exclude 'Mapping: Reserved'.")
SOURCE(munmap, RECORDED_MMAP, UNIT_BYTES, "bytes unmapped", "Calls", .counts_released = true)
SOURCE(syscalls, RECORDED_SYSCALLS, UNIT_MS, "time in system calls", "Calls")
SOURCE(cpu_counter, RECORDED_CPU_COUNTERS, UNIT_COUNT, "a counter's events")
