#include "record/runtime/session_plan.h"

#include "analysis/tasks/task_events.h"
#include "model/recorded.h"
#include "record/runtime/keywords.h"
#include "record/runtime/provider_names.h"

#define RUNTIME_PRIVATE "Microsoft-Windows-DotNETRuntimePrivate"
#define TASKS "System.Threading.Tasks.TplEventSource"
#define FRAMEWORK "System.Diagnostics.Eventing.FrameworkEventSource"

#define TASKS_KEYWORD_TRANSFER 0x1
#define TASKS_KEYWORD_TASKS 0x2
#define TASKS_KEYWORD_STOPS 0x40
#define TASKS_KEYWORD_ACTIVITY_CHANGES 0x40000
#define FRAMEWORK_KEYWORD_THREAD_POOL 0x2

// The most that a runtime holds for us before it drops events. It allocates only what it needs.
enum {
    NAMES_BUFFER_MB = 64,
    EVENTS_BUFFER_MB = 128
};

// The private provider names finalized types. KEYWORD_TYPE_NAMES would too, but while any session
// has that, a runtime names each type only once, and so heap snapshots would lack names.
static const struct ipc_provider default_providers[] = {
    {RUNTIME,
     KEYWORD_GC | KEYWORD_CONTENTION | KEYWORD_WAIT_HANDLES | KEYWORD_THREADING |
         KEYWORD_ALLOCATION_SAMPLING,
     VERBOSE},
    {RUNTIME_PRIVATE, KEYWORD_GC, VERBOSE},
    {"System.Runtime", 0, INFORMATIONAL, COUNTERS_EACH_SECOND},
    {HOSTING_PROVIDER, 0, INFORMATIONAL, COUNTERS_EACH_SECOND},
    {0},
};

static const struct ipc_provider gc_providers[] = {
    {RUNTIME, KEYWORD_GC | KEYWORD_SURVIVAL | KEYWORD_ALLOCATION_SAMPLING, VERBOSE},
    {RUNTIME_PRIVATE, KEYWORD_GC, VERBOSE},
    {0},
};

static const struct ipc_provider collection_providers[] = {
    {RUNTIME, KEYWORD_GC, INFORMATIONAL},
    {RUNTIME_PRIVATE, KEYWORD_GC, INFORMATIONAL},
    {0},
};

const struct profile profiles[] = {
    {"default", "CPU, GC, allocations, locks, throws, JIT, requests", default_providers,
     .has_stacks = true, .has_throws = true, .has_requests = true},
    {"cpu", "CPU samples, and only the events that name their frames",
     (const struct ipc_provider[]){{0}}, .has_stacks = true},
    {"gc", "CPU, GC, allocations and survivors; slows each GC", gc_providers, .has_stacks = true},
    {"gc-collect", "only the figures of each GC; cheap enough for hours", collection_providers},
    {"none", "only what other options add", (const struct ipc_provider[]){{0}}},
    {0},
};

// A runtime heeds only one entry for a provider, so a second is merged into the first.
static void provider_add(provider_list *list, struct ipc_provider added)
{
    for (size_t i = 0; i < list->count; i++) {
        struct ipc_provider *known = &list->items[i];
        if (strcmp(known->name, added.name) == 0) {
            *known = (struct ipc_provider){known->name, known->keywords | added.keywords,
                                           MAX(known->level, added.level),
                                           added.arguments ?: known->arguments};
            return;
        }
    }
    vector_push(list, added);
}

static void session_add(struct session_plan *plan, const struct ipc_provider *providers,
                        size_t count, bool wants_stacks)
{
    plan->sessions[plan->session_count++] = (struct ipc_session){
        .buffer_mb = EVENTS_BUFFER_MB,
        .wants_stacks = wants_stacks,
        .providers = providers,
        .provider_count = count,
    };
}

static bool is_among(const struct ipc_provider *providers, size_t count, struct ipc_provider event)
{
    uint64_t keywords = event.keywords & ~(uint64_t)EVENT_SOURCE_RESERVED_KEYWORDS;
    for (const struct ipc_provider *taken = providers; count-- > 0; taken++) {
        if (strcmp(taken->name, event.name) == 0 && event.level <= taken->level &&
            (keywords == 0 || keywords & taken->keywords))
            return true;
    }
    return false;
}

static bool is_taken_before(const struct session_plan *plan, size_t session,
                            struct ipc_provider event)
{
    for (size_t i = 0; i < session; i++) {
        if (is_among(plan->sessions[i].providers, plan->sessions[i].provider_count, event))
            return true;
    }
    return false;
}

// The user's arguments, after those of the profile's whose keys they do not set.
static const char *arguments_merge(struct session_plan *plan, const struct provider_spec *spec)
{
    const char *merged = spec->provider.arguments;
    for (size_t i = 0; merged && i < plan->own.count; i++) {
        const struct ipc_provider *own = &plan->own.items[i];
        if (!own->arguments || strcmp(own->name, spec->provider.name) != 0)
            continue;
        g_auto(GStrv) pairs = g_strsplit(own->arguments, ";", 0);
        for (char **pair = pairs; *pair; pair++) {
            g_autofree char *key = g_strndup(*pair, strcspn(*pair, "="));
            if (!provider_spec_sets(spec, key))
                merged = arena_printf(&plan->arena, "%s;%s", *pair, merged);
        }
    }
    return merged;
}

static struct ipc_provider provider_of(struct session_plan *plan, const struct provider_spec *spec)
{
    struct ipc_provider provider = spec->provider;
    provider.arguments = arguments_merge(plan, spec);
    // From .NET 8, tools that ask in this way and with equal limits are all served. A runtime
    // counts them by their ids, and stops reporting when as many have left.
    if (strcmp(provider.name, METRICS_PROVIDER) == 0 && !provider_spec_sets(spec, "SessionId")) {
        g_autofree char *id = g_uuid_string_random();
        provider.arguments =
            arena_printf(&plan->arena, "SessionId=SHARED;ClientId=%s;%s", id, provider.arguments);
    }
    if (spec->wants_events && !g_str_has_prefix(provider.name, RUNTIME))
        provider.keywords |= EVENT_SOURCE_RESERVED_KEYWORDS;
    return provider;
}

static void own_add(struct session_plan *plan, struct ipc_provider provider)
{
    provider_add(&plan->providers, provider);
    vector_push(&plan->own, provider);
}

static uint32_t recorded_by(const struct session_plan *plan)
{
    static const struct {
        uint32_t flag;
        struct ipc_provider needs;
    } kinds[] = {
        {RECORDED_GC, {RUNTIME, KEYWORD_GC, INFORMATIONAL}},
        {RECORDED_ALLOCATIONS, {RUNTIME, KEYWORD_GC, VERBOSE}},
        {RECORDED_SURVIVAL, {RUNTIME, KEYWORD_SURVIVAL, INFORMATIONAL}},
        {RECORDED_CONTENTION, {RUNTIME, KEYWORD_CONTENTION, INFORMATIONAL}},
        {RECORDED_EXCEPTIONS, {RUNTIME, KEYWORD_EXCEPTION, ERROR}},
        {RECORDED_JIT, {RUNTIME, KEYWORD_JIT, VERBOSE}},
        {RECORDED_REQUESTS, {HOSTING_PROVIDER, 0, INFORMATIONAL}},
        {RECORDED_TASKS, {TASKS, TASKS_KEYWORD_TASKS, INFORMATIONAL}},
    };
    uint32_t recorded = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        const struct ipc_provider *needs = &kinds[i].needs;
        const struct provider_spec *spec = provider_specs_find(plan->specs, needs->name);
        if (spec && provider_spec_drops_events(spec)
                ? is_among(plan->own.items, plan->own.count, *needs)
                : is_taken_before(plan, plan->session_count, *needs))
            recorded |= kinds[i].flag;
    }
    return recorded;
}

static const struct ipc_provider names = {
    RUNTIME, KEYWORD_LOADER | KEYWORD_JIT | KEYWORD_ENTRY_POINTS, VERBOSE};
// At a higher level, each throw is followed by three more events that cost as much again.
static const struct ipc_provider throws = {RUNTIME, KEYWORD_EXCEPTION, ERROR};
// A start and a stop are paired by activity ids, which slow every await in the process.
static const struct ipc_provider activities = {TASKS, TASKS_KEYWORD_ACTIVITY_IDS, INFORMATIONAL};
// Only the creation of a task needs its stack, and walking one is most of an event's cost.
static const struct ipc_provider creations = {TASKS, TASKS_KEYWORD_TRANSFER, INFORMATIONAL};
static const struct ipc_provider tasks = {
    TASKS, TASKS_KEYWORD_TASKS | TASKS_KEYWORD_STOPS | TASKS_KEYWORD_ACTIVITY_CHANGES, VERBOSE};

// Whether the first asks for nothing that the second does not.
static bool is_within(struct ipc_provider part, struct ipc_provider whole)
{
    return strcmp(part.name, whole.name) == 0 && part.level <= whole.level &&
           (part.keywords & ~whole.keywords) == 0;
}

// What triggers need that the main session does not take.
struct needs_apart {
    bool has_throws, has_requests;
};

static struct needs_apart needed_add(struct session_plan *plan, const struct session_wishes *wishes,
                                     bool has_names)
{
    struct needs_apart apart = {0};
    for (const struct ipc_provider *needed = wishes->needed; needed && needed->name; needed++) {
        // Only the events that name code tell which runtimes load ASP.NET Core.
        bool is_web = strcmp(needed->name, HOSTING_PROVIDER) == 0 && needed->level >= INFORMATIONAL;
        if (is_web && !has_names)
            own_add(plan, activities);
        apart.has_requests |= is_web;
        if (is_within(*needed, throws))
            apart.has_throws = true;
        else if (!has_names || !is_within(*needed, names))
            own_add(plan, *needed);
    }
    return apart;
}

static void main_providers_add(struct session_plan *plan, const struct session_wishes *wishes,
                               bool follows_tasks)
{
    for (const struct ipc_provider *provider = wishes->profile->providers; provider->name;
         provider++)
        own_add(plan, *provider);
    if (wishes->uses_runtime_sampler)
        own_add(plan,
                (struct ipc_provider){"Microsoft-DotNETCore-SampleProfiler", 0, INFORMATIONAL});
    if (follows_tasks) {
        own_add(plan, creations);
        own_add(plan, (struct ipc_provider){FRAMEWORK, FRAMEWORK_KEYWORD_THREAD_POOL, VERBOSE});
    }
}

// The stack of a request's start or stop is only the server's, and walking it is most of their
// cost.
static bool requests_set_apart(struct session_plan *plan)
{
    provider_list *list = &plan->providers;
    for (size_t i = 0; i < list->count; i++) {
        if (strcmp(list->items[i].name, HOSTING_PROVIDER) == 0) {
            plan->hosting = list->items[i];
            memmove(list->items + i, list->items + i + 1,
                    (--list->count - i) * sizeof *list->items);
            return true;
        }
    }
    return false;
}

void session_plan_init(struct session_plan *plan, const struct session_wishes *wishes)
{
    const struct profile *profile = wishes->profile;
    const struct provider_specs *specs = wishes->providers;
    *plan = (struct session_plan){.specs = specs};
    bool wants_events = false;
    for (size_t i = 0; i < specs->specs.count; i++) {
        wants_events |= specs->specs.items[i].wants_events;
        plan->filters_stacks |= provider_spec_drops_stacks(&specs->specs.items[i]);
    }
    bool has_stacks = profile->has_stacks || wants_events || wishes->has_kernel_stacks;
    bool follows_tasks = wishes->has_thread_time && profile->has_requests;
    if (has_stacks) {
        vector_push(&plan->own, names);
        session_add(plan, &names, 1, false);
        plan->sessions[0].buffer_mb = NAMES_BUFFER_MB;
        plan->sessions[0].rundown_keywords =
            KEYWORD_LOADER | KEYWORD_JIT | KEYWORD_PRECOMPILED | KEYWORD_END_RUNDOWN;
    }

    provider_list *list = &plan->providers;
    main_providers_add(plan, wishes, follows_tasks);
    // Counters, and what only triggers need, are not worth a stack each.
    bool events_have_stacks = wants_events || (profile->has_stacks && list->count > 0);
    struct needs_apart apart = needed_add(plan, wishes, has_stacks);
    for (size_t i = 0; i < specs->specs.count; i++)
        provider_add(list, provider_of(plan, &specs->specs.items[i]));
    if (follows_tasks || wants_events)
        own_add(plan, activities);
    bool has_hosting_apart = events_have_stacks && !follows_tasks &&
                             !provider_specs_find(specs, HOSTING_PROVIDER) &&
                             requests_set_apart(plan);
    if (list->count > 0)
        session_add(plan, list->items, list->count, events_have_stacks);
    if (has_hosting_apart)
        session_add(plan, &plan->hosting, 1, false);

    if (profile->has_throws || apart.has_throws) {
        vector_push(&plan->own, throws);
        session_add(plan, &throws, 1, has_stacks);
    }
    if (follows_tasks) {
        vector_push(&plan->own, tasks);
        session_add(plan, &tasks, 1, false);
    }
    plan->is_last_for_requests = (profile->has_requests || apart.has_requests) &&
                                 !is_among(list->items, list->count, activities);
    if (plan->is_last_for_requests)
        session_add(plan, &activities, 1, false);
    for (size_t i = has_stacks; wishes->buffer_mb > 0 && i < plan->session_count; i++)
        plan->sessions[i].buffer_mb = wishes->buffer_mb;
    plan->recorded = recorded_by(plan);
}

void session_plan_deinit(struct session_plan *plan)
{
    vector_deinit(&plan->providers);
    vector_deinit(&plan->own);
    arena_deinit(&plan->arena);
}

enum event_share session_plan_share(const struct session_plan *plan, size_t session,
                                    const struct nettrace_metadata *event)
{
    struct ipc_provider needs = {event->provider, event->keywords, event->level};
    if (is_taken_before(plan, session, needs))
        return SHARE_NOTHING;
    const struct provider_spec *spec = provider_specs_find(plan->specs, event->provider);
    // The views rely on what the profile takes, so a filter leaves that alone.
    if (!spec || is_among(plan->own.items, plan->own.count, needs))
        return SHARE_ALL;
    if (!provider_spec_keeps_event(spec, event->event_id))
        return SHARE_NOTHING;
    return provider_spec_keeps_stack(spec, event->event_id) ? SHARE_ALL : SHARE_WITHOUT_STACK;
}
