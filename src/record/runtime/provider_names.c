#include "record/runtime/provider_names.h"

#include "base/near_names.h"
#include "record/runtime/keywords.h"

#include <string.h>

#define TASKS "System.Threading.Tasks.TplEventSource"

// A runtime compares names exactly, so the common ones are here for their letter case alone.
static const struct {
    const char *name, *alias, *guid;
    const char *refusal;
} providers[] = {
    {RUNTIME, "Clr", "e13c0d23-ccbc-4e12-931b-d9cc2eee27e4"},
    {RUNTIME "Private", "ClrPrivate", "763fd754-7086-4dfe-95eb-c01a46faf4ca"},
    {RUNTIME "Stress", "ClrStress"},
    {RUNTIME "Rundown", "ClrRundown", "a669021c-c450-4609-a035-5af59af4df18",
     "the rundown is taken by itself when a recording ends"},
    {TASKS, ".NetTasks", "2e5dba47-a3d2-4d16-8ee0-6671ffdcd7b5"},
    {"System.Diagnostics.Eventing.FrameworkEventSource", ".NetFramework",
     "8e9f5090-2d75-4d03-8a81-e5afbf85daf1"},
    {"System.Linq.Parallel.PlinqEventSource", ".NetPLinq", "159eeeec-4a14-4418-a8fe-faabcd987887"},
    {"System.Collections.Concurrent.ConcurrentCollectionsEventSource", ".NetConcurrentCollections",
     "35167f8e-49b2-4b96-ab86-435b59336b5e"},
    {"ASP.Net", NULL, "aff081fe-0247-4275-9c4e-021f3dc1da35",
     "it exists only on Windows; ASP.NET Core's provider is Microsoft.AspNetCore.Hosting"},
    {METRICS_PROVIDER},
    {"Microsoft-DotNETCore-SampleProfiler"},
    {"Microsoft-Diagnostics-DiagnosticSource"},
    {"Microsoft-Extensions-Logging"},
    {"Microsoft.AspNetCore.Hosting"},
    {"System.Runtime"},
};

struct keyword {
    const char *name;
    uint64_t bits;
};

// Those of ClrEtwAll.man, where dotnet-trace and PerfView each have their own names for a few.
// clang-format off
static const struct keyword runtime_keywords[] = {
    {"GC", 0x1}, {"GCHandle", 0x2}, {"AssemblyLoader", 0x4}, {"Binder", 0x4}, {"Fusion", 0x4},
    {"Loader", 0x8}, {"Jit", 0x10}, {"NGen", 0x20}, {"StartEnumeration", 0x40},
    {"EndEnumeration", 0x80}, {"StopEnumeration", 0x80}, {"Security", 0x400},
    {"AppDomainResourceManagement", 0x800}, {"JitTracing", 0x1000}, {"Interop", 0x2000},
    {"Contention", 0x4000}, {"Exception", 0x8000}, {"Threading", 0x10000},
    {"JittedMethodILToNativeMap", 0x20000}, {"OverrideAndSuppressNGenEvents", 0x40000},
    {"SupressNGen", 0x40000}, {"Type", 0x80000}, {"GCHeapDump", 0x100000},
    {"GCSampledObjectAllocationHigh", 0x200000}, {"GCHeapSurvivalAndMovement", 0x400000},
    {"GCHeapCollect", 0x800000}, {"ManagedHeapCollect", 0x800000},
    {"GCHeapAndTypeNames", 0x1000000}, {"GCSampledObjectAllocationLow", 0x2000000},
    {"PerfTrack", 0x20000000}, {"Stack", 0x40000000}, {"ThreadTransfer", 0x80000000},
    {"Debugger", 0x100000000}, {"Monitoring", 0x200000000}, {"CodeSymbols", 0x400000000},
    {"EventSource", 0x800000000}, {"Compilation", 0x1000000000},
    {"CompilationDiagnostic", 0x2000000000}, {"MethodDiagnostic", 0x4000000000},
    {"TypeDiagnostic", 0x8000000000}, {"JitInstrumentationData", 0x10000000000},
    {"Profiler", 0x20000000000}, {"WaitHandle", 0x40000000000},
    {"AllocationSampling", 0x80000000000},
    {"Default", CLR_SAFE_DEFAULT}, {"JITSymbols", 0x60098}, {"GCHeapSnapshot", 0x1980001},
    {"GCAllObjectAllocation", 0x2200000}, {"All", ~UINT64_C(0x40)}, {"None", 0},
    {NULL},
};
static const struct keyword task_keywords[] = {
    {"TaskTransfer", 0x1}, {"Tasks", 0x2}, {"Parallel", 0x4}, {"TaskStops", 0x40},
    {"TasksFlowActivityIds", 0x80}, {"AsyncMethod", 0x100}, {"Default", 0x1ff},
    {"All", UINT64_MAX}, {"None", 0},
    {NULL},
};
static const struct keyword other_keywords[] = {{"All", UINT64_MAX}, {"None", 0}, {NULL}};
// clang-format on

static bool is_same(const char *known, const char *text)
{
    return known && g_ascii_strcasecmp(known, text) == 0;
}

bool provider_name_parse(const char *text, const char **name, GError **error)
{
    *name = text + (*text == '*');
    g_autofree char *guid = g_strstrip(g_strdelimit(g_ascii_strdown(text, -1), "{}", ' '));
    for (size_t i = 0; i < G_N_ELEMENTS(providers); i++) {
        if (!is_same(providers[i].name, *name) && !is_same(providers[i].alias, text) &&
            !is_same(providers[i].guid, guid))
            continue;
        *name = providers[i].name;
        return !providers[i].refusal ||
               fail_usage(error, "%s cannot be asked for: %s", text, providers[i].refusal);
    }
    if (**name == '\0' || **name == '@' || strpbrk(*name, "*=;\""))
        return fail_usage(
            error, "'%s' is not the name of a provider, such as Clr or My-EventSource", text);
    if (g_uuid_string_is_valid(guid))
        return fail_usage(error, "a runtime knows its providers only by name, and not as %s", text);
    if (g_str_has_prefix(guid, "microsoft-windows-kernel") || is_same("Windows Kernel Trace", text))
        return fail_usage(error, "%s exists only on Windows", text);
    return true;
}

static bool keyword_parse(const char *provider, const char *text, uint64_t *bits, GError **error)
{
    const struct keyword *known = strcmp(provider, RUNTIME) == 0 ? runtime_keywords
                                  : strcmp(provider, TASKS) == 0 ? task_keywords
                                                                 : other_keywords;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const struct keyword *keyword = known; keyword->name; keyword++) {
        g_autofree char *manifest_name = g_strconcat(keyword->name, "Keyword", NULL);
        *bits = keyword->bits;
        if (is_same(keyword->name, text) || is_same(manifest_name, text))
            return true;
        g_ptr_array_add(names, (void *)keyword->name);
    }
    guint64 number = UINT64_MAX;
    const char *digits = text + (g_ascii_strncasecmp(text, "0x", 2) == 0 ? 2 : 0);
    if (strcmp(text, "*") == 0 ||
        g_ascii_string_to_unsigned(digits, 16, 0, UINT64_MAX, &number, NULL)) {
        *bits = number;
        return true;
    }
    if (known == other_keywords || !g_ascii_isalpha(*text))
        return fail_usage(error,
                          "the keywords of %s are a hexadecimal number of up to 64 bits, not '%s'",
                          provider, text);
    g_autofree char *near = near_names(text, names);
    return fail_usage(error, "%s has no keyword '%s'; the nearest are %s", provider, text, near);
}

bool provider_keywords_parse(const char *provider, const char *text, uint64_t *keywords,
                             GError **error)
{
    // All of the runtime's would force a collection and dump the heap, so they must be asked for.
    if (*text == '\0') {
        *keywords = strcmp(provider, RUNTIME) == 0 ? CLR_SAFE_DEFAULT : UINT64_MAX;
        return true;
    }
    *keywords = 0;
    for (char sign = '+'; sign != '\0'; sign = *text++) {
        size_t length = strcspn(text, "|+-");
        g_autofree char *word = g_strstrip(g_strndup(text, length));
        uint64_t bits = 0;
        if (!keyword_parse(provider, word, &bits, error))
            return false;
        *keywords = sign == '-' ? *keywords & ~bits : *keywords | bits;
        text += length;
    }
    return true;
}

bool provider_level_parse(const char *text, uint32_t *level, GError **error)
{
    static const char *const names[][2] = {
        {"LogAlways", "Always"},   {"Critical"},     {"Error"}, {"Warning"},
        {"Informational", "Info"}, {"Verbose", "*"},
    };
    guint64 number = 0;
    bool is_valid =
        *text == '\0' || g_ascii_string_to_unsigned(text, 10, 0, UINT8_MAX, &number, NULL);
    for (size_t i = 0; !is_valid && i < G_N_ELEMENTS(names); i++) {
        is_valid = is_same(names[i][0], text) || is_same(names[i][1], text);
        number = i;
    }
    *level = number == 0 ? LEVEL_VERBOSE : (uint32_t)MIN(number, LEVEL_VERBOSE); // 0 takes all
    return is_valid ||
           fail_usage(
               error,
               "a level is 1 to 5, or Critical, Error, Warning, Informational or Verbose; not '%s'",
               text);
}
