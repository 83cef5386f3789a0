#include "cli/perfview/kernel_events.h"

#include "base/near_names.h"
#include "cli/perfview/keyword_sets.h"
#include "cli/perfview/wording.h"

// From KernelTraceEventParser.Keywords.
enum {
    KERNEL_PROFILE = 0x1000000,
    KERNEL_SCHEDULER = 0x810,
    KERNEL_DEFAULT = 0x101270f,
    KERNEL_VERBOSE = 0x703ff1f,
    KERNEL_OS = 0xb00060,
    // Disk, network and hard faults. Here they need privileges that CPU samples do not.
    KERNEL_DEFAULT_EXTRAS = 0x12700,
};

static const struct kernel_keyword {
    const char *name;
    uint64_t bits;
    const char *events; // for --kernel-events, or NULL
    bool is_missing;
} keywords[] = {
    {"Process", 0x1},
    {"Thread", 0x2},
    {"ImageLoad", 0x4},
    {"ProcessCounters", 0x8},
    {"Profile", KERNEL_PROFILE},
    {"PMCProfile", 0x80000000},
    {"ContextSwitch", 0x10},
    {"Dispatcher", 0x800},
    {"DiskIO", 0x100, "disk-io"},
    {"DiskFileIO", 0x200, "disk-io"},
    {"DiskIOInit", 0x400, "disk-io"},
    {"FileIO", 0x2000000, "file-io"},
    {"FileIOInit", 0x4000000, "file-io"},
    {"NetworkTCPIP", 0x10000, "network-io"},
    {"Memory", 0x1000, "page-faults"},
    {"MemoryHardFaults", 0x2000, "major-faults"},
    {"VirtualAlloc", 0x4000, "mmap"},
    {"VAMap", 0x8000, "mmap"},
    {"SystemCall", 0x80, "syscalls"},
    {"DeferedProcedureCalls", 0x20, .is_missing = true},
    {"Interrupt", 0x40, .is_missing = true},
    {"Registry", 0x20000, .is_missing = true},
    {"AdvancedLocalProcedureCalls", 0x100000, .is_missing = true},
    {"SplitIO", 0x200000, .is_missing = true},
    {"Handle", 0x400000, .is_missing = true},
    {"Driver", 0x800000, .is_missing = true},
    {"IOQueue", 0x10000000, .is_missing = true},
    {"ThreadPriority", 0x20000000, .is_missing = true},
    {"ReferenceSet", 0x40000000, .is_missing = true},
    {"None", 0},
    {"Default", KERNEL_DEFAULT},
    {"ThreadTime", KERNEL_DEFAULT | KERNEL_SCHEDULER},
    {"Verbose", KERNEL_VERBOSE},
    {"OS", KERNEL_OS},
    {"All", KERNEL_VERBOSE | KERNEL_OS | 0x80},
    {"NonContainer", 0xfeffffe0},
    {NULL},
};

static bool name_parse(const char *name, uint64_t *bits, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const struct kernel_keyword *keyword = keywords; keyword->name; keyword++) {
        *bits = keyword->bits;
        if (g_ascii_strcasecmp(keyword->name, name) == 0)
            return true;
        g_ptr_array_add(names, (void *)keyword->name);
    }
    g_autofree char *near = near_names(name, names);
    return fail_usage(error, "/KernelEvents has no keyword '%s'; the nearest are %s", name, near);
}

static bool set_choose(struct translation *self, struct keyword_set *set, GError **error)
{
    static const struct keyword_family family = {name_parse, KERNEL_DEFAULT, KERNEL_DEFAULT_EXTRAS};
    const struct typed_line *line = &self->line;
    bool is_narrow = typed_line_text(line, "GCOnly") || typed_line_text(line, "GCCollectOnly") ||
                     typed_line_text(line, "OnlyProviders");
    const char *text = typed_line_text(line, "KernelEvents") ?: is_narrow ? "None" : "Default";
    if (!keyword_set_parse(&family, text, set, error))
        return false;
    // PerfView lets other qualifiers undo /ThreadTime, which nobody who types it means.
    if (typed_line_text(line, "ThreadTime") || typed_line_text(line, "Wpr"))
        set->bits |= KERNEL_SCHEDULER;
    if (typed_line_text(line, "Wpr"))
        translation_note(self, "/Wpr records thread time, but not in a file that WPA opens");
    return true;
}

static bool sources_add(struct translation *self, struct keyword_set set, GError **error)
{
    g_autoptr(GString) missing = g_string_new(NULL);
    const char *last = NULL;
    for (const struct kernel_keyword *keyword = keywords; keyword->name; keyword++) {
        if (!(keyword->bits & set.bits))
            continue;
        if (keyword->is_missing && keyword->bits & set.named)
            return fail_usage(error,
                              "Linux has nothing equal to the kernel keyword %s; --kernel-events "
                              "takes syscalls, and any tracepoint as SUBSYSTEM:EVENT",
                              keyword->name);
        if (keyword->is_missing)
            g_string_append_printf(missing, "%s%s", missing->len > 0 ? ", " : "", keyword->name);
        if (keyword->events && g_strcmp0(keyword->events, last) != 0)
            translation_add(self, "--kernel-events", last = keyword->events);
    }
    if (missing->len > 0)
        translation_note(self, "left out, since Linux has nothing equal: %s", missing->str);
    return true;
}

// Windows' profile sources, by perf's names. Any other name is taken for one of perf's.
static const char *counter_name(const char *name)
{
    static const char *const names[][2] = {
        {"TotalCycles", "cycles"},
        {"UnhaltedCoreCycles", "cycles"},
        {"UnhaltedCoreCyclesFixed", "cycles"},
        {"TotalIssues", "instructions"},
        {"InstructionRetired", "instructions"},
        {"InstructionsRetiredFixed", "instructions"},
        {"CacheMisses", "cache-misses"},
        {"LLCMisses", "cache-misses"},
        {"LLCReference", "cache-references"},
        {"BranchInstructions", "branches"},
        {"BranchInstructionRetired", "branches"},
        {"BranchMispredictions", "branch-misses"},
        {"BranchMispredictsRetired", "branch-misses"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        if (g_ascii_strcasecmp(names[i][0], name) == 0)
            return names[i][1];
    }
    return name;
}

static bool counters_add(struct translation *self, GError **error)
{
    for (const char *const *item = typed_line_items(&self->line, "CpuCounters"); *item; item++) {
        char *count = arena_text(&self->line.arena, *item), *name = strsep(&count, ":");
        if (g_ascii_strcasecmp(name, "Timer") == 0)
            return fail_usage(error, "/CpuSampleMSec sets the timer's interval, not /CpuCounters");
        translation_add(
            self, "--kernel-events",
            translation_printf(self, "%s%s%s", counter_name(name), count ? "/" : "", count ?: ""));
    }
    return true;
}

bool kernel_events_translate(struct translation *self, bool *samples_cpu, GError **error)
{
    struct keyword_set set;
    if (!set_choose(self, &set, error))
        return false;
    if (set.bits & KERNEL_SCHEDULER)
        translation_set(self, "--thread-time", NULL);
    *samples_cpu = set.bits & (KERNEL_PROFILE | KERNEL_SCHEDULER) ||
                   typed_line_has_option(&self->line, "--thread-time");
    return sources_add(self, set, error) && counters_add(self, error);
}
