#include "analysis/tasks/activity_log.h"

#include "analysis/tasks/loose_pairs.h"
#include "analysis/tasks/task_events.h"
#include "base/text.h"
#include "model/activity_path.h"

enum {
    DETAIL_FIELDS = 2,
    RECENT_ACTIVITIES = 4096,
};

struct activity_key {
    uint32_t id[4];
    process_id process;
};

// Few activities are under way at once, and the table of all is too large for the CPU's cache.
struct recent_activity {
    struct activity_key key;
    uint32_t index;
};

struct activity_type {
    uint32_t kind;
    struct event_layout detail; // the first fields, if they are text
};

static uint32_t activity_of(struct activity_log *log, thread_id thread, const uint8_t id[16])
{
    if (!activity_id_is_path(id))
        return NO_ID;
    struct activity_key key = {.process = log->scan->trace->threads.items[thread].process};
    memcpy(key.id, id, sizeof key.id);
    struct recent_activity *recent = &log->recent[id_map_hash(key.id[3]) % RECENT_ACTIVITIES];
    if (memcmp(&recent->key, &key, sizeof key) == 0)
        return recent->index;
    *recent = (struct recent_activity){key, intern_bytes(&log->ids, BYTES_OF(key))};
    if (recent->index == log->activities.count)
        vector_push(
            &log->activities,
            (struct activity){.thread = thread, .kind = NO_ID, .parent = NO_ID, .stack = NO_ID});
    return recent->index;
}

uint32_t activity_log_of_event(struct activity_log *log, const struct event *event)
{
    return activity_of(log, event->thread, event->activity->id);
}

bool activity_log_follows_threads(struct activity_log *log)
{
    bool follows = !log->wants_threads || *log->wants_threads;
    log->has_skipped_threads |= !follows;
    return follows;
}

void activity_log_assume(struct activity_log *log, const struct event *event, uint32_t activity)
{
    if (log->evidence != EVIDENCE_EXACT && activity_log_follows_threads(log))
        thread_marks_add(&log->current, event->thread, event->time_ns, activity);
}

// Most details recur, so they are looked up before they are decoded.
static uint32_t detail_of(struct activity_log *log, const struct event *event)
{
    const struct event_layout *layout = &log->types.items[event->type->index].detail;
    struct field_value values[DETAIL_FIELDS];
    struct cursor in = cursor_over(event->payload);
    struct payload payload = event_payload(event);
    layout_read(layout, &payload, &in, values);
    size_t count = in.failed ? 0 : layout->field_count;
    uint32_t encoded = intern_bytes(
        &log->encoded_details,
        (struct bytes){payload.bytes.data, count > 0 ? payload.bytes.size - in.left : 0});
    if (encoded < log->details.count)
        return log->details.items[encoded];

    const char *parts[DETAIL_FIELDS + 1] = {NULL};
    for (size_t i = 0; i < count; i++)
        parts[i] = (layout->fields[i].type == FIELD_UTF16 ? text_from_utf16 : text_from_utf8)(
            &log->texts.arena, values[i].text);
    g_autofree char *text = g_strjoinv(" ", (char **)parts);
    vector_push(&log->details, intern_text(&log->texts, text));
    return log->details.items[encoded];
}

static void on_start(void *state, const struct event *event)
{
    struct activity_log *log = state;
    uint32_t kind = log->types.items[event->type->index].kind, detail = detail_of(log, event);
    uint32_t stack = scan_stack(log->scan, event);
    uint32_t parent = activity_of(log, event->thread, event->activity->related_id);
    uint32_t index = activity_log_of_event(log, event);
    // An event that opts out of activities carries the id of the one around it.
    if (index == NO_ID || log->activities.items[index].kind != NO_ID) {
        vector_push(&log->loose,
                    (struct loose_event){event->time_ns, event->thread, kind, detail, stack, true});
        return;
    }
    log->activities.items[index] = (struct activity){
        .start_ns = event->time_ns,
        .thread = event->thread,
        .kind = kind,
        .parent = parent < index ? parent : NO_ID,
        .detail = detail,
        .stack = stack,
        .has_start = true,
    };
    activity_log_assume(log, event, index);
}

static void on_stop(void *state, const struct event *event)
{
    struct activity_log *log = state;
    uint32_t kind = log->types.items[event->type->index].kind;
    uint32_t index = activity_log_of_event(log, event);
    struct activity *activity = index != NO_ID ? &log->activities.items[index] : NULL;
    if (!activity || activity->has_stop || (activity->has_start && activity->kind != kind)) {
        vector_push(&log->loose,
                    (struct loose_event){event->time_ns, event->thread, kind, .stack = NO_ID});
        return;
    }
    log->kinds.items[kind].changes_threads |=
        activity->has_start && activity->thread != event->thread;
    activity->kind = kind;
    activity->has_stop = true;
    activity->stop_ns = MAX(event->time_ns, activity->start_ns);
    activity_log_assume(log, event, activity->parent);
}

static void on_failure(void *state, const struct event *event)
{
    struct activity_log *log = state;
    uint32_t index = activity_log_of_event(log, event);
    if (index != NO_ID)
        log->activities.items[index].has_failed = true;
}

static void on_change(void *state, const struct event *event)
{
    struct activity_log *log = state;
    if (event->payload.size < sizeof event->activity->id)
        return;
    log->evidence = EVIDENCE_EXACT;
    thread_marks_add(&log->current, event->thread, event->time_ns,
                     activity_of(log, event->thread, event->payload.data));
}

static uint32_t kind_of(struct activity_log *log, const struct event_type *type)
{
    const char *slash = strrchr(type->name, '/');
    g_autofree char *key = g_strdup_printf("%s/%.*s", type->provider,
                                           slash ? (int)(slash - type->name) : 0, type->name);
    uint32_t kind = intern_text(&log->kind_keys, key);
    if (kind == log->kinds.count) {
        const char *name = interned_text(&log->kind_keys, kind) + strlen(type->provider) + 1;
        vector_push(&log->kinds,
                    (struct activity_kind){type->provider, *name ? name : type->provider,
                                           strcmp(key, HOSTING_PROVIDER "/Request") == 0});
    }
    return kind;
}

static void type_add(struct activity_log *log, const struct event_type *type)
{
    struct activity_type known = {kind_of(log, type), {type->layout ? type->layout->fields : NULL}};
    size_t most = log->kinds.items[known.kind].is_web_request ? DETAIL_FIELDS : 1;
    for (size_t i = 0; type->layout && i < MIN(most, type->layout->field_count); i++) {
        const struct event_field *field = &type->layout->fields[i];
        if (field->repeat != REPEAT_NONE ||
            (field->type != FIELD_UTF16 && field->type != FIELD_UTF8))
            break;
        known.detail.field_count++;
    }
    vector_extend_to(&log->types, type->index + 1);
    log->types.items[type->index] = known;
}

static event_handler *subscribe(void *state, const struct event_type *type)
{
    if (type->identity.provider != PROVIDER_OTHER)
        return NULL;
    if (strcmp(type->provider, TASKS_PROVIDER) == 0)
        return type->id == TASKS_SET_ACTIVITY_ID && activity_log_follows_threads(state) ? on_change
                                                                                        : NULL;
    if (strcmp(type->provider, HOSTING_PROVIDER) == 0 &&
        strcmp(type->name, "UnhandledException") == 0)
        return on_failure;
    // The life of a web host and the polling of meters are no one's requests.
    bool is_housekeeping = strcmp(type->provider, "System.Diagnostics.Metrics") == 0 ||
                           (strcmp(type->provider, HOSTING_PROVIDER) == 0 &&
                            !g_str_has_prefix(type->name, "Request/"));
    if (is_housekeeping || (type->opcode != OPCODE_START && type->opcode != OPCODE_STOP))
        return NULL;
    type_add(state, type);
    return type->opcode == OPCODE_START ? on_start : on_stop;
}

void activity_log_add_to(struct activity_log *log, struct scan *scan)
{
    log->scan = scan;
    log->recent = g_new0(struct recent_activity, RECENT_ACTIVITIES);
    scan_add(scan, (struct event_subscriber){subscribe, log}, activity_log_order(log));
}

void activity_log_finish(struct activity_log *log)
{
    log->lacks_ids = log->activities.count == 0 && log->loose.count > 0;
    loose_pairs_make(log);
    vector_deinit(&log->loose);
    intern_table_deinit(&log->ids);
    for (size_t i = 0; i < log->activities.count; i++) {
        struct activity *activity = &log->activities.items[i];
        if (!activity->has_stop)
            activity->stop_ns =
                MAX(trace_process_of(log->scan->trace, activity->thread)->runtime_end_ns,
                    activity->start_ns);
    }
}

void activity_log_deinit(struct activity_log *log)
{
    vector_deinit(&log->activities);
    vector_deinit(&log->kinds);
    vector_deinit(&log->types);
    vector_deinit(&log->loose);
    intern_table_deinit(&log->texts);
    intern_table_deinit(&log->ids);
    intern_table_deinit(&log->encoded_details);
    vector_deinit(&log->details);
    g_free(log->recent);
    intern_table_deinit(&log->kind_keys);
    thread_marks_deinit(&log->current);
}
