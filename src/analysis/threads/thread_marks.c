#include "analysis/threads/thread_marks.h"

void thread_marks_deinit(struct thread_marks *marks)
{
    for (size_t i = 0; i < marks->threads.count; i++)
        vector_deinit(&marks->threads.items[i].marks);
    vector_deinit(&marks->threads);
}

uint32_t thread_marks_last(const struct thread_marks *marks, thread_id thread)
{
    const struct mark_list *list =
        thread < marks->threads.count ? &marks->threads.items[thread] : NULL;
    return list && list->marks.count > 0 ? list->marks.items[list->marks.count - 1].value : NO_ID;
}

void thread_marks_add(struct thread_marks *marks, thread_id thread, int64_t time_ns, uint32_t value)
{
    if (thread_marks_last(marks, thread) == value)
        return;
    vector_extend_to(&marks->threads, thread + 1);
    struct mark_list *list = &marks->threads.items[thread];
    if (list->marks.count > 0) // a damaged trace must not break the search
        time_ns = MAX(time_ns, list->marks.items[list->marks.count - 1].time_ns);
    vector_push(&list->marks, (struct mark){time_ns, value});
}

struct mark thread_marks_at(const struct thread_marks *marks, thread_id thread, int64_t time_ns)
{
    if (thread >= marks->threads.count)
        return (struct mark){INT64_MAX, NO_ID};
    struct mark_list *list = &marks->threads.items[thread];
    const struct mark *items = list->marks.items;
    size_t count = list->marks.count, next = list->next, end = next;
    for (size_t step = 1; next > 0 && items[next - 1].time_ns > time_ns; step *= 2)
        next -= MIN(step, next);
    for (size_t step = 1; end < count && items[end].time_ns <= time_ns; step *= 2)
        end += MIN(step, count - end);
    while (next < end) {
        size_t middle = next + (end - next) / 2;
        if (items[middle].time_ns <= time_ns)
            next = middle + 1;
        else
            end = middle;
    }
    list->next = next;
    return (struct mark){next < count ? items[next].time_ns : INT64_MAX,
                         next > 0 ? items[next - 1].value : NO_ID};
}
