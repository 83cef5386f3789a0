#include "cli/perfview/qualifiers.h"

#include <glib.h>

#define ON_WINDOWS "exists only on Windows"
#define NEEDS_PROFILER "needs a profiler library inside the process; "
#define NO_CALLS NEEDS_PROFILER "CPU samples, which are the default, show where the time goes"
#define NO_BRANCH_RECORDS "needs last branch records, which are not taken; try /CpuCounters"
#define NO_NATIVE_HEAP "traces Windows' heap; --kernel-events mmap,page-faults shows native memory"
#define NO_PACKETS "captures packets, as tcpdump does; --kernel-events network-io has who sent them"
#define NO_DATES "takes a date; --from and --to take ms from the start of the trace"
#define ALWAYS_NAMES "the names of methods are read whenever there are stacks"
#define WHOLE_HEAP "a snapshot holds every object"

// clang-format off
const struct qualifier qualifiers[] = {
    {"DataFile", QUALIFIER_TEXT, EFFECT_WORKED, "-o, or the file to read"},
    {"LogFile", QUALIFIER_TEXT, EFFECT_WORKED, "2> FILE"},
    {"SessionName", QUALIFIER_TEXT, EFFECT_OPTION, "--session", KIND_RECORDS | KIND_END | KIND_MARK},
    {"FocusProcess", QUALIFIER_TEXT, EFFECT_WORKED, "--pid or --process"},
    {"MaxCollectSec", QUALIFIER_AMOUNT, EFFECT_OPTION, "--duration", KIND_RECORDS},
    {"CircularMB", QUALIFIER_AMOUNT, EFFECT_OPTION, "--ring-mb", KIND_RECORDS},
    {"Circular", .effect = EFFECT_ALIAS, "CircularMB"},
    {"BufferSizeMB", QUALIFIER_AMOUNT, EFFECT_OPTION, "--buffer-mb", KIND_RECORDS},
    {"BufferSize", .effect = EFFECT_ALIAS, "BufferSizeMB"},
    {"CpuSampleMSec", QUALIFIER_NUMBER, EFFECT_OPTION, "--interval", KIND_RECORDS},
    {"SampleIntervalMS", .effect = EFFECT_ALIAS, "CpuSampleMSec"},
    {"CollectMultiple", QUALIFIER_AMOUNT, EFFECT_OPTION, "--repeat", KIND_COLLECT},
    {"DumpHeap", QUALIFIER_SWITCH, EFFECT_OPTION, "--snapshot-at-stop", KIND_COLLECT},
    {"StopCommand", QUALIFIER_TEXT, EFFECT_WORKED, "--stop-command"},
    {"SkipMSec", QUALIFIER_AMOUNT, EFFECT_OPTION, "--from", KIND_READ},

    {"Providers", QUALIFIER_LIST, EFFECT_WORKED, "--providers"},
    {"OnlyProviders", QUALIFIER_LIST, EFFECT_WORKED, "--profile none --providers"},
    {"ClrEvents", QUALIFIER_TEXT, EFFECT_WORKED, "--profile, --providers Clr"},
    {"ClrEventLevel", QUALIFIER_TEXT, EFFECT_WORKED, "--profile, --providers Clr"},
    {"TplEvents", QUALIFIER_TEXT, EFFECT_WORKED, "--providers .NetTasks"},
    {"JITInlining", QUALIFIER_SWITCH, EFFECT_WORKED, "--providers Clr:JitTracing"},
    {"RuntimeLoading", QUALIFIER_SWITCH, EFFECT_WORKED, "--providers Clr:0xe000000000"},
    {"DotNetAllocSampled", QUALIFIER_SWITCH, EFFECT_WORKED, "the runtime's samples of allocations"},
    {"GCOnly", QUALIFIER_SWITCH, EFFECT_WORKED, "--profile gc --sampler none"},
    {"GCCollectOnly", QUALIFIER_SWITCH, EFFECT_WORKED, "--profile gc-collect"},
    {"GCTriggeredStacks", QUALIFIER_SWITCH, EFFECT_WORKED, "--providers Clr:GC:4"},
    {"KernelEvents", QUALIFIER_TEXT, EFFECT_WORKED, "--kernel-events, --thread-time, --sampler"},
    {"ThreadTime", QUALIFIER_SWITCH, EFFECT_WORKED, "--thread-time"},
    {"Wpr", QUALIFIER_SWITCH, EFFECT_WORKED, "--thread-time"},
    {"CpuCounters", QUALIFIER_LIST, EFFECT_WORKED, "--kernel-events"},
    {"MonitorPerfCounter", QUALIFIER_LIST, EFFECT_WORKED, "--counters"},

    {"StopOnGCOverMsec", QUALIFIER_AMOUNT, EFFECT_TRIGGER, "gc-pause>"},
    {"StopOnGCSuspendOverMSec", QUALIFIER_AMOUNT, EFFECT_TRIGGER, "gc-suspend>"},
    {"StopOnBGCFinalPauseOverMsec", QUALIFIER_AMOUNT, EFFECT_TRIGGER, "gc-final-pause>"},
    {"StopOnGen2GC", QUALIFIER_SWITCH, EFFECT_TRIGGER, "gen2"},
    {"StopOnRequestOverMsec", QUALIFIER_AMOUNT, EFFECT_TRIGGER, "request>"},
    {"StopOnException", QUALIFIER_PATTERN, EFFECT_TRIGGER, "exception"},
    {"StopOnEtwEvent", QUALIFIER_LIST, EFFECT_WORKED, "--stop-on event:"},
    {"StopOnEventLogMessage", QUALIFIER_LIST, EFFECT_WORKED, "--stop-on log:"},
    {"StopOnPerfCounter", QUALIFIER_LIST, EFFECT_WORKED, "--stop-on"},
    {"StartOnPerfCounter", QUALIFIER_LIST, EFFECT_WORKED, "--start-on"},
    {"MinSecForTrigger", QUALIFIER_NUMBER, EFFECT_WORKED, "'for Ns' after a counter's trigger"},
    {"DelayAfterTriggerSec", QUALIFIER_NUMBER, EFFECT_WORKED, "--delay-after-trigger"},
    {"DecayToZeroHours", QUALIFIER_AMOUNT, EFFECT_WORKED, "--decay-hours"},
    {"Process", QUALIFIER_TEXT, EFFECT_WORKED, "--trigger-process, or --process to read"},

    {"SymbolPath", QUALIFIER_LIST, EFFECT_NOTE,
     "names come from the recorded machine's own files and are kept in the recording, and nothing "
     "is fetched over the network", KIND_RECORDS | KIND_READ | KIND_VIEW},
    {"InMemoryCircularBuffer", QUALIFIER_SWITCH, EFFECT_NOTE,
     "the ring is kept beside the file, so name a file under /dev/shm to keep it in memory", KIND_RECORDS},
    {"NoRundown", QUALIFIER_SWITCH, EFFECT_NOTE, ALWAYS_NAMES, KIND_RECORDS},
    {"NoClrRundown", QUALIFIER_SWITCH, EFFECT_NOTE, ALWAYS_NAMES, KIND_RECORDS},
    {"EnableSourceContainerTracking", QUALIFIER_SWITCH, EFFECT_NOTE,
     "events name their process and not its container; --cgroup records one container", KIND_RECORDS},
    {"MaxDumpCountK", QUALIFIER_AMOUNT, EFFECT_NOTE, WHOLE_HEAP, KIND_SNAPSHOT | KIND_COLLECT},
    {"MaxNodeCountK", QUALIFIER_AMOUNT, EFFECT_NOTE, WHOLE_HEAP, KIND_SNAPSHOT | KIND_COLLECT},
    {"SaveETL", QUALIFIER_SWITCH, EFFECT_NOTE, "only the .gcdump is written", KIND_SNAPSHOT},
    {"ShowUnknownAddresses", QUALIFIER_SWITCH, EFFECT_NOTE,
     "code without a name shows as MODULE!?", KIND_READ | KIND_VIEW},
    {"ShowOptimizationTiers", QUALIFIER_SWITCH, EFFECT_NOTE,
     "'perfglass jit' has the tier of each compilation", KIND_READ | KIND_VIEW},

    {"DotNetAlloc", QUALIFIER_SWITCH, EFFECT_REFUSAL,
     NEEDS_PROFILER "allocations are sampled by default, for 'stacks --source alloc'", KIND_RECORDS},
    {"DotNetCalls", QUALIFIER_SWITCH, EFFECT_REFUSAL, NO_CALLS, KIND_RECORDS},
    {"DotNetCallsSampled", QUALIFIER_SWITCH, EFFECT_REFUSAL, NO_CALLS, KIND_RECORDS},
    {"DisableInlining", QUALIFIER_SWITCH, EFFECT_REFUSAL,
     NEEDS_PROFILER "/JITInlining records what was inlined", KIND_RECORDS},
    {"OSHeapProcess", QUALIFIER_AMOUNT, EFFECT_REFUSAL, NO_NATIVE_HEAP, KIND_RECORDS},
    {"OSHeapExe", QUALIFIER_TEXT, EFFECT_REFUSAL, NO_NATIVE_HEAP, KIND_RECORDS},
    {"NetworkCapture", QUALIFIER_SWITCH, EFFECT_REFUSAL, NO_PACKETS, KIND_RECORDS},
    {"NetMonCapture", QUALIFIER_SWITCH, EFFECT_REFUSAL, NO_PACKETS, KIND_RECORDS},
    {"LbrSources", QUALIFIER_TEXT, EFFECT_REFUSAL, NO_BRANCH_RECORDS, KIND_RECORDS},
    {"LbrFilters", QUALIFIER_TEXT, EFFECT_REFUSAL, NO_BRANCH_RECORDS, KIND_RECORDS},
    {"CCWRefCount", QUALIFIER_SWITCH, EFFECT_REFUSAL, "is about COM, which " ON_WINDOWS, KIND_RECORDS},
    {"UserCritContention", QUALIFIER_SWITCH, EFFECT_REFUSAL,
     "is about a lock that " ON_WINDOWS "; /ThreadTime shows every wait", KIND_RECORDS},
    {"StopOnAppFabricOverMsec", QUALIFIER_AMOUNT, EFFECT_REFUSAL,
     "needs AppFabric, which " ON_WINDOWS "; the nearest is /StopOnRequestOverMsec", KIND_RECORDS},
    {"MaxEventCount", QUALIFIER_AMOUNT, EFFECT_REFUSAL,
     "is not needed for a large trace; --to MS reads the first part of one", KIND_READ},
    {"StartTime", QUALIFIER_TEXT, EFFECT_REFUSAL, NO_DATES, KIND_READ | KIND_VIEW},
    {"EndTime", QUALIFIER_TEXT, EFFECT_REFUSAL, NO_DATES, KIND_READ | KIND_VIEW},

    {"AcceptEULA"}, {"NoGui"}, {"NoView"}, {"Merge"}, {"Zip"}, {"LowPriority"}, {"ImageIDsOnly"},
    {"StackCompression"}, {"NoNGenRundown"}, {"ForceNgenRundown"}, {"NoV2Rundown"}, {"NoNGenPdbs"},
    {"TrustPdbs"}, {"UnsafePDBMatch"}, {"SafeMode"}, {"KeepAllEvents"}, {"ContinueOnError"},
    {"Freeze"}, {"EnableEventsInContainers"}, {"DisableDotNetVersionLogging"},
    {"RundownTimeout", QUALIFIER_TEXT}, {"RundownMaxMB", QUALIFIER_TEXT},
    {"MinRundownTime", QUALIFIER_TEXT}, {"OSHeapMaxMB", QUALIFIER_TEXT},
    {"SymbolsAuth", QUALIFIER_TEXT}, {"RestartingToElevelate", QUALIFIER_PATTERN},
    {NULL},
};
// clang-format on

static const struct qualifier *row_find(const char *name)
{
    for (const struct qualifier *qualifier = qualifiers; qualifier->name; qualifier++) {
        if (g_ascii_strcasecmp(qualifier->name, name) == 0)
            return qualifier;
    }
    return NULL;
}

const struct qualifier *qualifier_find(const char *name)
{
    const struct qualifier *row = row_find(name);
    return row && row->effect == EFFECT_ALIAS ? row_find(row->text) : row;
}
