// `counter:[PROVIDER/]NAME>N`: the values that `perfglass counters` shows, as they come.
#include "analysis/counters/counter_reader.h"
#include "base/near_names.h"
#include "record/clock.h"
#include "record/runtime/keywords.h"
#include "record/runtime/provider_names.h"
#include "record/trigger/trigger.h"

#include <math.h>

#define RUNTIME_COUNTERS "System.Runtime"
#define JITTER_NS (50 * (int64_t)NS_PER_MS) // of the moments at which a counter reports

enum {
    SERIES_LIMIT = 20000, // twice what a runtime is told to keep
    OTHER_NAMES_LIMIT = 200,
};

// Its EventCounters, and from .NET 9 the instruments of its meter.
// clang-format off
static const char *const runtime_counters[] = {
    "active-timer-count", "alloc-rate", "assembly-count", "cpu-usage", "exception-count",
    "gc-committed", "gc-fragmentation", "gc-heap-size", "gen-0-gc-budget", "gen-0-gc-count",
    "gen-0-size", "gen-1-gc-count", "gen-1-size", "gen-2-gc-count", "gen-2-size", "il-bytes-jitted",
    "loh-size", "methods-jitted-count", "monitor-lock-contention-count", "poh-size",
    "threadpool-completed-items-count", "threadpool-queue-length", "threadpool-thread-count",
    "time-in-gc", "time-in-jit", "total-pause-time-by-gc", "working-set",
    "dotnet.assembly.count", "dotnet.exceptions", "dotnet.gc.collections",
    "dotnet.gc.heap.total_allocated", "dotnet.gc.last_collection.heap.fragmentation.size",
    "dotnet.gc.last_collection.heap.size", "dotnet.gc.last_collection.memory.committed_size",
    "dotnet.gc.pause.time", "dotnet.jit.compilation.time", "dotnet.jit.compiled_il.size",
    "dotnet.jit.compiled_methods", "dotnet.monitor.lock_contentions", "dotnet.process.cpu.count",
    "dotnet.process.cpu.time", "dotnet.process.memory.working_set",
    "dotnet.thread_pool.queue.length", "dotnet.thread_pool.thread.count",
    "dotnet.thread_pool.work_item.count", "dotnet.timer.count",
};
// clang-format on

struct counter_state {
    const char *provider, *name;
    bool has_reported;
    double nearest; // of the latest round of reports
    int64_t round_ns;
    unsigned troubles;
    struct intern_table other_names; // that the provider has reported
};

struct counter_memo {
    struct counter_reader reader;
    struct event_subscriber subscriber;
    VECTOR(int64_t) since_ns; // by series: from when it has passed the threshold, or 0
    struct trigger *trigger;
    const struct live_event *event;
};

static bool runtime_counter_find(struct counter_state *state, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(runtime_counters); i++) {
        if (g_ascii_strcasecmp(runtime_counters[i], state->name) == 0) {
            state->name = runtime_counters[i];
            return true;
        }
        g_ptr_array_add(names, (void *)runtime_counters[i]);
    }
    g_autofree char *near = near_names(state->name, names);
    return fail_usage(error, RUNTIME_COUNTERS " has no counter '%s'; the nearest are %s",
                      state->name, near);
}

static bool counter_parse(struct trigger *trigger, const char *text, GError **error)
{
    struct counter_state *state = trigger->state;
    struct trigger_board *board = trigger->board;
    size_t length = strcspn(text, "<>");
    char *whole = arena_printf(&board->arena, "%.*s", (int)length, text),
         *slash = strchr(whole, '/');
    if (slash)
        *slash = '\0';
    if (*whole != ':' || *(state->name = g_strstrip(slash ? slash + 1 : whole + 1)) == '\0' ||
        strpbrk(state->name, "[],\"") || strpbrk(whole + 1, "[],:\\"))
        return fail_usage(error, "a counter is named as in counter:threadpool-queue-length>100 or "
                                 "counter:PROVIDER/NAME>5");
    if (!provider_name_parse(slash ? g_strstrip(whole + 1) : RUNTIME_COUNTERS, &state->provider,
                             error) ||
        !threshold_parse(&trigger->threshold, text + length, FORM_NUMBER, error))
        return false;
    trigger->threshold.unit = MEASURE_NUMBER;
    bool is_runtime = strcmp(state->provider, RUNTIME_COUNTERS) == 0;
    if (is_runtime && !runtime_counter_find(state, error))
        return false;
    // Asking for metrics can shut other tools out of them, so they are left alone where possible.
    trigger->needs_runtime = true;
    if (is_runtime && !g_str_has_prefix(state->name, "dotnet."))
        trigger_need(trigger,
                     (struct ipc_provider){RUNTIME_COUNTERS, 0, ERROR, COUNTERS_EACH_SECOND});
    else
        vector_push(&board->counters,
                    arena_printf(&board->arena, "%s[%s]", state->provider, state->name));
    return !is_runtime || threshold_verify(&trigger->threshold, INFINITY, error);
}

static void counter_deinit(struct trigger *trigger)
{
    intern_table_deinit(&((struct counter_state *)trigger->state)->other_names);
}

static void counter_memo_deinit(void *pointer)
{
    struct counter_memo *memo = pointer;
    counter_reader_deinit(&memo->reader);
    vector_deinit(&memo->since_ns);
    *memo = (struct counter_memo){0};
}

static enum interest counter_subscribe(struct trigger *trigger, const struct live_type *live)
{
    const struct counter_state *state = trigger->state;
    const struct event_type *type = &live->type;
    bool is_wanted = strcmp(type->provider, METRICS_PROVIDER) == 0 ||
                     (g_ascii_strcasecmp(type->provider, state->provider) == 0 &&
                      strcmp(type->name, "EventCounters") == 0);
    return is_wanted ? INTEREST_AT_ONCE : INTEREST_NONE;
}

static void point_judge(struct counter_memo *memo, const struct counter_series *series,
                        const struct counter_point *point, double value)
{
    const struct threshold *threshold = &memo->trigger->threshold;
    vector_extend_to(&memo->since_ns, point->series + 1);
    int64_t *since_ns = &memo->since_ns.items[point->series];
    if (!threshold_is_passed(threshold, value, point->time_ns)) {
        *since_ns = 0;
        return;
    }
    // A gauge is of one moment, and any other value of its whole interval.
    bool spans = series->kind != SERIES_GAUGE && point->interval_ms > 0 && point->interval_ms < 1e9;
    *since_ns =
        *since_ns ?: point->time_ns - (spans ? (int64_t)(point->interval_ms * NS_PER_MS) : 0);
    if (threshold->hold_ns > 0 &&
        point->time_ns - *since_ns < MAX(threshold->hold_ns - JITTER_NS, 1))
        return;
    const struct process_names *names = &memo->event->process->names;
    g_autofree char *tags = trigger_quote(series->tags), *unit = trigger_quote(series->unit);
    trigger_fire(memo->trigger, (struct firing){point->time_ns, names->pid, memo->event->tid},
                 "%s%s%s%s of " PROCESS_FORMAT " was %s%s%s%s", series->name, *tags ? " [" : "",
                 tags, *tags ? "]" : "", PROCESS_OF(*names),
                 figure_spell(value, MEASURE_NUMBER).text, *unit ? " " : "", unit,
                 series->kind == SERIES_RATE ? " a second" : "");
}

static void on_point(void *pointer, const struct counter_point *point)
{
    struct counter_memo *memo = pointer;
    struct counter_state *state = memo->trigger->state;
    const struct counter_series *series = &memo->reader.series.items[point->series];
    if (g_ascii_strcasecmp(series->source, state->provider) != 0)
        return;
    if (g_ascii_strcasecmp(series->name, state->name) != 0) {
        if (state->other_names.values.count < OTHER_NAMES_LIMIT)
            intern_text(&state->other_names, series->name);
        return;
    }
    // Before .NET 8, a histogram has no mean.
    double value = isnan(point->value) ? point->percentiles[P50] : point->value;
    if (!state->has_reported || point->time_ns > state->round_ns + NS_PER_SECOND - JITTER_NS) {
        state->round_ns = point->time_ns;
        state->nearest = NAN;
    }
    state->has_reported = true;
    state->nearest = threshold_nearer(&memo->trigger->threshold, state->nearest, value);
    point_judge(memo, series, point, value);
}

static void counter_take(struct trigger *trigger, const struct live_event *event, void *pointer)
{
    struct counter_memo *memo = pointer;
    struct counter_reader *reader = &memo->reader;
    // Meters that come and go leave their series behind.
    if (reader->series.count > SERIES_LIMIT)
        counter_memo_deinit(memo);
    if (!reader->take) {
        *reader = (struct counter_reader){.take = on_point, .state = memo};
        memo->subscriber = counter_reader_subscriber(reader);
    }
    reader->trace = event->trace;
    memo->trigger = trigger;
    memo->event = event;
    event_handler *handler = memo->subscriber.subscribe(reader, event->event.type);
    if (!handler)
        return;
    handler(reader, &event->event);
    ((struct counter_state *)trigger->state)->troubles |= reader->troubles.items[0];
}

static char *counter_describe(const struct trigger *trigger)
{
    const struct counter_state *state = trigger->state;
    return !state->has_reported ? g_strdup("not reported yet")
           : isnan(state->nearest)
               ? g_strdup("no value now")
               : g_strconcat("now ", figure_spell(state->nearest, MEASURE_NUMBER).text, NULL);
}

static char *counter_explain(const struct trigger *trigger)
{
    const struct counter_state *state = trigger->state;
    if (state->has_reported)
        return NULL;
    if (state->troubles & METRICS_HAD_RIVAL)
        return g_strdup("another tool was reading the metrics, with other settings");
    if (strcmp(state->provider, RUNTIME_COUNTERS) == 0)
        return g_strdup("the counter was never reported. Counters report once a second, and those "
                        "whose names start with dotnet. need .NET 9");
    if (state->other_names.values.count == 0)
        return g_strdup("the counter was never reported. Check both names, in which letter case "
                        "counts; a metric reports only once it has been used");
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (uint32_t i = 0; i < state->other_names.values.count; i++)
        g_ptr_array_add(names, (void *)interned_text(&state->other_names, i));
    g_autofree char *near = near_names(state->name, names);
    return g_strdup_printf("%s reported no such counter; the nearest are %s", state->provider,
                           near);
}

const struct trigger_kind counter_triggers[] = {
    {"counter", .state_bytes = sizeof(struct counter_state),
     .memo_bytes = sizeof(struct counter_memo), .parse = counter_parse, .deinit = counter_deinit,
     .memo_deinit = counter_memo_deinit, .subscribe = counter_subscribe, .take = counter_take,
     .describe = counter_describe, .explain = counter_explain},
    {NULL},
};
