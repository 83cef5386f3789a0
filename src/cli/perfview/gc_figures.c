#include "cli/perfview/gc_figures.h"

static const struct figure {
    const char *label, *column;
    const char *unit; // NULL for a count
    double divisor;
} figures[] = {
    {"Count", "count"},
    {"Induced Count", "induced"},
    {"Pause Time Total", "total_pause_ms", "ms", 1},
    {"Pause Time Mean", "mean_pause_ms", "ms", 1},
    {"Pause Time P95", "p95_pause_ms", "ms", 1},
    {"Pause Time Max", "max_pause_ms", "ms", 1},
    {"Promoted", "promoted_bytes", "MB", 1e6},
};

// In the order of each process's rows in the table of generations.
static const char *const generations[] = {"Gen0", "Gen1", "Gen2", "All"};

const struct result *summary_part(const struct result *answer, const char *name)
{
    for (size_t i = 0; i < answer->parts.count; i++) {
        if (g_strcmp0(answer->parts.items[i].name, name) == 0)
            return answer->parts.items[i].table;
    }
    return NULL;
}

// A mean over all processes could hide the one that a threshold is there to catch. A generation
// that was never collected gives 0.
static double highest_of(const struct result *table, size_t generation, const char *column)
{
    g_autofree struct value *values = g_new(struct value, table->columns.count);
    double highest = 0;
    for (size_t row = generation; row < table->row_count; row += G_N_ELEMENTS(generations)) {
        result_read_row(table, row, values);
        struct value value = values[result_column(table, column)];
        if (value_has_order(value))
            highest = MAX(highest, (double)value_magnitude(value));
    }
    return highest;
}

static void figure_print(const struct result *table, size_t generation, const struct figure *figure,
                         FILE *out)
{
    fprintf(out, "%s %s: ", generations[generation], figure->label);
    if (!table)
        fputs("not recorded\n", out);
    else if (figure->unit)
        fprintf(out, "%.3f %s\n", highest_of(table, generation, figure->column) / figure->divisor,
                figure->unit);
    else
        fprintf(out, "%.0f\n", highest_of(table, generation, figure->column));
}

void gc_figures_print(const struct result *answer, FILE *out)
{
    const struct result *table = summary_part(answer, "generations");
    size_t process_count = table ? table->row_count / G_N_ELEMENTS(generations) : 0;
    if (process_count > 1)
        fprintf(out, "\nEach figure below is the highest of %zu processes; /Process chooses one.\n",
                process_count);
    for (size_t generation = 0; generation < G_N_ELEMENTS(generations); generation++) {
        fputc('\n', out);
        for (size_t i = 0; i < G_N_ELEMENTS(figures); i++)
            figure_print(table, generation, &figures[i], out);
    }
}
