#include "analysis/tasks/request_spans.h"

// A thread that has handed a request on may take this long to be scheduled again and say so.
#define OUTLASTING_NS (50 * (int64_t)NS_PER_MS)

// There are millions, so a piece is only a part of a span, or an await.
struct piece {
    int64_t start_ns, end_ns; // the end of a part of a span is when its thread left the activity
    uint32_t source;          // the index of the span or of the task
    uint32_t activity;
};

// The pieces of a request are a run of the array. A first pass counts them, and a second fills it.
struct piece_table {
    struct piece *pieces;
    size_t *ends; // by request
};

struct cutter {
    const struct requests *requests;
    const struct task_log *tasks;
    const struct span_log *spans;
    struct piece_table work, awaits;

    request_span_handler *handler;
    void *state;
    struct request_span idle;  // of the request at hand: from where it is not yet accounted for
    VECTOR(struct piece) open; // its awaits so far, some of which have ended
};

static void piece_add(const struct cutter *cutter, struct piece_table *table, struct piece piece)
{
    uint32_t request =
        piece.activity != NO_ID ? cutter->requests->request_by_activity[piece.activity] : NO_ID;
    if (request == NO_ID)
        return;
    if (table->pieces)
        table->pieces[table->ends[request]] = piece;
    table->ends[request]++;
}

static void pieces_add(struct cutter *cutter)
{
    const struct task_log *tasks = cutter->tasks;
    for (uint32_t i = 0; i < cutter->spans->spans.count; i++) {
        const struct span *span = &cutter->spans->spans.items[i];
        for (struct piece piece = {span->start_ns, .source = i}; piece.start_ns < span->end_ns;
             piece.start_ns = piece.end_ns) {
            struct mark mark =
                thread_marks_at(&tasks->activities->current, span->thread, piece.start_ns);
            piece.end_ns = mark.time_ns;
            piece.activity = mark.value;
            piece_add(cutter, &cutter->work, piece);
        }
    }
    for (uint32_t i = 0; i < tasks->tasks.count; i++) {
        const struct task *task = &tasks->tasks.items[i];
        struct span span = task_await_span(task, tasks->scan->trace);
        if (task->is_innermost_await)
            piece_add(cutter, &cutter->awaits,
                      (struct piece){span.start_ns, span.end_ns, i, task->activity});
    }
}

// Turns the counts into starts.
static void table_allot(struct piece_table *table, size_t request_count)
{
    size_t total = 0;
    for (size_t i = 0; i < request_count; i++) {
        size_t count = table->ends[i];
        table->ends[i] = total;
        total += count;
    }
    table->pieces = g_new0(struct piece, total + 1);
}

// A gap goes to the latest await that is under way, and then to the one before.
static void gap_fill(struct cutter *cutter, int64_t end_ns)
{
    struct span *idle = &cutter->idle.span;
    for (end_ns = MIN(end_ns, idle->end_ns); idle->start_ns < end_ns;) {
        while (cutter->open.count > 0 &&
               cutter->open.items[cutter->open.count - 1].end_ns <= idle->start_ns)
            cutter->open.count--;
        struct request_span gap = cutter->idle;
        gap.span.end_ns = end_ns;
        if (cutter->open.count > 0) {
            const struct piece *await = &cutter->open.items[cutter->open.count - 1];
            gap.span.end_ns = MIN(await->end_ns, end_ns);
            gap.span.thread = cutter->tasks->tasks.items[await->source].thread;
            gap.activity = await->activity;
            gap.task = await->source;
        }
        idle->start_ns = gap.span.end_ns;
        cutter->handler(cutter->state, &gap);
    }
}

// A request did not wait for a thread that works on for it after its end.
static void work_hand_on(struct cutter *cutter, const struct piece *piece,
                         const struct activity *request)
{
    struct request_span work = {cutter->spans->spans.items[piece->source], cutter->idle.request,
                                piece->activity, NO_ID};
    if (span_is_sampled(&work.span) && piece->start_ns > work.span.start_ns)
        work.span.stack = NO_ID; // it was taken in other work
    work.span.start_ns = MAX(piece->start_ns, request->start_ns);
    work.span.end_ns = MIN(work.span.end_ns, MIN(piece->end_ns, request->stop_ns));
    bool is_outlasting = request->has_stop && piece->end_ns > request->stop_ns + OUTLASTING_NS;
    if (work.span.start_ns < work.span.end_ns && !is_outlasting) {
        cutter->idle.span.start_ns = MAX(cutter->idle.span.start_ns, work.span.end_ns);
        cutter->handler(cutter->state, &work);
    }
}

static int compare_pieces(const void *left, const void *right)
{
    const struct piece *a = left, *b = right;
    return compare_values(a->start_ns, b->start_ns) ?: compare_values(a->source, b->source);
}

static void request_hand_on(struct cutter *cutter, uint32_t index)
{
    const struct activity *request = cutter->requests->all.items[index].activity;
    struct piece *work = cutter->work.pieces + (index > 0 ? cutter->work.ends[index - 1] : 0);
    struct piece *await = cutter->awaits.pieces + (index > 0 ? cutter->awaits.ends[index - 1] : 0);
    const struct piece *work_end = cutter->work.pieces + cutter->work.ends[index];
    const struct piece *await_end = cutter->awaits.pieces + cutter->awaits.ends[index];
    qsort(work, work_end - work, sizeof *work, compare_pieces);
    cutter->open.count = 0;
    cutter->idle = (struct request_span){
        {request->start_ns, request->stop_ns, request->thread, NO_ID, NO_ID, SPAN_AWAIT},
        index,
        (uint32_t)(request - cutter->tasks->activities->activities.items),
        NO_ID};
    while (work < work_end || await < await_end) {
        bool is_await = work == work_end || (await < await_end && await->start_ns < work->start_ns);
        gap_fill(cutter, (is_await ? await : work)->start_ns);
        if (is_await)
            vector_push(&cutter->open, *await++);
        else
            work_hand_on(cutter, work++, request);
    }
    gap_fill(cutter, request->stop_ns);
}

void request_spans_each(const struct requests *requests, const struct task_log *tasks,
                        const struct span_log *spans, request_span_handler *handler, void *state)
{
    size_t count = requests->all.count;
    struct cutter cutter = {requests,
                            tasks,
                            spans,
                            {.ends = g_new0(size_t, count + 1)},
                            {.ends = g_new0(size_t, count + 1)},
                            handler,
                            state};
    pieces_add(&cutter);
    table_allot(&cutter.work, count);
    table_allot(&cutter.awaits, count);
    pieces_add(&cutter);
    for (uint32_t i = 0; i < count; i++) {
        if (requests->all.items[i].is_followed)
            request_hand_on(&cutter, i);
    }
    g_free(cutter.work.pieces);
    g_free(cutter.work.ends);
    g_free(cutter.awaits.pieces);
    g_free(cutter.awaits.ends);
    vector_deinit(&cutter.open);
}
