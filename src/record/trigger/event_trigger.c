// `event:PROVIDER/EVENT;Key=Value`, and `request`, which is one such pair of events.
#include "analysis/events/datum_text.h"
#include "analysis/tasks/task_events.h"
#include "base/near_names.h"
#include "model/activity_path.h"
#include "record/clock.h"
#include "record/runtime/keywords.h"
#include "record/trigger/event_spec.h"
#include "record/trigger/open_pairs.h"

#define OVERTAKEN_NS (10 * NS_PER_SECOND) // for which a stop waits for a start that is late

enum role {
    ROLE_NONE,
    ROLE_START,
    ROLE_STOP
};

struct event_state {
    struct event_spec spec;
    VECTOR(uint8_t) roles; // by type
    uint32_t start_id;     // within the provider, or NO_ID
    GPtrArray *names;      // of the provider's events that have come
    char *misfit;
    uint64_t start_count, pair_count;
    bool has_stray_stop; // one with a guessed id that matched no start, while some were open
    int64_t longest_ns;
};

static bool is_request(const struct trigger *trigger)
{
    return ((const struct event_state *)trigger->state)->spec.id == ID_PATH;
}

static struct event_state *state_begin(struct trigger *trigger)
{
    struct event_state *state = trigger->state;
    state->names = g_ptr_array_new();
    state->start_id = NO_ID;
    return state;
}

static bool event_parse(struct trigger *trigger, const char *text, GError **error)
{
    return event_spec_parse(&state_begin(trigger)->spec, trigger, *text == ':' ? text + 1 : "",
                            error);
}

static bool request_parse(struct trigger *trigger, const char *text, GError **error)
{
    state_begin(trigger)->spec =
        (struct event_spec){HOSTING_PROVIDER, "Request/Start", "Request/Stop", true, ID_PATH};
    trigger_need(trigger, (struct ipc_provider){HOSTING_PROVIDER, 0, INFORMATIONAL});
    return threshold_parse(&trigger->threshold, text, FORM_DURATION, error);
}

static void event_deinit(struct trigger *trigger)
{
    struct event_state *state = trigger->state;
    event_spec_deinit(&state->spec);
    vector_deinit(&state->roles);
    g_ptr_array_unref(state->names);
    g_free(state->misfit);
}

static void event_memo_deinit(void *memo)
{
    open_pairs_deinit(memo);
}

static enum interest event_subscribe(struct trigger *trigger, const struct live_type *live)
{
    struct event_state *state = trigger->state;
    struct event_spec *spec = &state->spec;
    const struct event_type *type = &live->type;
    if (strcmp(type->provider, spec->provider) != 0)
        return INTEREST_NONE;
    g_ptr_array_add(state->names, (void *)type->name);
    bool is_stop = spec->stop && event_name_matches(spec->stop, live);
    bool is_start = !is_stop && event_name_matches(spec->start, live);
    vector_extend_to(&state->roles, type->index + 1);
    state->roles.items[type->index] = is_start ? ROLE_START : is_stop ? ROLE_STOP : ROLE_NONE;
    state->start_id = is_start ? type->id : state->start_id;
    char *misfit = is_start || is_stop ? event_spec_misfit(spec, type, is_start) : NULL;
    if (misfit) {
        g_free(state->misfit);
        state->misfit = misfit;
    }
    // Which event follows the start is not known until the start has come.
    if (!is_start && !is_stop && (!spec->is_pair || spec->stop))
        return INTEREST_NONE;
    return spec->is_pair ? INTEREST_IN_ORDER : INTEREST_AT_ONCE;
}

static bool filters_hold(struct trigger *trigger, const struct live_event *event)
{
    struct event_spec *spec = &((struct event_state *)trigger->state)->spec;
    g_autoptr(GError) error = NULL;
    bool holds = true;
    for (size_t i = 0; holds && i < spec->filters.count; i++) {
        struct condition *filter = &spec->filters.items[i];
        holds = condition_bind(filter, event->event.type) &&
                condition_holds(filter, event->trace, event->decoder, &error);
    }
    trigger->has_slow_pattern |= error != NULL;
    return holds;
}

// "GET /orders/7", or "Query/Start table=orders".
static char *title_of(const struct trigger *trigger, const struct event_type *type,
                      struct bytes payload)
{
    struct event event = {type, .payload = payload};
    struct decoder decoder = {0};
    decoder_begin(&decoder, &event);
    struct data fields = decoder_fields(&decoder);
    g_auto(byte_buffer) spelt = {0};
    event_spell(&decoder, &spelt);
    g_autofree char *title = is_request(trigger) && fields.count >= 2
                                 ? g_strconcat(datum_text(&decoder, &fields.items[0]), " ",
                                               datum_text(&decoder, &fields.items[1]), NULL)
                                 : g_strdup((const char *)spelt.items + strlen(type->provider) + 1);
    decoder_deinit(&decoder);
    return trigger_quote(title);
}

// As text, so that a number is the same whatever its width. It has no data if there is none.
static struct bytes field_id(const struct live_event *event, const char *name)
{
    struct data fields = decoder_fields(event->decoder);
    for (size_t i = 0; i < fields.count; i++) {
        const struct datum *datum = &fields.items[i];
        if (!name || g_ascii_strcasecmp(name, datum->field->name) == 0)
            return datum_has_parts(datum) ? datum->value.text
                                          : bytes_of_text(datum_text(event->decoder, datum));
    }
    return (struct bytes){0};
}

static struct bytes id_of(const struct event_spec *spec, const struct live_event *event)
{
    const struct event_activity *activity = event->event.activity;
    uint8_t opcode = event->event.type->opcode;
    bool is_path = activity_id_is_path(activity->id);
    if (spec->id == ID_THREAD)
        return BYTES_OF(event->tid);
    if (spec->id == ID_FIELD)
        return field_id(event, spec->id_field);
    if (spec->id == ID_ACTIVITY || (is_path && (opcode == OPCODE_START || opcode == OPCODE_STOP)))
        return BYTES_OF(activity->id);
    if (spec->id == ID_PATH)
        return (struct bytes){0};
    struct bytes first = field_id(event, NULL);
    return first.data ? first : is_path ? BYTES_OF(activity->id) : BYTES_OF(event->tid);
}

// The kernel does not say whose events it lost.
static int64_t lost_until_ns(const struct trigger *trigger, const struct watched_process *process)
{
    return trigger->needs_runtime ? process->lost_until_ns : trigger->board->lost_until_ns;
}

static void pair_judge(struct trigger *trigger, const struct watched_process *process,
                       const struct open_pair *start, int64_t stop_ns)
{
    struct event_state *state = trigger->state;
    state->pair_count++;
    int64_t duration_ns = stop_ns - start->time_ns;
    if (!start->type || start->time_ns < lost_until_ns(trigger, process))
        return;
    state->longest_ns = MAX(state->longest_ns, duration_ns);
    if (!threshold_is_passed(&trigger->threshold, (double)duration_ns, stop_ns))
        return;
    g_autofree char *title = title_of(trigger, start->type, start->payload);
    int64_t deadline_ns = threshold_deadline_ns(&trigger->threshold, start->time_ns);
    trigger_fire(trigger, (struct firing){deadline_ns, process->names.pid, start->tid},
                 "%s took %s in " PROCESS_FORMAT, title,
                 figure_spell((double)duration_ns, MEASURE_NS).text, PROCESS_OF(process->names));
}

static void start_take(struct trigger *trigger, const struct live_event *event,
                       struct open_pairs *pairs)
{
    struct event_state *state = trigger->state;
    struct open_pair start = {event->event.time_ns, event->tid, .id = id_of(&state->spec, event)};
    if (!start.id.data)
        return;
    if (filters_hold(trigger, event)) {
        start.type = event->event.type;
        start.payload = event->event.payload;
    }
    int64_t stop_ns = open_pairs_start(pairs, &start);
    if (stop_ns != INT64_MIN)
        pair_judge(trigger, event->process, &start, stop_ns);
}

static void stop_take(struct trigger *trigger, const struct live_event *event,
                      struct open_pairs *pairs)
{
    struct event_state *state = trigger->state;
    struct bytes id = id_of(&state->spec, event);
    g_autofree struct open_pair *start =
        id.data ? open_pairs_stop(pairs, id, event->event.time_ns) : NULL;
    if (start)
        pair_judge(trigger, event->process, start, event->event.time_ns);
    else if (!is_request(trigger) && open_pairs_oldest(pairs))
        state->has_stray_stop |=
            !id.data || id.data != event->event.activity->id || !activity_id_is_path(id.data);
}

static void event_take(struct trigger *trigger, const struct live_event *event, void *memo)
{
    struct event_state *state = trigger->state;
    const struct event_type *type = event->event.type;
    enum role role = state->roles.items[type->index];
    state->start_count += role == ROLE_START;
    if (role == ROLE_START && state->spec.is_pair) {
        start_take(trigger, event, memo);
    } else if (role == ROLE_STOP ||
               (role == ROLE_NONE && state->start_id != NO_ID && type->id == state->start_id + 1)) {
        stop_take(trigger, event, memo);
    } else if (role == ROLE_START && filters_hold(trigger, event)) {
        g_autofree char *title = title_of(trigger, type, event->event.payload);
        const struct process_names *names = &event->process->names;
        trigger_fire(trigger, (struct firing){event->event.time_ns, names->pid, event->tid},
                     PROCESS_FORMAT " logged %s", PROCESS_OF(*names), title);
    }
}

// If stops come and none has ever matched a start, the id is wrong, and nothing is hanging.
static bool has_wrong_id(const struct event_state *state)
{
    return state->has_stray_stop && state->pair_count == 0;
}

static void event_check(struct trigger *trigger, struct watched_process *process, void *memo,
                        struct check_time time)
{
    const struct event_state *state = trigger->state;
    struct open_pairs *pairs = memo;
    open_pairs_expire(pairs, lost_until_ns(trigger, process), time.now_ns - OVERTAKEN_NS);
    const struct open_pair *start = open_pairs_oldest(pairs);
    if (!start || has_wrong_id(state))
        return;
    int64_t deadline_ns = threshold_deadline_ns(&trigger->threshold, start->time_ns);
    if (!watched_process_has_sent(process, deadline_ns, time))
        return;
    g_autofree char *title = title_of(trigger, start->type, start->payload);
    trigger_fire(trigger, (struct firing){deadline_ns, process->names.pid, start->tid},
                 "%s had not ended after %s in " PROCESS_FORMAT, title,
                 figure_spell((double)(process->sent_ns - start->time_ns), MEASURE_NS).text,
                 PROCESS_OF(process->names));
}

static char *event_describe(const struct trigger *trigger)
{
    const struct event_state *state = trigger->state;
    if (state->misfit || has_wrong_id(state))
        return g_strdup(state->misfit ?: "no stop has matched a start");
    if (state->spec.is_pair && state->pair_count > 0)
        return g_strconcat("longest ", figure_spell((double)state->longest_ns, MEASURE_NS).text,
                           NULL);
    return state->start_count == 0
               ? g_strdup("none yet")
               : g_strdup_printf("%" G_GUINT64_FORMAT " seen", state->start_count);
}

static char *event_explain(const struct trigger *trigger)
{
    const struct event_state *state = trigger->state;
    const struct event_spec *spec = &state->spec;
    if (state->misfit)
        return g_strdup(state->misfit);
    if (has_wrong_id(state))
        return g_strdup("no stop had the id of a start; say with StartStopID what they share");
    if (state->start_count > 0)
        return NULL;
    if (is_request(trigger))
        return g_strdup("ASP.NET Core began no request");
    if (!trigger->needs_runtime || g_str_has_prefix(spec->provider, RUNTIME))
        return g_strdup("no such event came");
    if (state->names->len == 0)
        return g_strdup_printf("%s gave no events. Check its name, in which letter case counts, "
                               "and add ;Level=Verbose for an event of that level",
                               spec->provider);
    g_autofree char *near = near_names(spec->start, state->names);
    return g_strdup_printf("no such event came. The nearest that did are %s; one of the level "
                           "Verbose needs ;Level=Verbose",
                           near);
}

#define EVENT_TRIGGER(word, parser)                                                                \
    {                                                                                              \
        word, 0, sizeof(struct event_state), sizeof(struct open_pairs),                            \
            .parse = (parser), .deinit = event_deinit, .memo_deinit = event_memo_deinit,           \
            .subscribe = event_subscribe, .take = event_take, .check_process = event_check,        \
            .describe = event_describe, .explain = event_explain                                   \
    }

const struct trigger_kind event_triggers[] = {
    EVENT_TRIGGER("request", request_parse),
    EVENT_TRIGGER("event", event_parse),
    {NULL},
};
