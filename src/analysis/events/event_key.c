#include "analysis/events/event_key.h"

static const struct event_field properties[] = {
    [PROPERTY_TIME] = {"time_ms", FIELD_F64},
    [PROPERTY_SECOND] = {"second", FIELD_I64},
    [PROPERTY_PID] = {"pid", FIELD_U64},
    [PROPERTY_TID] = {"tid", FIELD_U64},
    [PROPERTY_PROCESS] = {"process", FIELD_UTF8},
    [PROPERTY_THREAD] = {"thread", FIELD_UTF8},
    [PROPERTY_PROVIDER] = {"provider", FIELD_UTF8},
    [PROPERTY_NAME] = {"name", FIELD_UTF8},
    [PROPERTY_ID] = {"event_id", FIELD_U32},
    [PROPERTY_VERSION] = {"event_version", FIELD_U32},
    [PROPERTY_ACTIVITY] = {"activity_id", FIELD_GUID},
    [PROPERTY_RELATED_ACTIVITY] = {"related_activity_id", FIELD_GUID},
};

enum event_property event_property_find(const char *name)
{
    enum event_property property = 0;
    while (property < PROPERTY_NONE && strcmp(properties[property].name, name) != 0)
        property++;
    return property;
}

const char *event_property_name(enum event_property property)
{
    return properties[property].name;
}

void event_key_init(struct event_key *key, const char *text)
{
    *key = (struct event_key){.property = event_property_find(text)};
    key->text = arena_text(&key->arena, text);
    key->label = key->property != PROPERTY_NONE ? key->text : NULL;
}

void event_key_deinit(struct event_key *key)
{
    vector_deinit(&key->paths);
    arena_deinit(&key->arena);
}

struct search {
    uint32_t version;
    bool ignores_case;
    bool skips_levels; // so that a member is found without its struct's name
    const struct event_field *steps[LAYOUT_DEPTH_LIMIT + 1];
};

// Gives the number of steps, or 0. A field's own name may hold dots.
// NOLINTNEXTLINE(misc-no-recursion): bounded by LAYOUT_DEPTH_LIMIT
static size_t path_find(struct search *search, const struct event_layout *layout, const char *text,
                        size_t depth)
{
    for (size_t i = 0; i < layout->field_count; i++) {
        const struct event_field *field = search->steps[depth] = &layout->fields[i];
        if (search->version < field->since_version)
            continue;
        size_t length = strlen(field->name), count = 0;
        bool starts =
            (search->ignores_case ? g_ascii_strncasecmp : strncmp)(field->name, text, length) == 0;
        if (starts && text[length] == '\0')
            return depth + 1;
        if (field->type == FIELD_STRUCT && starts && text[length] == '.')
            count = path_find(search, field->members, text + length + 1, depth + 1);
        else if (field->type == FIELD_STRUCT && search->skips_levels)
            count = path_find(search, field->members, text, depth + 1);
        if (count > 0)
            return count;
    }
    return 0;
}

static struct key_path path_of(struct event_key *key, const struct event_type *type)
{
    const char *text =
        key->text + (g_str_has_prefix(key->text, FIELD_PREFIX) ? strlen(FIELD_PREFIX) : 0);
    struct search search;
    struct key_path path = {0};
    for (unsigned attempt = 0; type->layout && path.count == 0 && attempt < 4; attempt++) {
        search = (struct search){type->version, attempt % 2 == 1, attempt >= 2};
        path.count = path_find(&search, type->layout, text, 0);
    }
    path.steps = arena_new(&key->arena, const struct event_field *, path.count);
    for (size_t i = 0; i < path.count; i++) {
        path.steps[i] = search.steps[i];
        path.crosses_list |= i > 0 && search.steps[i - 1]->repeat != REPEAT_NONE;
    }
    return path;
}

static const char *label_of(struct event_key *key, struct key_path path)
{
    const char *label = path.steps[0]->name;
    for (size_t i = 1; i < path.count; i++)
        label = arena_printf(&key->arena, "%s.%s", label, path.steps[i]->name);
    bool is_taken = event_property_find(label) != PROPERTY_NONE;
    return is_taken ? arena_printf(&key->arena, FIELD_PREFIX "%s", label) : label;
}

const struct event_field *event_key_bind(struct event_key *key, const struct event_type *type)
{
    vector_extend_to(&key->paths, type->index + 1);
    struct key_path *path = &key->paths.items[type->index];
    if (!path->steps)
        *path = path_of(key, type);
    if (key->property != PROPERTY_NONE) {
        key->hides_field |= path->count == 1 && strcmp(path->steps[0]->name, key->text) == 0;
        path->crosses_list = false;
        return &properties[key->property];
    }
    if (path->count == 0)
        return NULL;
    key->label = key->label ?: label_of(key, *path);
    return path->steps[path->count - 1];
}

static struct field_value property_read(enum event_property property, const struct trace *trace,
                                        const struct event *event)
{
    const struct thread *thread = &trace->threads.items[event->thread];
    const int64_t ns_per_second = 1000 * (int64_t)NS_PER_MS;
    struct field_value value = {0};
    switch (property) {
    case PROPERTY_TIME:
        memcpy(&value.number, &(double){(double)event->time_ns / NS_PER_MS}, sizeof(double));
        return value;
    case PROPERTY_SECOND:
        return (struct field_value){
            (uint64_t)(event->time_ns / ns_per_second - (event->time_ns % ns_per_second < 0))};
    case PROPERTY_PID:
        return (struct field_value){trace->processes.items[thread->process].pid};
    case PROPERTY_TID:
        return (struct field_value){thread->tid};
    case PROPERTY_PROCESS:
        return (struct field_value){
            .text = bytes_of_text(trace->processes.items[thread->process].name ?: "")};
    case PROPERTY_THREAD:
        return (struct field_value){.text = bytes_of_text(thread->name ?: "")};
    case PROPERTY_PROVIDER:
        return (struct field_value){.text = bytes_of_text(event->type->provider)};
    case PROPERTY_NAME:
        return (struct field_value){.text = bytes_of_text(event->type->name)};
    case PROPERTY_ID:
        return (struct field_value){event->type->id};
    case PROPERTY_VERSION:
        return (struct field_value){event->type->version};
    case PROPERTY_ACTIVITY:
        return (struct field_value){.text = BYTES_OF(event->activity->id)};
    default:
        return (struct field_value){.text = BYTES_OF(event->activity->related_id)};
    }
}

// The member `step` of each struct among the data, which may be in lists.
// NOLINTNEXTLINE(misc-no-recursion): bounded by LAYOUT_DEPTH_LIMIT
static struct data members_of(struct decoder *decoder, struct data data,
                              const struct event_field *step)
{
    struct data *found = decoder_alloc(decoder, data.count * sizeof *found), all = {0};
    for (size_t i = 0; i < data.count; i++) {
        struct datum *datum = &data.items[i];
        found[i] = datum->field == step ? (struct data){datum, 1}
                   : datum_has_parts(datum)
                       ? members_of(decoder, decoder_parts(decoder, datum), step)
                       : (struct data){0};
        all.count += found[i].count;
    }
    struct datum *next = all.items = decoder_alloc(decoder, all.count * sizeof *all.items);
    for (size_t i = 0; i < data.count; i++) {
        if (found[i].count > 0)
            next = mempcpy(next, found[i].items, found[i].count * sizeof *next);
    }
    return all;
}

struct data event_key_read(const struct event_key *key, const struct trace *trace,
                           struct decoder *decoder)
{
    if (key->property != PROPERTY_NONE) {
        static const uint8_t no_guid[16];
        struct datum *datum = decoder_alloc(decoder, sizeof *datum);
        *datum = (struct datum){&properties[key->property],
                                property_read(key->property, trace, decoder->event)};
        bool is_unset = datum->field->type == FIELD_GUID
                            ? bytes_equal(datum->value.text, BYTES_OF(no_guid))
                            : datum->field->type == FIELD_UTF8 && datum->value.text.size == 0;
        return (struct data){datum, !is_unset};
    }
    struct key_path path = key->paths.items[decoder->event->type->index];
    struct data fields = path.count > 0 ? decoder_fields(decoder) : (struct data){0};
    for (size_t i = 0; i < fields.count; i++) {
        struct data outer = {&fields.items[i], 1};
        if (outer.items->field == path.steps[0])
            return path.count == 1 ? outer : members_of(decoder, outer, path.steps[path.count - 1]);
    }
    return (struct data){0};
}

// NOLINTNEXTLINE(misc-no-recursion): bounded by LAYOUT_DEPTH_LIMIT
static void names_add(const struct event_layout *layout, uint32_t version, const char *outer,
                      bool has_members, GPtrArray *names)
{
    for (size_t i = 0; layout && i < layout->field_count; i++) {
        const struct event_field *field = &layout->fields[i];
        if (version < field->since_version)
            continue;
        char *name = g_strconcat(outer ?: "", outer ? "." : "", field->name, NULL);
        g_ptr_array_add(names, name);
        if (has_members && field->type == FIELD_STRUCT)
            names_add(field->members, version, name, true, names);
    }
}

void event_key_list(const struct event_type *type, bool has_members, GPtrArray *names)
{
    names_add(type->layout, type->version, NULL, has_members, names);
}
