#include "analysis/events/event_filter.h"

#include "analysis/events/datum_text.h"
#include "base/near_names.h"

static bool names_add(struct event_filter *filter, const char *text, GError **error)
{
    bool is_regex = text[*text == '!'] == '@';
    g_auto(GStrv) parts = g_strsplit_set(*text ? text : " ", is_regex ? "" : ",;|", 0);
    for (char **part = parts; *part; part++) {
        vector_push(&filter->names, (struct name_pattern){0});
        if (!name_pattern_init(&filter->names.items[filter->names.count - 1], g_strstrip(*part),
                               error))
            return false;
    }
    return true;
}

bool event_filter_init(struct event_filter *filter, const struct event_selection *selection,
                       const struct trace *trace, GError **error)
{
    *filter = (struct event_filter){trace, OPEN_RANGE};
    for (const char *const *text = selection->names; text && *text; text++) {
        if (!names_add(filter, *text, error))
            return false;
    }
    for (const char *const *text = selection->conditions; text && *text; text++) {
        vector_push(&filter->conditions, (struct condition){0});
        if (!condition_parse(&filter->conditions.items[filter->conditions.count - 1], *text, error))
            return false;
    }
    for (const char *const *text = selection->texts; text && *text; text++) {
        struct pattern *made = NULL;
        if (!pattern_new(*text, &made, error))
            return false;
        vector_push(&filter->texts, made);
    }
    return true;
}

void event_filter_deinit(struct event_filter *filter)
{
    for (size_t i = 0; i < filter->names.count; i++)
        name_pattern_deinit(&filter->names.items[i]);
    for (size_t i = 0; i < filter->conditions.count; i++)
        condition_deinit(&filter->conditions.items[i]);
    for (size_t i = 0; i < filter->texts.count; i++)
        pattern_free(filter->texts.items[i]);
    for (size_t i = 0; i < filter->keys.count; i++)
        event_key_deinit(filter->keys.items[i]);
    vector_deinit(&filter->names);
    vector_deinit(&filter->conditions);
    vector_deinit(&filter->texts);
    vector_deinit(&filter->keys);
    buffer_deinit(&filter->line);
    decoder_deinit(&filter->decoder);
    g_clear_error(&filter->failure);
    arena_deinit(&filter->arena);
}

const struct event_key *event_filter_add_key(struct event_filter *filter, const char *text)
{
    struct event_key *key = arena_new(&filter->arena, struct event_key, 1);
    event_key_init(key, text);
    vector_push(&filter->keys, key);
    return key;
}

static bool needs_names(const struct event_key *key)
{
    return key->property == PROPERTY_PROCESS || key->property == PROPERTY_THREAD;
}

bool event_filter_prepare(const struct event_filter *filter, struct trace *trace, GError **error)
{
    bool is_needed = false;
    for (size_t i = 0; i < filter->conditions.count; i++)
        is_needed |= needs_names(&filter->conditions.items[i].key);
    for (size_t i = 0; i < filter->keys.count; i++)
        is_needed |= needs_names(filter->keys.items[i]);
    return !is_needed || trace_catalogue(trace, error);
}

static bool is_named(struct event_filter *filter, const struct event_type *type)
{
    bool has_wanted = false, is_wanted = false;
    for (size_t i = 0; i < filter->names.count; i++) {
        struct name_pattern *name = &filter->names.items[i];
        bool is_match = name_pattern_matches(name, type, &filter->failure);
        if (is_match && name->is_negated)
            return false;
        has_wanted |= !name->is_negated;
        is_wanted |= is_match;
    }
    return is_wanted || !has_wanted;
}

bool event_filter_bind(struct event_filter *filter, const struct event_type *type)
{
    if (!is_named(filter, type))
        return false;
    bool has_fields = true;
    for (size_t i = 0; i < filter->conditions.count; i++)
        has_fields &= condition_bind(&filter->conditions.items[i], type);
    for (size_t i = 0; i < filter->keys.count; i++)
        event_key_bind(filter->keys.items[i], type);
    return has_fields;
}

bool *event_filter_bind_all(struct event_filter *filter)
{
    bool *can_pass = g_new0(bool, filter->trace->event_types.count + 1);
    for (size_t i = 0; i < filter->trace->event_types.count; i++)
        can_pass[i] = event_filter_bind(filter, filter->trace->event_types.items[i]);
    return can_pass;
}

bool event_filter_test_content(struct event_filter *filter)
{
    bool passes = !filter->failure;
    for (size_t i = 0; passes && i < filter->conditions.count; i++)
        passes = condition_holds(&filter->conditions.items[i], filter->trace, &filter->decoder,
                                 &filter->failure);
    filter->line.count = 0;
    if (passes && filter->texts.count > 0)
        event_spell(&filter->decoder, &filter->line);
    for (size_t i = 0; passes && i < filter->texts.count; i++) {
        if (!pattern_match(filter->texts.items[i], (const char *)filter->line.items, &passes,
                           &filter->failure))
            return false;
    }
    return passes;
}

static bool name_verify(struct event_filter *filter, struct name_pattern *name, GError **error)
{
    const struct trace *trace = filter->trace;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    bool is_declared = false;
    for (size_t i = 0; i < trace->event_types.count; i++) {
        const struct event_type *type = trace->event_types.items[i];
        bool is_match = name_pattern_matches(name, type, &filter->failure);
        if (is_match && type->count > 0)
            return true;
        is_declared |= is_match;
        if (type->count == 0)
            continue;
        g_ptr_array_add(names, (void *)type->name);
        g_ptr_array_add(names, (void *)type->provider);
    }
    bool is_known = is_declared || name_pattern_is_known(name, &filter->failure);
    name->leaves_out_nothing = name->is_negated && !is_known;
    if (is_known || name->is_negated) {
        if (!name->is_negated)
            filter->absence =
                arena_printf(&filter->arena,
                             "%s%sThe trace has no %s events: none happened, or they were not "
                             "recorded. `perfglass run --providers` records more kinds.",
                             filter->absence ?: "", filter->absence ? " " : "", name->text);
        return true;
    }
    g_autofree char *near = near_names(name->text, names);
    return filter->failure ||
           fail_with(error, "no event is called '%s'; the nearest in the trace are %s", name->text,
                     near);
}

static bool key_verify(struct event_filter *filter, const struct event_key *key, GError **error)
{
    if (key->label)
        return true;
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (enum event_property property = 0; property < PROPERTY_NONE; property++)
        g_ptr_array_add(names, g_strdup(event_property_name(property)));
    for (size_t i = 0; i < filter->trace->event_types.count; i++) {
        if (is_named(filter, filter->trace->event_types.items[i]))
            event_key_list(filter->trace->event_types.items[i], true, names);
    }
    g_autofree char *near = near_names(key->text, names);
    return fail_with(error, "%s has a field called '%s'; the nearest are %s",
                     filter->names.count > 0 ? "none of these events" : "no event", key->text,
                     near);
}

static bool fields_verify(struct event_filter *filter, GError **error)
{
    for (size_t i = 0; i < filter->conditions.count; i++) {
        const struct condition *condition = &filter->conditions.items[i];
        if (!key_verify(filter, &condition->key, error) || !condition_verify(condition, error))
            return false;
    }
    for (size_t i = 0; i < filter->keys.count; i++) {
        if (!key_verify(filter, filter->keys.items[i], error))
            return false;
    }
    return true;
}

bool event_filter_verify(struct event_filter *filter, GError **error)
{
    filter->absence = NULL;
    for (size_t i = 0; i < filter->names.count; i++) {
        if (!name_verify(filter, &filter->names.items[i], error))
            return false;
    }
    filter->has_no_kind = true;
    for (size_t i = 0; i < filter->trace->event_types.count; i++) {
        const struct event_type *type = filter->trace->event_types.items[i];
        event_filter_bind(filter, type);
        filter->has_no_kind &= type->count == 0 || !is_named(filter, type);
    }
    if (filter->failure) {
        g_propagate_error(error, g_error_copy(filter->failure));
        return false;
    }
    return filter->has_no_kind || fields_verify(filter, error);
}

static void key_warn(const struct event_key *key, GPtrArray *notes)
{
    if (key->hides_field)
        g_ptr_array_add(
            notes,
            g_strdup_printf(
                "'%s' is the event's own; for its field of that name, write " FIELD_PREFIX "%s.",
                key->text, key->text));
}

void event_filter_warn(const struct event_filter *filter, GPtrArray *notes)
{
    for (size_t i = 0; i < filter->names.count; i++) {
        if (filter->names.items[i].leaves_out_nothing)
            g_ptr_array_add(notes,
                            g_strdup_printf("No event is called '%s', so none is left out for it.",
                                            filter->names.items[i].text));
    }
    for (size_t i = 0; i < filter->conditions.count; i++)
        key_warn(&filter->conditions.items[i].key, notes);
    for (size_t i = 0; i < filter->keys.count; i++)
        key_warn(filter->keys.items[i], notes);
}
