#include "record/trigger/event_spec.h"

#include "analysis/tasks/task_events.h"
#include "base/near_names.h"
#include "record/probes/tracepoint_event.h"
#include "record/runtime/keywords.h"
#include "record/runtime/provider_names.h"
#include "record/trigger/runtime_events.h"

enum key {
    KEY_KEYWORDS,
    KEY_LEVEL,
    KEY_DURATION,
    KEY_STOP,
    KEY_ID,
    KEY_PROCESS,
    KEY_DECAY,
    KEY_FILTER,
    KEY_VERBOSE, // these two are about PerfView's own log and session
    KEY_BUFFER,
    KEY_COUNT
};

static const char *const key_names[KEY_COUNT] = {
    "Keywords",         "Level",       "TriggerMSec", "StopEvent",    "StartStopID", "Process",
    "DecayToZeroHours", "FieldFilter", "Verbose",     "BufferSizeMB",
};

void event_spec_deinit(struct event_spec *spec)
{
    for (size_t i = 0; i < spec->filters.count; i++)
        condition_deinit(&spec->filters.items[i]);
    vector_deinit(&spec->filters);
}

static bool is_spelt_alike(const char *a, const char *b)
{
    for (;; a++, b++) {
        a += *a == '/';
        b += *b == '/';
        if (!*a || g_ascii_tolower(*a) != g_ascii_tolower(*b))
            return *a == *b;
    }
}

bool event_name_matches(const char *name, const struct live_type *live)
{
    // The standard opcodes but for Start and Stop, which the type's name has.
    static const char *const opcodes[] = {
        [0] = "Info",
        [3] = "DataCollectionStart",
        [4] = "DataCollectionStop",
        [5] = "Extension",
        [6] = "Reply",
        [7] = "Resume",
        [8] = "Suspend",
        [9] = "Send",
        [240] = "Receive",
    };
    const struct event_type *type = &live->type;
    const char *opcode = type->opcode < G_N_ELEMENTS(opcodes) ? opcodes[type->opcode] : NULL;
    g_autofree char *numbered = g_strdup_printf("EventID(%u)", type->id);
    g_autofree char *with_opcode = g_strconcat(type->name, opcode, NULL);
    return is_spelt_alike(name, type->name) || is_spelt_alike(name, live->plain_name) ||
           is_spelt_alike(name, numbered) || is_spelt_alike(name, with_opcode);
}

static char *field_missing(const struct event_type *type, const char *field)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    event_key_list(type, true, names);
    g_autofree char *near = near_names(field, names);
    return g_strdup_printf("%s has no field '%s'; the nearest are %s", type->name, field, near);
}

char *event_spec_misfit(struct event_spec *spec, const struct event_type *type, bool is_start)
{
    char *misfit = NULL;
    for (size_t i = 0; is_start && i < spec->filters.count; i++) {
        struct condition *filter = &spec->filters.items[i];
        g_autoptr(GError) cause = NULL;
        if (!condition_bind(filter, type))
            misfit = misfit ?: field_missing(type, filter->key.text + strlen(FIELD_PREFIX));
        else if (!condition_verify(filter, &cause))
            misfit = misfit ?: g_strdup(cause->message);
    }
    if (!misfit && spec->id == ID_FIELD &&
        (!type->layout || layout_find(type->layout, spec->id_field) < 0))
        return field_missing(type, spec->id_field);
    return misfit;
}

static bool keys_parse(struct event_spec *spec, char *text, const char *values[KEY_COUNT],
                       GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = 0; i < KEY_COUNT; i++)
        g_ptr_array_add(names, (void *)key_names[i]);
    while (text) {
        char *value = strsep(&text, ";"), *key = g_strstrip(strsep(&value, "="));
        if (*key == '\0' && !value)
            continue;
        size_t found = 0;
        while (found < KEY_COUNT && g_ascii_strcasecmp(key_names[found], key + (*key == '@')) != 0)
            found++;
        if (found == KEY_COUNT) {
            g_autofree char *near = near_names(key, names);
            return fail_usage(error, "there is no key '%s'; the nearest are %s", key, near);
        }
        if (!value || *(values[found] = g_strstrip(value)) == '\0')
            return fail_usage(error, "%s needs a value, as in %s=VALUE", key, key);
        if (found != KEY_FILTER)
            continue;
        vector_extend_to(&spec->filters, spec->filters.count + 1);
        if (!condition_parse_live(&spec->filters.items[spec->filters.count - 1], value, error))
            return false;
    }
    return true;
}

static bool number_parse(const char *values[KEY_COUNT], enum key key, double most, double *number,
                         GError **error)
{
    char *end = NULL;
    *number = g_ascii_strtod(values[key] ?: "0", &end);
    return (*end == '\0' && *number >= 0 && *number <= most) ||
           fail_usage(error, "%s takes a number from 0 to %.0f, not '%s'", key_names[key], most,
                      values[key]);
}

static const char *stop_name(const struct event_spec *spec, const char *typed, struct arena *arena)
{
    size_t length = strlen(spec->start), provider_length = strlen(spec->provider);
    if (typed) {
        const char *name = typed + (*typed == '*');
        bool has_provider = g_ascii_strncasecmp(name, spec->provider, provider_length) == 0 &&
                            name[provider_length] == '/';
        return has_provider ? name + provider_length + 1 : typed;
    }
    size_t stem = length - MIN(length, strlen("Start"));
    if (g_ascii_strcasecmp(spec->start + stem, "Start") != 0)
        return NULL;
    return arena_printf(arena, "%.*sStop", (int)stem, spec->start);
}

static bool pair_parse(struct event_spec *spec, struct trigger *trigger,
                       const char *values[KEY_COUNT], GError **error)
{
    double ms = 0, hours = 0;
    if (!number_parse(values, KEY_DURATION, 1e10, &ms, error) ||
        !number_parse(values, KEY_DECAY, 1e5, &hours, error))
        return false;
    spec->is_pair = ms > 0;
    if (!spec->is_pair)
        return (!values[KEY_STOP] && !values[KEY_ID]) ||
               fail_usage(error, "StopEvent and StartStopID need a TriggerMSec above 0");
    trigger->threshold.value = ms * NS_PER_MS;
    trigger->threshold.unit = MEASURE_NS;
    if (values[KEY_DECAY])
        trigger->threshold.decay_ns = (int64_t)(hours * 3600e9);
    spec->stop = stop_name(spec, values[KEY_STOP], &trigger->board->arena);
    if (spec->stop && is_spelt_alike(spec->start, spec->stop))
        return fail_usage(error, "StopEvent must be another event than the start");
    spec->id_field = values[KEY_ID];
    spec->id = !spec->id_field                                         ? ID_GUESSED
               : g_ascii_strcasecmp(spec->id_field, "ThreadID") == 0   ? ID_THREAD
               : g_ascii_strcasecmp(spec->id_field, "ActivityID") == 0 ? ID_ACTIVITY
                                                                       : ID_FIELD;
    return true;
}

static bool tracepoints_need(struct event_spec *spec, struct trigger *trigger, GError **error)
{
    const char *names[] = {spec->start, spec->stop};
    if (spec->is_pair && !spec->stop)
        return fail_usage(error, "a tracepoint with TriggerMSec needs a StopEvent");
    spec->id = spec->id == ID_GUESSED ? ID_THREAD : spec->id;
    for (size_t i = 0; i < G_N_ELEMENTS(names) && names[i]; i++) {
        if (!strchr(names[i], ':') || strchr(names[i], ','))
            return fail_usage(error, "a tracepoint is named as in kernel/sched:sched_process_exec");
        vector_push(&trigger->board->kernel_events, names[i]);
    }
    return true;
}

// PerfView turns on every keyword, some of which force collections and walk the heap.
static bool runtime_event_need(struct event_spec *spec, struct trigger *trigger,
                               struct ipc_provider typed, const struct event_type *type,
                               bool is_start, GError **error)
{
    g_autofree char *misfit = event_spec_misfit(spec, type, is_start);
    if (misfit)
        return fail_usage(error, "%s", misfit);
    struct ipc_provider needed = runtime_event_provider(type);
    if (needed.keywords == 0 && typed.keywords == 0)
        return fail_usage(error,
                          "%s is not turned on unless you say how, with Keywords=", type->name);
    needed.keywords |= typed.keywords;
    needed.level = MAX(needed.level, typed.level);
    trigger_need(trigger, needed);
    return true;
}

static bool runtime_events_need(struct event_spec *spec, struct trigger *trigger,
                                struct ipc_provider typed, GError **error)
{
    struct live_type start, stop;
    if (!runtime_event_find(spec->provider, spec->start, &start, error))
        return false;
    if (!spec->is_pair)
        return runtime_event_need(spec, trigger, typed, &start.type, true, error);
    struct arena *arena = &trigger->board->arena;
    spec->stop = spec->stop ?: arena_printf(arena, "EventID(%u)", start.type.id + 1);
    if (!runtime_event_find(spec->provider, spec->stop, &stop, error))
        return false;
    // Only a collection can end on another thread, and only its first field is an id.
    if (spec->id == ID_GUESSED) {
        bool is_collection =
            start.type.layout == &clr_gc_start_layout && stop.type.layout == &clr_gc_stop_layout;
        spec->id = is_collection ? ID_FIELD : ID_THREAD;
        spec->id_field = "Count";
    }
    return runtime_event_need(spec, trigger, typed, &start.type, true, error) &&
           runtime_event_need(spec, trigger, typed, &stop.type, false, error);
}

static bool provider_need(struct event_spec *spec, struct trigger *trigger,
                          const char *values[KEY_COUNT], GError **error)
{
    struct ipc_provider typed = {spec->provider};
    if ((values[KEY_KEYWORDS] &&
         !provider_keywords_parse(typed.name, values[KEY_KEYWORDS], &typed.keywords, error)) ||
        (values[KEY_LEVEL] && !provider_level_parse(values[KEY_LEVEL], &typed.level, error)))
        return false;
    if (strcmp(typed.name, RUNTIME) == 0 || strcmp(typed.name, RUNTIME "Private") == 0)
        return runtime_events_need(spec, trigger, typed, error);
    if (strcmp(typed.name, METRICS_PROVIDER) == 0)
        return fail_usage(error, "a metric is watched with counter:METER/NAME>N");
    typed.keywords =
        values[KEY_KEYWORDS] ? typed.keywords | EVENT_SOURCE_RESERVED_KEYWORDS : UINT64_MAX;
    typed.level = typed.level ?: INFORMATIONAL;
    trigger_need(trigger, typed);
    if (spec->is_pair && (spec->id == ID_GUESSED || spec->id == ID_ACTIVITY))
        trigger_need(trigger, (struct ipc_provider){TASKS_PROVIDER, TASKS_KEYWORD_ACTIVITY_IDS,
                                                    INFORMATIONAL});
    return true;
}

bool event_spec_parse(struct event_spec *spec, struct trigger *trigger, const char *text,
                      GError **error)
{
    char *keys = arena_text(&trigger->board->arena, text), *event = strsep(&keys, ";");
    const char *provider = g_strstrip(strsep(&event, "/"));
    if (!event || *(spec->start = g_strstrip(event)) == '\0' || is_spelt_alike(event, ""))
        return fail_usage(error, "an event is named as in event:PROVIDER/EVENT");
    bool is_kernel = g_ascii_strcasecmp(provider, TRACEPOINT_PROVIDER) == 0;
    spec->provider = TRACEPOINT_PROVIDER;
    const char *values[KEY_COUNT] = {NULL};
    if ((!is_kernel && !provider_name_parse(provider, &spec->provider, error)) ||
        !keys_parse(spec, keys, values, error) || !pair_parse(spec, trigger, values, error))
        return false;
    trigger->process = values[KEY_PROCESS] ?: trigger->process;
    return is_kernel ? tracepoints_need(spec, trigger, error)
                     : provider_need(spec, trigger, values, error);
}
