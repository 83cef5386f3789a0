#include "cli/perfview/windows_counters.h"

#define RUNTIME_COUNTERS "System.Runtime"
#define HOSTING_COUNTERS "Microsoft.AspNetCore.Hosting"
#define OF_HOSTING "counter:" HOSTING_COUNTERS "/"
#define MB 1e-6 // in a byte

enum counter_kind {
    NO_EQUAL, // `measure` is the nearest trigger, whole
    OF_MACHINE,
    OF_PROCESS,
    OF_REQUEST, // an event, which has no time to hold for
};

// clang-format off
static const struct counter {
    const char *category, *name;
    enum counter_kind kind;
    const char *measure;
    double scale;     // from Windows' unit to the trigger's; 0 stands for 1
    const char *unit; // or NULL
    const char *caveat;
} counters[] = {
    {"Processor", "% Processor Time", OF_MACHINE, "machine-cpu"},
    {"Processor", NULL, NO_EQUAL, "machine-cpu>PERCENT"},
    {"System", "Processor Queue Length", NO_EQUAL, "machine-cpu>PERCENT"},

    {"Memory", "Available Bytes", OF_MACHINE, "available-memory", MB, "MB"},
    {"Memory", "Available KBytes", OF_MACHINE, "available-memory", 1024 * MB, "MB"},
    {"Memory", "Available MBytes", OF_MACHINE, "available-memory", 1024 * 1024 * MB, "MB"},
    {"Memory", NULL, NO_EQUAL, "machine-memory>90%"},

    {"Process", "% Processor Time", OF_PROCESS, "process-cpu"},
    {"Process", "% User Time", NO_EQUAL, "process-cpu>PERCENT"},
    {"Process", "% Privileged Time", NO_EQUAL, "process-cpu>PERCENT"},
    {"Process", "Working Set", OF_PROCESS, "process-memory", MB, "MB"},
    {"Process", "Thread Count", NO_EQUAL, "counter:threadpool-thread-count>N"},
    {"Process", NULL, NO_EQUAL, "process-memory>2GB"},

    {".NET CLR Memory", "% Time in GC", OF_PROCESS, "counter:time-in-gc"},
    {".NET CLR Memory", "# Bytes in all Heaps", OF_PROCESS, "counter:gc-heap-size", MB,
     .caveat = "gc-heap-size is in MB, leaves out free space, and counts what was allocated since "
               "the last GC"},
    {".NET CLR Memory", "# Total committed Bytes", OF_PROCESS, "counter:gc-committed", MB},
    {".NET CLR Memory", "Gen 0 heap size", OF_PROCESS, "counter:gen-0-gc-budget", MB},
    {".NET CLR Memory", "Gen 1 heap size", OF_PROCESS, "counter:gen-1-size"},
    {".NET CLR Memory", "Gen 2 heap size", OF_PROCESS, "counter:gen-2-size"},
    {".NET CLR Memory", "Large Object Heap size", OF_PROCESS, "counter:loh-size"},
    {".NET CLR Memory", "Allocated Bytes/sec", OF_PROCESS, "counter:alloc-rate"},
    {".NET CLR Memory", "# Gen 0 Collections", NO_EQUAL, "counter:gen-0-gc-count>PER_SECOND"},
    {".NET CLR Memory", "# Gen 1 Collections", NO_EQUAL, "counter:gen-1-gc-count>PER_SECOND"},
    {".NET CLR Memory", "# Gen 2 Collections", NO_EQUAL, "gen2"},
    {".NET CLR Memory", "# Induced GC", NO_EQUAL, "event:Clr/GC/Start;Keywords=0x1;FieldFilter=Reason=Induced"},
    {".NET CLR Memory", NULL, NO_EQUAL, "counter:gc-heap-size>MB"},

    {".NET CLR Exceptions", "# of Exceps Thrown / sec", OF_PROCESS, "counter:exception-count"},
    {".NET CLR Exceptions", NULL, NO_EQUAL, "counter:exception-count>PER_SECOND"},
    {".NET CLR LocksAndThreads", "Contention Rate / sec", OF_PROCESS, "counter:monitor-lock-contention-count"},
    {".NET CLR LocksAndThreads", "# of current logical Threads", NO_EQUAL, "counter:threadpool-thread-count>N"},
    {".NET CLR LocksAndThreads", "# of current physical Threads", NO_EQUAL, "counter:threadpool-thread-count>N"},
    {".NET CLR LocksAndThreads", NULL, NO_EQUAL, "counter:monitor-lock-contention-count>PER_SECOND"},
    {".NET CLR Loading", "Current Assemblies", OF_PROCESS, "counter:assembly-count"},

    {"ASP.NET", "Requests/Sec", OF_PROCESS, OF_HOSTING "requests-per-second"},
    {"ASP.NET", "Requests Current", OF_PROCESS, OF_HOSTING "current-requests"},
    {"ASP.NET", "Requests Executing", OF_PROCESS, OF_HOSTING "current-requests"},
    {"ASP.NET", "Request Execution Time", OF_REQUEST, "request", 1, "ms",
     "any one slow request fires the trigger, also one that has not ended"},
    {"ASP.NET", "Requests Queued", NO_EQUAL, "counter:threadpool-queue-length>N"},
    {"ASP.NET", "Requests In Application Queue", NO_EQUAL, "counter:threadpool-queue-length>N"},
    {"ASP.NET", "Requests Failed", NO_EQUAL, OF_HOSTING "failed-requests>N"},
    {"ASP.NET", "Requests Total", NO_EQUAL, OF_HOSTING "total-requests>N"},
    {"ASP.NET", NULL, NO_EQUAL, "request>2s"},
    {NULL, NULL, NO_EQUAL, "counter:PROVIDER/NAME>N"},
};
// clang-format on

// Windows' names are not consistent in their spaces, and neither are the guides.
static bool is_same(const char *known, const char *typed)
{
    for (;; known++, typed++) {
        known += strspn(known, " ");
        typed += strspn(typed, " ");
        if (*known == '\0' || g_ascii_tolower(*known) != g_ascii_tolower(*typed))
            return *known == *typed;
    }
}

// A row without a name takes the rest of its category, and the last row takes anything.
static const struct counter *counter_find(const char *category, const char *name)
{
    // ASP.NET has "ASP.NET Applications", and each of the two once more for each version.
    if (g_ascii_strncasecmp(category, "ASP.NET", strlen("ASP.NET")) == 0)
        category = "ASP.NET";
    else if (is_same("Processor Information", category))
        category = "Processor";
    else if (is_same("Process V2", category))
        category = "Process";
    const struct counter *row = counters;
    while (row->category &&
           !(is_same(row->category, category) && (!row->name || is_same(row->name, name))))
        row++;
    return row;
}

static bool instance_match(const struct counter *row, const char *instance,
                           struct counter_match *match, GError **error)
{
    bool is_total = is_same("_Total", instance) || is_same("__Total__", instance) ||
                    is_same("_Global_", instance);
    bool is_any = *instance == '\0' || strcmp(instance, "*") == 0;
    if (row->kind == OF_MACHINE)
        return is_total || is_any ||
               fail_usage(error, "%s is watched only for the whole machine, which is _Total",
                          row->name);
    if (is_total && strcmp(row->category, "Process") == 0)
        return fail_usage(error,
                          "no trigger equals Process:%s:_Total; the nearest is --stop-on "
                          "'cpu>PERCENT' or 'memory>2GB', of all that is recorded",
                          row->name);
    if (strchr(instance, '#') || g_ascii_strncasecmp(instance, "_LM_", strlen("_LM_")) == 0)
        return fail_usage(error, "only Windows has the instance '%s'; give a process's name or pid",
                          instance);
    match->is_of_process = true;
    match->process = is_total || is_any ? NULL : instance;
    return true;
}

// `path` is taken apart.
static const struct counter *path_match(char *path, struct counter_match *match, GError **error)
{
    const char *category = g_strstrip(strsep(&path, ":"));
    const char *name = path ? g_strstrip(strsep(&path, ":")) : "";
    const struct counter *row = counter_find(category, name);
    *match = (struct counter_match){.caveat = row->caveat};
    if (*name == '\0')
        error_set(error, ERROR_USAGE, "a counter is CATEGORY:COUNTER:INSTANCE, not '%s'", category);
    else if (row->kind == NO_EQUAL)
        error_set(error, ERROR_USAGE,
                  "nothing here equals the counter %s:%s; the nearest is --stop-on '%s'", category,
                  name, row->measure);
    else if (instance_match(row, path ? g_strstrip(path) : "", match, error))
        return row;
    return NULL;
}

bool counter_trigger_match(struct arena *arena, const char *text, const char *seconds,
                           struct counter_match *match, GError **error)
{
    char *path = arena_text(arena, text), *sign = strpbrk(path, "<>"), *end = NULL;
    const char *digits = sign ? g_strstrip(sign + 1) : "";
    double threshold = g_ascii_strtod(digits, &end);
    if (!sign || !g_ascii_isdigit(*digits) || *end != '\0')
        return fail_usage(error,
                          "a counter's trigger is CATEGORY:COUNTER:INSTANCE>NUMBER, in "
                          "quotes so that the shell leaves the > alone; not '%s'",
                          text);
    char comparison = *sign;
    *sign = '\0';
    const struct counter *row = path_match(path, match, error);
    if (!row)
        return false;
    bool must_hold = row->kind != OF_REQUEST && strcmp(seconds, "0") != 0;
    match->trigger = arena_printf(arena, "%s%c%.15g%s%s", row->measure, comparison,
                                  threshold * (row->scale ?: 1), row->unit ?: "",
                                  must_hold ? arena_printf(arena, " for %ss", seconds) : "");
    return true;
}

bool counter_monitor_match(struct arena *arena, const char *text, struct counter_match *match,
                           GError **error)
{
    char *path = arena_text(arena, text);
    path[strcspn(path, "@")] = '\0';
    const struct counter *row = path_match(path, match, NULL);
    if (!row || row->kind != OF_PROCESS)
        return fail_usage(error,
                          "nothing here records the counter %s; --counters takes any "
                          "EventSource's or meter's, and the runtime's are the default",
                          text);
    match->provider =
        g_str_has_prefix(row->measure, OF_HOSTING) ? HOSTING_COUNTERS : RUNTIME_COUNTERS;
    return true;
}
