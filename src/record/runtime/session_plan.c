#include "record/runtime/session_plan.h"

#define RUNTIME "Microsoft-Windows-DotNETRuntime"
#define COUNTERS_EACH_SECOND "EventCounterIntervalSec=1"

// From ClrEtwAll.man.
#define KEYWORD_GC 0x1
#define KEYWORD_LOADER 0x8
#define KEYWORD_JIT 0x10
#define KEYWORD_PRECOMPILED 0x20
#define KEYWORD_END_RUNDOWN 0x100
#define KEYWORD_CONTENTION 0x4000
#define KEYWORD_EXCEPTION 0x8000
#define KEYWORD_THREADING 0x10000
#define KEYWORD_ENTRY_POINTS 0x2000000000
#define KEYWORD_ALLOCATION_SAMPLING 0x80000000000 // .NET 10, where it replaces allocation ticks

#define TASKS_KEYWORD_ACTIVITY_IDS 0x80

enum {
    INFORMATIONAL = 4,
    VERBOSE = 5
};

// The most that a runtime holds for us before it drops events. It allocates only what it needs.
enum {
    NAMES_BUFFER_MB = 64,
    EVENTS_BUFFER_MB = 128
};

static const struct ipc_provider default_providers[] = {
    {RUNTIME,
     KEYWORD_GC | KEYWORD_CONTENTION | KEYWORD_EXCEPTION | KEYWORD_THREADING |
         KEYWORD_ALLOCATION_SAMPLING,
     VERBOSE},
    {"System.Runtime", 0, INFORMATIONAL, COUNTERS_EACH_SECOND},
    {"Microsoft.AspNetCore.Hosting", 0, INFORMATIONAL, COUNTERS_EACH_SECOND},
    // Without activity ids, the start and the stop of a request cannot be paired.
    {"System.Threading.Tasks.TplEventSource", TASKS_KEYWORD_ACTIVITY_IDS, INFORMATIONAL},
    {0},
};

const struct profile profiles[] = {
    {"default",
     "CPU, GC, allocations, contention, exceptions, JIT, thread pool, counters, requests",
     default_providers},
    {"cpu", "CPU samples, and only the events that name their frames",
     (const struct ipc_provider[]){{0}}},
    {0},
};

void session_plan_init(struct session_plan *plan, const struct profile *profile,
                       bool uses_runtime_sampler)
{
    static const struct ipc_provider names = {
        RUNTIME, KEYWORD_LOADER | KEYWORD_JIT | KEYWORD_ENTRY_POINTS, VERBOSE};
    *plan = (struct session_plan){0};
    plan->sessions[plan->session_count++] = (struct ipc_session){
        .buffer_mb = NAMES_BUFFER_MB,
        .rundown_keywords =
            KEYWORD_LOADER | KEYWORD_JIT | KEYWORD_PRECOMPILED | KEYWORD_END_RUNDOWN,
        .providers = &names,
        .provider_count = 1,
    };

    size_t count = 0;
    for (; profile->providers[count].name; count++)
        plan->providers[count] = profile->providers[count];
    if (uses_runtime_sampler)
        plan->providers[count++] =
            (struct ipc_provider){"Microsoft-DotNETCore-SampleProfiler", 0, INFORMATIONAL};
    if (count > 0) {
        plan->sessions[plan->session_count++] = (struct ipc_session){
            .buffer_mb = EVENTS_BUFFER_MB,
            .wants_stacks = true,
            .providers = plan->providers,
            .provider_count = count,
        };
    }
}
