#include "analysis/cpu/missed_time.h"

#include "model/code_catalog.h"

struct thread_samples {
    VECTOR(size_t) missed;
    size_t taken_count, seen_count, moved_count;
};

static name_id exited_name(const struct stack_table *table)
{
    for (name_id id = 0; id < table->names.count; id++) {
        const struct frame_name *name = &table->names.items[id];
        if (name->kind == FRAME_LABEL && strcmp(name->long_name, LABEL_EXITED) == 0)
            return id;
    }
    return NO_ID;
}

static bool ends_in(const struct stack_source *source, const struct sample *sample, name_id name)
{
    return sample->stack != NO_ID && stack_table_leaf_name(&source->table, sample->stack) == name;
}

void missed_time_spread(struct stack_source *source, size_t thread_count)
{
    name_id exited = exited_name(&source->table);
    if (exited == NO_ID)
        return;
    struct sample *samples = source->samples.items;
    g_autofree struct thread_samples *threads = g_new0(struct thread_samples, thread_count);
    for (size_t i = 0; i < source->samples.count; i++) {
        if (ends_in(source, &samples[i], exited))
            vector_push(&threads[samples[i].thread].missed, i);
        else
            threads[samples[i].thread].taken_count++;
    }
    // The last one, which may really be the time since the last tick, stays at the exit.
    for (size_t i = 0; i < source->samples.count; i++) {
        struct thread_samples *thread = &threads[samples[i].thread];
        if (thread->missed.count < 2 || ends_in(source, &samples[i], exited))
            continue;
        size_t due_count = ++thread->seen_count * (thread->missed.count - 1) / thread->taken_count;
        while (thread->moved_count < due_count)
            samples[thread->missed.items[thread->moved_count++]].time_ns = samples[i].time_ns;
    }
    for (size_t i = 0; i < thread_count; i++)
        vector_deinit(&threads[i].missed);
}
