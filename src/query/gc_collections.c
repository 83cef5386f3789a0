// The table with a row for each collection.
#include "query/gc_report.h"

#include "analysis/gc/collection_figures.h"
#include "analysis/gc/collection_sizes.h"

enum {
    EVERY_ASPECT = ASPECT_PAUSES | ASPECT_SIZES | ASPECT_CAUSES
};

#define GENERATION_COLUMNS(name, title, rank)                                                      \
    {{name "_bytes", title " MB", COLUMN_MEGABYTES}, ASPECT_SIZES},                                \
        {{name "_survival_percent", "Surv %", COLUMN_PERCENT, rank}, ASPECT_SIZES},                \
    {                                                                                              \
        {name "_fragmentation_percent", "Frag %", COLUMN_PERCENT, (rank) + 2}, ASPECT_SIZES        \
    }

// In the order in which read_row fills them.
static const struct {
    struct column column;
    unsigned aspects;
} columns[] = {
    {{"pid", "PID", COLUMN_ID}, EVERY_ASPECT},
    {{"number", "GC", COLUMN_ID}, EVERY_ASPECT},
    {{"start_ms", "Start ms", COLUMN_TIME}, ASPECT_PAUSES | ASPECT_CAUSES},
    {{"generation", "Gen", COLUMN_ID}, EVERY_ASPECT},
    {{"kind", "Kind", COLUMN_TEXT, 1}, ASPECT_PAUSES},
    {{"reason", "Reason", COLUMN_TEXT}, ASPECT_PAUSES | ASPECT_CAUSES},
    {{"pause_ms", "Pause ms", COLUMN_MS}, ASPECT_PAUSES},
    {{"suspend_ms", "Suspend ms", COLUMN_MS, 4}, ASPECT_PAUSES},
    {{"final_pause_ms", NULL, COLUMN_MS}},
    {{"duration_ms", "Duration ms", COLUMN_MS, 7}, ASPECT_PAUSES},
    {{"interval_ms", NULL, COLUMN_MS}},
    {{"pause_percent", "Paused %", COLUMN_PERCENT, 6}, ASPECT_PAUSES},
    {{"cpu_ms", NULL, COLUMN_MS}},
    {{"cpu_percent", NULL, COLUMN_PERCENT}},

    {{"allocated_bytes", "Alloc MB", COLUMN_MEGABYTES, 5}, ASPECT_PAUSES},
    {{"gen0_allocated_bytes", NULL, COLUMN_MEGABYTES}},
    {{"loh_allocated_bytes", NULL, COLUMN_MEGABYTES}},
    {{"poh_allocated_bytes", NULL, COLUMN_MEGABYTES}},
    {{"allocation_basis", NULL, COLUMN_TEXT}},
    {{"since_ms", NULL, COLUMN_TIME}},
    {{"until_ms", NULL, COLUMN_TIME}},
    {{"allocation_mb_per_s", NULL, COLUMN_COUNT}},
    {{"gen0_allocation_mb_per_s", NULL, COLUMN_COUNT}},

    {{"heap_before_bytes", NULL, COLUMN_MEGABYTES}},
    {{"peak_bytes", "Peak MB", COLUMN_MEGABYTES, 2}, ASPECT_PAUSES},
    {{"heap_after_bytes", "After MB", COLUMN_MEGABYTES}, ASPECT_PAUSES},
    {{"peak_to_after", NULL, COLUMN_COUNT}},
    {{"promoted_bytes", "Promoted MB", COLUMN_MEGABYTES, 3}, ASPECT_PAUSES},
    GENERATION_COLUMNS("gen0", "Gen0", 1),
    GENERATION_COLUMNS("gen1", "Gen1", 1),
    GENERATION_COLUMNS("gen2", "Gen2", 1),
    GENERATION_COLUMNS("loh", "LOH", 2),
    GENERATION_COLUMNS("poh", "POH", 6),
    {{"finalizable_bytes", NULL, COLUMN_MEGABYTES}},
    {{"finalizable_objects", NULL, COLUMN_COUNT}},
    {{"pinned_objects", "Pinned", COLUMN_COUNT, 5}, ASPECT_SIZES},
    {{"pinned_survived_bytes", NULL, COLUMN_MEGABYTES}},
    {{"handles", NULL, COLUMN_COUNT}},

    {{"heaps", "Heaps", COLUMN_COUNT, 3}, ASPECT_CAUSES},
    {{"gen0_budget_bytes", NULL, COLUMN_MEGABYTES}},
    {{"memory_load_percent", "Memory %", COLUMN_PERCENT, 2}, ASPECT_CAUSES},
    {{"method", "Method", COLUMN_TEXT, 1}, ASPECT_CAUSES},
    {{"requested_generation", "Asked", COLUMN_ID}, ASPECT_CAUSES},
    {{"budget_generation", "Budget", COLUMN_ID}, ASPECT_CAUSES},
    {{"conditions", "Conditions", COLUMN_TEXT}, ASPECT_CAUSES},
};

static void conditions_spell(struct gc_report *report, uint32_t conditions)
{
    uint32_t *id = id_map_place(&report->conditions, conditions);
    if (*id == NO_ID) {
        *id = (uint32_t)report->condition_texts.count;
        g_autoptr(GString) text = g_string_new(NULL);
        for (unsigned bit = 0; condition_name(bit); bit++) {
            if (conditions >> bit & 1)
                g_string_append_printf(text, "%s%s", text->len > 0 ? "; " : "",
                                       condition_name(bit));
        }
        vector_push(&report->condition_texts, arena_text(&report->arena, text->str));
    }
}

static struct value *times_read(const struct collection *gc, struct value *values)
{
    static const char *const kinds[COLLECTION_KINDS] = {"blocking", "background", "foreground"};
    *values++ = integer_value(gc->number);
    *values++ = ms_value(gc->pause_start_ns);
    *values++ = integer_value(gc->generation);
    *values++ = text_value(kinds[gc->kind]);
    *values++ = text_value(gc_reason_name(gc->reason));
    *values++ = ms_value(gc->pause_ns);
    *values++ = ms_value(gc->suspend_ns);
    *values++ = gc->kind == COLLECTION_BACKGROUND ? ms_value(gc->final_pause_ns) : UNDEFINED;
    *values++ = ms_value(gc->stop_ns - gc->start_ns);
    *values++ = recorded_value(gc->interval_ms);
    *values++ = recorded_value(gc->pause_percent);
    *values++ = recorded_value(gc->cpu_ms);
    *values++ = ratio_value(100 * gc->cpu_ms, gc->process_cpu_ms);
    return values;
}

static struct value *allocation_values_read(const struct collection *gc, struct value *values)
{
    *values++ = recorded_value(collection_allocated_bytes(gc));
    for (size_t i = 0; i < HEAP_KINDS; i++)
        *values++ = recorded_value(gc->allocated_bytes[i]);
    *values++ = gc_basis_value(gc->allocation_basis);
    *values++ = recorded_value(gc->since_ms);
    *values++ = recorded_value(gc->until_ms);
    *values++ = ratio_value(collection_allocated_bytes(gc) / 1000, gc->interval_ms);
    *values++ = ratio_value(gc->allocated_bytes[HEAP_SMALL] / 1000, gc->interval_ms);
    return values;
}

static struct value if_it_has(const struct collection *gc, unsigned part, struct value value)
{
    return collection_has(gc, part) ? value : NOT_RECORDED;
}

static struct value *sizes_read(const struct collection *gc, struct value *values)
{
    *values++ = recorded_value(collection_before_bytes(gc));
    *values++ = recorded_value(gc->peak_bytes);
    *values++ = integer_value(collection_after_bytes(gc));
    *values++ = ratio_value(gc->peak_bytes, (double)collection_after_bytes(gc));
    *values++ = integer_value(collection_promoted_bytes(gc));
    for (enum generation i = 0; i < GENERATION_COUNT; i++) {
        *values++ = integer_value(gc->sizes[i].after);
        *values++ = if_it_has(gc, HAS_HISTORY, number_value(collection_survival_percent(gc, i)));
        *values++ =
            if_it_has(gc, HAS_HISTORY, number_value(collection_fragmentation_percent(gc, i)));
    }
    // A server that has just added a heap can report an uninitialised size.
    bool is_possible = gc->finalizable_bytes <= collection_after_bytes(gc);
    *values++ = is_possible ? integer_value(gc->finalizable_bytes) : NOT_RECORDED;
    *values++ = integer_value(gc->finalizable_objects);
    *values++ = integer_value(gc->pinned_objects);
    *values++ = if_it_has(gc, HAS_HISTORY, integer_value(gc->pinned_survived_bytes));
    *values++ = integer_value(gc->handles);
    return values;
}

static void causes_read(const struct gc_report *report, const struct collection *gc,
                        struct value *values)
{
    // The runtime sets no budget in a background collection, and does not always read the load.
    *values++ = if_it_has(gc, HAS_SETTINGS, integer_value(gc->heap_count));
    *values++ = if_it_has(gc, HAS_SETTINGS,
                          gc->gen0_budget_bytes ? integer_value(gc->gen0_budget_bytes) : UNDEFINED);
    *values++ =
        if_it_has(gc, HAS_SETTINGS,
                  gc->memory_load_percent ? number_value(gc->memory_load_percent) : UNDEFINED);
    *values++ = if_it_has(gc, HAS_SETTINGS, text_value(gc->is_compacting ? "compact" : "sweep"));
    *values++ = if_it_has(gc, HAS_HISTORY, integer_value(gc->requested_generation));
    *values++ = if_it_has(gc, HAS_HISTORY, integer_value(gc->budget_generation));
    uint32_t text = id_map_get(&report->conditions, gc->conditions);
    *values = if_it_has(gc, HAS_HISTORY, text_value(report->condition_texts.items[text]));
}

static void read_row(const void *state, size_t row, struct value *values)
{
    const struct gc_report *report = state;
    const struct collection *gc = report->collections.items[row];
    *values++ = integer_value(report->trace->processes.items[gc->process].pid);
    values = times_read(gc, values);
    values = allocation_values_read(gc, values);
    values = sizes_read(gc, values);
    causes_read(report, gc, values);
}

void gc_collections_fill(struct gc_report *report, enum gc_aspect aspect, struct result *table)
{
    struct column shown[G_N_ELEMENTS(columns)];
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++) {
        shown[i] = columns[i].column;
        if (!(columns[i].aspects & aspect))
            shown[i].title = NULL;
    }
    gc_columns_add(report, table, shown, G_N_ELEMENTS(shown));
    if (aspect == ASPECT_CAUSES)
        table->main_column = result_column(table, "conditions");
    for (size_t i = 0; i < report->collections.count; i++)
        conditions_spell(report, report->collections.items[i]->conditions);
    table->read_row = read_row;
    table->row_count = report->collections.count;
}
