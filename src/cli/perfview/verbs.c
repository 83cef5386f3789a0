#include "cli/perfview/verbs.h"

#include <glib.h>

#define REFUSED(word, text)                                                                        \
    {                                                                                              \
        word, KIND_OTHER, .refusal = (text)                                                        \
    }
#define ONLY_WINDOWS "what it works on exists only on Windows"
#define KERNEL_STACKS "Linux needs no such setting"
#define NO_EXTENSIONS "there are no extensions; every analysis takes --format json or csv"
#define SAVE_STACKS "'perfglass stacks FILE --view tree --format json' gives every stack"
#define PROVIDERS "'perfglass events FILE --stats' lists the providers and events of a recording"
#define SYMBOLS "a recording holds its own names; 'perfglass info FILE' shows what it has"
#define HEAP_TEXT "'perfglass heap FILE --format json' prints a heap"
#define LIVENESS "'perfglass collect --stop-on gen2 --snapshot-at-stop' saves the heap after a GC"

// clang-format off
const struct verb verbs[] = {
    {"run", KIND_RUN, "run"},
    {"collect", KIND_COLLECT, "collect"},
    {"start", KIND_COLLECT, "start"},
    {"stop", KIND_END, "stop"},
    {"abort", KIND_END, "abort"},
    {"mark", KIND_MARK, "mark"},
    {"listSessions", KIND_OTHER, "sessions"},
    {"HeapSnapshot", KIND_SNAPSHOT, "snapshot"},
    {"ForceGC", KIND_FORCE_GC, "force-gc"},
    {"view", KIND_VIEW, "view"},
    {"merge", KIND_READ, "info", ACTION_CHECK_FILE},
    {"unzip", KIND_READ, "info", ACTION_CHECK_FILE},
    {"GcStats", KIND_READ, "gc", ACTION_GC_FIGURES},
    {"JitStats", KIND_READ, "jit"},
    {"ListCpuCounters", KIND_OTHER, NULL, ACTION_LIST_COUNTERS},
    {"UserCommand", KIND_USER},
    {"UserCommandHelp", KIND_OTHER, NULL, ACTION_HELP},
    REFUSED("HeapSnapshotFromProcessDump",
            "a dump cannot be read; 'perfglass snapshot PROCESS' saves a running process's heap"),
    REFUSED("GuiRun", "type 'perfglass run -- COMMAND'"),
    REFUSED("GuiCollect", "type 'perfglass collect'"),
    REFUSED("GuiHeapSnapshot", "type 'perfglass ps', and then 'perfglass snapshot PROCESS'"),
    REFUSED("EnableKernelStacks", KERNEL_STACKS),
    REFUSED("DisableKernelStacks", KERNEL_STACKS),
    REFUSED("CreateExtensionProject", NO_EXTENSIONS),
    REFUSED("CollectCrossGenerationLiveness", LIVENESS),
    {NULL},
};

const struct verb user_verbs[] = {
    {"GCStats", KIND_READ, "gc", ACTION_GC_FILES},
    {"JITStats", KIND_READ, "jit", ACTION_JIT_FILES},
    {"SaveCPUStacksAsCsv", KIND_READ, "stacks", ACTION_CPU_FILE},
    REFUSED("ServerGCReport", "type 'perfglass gc FILE', or 'perfglass UserCommand GCStats FILE'"),
    REFUSED("SaveCPUStacks", SAVE_STACKS),
    REFUSED("SaveScenarioCPUStacks", SAVE_STACKS),
    REFUSED("NetperfToSpeedScope", "'perfglass view FILE' draws a flame graph"),
    REFUSED("PerfScript", "'perfglass run' and 'perfglass collect' take the kernel's samples"),
    REFUSED("DumpEventsAsXml", "type 'perfglass events FILE --format json'"),
    REFUSED("Listen", "type 'perfglass collect --providers NAME', and then 'perfglass events FILE'"),
    REFUSED("DotNetGCDumpFromETLFile", "'perfglass heap FILE' reads a heap from a trace's events"),
    REFUSED("DumpRawDotNetGCHeapEvents", "type 'perfglass events FILE -e GC'"),
    REFUSED("DumpGCDumpFile", HEAP_TEXT),
    REFUSED("WriteGCDumpAsXml", HEAP_TEXT),
    REFUSED("CollectCrossGenerationLiveness", LIVENESS),
    REFUSED("DumpEventSourceManifests", PROVIDERS),
    REFUSED("DumpRegisteredManifest", PROVIDERS),
    REFUSED("ListProviderKeywords", PROVIDERS),
    REFUSED("ListProvidersInProcess", PROVIDERS),
    REFUSED("ListPublishedProviders", PROVIDERS),
    REFUSED("FetchSymbolsForProcess", SYMBOLS),
    REFUSED("LookupSymbols", SYMBOLS),
    REFUSED("LookupSymbolsFor", SYMBOLS),
    REFUSED("GetDynamicAssemblySymbols", SYMBOLS),
    REFUSED("PdbSignature", SYMBOLS),
    REFUSED("DirectorySize", "'du' sums the sizes of folders"),
    REFUSED("ImageSize", "'nm --size-sort' lists what takes the room in a program"),
    REFUSED("TextHistogram", "'sort FILE | uniq -c' counts lines"),
    REFUSED("JSGCDumpFromETLFile", ONLY_WINDOWS),
    REFUSED("NGenImageSize", ONLY_WINDOWS),
    REFUSED("ProjectNMetaData", ONLY_WINDOWS),
    REFUSED("ReflectionUse", ONLY_WINDOWS),
    {NULL},
};
// clang-format on

const struct verb *verb_find(const struct verb *table, const char *word)
{
    for (; table->word; table++) {
        if (g_ascii_strcasecmp(table->word, word) == 0)
            return table;
    }
    return NULL;
}
