// `perfglass dump`: a core file of a running process, for a debugger.
#include "cli/commands.h"
#include "cli/process_command.h"
#include "record/attach/core_dump.h"
#include "record/attach/whole_file.h"

#include <unistd.h>

static const struct {
    struct choice choice;
    enum dump_type type;
} types[] = {
    {{"heap", "threads, and all memory but modules' files; the default"}, DUMP_HEAP},
    {{"full", "all memory"}, DUMP_FULL},
    {{"mini", "threads, stacks and exceptions"}, DUMP_MINI},
    {{"triage", "the same, with less that may be personal"}, DUMP_TRIAGE},
    {{NULL}},
};

static struct choice type_choice(size_t index)
{
    return types[index].choice;
}

static const struct parameter parameters[] = {
    {"output", PARAMETER_TEXT, "FILE", "Where to save it; NAME.1.core, then 2 ... by default",
     .letter = 'o'},
    {"type", PARAMETER_CHOICE, "TYPE", "How much to save", type_choice},
    {NULL},
};

static bool dump(struct process_job *job, GError **error)
{
    size_t type = command_line_choice(&job->line, "type");
    g_autoptr(whole_file) file = NULL;
    if (!whole_file_create(process_job_output(job), job->process->name, "core", &file, error) ||
        !core_dump_write(job->client, types[type].type, file->fd, error) ||
        !whole_file_publish(file, error))
        return false;
    struct result *result = job->result;
    result->title = "Core dump";
    result_add_fact(result, "file", "File", COLUMN_TEXT,
                    text_value(arena_text(&result->arena, file->path)));
    result_add_fact(result, "type", "Type", COLUMN_TEXT, text_value(types[type].choice.name));
    result_add_fact(result, "file_bytes", "Size", COLUMN_MEGABYTES,
                    integer_value((uint64_t)lseek(file->fd, 0, SEEK_END)));
    g_autofree char *word = path_as_word(file->path);
    job->next = arena_printf(&result->arena, "dotnet-dump analyze %s", word);
    return true;
}

int dump_command(int argc, char **argv)
{
    static const struct process_command command = {
        .summary = "Save a core file of a running .NET process",
        .details = "The process stands still while its runtime writes the file, which is for\n"
                   "dotnet-dump, lldb or gdb. To see what holds memory, use 'perfglass snapshot'.",
        .parameters = parameters,
        .run = dump,
    };
    return process_command_run(&command, argc, argv);
}
