#include "analysis/alloc/births.h"

#include "base/text.h"

#include <math.h>

enum {
    // Counts are multiples of one over this, so that a death cancels its birth exactly.
    COUNT_STEPS = 1024
};

struct birth_process {
    bool has_samples, has_faulty_ticks;
    int64_t first_fault_ns;
};

void births_deinit(struct births *births)
{
    vector_deinit(&births->details);
    intern_table_deinit(&births->type_names);
    vector_deinit(&births->processes);
}

size_t births_add(struct births *births, const struct event *event,
                  const struct allocation *allocation)
{
    process_id id = births->scan->trace->threads.items[event->thread].process;
    vector_extend_to(&births->processes, id + 1);
    struct birth_process *process = &births->processes.items[id];
    process->has_samples |= !allocation->is_tick;
    if (allocation->bytes < 0 &&
        (!process->has_faulty_ticks || event->time_ns < process->first_fault_ns)) {
        process->has_faulty_ticks = true;
        process->first_fault_ns = event->time_ns;
    }

    uint32_t type = intern_bytes(&births->type_names, allocation->type_name);
    uint32_t stack = scan_stack(births->scan, event);
    vector_push(&births->details, (struct birth){type, allocation->heap, allocation->is_tick});
    vector_push(&births->source->counts, (double)allocation->object_bytes);
    vector_push(&births->source->samples,
                (struct sample){event->time_ns, allocation->bytes, stack, event->thread});
    return births->details.count - 1;
}

static const struct birth_process *process_of(const struct births *births, size_t index)
{
    thread_id thread = births->source->samples.items[index].thread;
    return &births->processes.items[births->scan->trace->threads.items[thread].process];
}

bool birth_counts(const struct births *births, size_t index)
{
    return !births->details.items[index].is_tick || !process_of(births, index)->has_samples;
}

// By type; NO_ID for the one without a name.
static frame_id *type_frames_new(const struct births *births)
{
    frame_id *frames = g_new(frame_id, births->type_names.values.count + 1);
    struct arena texts = {0};
    for (size_t i = 0; i < births->type_names.values.count; i++) {
        const char *name = text_from_utf16(&texts, births->type_names.values.items[i]);
        frames[i] =
            *name ? stack_table_label(&births->source->table, arena_printf(&texts, "Type %s", name))
                  : NO_ID;
    }
    arena_deinit(&texts);
    return frames;
}

static void labels_add(const struct births *births)
{
    struct stack_table *table = &births->source->table;
    g_autofree frame_id *type_frames = type_frames_new(births);
    frame_id large = stack_table_label(table, "LargeObject");
    frame_id young = stack_table_label(table, "DiedYoung");
    for (size_t i = 0; i < births->details.count; i++) {
        struct birth birth = births->details.items[i];
        stack_id *stack = &births->source->samples.items[i].stack;
        if (type_frames[birth.type] != NO_ID)
            *stack = stack_table_join(table, *stack, type_frames[birth.type]);
        if (birth.heap == HEAP_LARGE)
            *stack = stack_table_join(table, *stack, large);
        if (birth.died_young)
            *stack = stack_table_join(table, *stack, young);
    }
}

static const char *estimate_text(bool has_ticks, bool lacks_sizes, struct arena *arena)
{
    if (!has_ticks)
        return "Bytes and object counts are estimated from a random sample, about one in every "
               "100 KB.";
    return arena_printf(
        arena,
        "Each 100 KB is charged to the one object that crossed the line, which misjudges types "
        "that are allocated in a fixed cycle; .NET 10 can sample at random. %s",
        lacks_sizes ? "This runtime gives no object sizes, so counts are of ticks, not of objects."
                    : "Counts are estimated objects.");
}

void births_name(struct births *births)
{
    struct stack_source *source = births->source;
    bool has_ticks = false, lacks_sizes = false;
    for (size_t i = 0; i < births->details.count; i++) {
        struct sample *sample = &source->samples.items[i];
        struct birth birth = births->details.items[i];
        const struct birth_process *process = process_of(births, i);
        if (birth.is_tick && process->has_faulty_ticks &&
            sample->time_ns >= process->first_fault_ns)
            sample->metric = tick_bytes_clamp(sample->metric, birth.heap);
        double size = source->counts.items[i];
        source->counts.items[i] =
            size > 0 ? round(sample->metric / size * COUNT_STEPS) / COUNT_STEPS : 1;
        if (birth_counts(births, i)) {
            has_ticks |= birth.is_tick;
            lacks_sizes |= size == 0;
        }
    }
    source->count_title = lacks_sizes ? NULL : "Objects";
    source->estimate = estimate_text(has_ticks, lacks_sizes, &source->arena);
    address_stacks_resolve(&births->scan->stacks, births->scan->trace, ROOTS_TRUSTED, source);
    labels_add(births);
}
