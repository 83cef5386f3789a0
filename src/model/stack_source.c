#include "model/stack_source.h"

struct stack_source *stack_source_new(enum metric_unit unit)
{
    struct stack_source *source = g_new0(struct stack_source, 1);
    source->unit = unit;
    return source;
}

void stack_source_free(struct stack_source *source)
{
    if (!source)
        return;
    stack_table_deinit(&source->table);
    vector_deinit(&source->samples);
    vector_deinit(&source->counts);
    vector_deinit(&source->name_totals);
    vector_deinit(&source->classes);
    vector_deinit(&source->sample_classes);
    vector_deinit(&source->thread_roots);
    arena_deinit(&source->arena);
    g_free(source);
}
