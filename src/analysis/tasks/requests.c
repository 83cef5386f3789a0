#include "analysis/tasks/requests.h"

const char *const NO_REQUEST_EVENTS =
    "This trace has no requests, and no other Start and Stop events. `perfglass run -- COMMAND` "
    "records ASP.NET Core's, and `--providers NAME` those of another EventSource.";

char *activity_title(const struct activity_log *log, const struct activity *activity)
{
    const struct activity_kind *kind = &log->kinds.items[activity->kind];
    const char *detail = activity->has_start ? interned_text(&log->texts, activity->detail) : "";
    return !*detail               ? g_strdup(kind->name)
           : kind->is_web_request ? g_strdup(detail)
                                  : g_strconcat(kind->name, " ", detail, NULL);
}

// A number; a hash or a GUID; or any long token with digits in it.
static bool is_id(const char *part, size_t length)
{
    size_t digits = 0, hexadecimal = 0;
    for (size_t i = 0; i < length; i++) {
        digits += g_ascii_isdigit(part[i]);
        hexadecimal += g_ascii_isxdigit(part[i]) || part[i] == '-';
    }
    return digits > 0 && (digits == length || (length >= 8 && hexadecimal == length) ||
                          (length >= 12 && digits >= 4));
}

char *activity_route(const struct activity_log *log, const struct activity *activity)
{
    g_autofree char *title = activity_title(log, activity);
    GString *route = g_string_new(NULL);
    for (const char *part = title; *part;) {
        size_t length = MAX(strcspn(part, "/ "), 1);
        g_string_append_len(route, is_id(part, length) ? "{id}" : part,
                            is_id(part, length) ? -1 : (gssize)length);
        part += length;
    }
    return g_string_free(route, FALSE);
}

static bool kinds_choose(bool *is_chosen, const struct activity_log *log, const char *wanted,
                         bool *is_any)
{
    for (size_t i = 0; i < log->kinds.count; i++) {
        const struct activity_kind *kind = &log->kinds.items[i];
        is_chosen[i] = wanted
                           ? g_ascii_strcasecmp(wanted, kind->name) == 0 ||
                                 g_ascii_strcasecmp(wanted, interned_text(&log->kind_keys, i)) == 0
                           : kind->is_web_request;
        *is_any |= is_chosen[i];
    }
    return *is_any || !wanted;
}

static bool fail_unknown_kind(const struct activity_log *log, const char *wanted, GError **error)
{
    g_autoptr(GString) names = g_string_new(log->kinds.count > 0 ? "" : ", none");
    for (uint32_t i = 0; i < log->kinds.count; i++)
        g_string_append_printf(names, ", %s", interned_text(&log->kind_keys, i));
    return fail_usage(error, "no Start and Stop events are called '%s'; the trace has %s", wanted,
                      names->str + 2);
}

// Which id was seen first depends on the events that were read, so it decides last.
static int compare_requests(const void *left, const void *right)
{
    const struct activity *a = ((const struct request *)left)->activity;
    const struct activity *b = ((const struct request *)right)->activity;
    return compare_values(a->start_ns, b->start_ns) ?: compare_values(a->stop_ns, b->stop_ns) ?: compare_values(a, b);
}

static void request_add(struct requests *requests, const struct activity_log *log,
                        const struct activity *activity, struct id_map *route_by_detail)
{
    const struct activity_kind *kind = &log->kinds.items[activity->kind];
    uint32_t *route = id_map_place(
        route_by_detail, id_pair(activity->kind, activity->has_start ? activity->detail : NO_ID));
    if (*route == NO_ID) {
        g_autofree char *text = activity_route(log, activity);
        *route = intern_text(&requests->routes, text);
    }
    bool is_followed =
        activity->has_start &&
        (activity->has_stop || !damage_leaves_gaps(&log->scan->trace->damage)) &&
        !kind->lacks_marks &&
        (log->evidence != EVIDENCE_PAIRS || (!kind->changes_threads && !kind->is_web_request));
    vector_push(&requests->all, (struct request){activity, *route, is_followed});
}

bool requests_init(struct requests *requests, const struct activity_log *log, const char *kind,
                   GError **error)
{
    const struct activity *all = log->activities.items;
    size_t count = log->activities.count;
    *requests = (struct requests){.request_by_activity = g_new(uint32_t, count + 1),
                                  .is_chosen = g_new0(bool, log->kinds.count + 1)};
    bool is_by_kind = false;
    if (!kinds_choose(requests->is_chosen, log, kind, &is_by_kind))
        return fail_unknown_kind(log, kind, error);

    struct id_map route_by_detail = {0};
    for (size_t i = 0; i < count; i++) {
        requests->request_by_activity[i] = NO_ID;
        bool is_outermost = all[i].parent == NO_ID || all[all[i].parent].kind == NO_ID;
        if (all[i].kind != NO_ID &&
            (is_by_kind ? requests->is_chosen[all[i].kind] : is_outermost)) {
            request_add(requests, log, &all[i], &route_by_detail);
            requests->is_chosen[all[i].kind] = true;
        }
    }
    id_map_deinit(&route_by_detail);
    for (size_t i = 0; !is_by_kind && i < log->kinds.count; i++)
        requests->is_chosen[i] |= log->kinds.items[i].unpaired_count > 0;

    // Nearly always, an activity's id is first seen at its start.
    bool is_sorted = true;
    for (size_t i = 1; i < requests->all.count && is_sorted; i++)
        is_sorted = compare_requests(&requests->all.items[i - 1], &requests->all.items[i]) < 0;
    if (!is_sorted)
        vector_sort(&requests->all, compare_requests);
    for (size_t i = 0; i < requests->all.count; i++)
        requests->request_by_activity[requests->all.items[i].activity - all] = (uint32_t)i;
    for (size_t i = 0; i < count; i++) {
        if (requests->request_by_activity[i] == NO_ID && all[i].parent != NO_ID)
            requests->request_by_activity[i] = requests->request_by_activity[all[i].parent];
    }
    return true;
}

void requests_deinit(struct requests *requests)
{
    vector_deinit(&requests->all);
    intern_table_deinit(&requests->routes);
    g_free(requests->request_by_activity);
    g_free(requests->is_chosen);
}
