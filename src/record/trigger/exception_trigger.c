// `exception` and `exception~REGEX`: a throw, whether or not it is caught.
#include "analysis/events/datum_text.h"
#include "analysis/stacks/pattern.h"
#include "record/runtime/keywords.h"
#include "record/trigger/trigger.h"

struct exception_state {
    struct pattern *pattern; // NULL for any
    uint64_t count;
};

static bool exception_parse(struct trigger *trigger, const char *text, GError **error)
{
    struct exception_state *state = trigger->state;
    trigger_need(trigger, (struct ipc_provider){RUNTIME, KEYWORD_EXCEPTION, ERROR});
    if (*text != '\0' && *text != '~')
        return fail_usage(error, "it is `exception` alone, or as in exception~Timeout");
    return *text == '\0' ||
           pattern_new_live(text + 1 + strspn(text + 1, " "), false, &state->pattern, error);
}

static void exception_deinit(struct trigger *trigger)
{
    pattern_free(((struct exception_state *)trigger->state)->pattern);
}

static enum interest exception_subscribe(struct trigger *trigger G_GNUC_UNUSED,
                                         const struct live_type *type)
{
    return event_has_layout(type->type.identity, &clr_exception_layout) ? INTEREST_AT_ONCE
                                                                        : INTEREST_NONE;
}

static void exception_take(struct trigger *trigger, const struct live_event *event,
                           void *memo G_GNUC_UNUSED)
{
    struct exception_state *state = trigger->state;
    struct data fields = decoder_fields(event->decoder);
    if (fields.count < 2)
        return;
    state->count++;
    g_autofree char *text = g_strconcat(datum_text(event->decoder, &fields.items[0]), ": ",
                                        datum_text(event->decoder, &fields.items[1]), NULL);
    if (state->pattern && !trigger_search(trigger, state->pattern, text))
        return;
    g_autofree char *quoted = trigger_quote(text);
    const struct process_names *names = &event->process->names;
    trigger_fire(trigger, (struct firing){event->event.time_ns, names->pid, event->tid},
                 PROCESS_FORMAT " threw %s", PROCESS_OF(*names), quoted);
}

static char *exception_describe(const struct trigger *trigger)
{
    const struct exception_state *state = trigger->state;
    return state->count > 0 ? g_strdup_printf("%" G_GUINT64_FORMAT " others", state->count) : NULL;
}

const struct trigger_kind exception_triggers[] = {
    {"exception", .state_bytes = sizeof(struct exception_state), .parse = exception_parse,
     .deinit = exception_deinit, .subscribe = exception_subscribe, .take = exception_take,
     .describe = exception_describe},
    {NULL},
};
