#include "model/selection.h"

#include "base/text.h"

#include <inttypes.h>

enum {
    LISTED_AT_MOST = 12
};

static bool equals_ignoring_case(const char *wanted, const char *name)
{
    if (!name || !g_utf8_validate(wanted, -1, NULL))
        return false;
    g_autofree char *a = g_utf8_casefold(wanted, -1);
    g_autofree char *b = g_utf8_casefold(name, -1);
    return strcmp(a, b) == 0;
}

static bool is_number(const char *wanted, uint64_t id)
{
    guint64 number = 0;
    return g_ascii_string_to_unsigned(wanted, 10, 0, UINT64_MAX, &number, NULL) && number == id;
}

static bool has_extension(const char *name, const char *extension)
{
    size_t length = strlen(name), extension_length = strlen(extension);
    return length > extension_length &&
           g_ascii_strcasecmp(name + length - extension_length, extension) == 0;
}

static bool names_program(const char *wanted, const char *path)
{
    const char *name = text_file_name(path);
    bool is_extended = has_extension(name, ".dll") || has_extension(name, ".exe");
    g_autofree char *stem = g_strndup(name, strlen(name) - (is_extended ? 4 : 0));
    return equals_ignoring_case(wanted, name) || equals_ignoring_case(wanted, stem);
}

// The command's first word; or with `wants_assembly`, the assembly that it runs if it is `dotnet`.
static char *command_word(const struct process *process, bool wants_assembly)
{
    g_auto(GStrv) words = g_strsplit_set(process->arguments ?: "", " \"", 0);
    char **word = words;
    while (*word && **word == '\0')
        word++;
    if (!*word || !wants_assembly)
        return g_strdup(*word);
    if (!names_program("dotnet", *word) &&
        !(process->name && names_program("dotnet", process->name)))
        return NULL;
    while (*word && !has_extension(*word, ".dll"))
        word++;
    return g_strdup(*word);
}

// The program's own path counts too, since the kernel cuts a process name at 15 bytes.
static bool command_runs(const char *wanted, const struct process *process)
{
    g_autofree char *program = command_word(process, false),
                    *assembly = command_word(process, true);
    return (program && names_program(wanted, program)) ||
           (assembly && names_program(wanted, assembly));
}

char *process_program_name(const struct process *process)
{
    g_autofree char *assembly = command_word(process, true);
    return g_strdup(assembly ? text_file_name(assembly) : process->name ?: "?");
}

static bool process_is_called(const struct process *process, const char *wanted)
{
    return is_number(wanted, process->pid) || equals_ignoring_case(wanted, process->name) ||
           (process->name && names_program(wanted, process->name)) ||
           (process->arguments && command_runs(wanted, process));
}

struct listing {
    GString *text;
    size_t count;
};

static void listing_add(struct listing *listing, const char *name, uint64_t id)
{
    if (++listing->count > LISTED_AT_MOST)
        return;
    g_string_append(listing->text, listing->count > 1 ? ", " : "");
    if (name)
        g_string_append_printf(listing->text, "%s (%" PRIu64 ")", name, id);
    else
        g_string_append_printf(listing->text, "%" PRIu64, id);
}

static bool fail_to_find(const char *what, const char *wanted, struct listing *listing,
                         GError **error)
{
    if (listing->count > LISTED_AT_MOST)
        g_string_append_printf(listing->text, " and %zu more", listing->count - LISTED_AT_MOST);
    return fail_with(error, "no %s is called '%s'; the trace has %s", what, wanted,
                     listing->count > 0 ? listing->text->str : "none");
}

static bool select_processes(const struct trace *trace, const char *wanted, bool *is_chosen,
                             GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    struct listing all = {text};
    bool is_any = false;
    for (size_t i = 0; i < trace->processes.count; i++) {
        const struct process *process = &trace->processes.items[i];
        is_chosen[i] = !wanted || process_is_called(process, wanted);
        is_any |= is_chosen[i];
        listing_add(&all, process->name, process->pid);
    }
    return is_any || !wanted || fail_to_find("process", wanted, &all, error);
}

bool trace_select_threads(const struct trace *trace, const char *process, const char *thread,
                          struct arena *arena, const bool **selected, GError **error)
{
    bool *is_process_chosen = arena_new(arena, bool, trace->processes.count);
    if (!select_processes(trace, process, is_process_chosen, error))
        return false;

    bool *is_chosen = arena_new(arena, bool, trace->threads.count);
    g_autoptr(GString) text = g_string_new(NULL);
    struct listing candidates = {text};
    bool is_any = false;
    for (size_t i = 0; i < trace->threads.count; i++) {
        const struct thread *candidate = &trace->threads.items[i];
        if (!is_process_chosen[candidate->process])
            continue;
        is_chosen[i] = !thread || is_number(thread, candidate->tid) ||
                       equals_ignoring_case(thread, candidate->name);
        is_any |= is_chosen[i];
        listing_add(&candidates, candidate->name, candidate->tid);
    }
    *selected = is_chosen;
    return is_any || !thread ||
           fail_to_find(process ? "thread of that process" : "thread", thread, &candidates, error);
}
