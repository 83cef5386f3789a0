// `perfglass snapshot`: the heap of a running process, as a .gcdump.
#include "cli/commands.h"
#include "cli/process_command.h"
#include "cli/status_line.h"
#include "cli/terminal.h"
#include "record/attach/heap_snapshot.h"
#include "record/attach/snapshot_buffer.h"
#include "record/attach/whole_file.h"
#include "record/heap_file.h"

#include <unistd.h>

enum {
    RUNTIME_BYTES = 150000000 // about what a web service has resident with an empty heap
};

static const struct parameter parameters[] = {
    {"output", PARAMETER_TEXT, "FILE", "Where to save it; NAME.1.gcdump, then 2 ... by default",
     .letter = 'o'},
    {"buffer-mb", PARAMETER_COUNT, "N", "Let events take N MiB in the process, safe or not"},
    {NULL},
};

static void progress_show(uint64_t objects)
{
    g_autofree char *count = value_spell(integer_value(objects), COLUMN_COUNT);
    g_autofree char *text = g_strdup_printf("Reading the heap: %s objects", count);
    status_line_show(text);
}

static bool graph_save(const struct heap_graph *graph, struct whole_file *file, GError **error)
{
    status_line_show("Writing the file");
    FILE *out = fdopen(dup(file->fd), "w");
    if (!out)
        return fail_errno(error, "cannot write the snapshot");
    bool is_written = heap_file_write(graph, HEAP_FILE_ROOM_BYTES, out, error);
    // Some file systems report a failure only now.
    if (fclose(out) != 0 && is_written)
        return fail_errno(error, "cannot write the snapshot");
    return is_written && whole_file_publish(file, error);
}

static void totals_add(struct result *result, const struct heap_graph *graph,
                       uint64_t resident_bytes)
{
    uint64_t objects = 0, bytes = 0;
    for (heap_node_id node = 0; node < heap_node_count(graph); node++) {
        if (heap_node_type(graph, node)->role == HEAP_OBJECT) {
            objects++;
            bytes += heap_node_size(graph, node);
        }
    }
    result_add_fact(result, "objects", "Objects", COLUMN_COUNT, integer_value(objects));
    result_add_fact(result, "bytes", "Size", COLUMN_BYTES, integer_value(bytes));
    result_add_fact(result, "resident_bytes", "Resident", COLUMN_BYTES,
                    integer_value(resident_bytes));
    if (!graph->partial_cause && resident_bytes > 2 * bytes + RUNTIME_BYTES)
        result_add_note(
            result,
            "Most of the process's memory is not in live objects, so this snapshot cannot explain "
            "it. It is native memory, or garbage and free space that the collector keeps.");
}

static void losses_explain(struct result *result, const struct heap_graph *graph,
                           const struct snapshot_outcome *outcome)
{
    if (outcome->attempts > 1)
        result_add_note(result, arena_printf(&result->arena,
                                             "Events were lost at first, so the heap was walked %u "
                                             "times. The pause is their sum.",
                                             outcome->attempts));
    if (outcome->young_walks > 0)
        result_add_note(
            result, arena_printf(&result->arena,
                                 "A background collection was under way, so the runtime walked the "
                                 "heap in %zu other collection%s too. The pause is the sum of all.",
                                 outcome->young_walks, outcome->young_walks == 1 ? "" : "s"));
    if (!graph->partial_cause)
        return;
    result->quality.partial_cause = arena_text(&result->arena, graph->partial_cause);
    result->quality.damage.lost_events = outcome->lost_events;
    if (outcome->lost_events > 0)
        result_add_note(result,
                        arena_printf(&result->arena,
                                     "A buffer of %u MiB was too small. A whole snapshot "
                                     "needs a larger --buffer-mb, and that much free memory.",
                                     outcome->buffer_mb));
    else if (outcome->lacks_type_names)
        result_add_note(result, "While another session has the runtime's keyword Type (0x80000), "
                                "each type is named only once. End that session and try again.");
}

static bool snapshot(struct process_job *job, GError **error)
{
    int64_t buffer_mb = 0;
    g_autoptr(whole_file) file = NULL;
    if (!command_line_number(&job->line, "buffer-mb", (struct range){1, SNAPSHOT_BUFFER_LIMIT_MB},
                             1, &buffer_mb, error) ||
        !whole_file_create(process_job_output(job), job->process->name, "gcdump", &file, error))
        return false;
    struct snapshot_options options = {(uint32_t)buffer_mb, job->timeout_ms, progress_show};
    struct snapshot_outcome outcome;
    g_autoptr(heap_graph) graph = NULL;
    status_line_show("Waiting for the runtime to walk its heap");
    bool is_saved = heap_snapshot_take(job->client, &options, &outcome, &graph, error) &&
                    graph_save(graph, file, error);
    status_line_show("");
    if (!is_saved)
        return false;

    struct result *result = job->result;
    result->title = "Heap snapshot";
    result_add_fact(result, "file", "File", COLUMN_TEXT,
                    text_value(arena_text(&result->arena, file->path)));
    totals_add(result, graph, job->process->resident_bytes);
    losses_explain(result, graph, &outcome);
    process_job_add_pause(job, outcome.pause_ns);
    result_add_fact(result, "buffer_mb", NULL, COLUMN_COUNT, integer_value(outcome.buffer_mb));
    result_add_fact(result, "attempts", NULL, COLUMN_COUNT, integer_value(outcome.attempts));
    g_autofree char *word = path_as_word(file->path);
    job->next = arena_printf(&result->arena, "perfglass heap %s --view suspects", word);
    return true;
}

int snapshot_command(int argc, char **argv)
{
    static const struct process_command command = {
        .summary = "Save the heap of a running .NET process",
        .details = "The process stands still for about 0.1 s for each million objects, and\n"
                   "buffers their description in its own memory. If that could get it killed,\n"
                   "nothing is done. The file has types, sizes and references, and no values.",
        .parameters = parameters,
        .run = snapshot,
    };
    return process_command_run(&command, argc, argv);
}
