#include "analysis/tasks/request_source.h"

#include "analysis/tasks/request_spans.h"
#include "analysis/tasks/task_events.h"
#include "analysis/threads/span_stacks.h"
#include "analysis/threads/thread_sources.h"
#include "model/thread_roots.h"

#include <inttypes.h>

static const char *const REQUESTS_NOT_FOLLOWED =
    "This trace does not say which threads worked for which request. `perfglass run "
    "--thread-time`, or `collect` with that option, records that, as does dotnet-trace with "
    "`--providers " TASK_PROVIDER_SPEC "`.";

struct request_stacks {
    struct span_stacks spans;
    const struct requests *requests;
    stack_id *heads;       // by activity: the frames of it and of those around it; or NO_ID
    struct id_map labels;  // keys pair a kind with a detail
    struct id_map under;   // keys pair a head with a stack
    struct id_map trimmed; // keys pair the stack of a start with another
    struct id_map first_sampled, last_sampled; // stacks, by head
    VECTOR(struct request_span) early;
    uint64_t only_number;
};

// An activity's parent comes before it.
static void heads_make(struct request_stacks *stacks)
{
    const struct activity_log *log = &stacks->spans.study->activities;
    struct stack_table *table = &stacks->spans.source->table;
    stacks->heads = g_new(stack_id, log->activities.count + 1);
    for (size_t i = 0; i < log->activities.count; i++) {
        const struct activity *activity = &log->activities.items[i];
        uint32_t request = stacks->requests->request_by_activity[i];
        stacks->heads[i] = NO_ID;
        if (request == NO_ID)
            continue;
        uint32_t *label = id_map_place(&stacks->labels, id_pair(activity->kind, activity->detail));
        if (*label == NO_ID) {
            g_autofree char *route = activity_route(log, activity);
            g_autofree char *text = g_strconcat("Activity ", route, NULL);
            *label = stack_table_label(table, text);
        }
        bool is_request = stacks->requests->all.items[request].activity == activity;
        stacks->heads[i] =
            stack_table_join(table, is_request ? NO_ID : stacks->heads[activity->parent], *label);
    }
}

static bool is_programs(const struct frame_name *name)
{
    return name->kind == FRAME_MANAGED && !name->is_unnamed && !frame_is_core_library(name);
}

// How a request came to start varies, and is no part of it. So a stack begins at the innermost
// method that it shares with the stack of the request's start. Gives its frames from there.
static stack_id stack_trimmed(struct request_stacks *stacks, stack_id start, stack_id stack)
{
    struct stack_table *table = &stacks->spans.source->table;
    uint32_t *trimmed = id_map_place(&stacks->trimmed, id_pair(start, stack));
    if (*trimmed != NO_ID)
        return *trimmed;
    stack_id top = NO_ID;
    for (; start != NO_ID && top == NO_ID; start = stack_table_caller(table, start)) {
        for (stack_id at = is_programs(stack_table_leaf(table, start)) ? stack : NO_ID; at != NO_ID;
             at = stack_table_caller(table, at))
            top =
                stack_table_leaf_name(table, at) == stack_table_leaf_name(table, start) ? at : top;
    }
    return *trimmed = top != NO_ID
                          ? stack_table_graft(table, NO_ID, stack, stack_table_caller(table, top))
                          : stack;
}

static stack_id stack_under(struct request_stacks *stacks, stack_id head, stack_id stack)
{
    uint32_t *joined = id_map_place(&stacks->under, id_pair(head, stack));
    if (*joined == NO_ID)
        *joined = stack_table_graft(&stacks->spans.source->table, head, stack, NO_ID);
    return *joined;
}

static stack_id own_stack(struct request_stacks *stacks, const struct request_span *piece)
{
    const struct activity *request = stacks->requests->all.items[piece->request].activity;
    stack_id stack = piece->task != NO_ID ? stacks->spans.tasks.creators[piece->task].stack
                                          : span_stacks_own(&stacks->spans, &piece->span).stack;
    if (stack == NO_ID || request->stack == NO_ID)
        return stack;
    return stack_trimmed(
        stacks, stack_namer_name(stacks->spans.runtime_namer, request->stack, request->start_ns),
        stack);
}

static void piece_add(struct request_stacks *stacks, const struct request_span *piece,
                      stack_id stack)
{
    stack = stack_under(stacks, stacks->heads[piece->activity], stack);
    span_stacks_add(&stacks->spans, &piece->span,
                    (struct logical_stack){stack, piece->span.thread});
}

// A run without a sample takes the stack of the last sample that was taken in the same route. Those
// before the route's first sample wait for it.
static void on_piece(void *state, const struct request_span *piece)
{
    struct request_stacks *stacks = state;
    if (stacks->only_number != 0 && piece->request + 1 != stacks->only_number)
        return;
    stack_id head = stacks->heads[piece->activity], stack = own_stack(stacks, piece);
    if (span_is_sampled(&piece->span) && stack != NO_ID) {
        *id_map_place(&stacks->last_sampled, head) = stack;
        uint32_t *first = id_map_place(&stacks->first_sampled, head);
        *first = *first != NO_ID ? *first : stack;
    } else if (span_is_sampled(&piece->span)) {
        stack = id_map_get(&stacks->last_sampled, head);
        if (stack == NO_ID) {
            vector_push(&stacks->early, *piece);
            return;
        }
    }
    piece_add(stacks, piece, stack);
}

static void samples_add(struct stack_source *source, struct time_study *study,
                        const struct requests *requests, uint64_t only_number)
{
    struct request_stacks stacks = {.requests = requests, .only_number = only_number};
    span_stacks_init(&stacks.spans, study, source, WAKER_THREAD);
    heads_make(&stacks);
    request_spans_each(requests, &study->tasks, &study->spans, on_piece, &stacks);
    for (size_t i = 0; i < stacks.early.count; i++) {
        const struct request_span *piece = &stacks.early.items[i];
        piece_add(&stacks, piece, id_map_get(&stacks.first_sampled, stacks.heads[piece->activity]));
    }
    process_roots_add(source, study->scan.trace);

    span_stacks_deinit(&stacks.spans);
    g_free(stacks.heads);
    id_map_deinit(&stacks.labels);
    id_map_deinit(&stacks.under);
    id_map_deinit(&stacks.trimmed);
    id_map_deinit(&stacks.first_sampled);
    id_map_deinit(&stacks.last_sampled);
    vector_deinit(&stacks.early);
}

static const char *missing_reason(const struct time_study *study, const struct requests *requests)
{
    bool is_any_followed = false;
    for (size_t i = 0; i < requests->all.count; i++)
        is_any_followed |= requests->all.items[i].is_followed;
    return study->activities.kinds.count == 0 ? NO_REQUEST_EVENTS
           : study->spans.spans.count == 0    ? NO_THREAD_TIME
           : !is_any_followed                 ? REQUESTS_NOT_FOLLOWED
                                              : NULL;
}

bool request_time_source_build(struct trace *trace, const struct source_options *options,
                               struct stack_source **out, GError **error)
{
    g_autoptr(stack_source) source = stack_source_new(UNIT_MS);
    g_auto(time_study) study = {0};
    g_auto(requests) chosen = {0};
    time_study_begin(&study, trace, true);
    if (!time_study_run(&study, &source->table, error) ||
        !requests_init(&chosen, &study.activities, options->activity_kind, error))
        return false;
    if (options->request > chosen.all.count)
        return fail_usage(error,
                          "there is no request %" PRIu64
                          "; `perfglass requests --view list` lists the %zu that there are",
                          options->request, chosen.all.count);
    time_study_finish_spans(&study);
    source->clock = "time in requests";
    source->duration_ns = trace->duration_ns;
    source->not_recorded = missing_reason(&study, &chosen);
    if (!source->not_recorded)
        samples_add(source, &study, &chosen, options->request);
    if (study.activities.evidence == EVIDENCE_TASKS)
        source->estimate =
            "The trace lacks the runtime's changes of activity, so a task is taken to "
            "work for the request in which it was created.";
    *out = g_steal_pointer(&source);
    return true;
}
