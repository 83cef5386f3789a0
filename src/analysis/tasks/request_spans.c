#include "analysis/tasks/request_spans.h"

struct cutter {
    const struct requests *requests;
    const struct task_log *tasks;
    request_span_list spans;
};

// A task may outlive the request that started it, and then no longer counts.
static void piece_add(struct cutter *cutter, struct span span, uint32_t activity, uint32_t task)
{
    uint32_t index = activity != NO_ID ? cutter->requests->request_by_activity[activity] : NO_ID;
    const struct request *request = index != NO_ID ? &cutter->requests->all.items[index] : NULL;
    if (!request || !request->is_followed)
        return;
    span.start_ns = MAX(span.start_ns, request->activity->start_ns);
    span.end_ns = MIN(span.end_ns, request->activity->stop_ns);
    if (span.start_ns < span.end_ns)
        vector_push(&cutter->spans, (struct request_span){span, index, activity, task});
}

static void span_cut(struct cutter *cutter, struct span span)
{
    for (int64_t end_ns = span.end_ns; span.start_ns < end_ns; span.start_ns = span.end_ns) {
        struct mark mark =
            thread_marks_at(&cutter->tasks->activities->current, span.thread, span.start_ns);
        span.end_ns = MIN(mark.time_ns, end_ns);
        piece_add(cutter, span, mark.value, NO_ID);
        if (span_is_sampled(&span))
            span.stack = NO_ID; // it was taken in other work
    }
}

static int compare_spans(const void *left, const void *right)
{
    const struct request_span *a = left, *b = right;
    return compare_values(a->request, b->request) ?: compare_values(a->span.start_ns, b->span.start_ns)
           ?: compare_values(a->span.thread, b->span.thread);
}

struct gap_filler {
    request_span_list filled;
    struct request_span idle; // a gap without a known await
    request_span_list open;   // the request's awaits so far, some of which have ended
};

// A gap goes to the latest await that is under way, and then to the one before.
static void gap_fill(struct gap_filler *filler, int64_t end_ns)
{
    while (filler->idle.span.start_ns < end_ns) {
        request_span_list *open = &filler->open;
        int64_t start_ns = filler->idle.span.start_ns;
        while (open->count > 0 && open->items[open->count - 1].span.end_ns <= start_ns)
            open->count--;
        struct request_span gap = open->count > 0 ? open->items[open->count - 1] : filler->idle;
        gap.span.start_ns = start_ns;
        filler->idle.span.start_ns = gap.span.end_ns = MIN(gap.span.end_ns, end_ns);
        vector_push(&filler->filled, gap);
    }
}

request_span_list request_spans_make(const struct requests *requests, const struct task_log *tasks,
                                     const struct span_log *spans)
{
    struct cutter cutter = {requests, tasks};
    for (size_t i = 0; i < spans->spans.count; i++)
        span_cut(&cutter, spans->spans.items[i]);
    for (uint32_t i = 0; i < tasks->tasks.count; i++) {
        const struct task *task = &tasks->tasks.items[i];
        if (task->is_innermost_await)
            piece_add(&cutter, task_await_span(task, tasks->scan->trace), task->activity, i);
    }
    vector_sort(&cutter.spans, compare_spans);

    struct gap_filler filler = {0};
    size_t at = 0;
    for (uint32_t index = 0; index < requests->all.count; index++) {
        const struct request *request = &requests->all.items[index];
        const struct activity *activity = request->activity;
        filler.open.count = 0;
        filler.idle = (struct request_span){
            {activity->start_ns, activity->stop_ns, activity->thread, NO_ID, NO_ID, SPAN_AWAIT},
            index,
            (uint32_t)(activity - tasks->activities->activities.items),
            NO_ID};
        for (; at < cutter.spans.count && cutter.spans.items[at].request == index; at++) {
            const struct request_span *next = &cutter.spans.items[at];
            gap_fill(&filler, next->span.start_ns);
            request_span_list *list = next->span.kind == SPAN_AWAIT ? &filler.open : &filler.filled;
            vector_push(list, *next);
            if (next->span.kind != SPAN_AWAIT)
                filler.idle.span.start_ns = MAX(filler.idle.span.start_ns, next->span.end_ns);
        }
        if (request->is_followed)
            gap_fill(&filler, activity->stop_ns);
    }
    vector_deinit(&cutter.spans);
    vector_deinit(&filler.open);
    return filler.filled;
}
