#include "cli/perfview/report_files.h"

#include "cli/commands.h"
#include "cli/perfview/csv_layouts.h"
#include "cli/perfview/file_names.h"
#include "cli/perfview/gc_figures.h"
#include "cli/perfview/html_page.h"
#include "export/data_output.h"

#include <inttypes.h>

// Writes the table as CSV, or without one the answer as a page.
static bool file_write(const char *path, struct result *table, const struct result *answer,
                       const char *trace_path, GError **error)
{
    g_autofree char *text = NULL;
    size_t size_bytes = 0;
    FILE *out = open_memstream(&text, &size_bytes);
    if (table)
        print_csv(table, out, NULL); // which fails only for streamed rows
    else
        html_page_print(answer, trace_path, out);
    fclose(out);
    // It holds text from the trace, and is as private.
    if (!g_file_set_contents_full(path, text, (gssize)size_bytes, G_FILE_SET_CONTENTS_CONSISTENT,
                                  0600, error))
        return false;
    report_message("wrote %s", path);
    return true;
}

typedef VECTOR(uint64_t) pid_list;

static void pids_gather(const struct result *table, pid_list *pids)
{
    g_autofree struct value *values = g_new(struct value, table->columns.count);
    for (size_t row = 0; row < table->row_count; row++) {
        result_read_row(table, row, values);
        uint64_t pid = values[result_column(table, "pid")].integer;
        size_t known = 0;
        while (known < pids->count && pids->items[known] != pid)
            known++;
        if (known == pids->count)
            vector_push(pids, pid);
    }
}

static bool stats_write(enum verb_action action, const struct result *answer, const char *path,
                        struct arena *arena, GError **error)
{
    bool is_gc = action == ACTION_GC_FILES;
    const char *stem =
        arena_printf(arena, "%s.%s", path_stem(arena, path), is_gc ? "gcStats" : "jitStats");
    pid_list pids = {0};
    pids_gather(is_gc ? summary_part(answer, "processes") : answer, &pids);
    bool is_written = file_write(arena_printf(arena, "%s.html", stem), NULL, answer, path, error);
    for (size_t i = 0; is_written && i < pids.count; i++) {
        g_autoptr(result) table = csv_table_new(action, answer, &pids.items[i]);
        is_written = file_write(arena_printf(arena, "%s.%" PRIu64 ".csv", stem, pids.items[i]),
                                table, answer, path, error);
    }
    vector_deinit(&pids);
    return is_written;
}

bool report_files_write(enum verb_action action, const struct result *answer, const char *path,
                        GError **error)
{
    struct arena arena = {0};
    g_autoptr(result) table =
        action == ACTION_CPU_FILE ? csv_table_new(action, answer, NULL) : NULL;
    bool is_written =
        table ? file_write(arena_printf(&arena, "%s.perfView.csv", path_stem(&arena, path)), table,
                           answer, path, error)
              : stats_write(action, answer, path, &arena, error);
    arena_deinit(&arena);
    return is_written;
}
