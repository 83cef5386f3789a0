#include "analysis/threads/thread_marks.h"

void thread_marks_deinit(struct thread_marks *marks)
{
    for (size_t i = 0; i < marks->threads.count; i++)
        vector_deinit(&marks->threads.items[i]);
    vector_deinit(&marks->threads);
}

uint32_t thread_marks_last(const struct thread_marks *marks, thread_id thread)
{
    const mark_list *list = thread < marks->threads.count ? &marks->threads.items[thread] : NULL;
    return list && list->count > 0 ? list->items[list->count - 1].value : NO_ID;
}

void thread_marks_add(struct thread_marks *marks, thread_id thread, int64_t time_ns, uint32_t value)
{
    if (thread_marks_last(marks, thread) == value)
        return;
    vector_extend_to(&marks->threads, thread + 1);
    mark_list *list = &marks->threads.items[thread];
    if (list->count > 0) // a damaged trace must not break the search
        time_ns = MAX(time_ns, list->items[list->count - 1].time_ns);
    vector_push(list, (struct mark){time_ns, value});
}

struct mark thread_marks_at(const struct thread_marks *marks, thread_id thread, int64_t time_ns)
{
    if (thread >= marks->threads.count)
        return (struct mark){INT64_MAX, NO_ID};
    const mark_list *list = &marks->threads.items[thread];
    size_t next = 0;
    for (size_t end = list->count; next < end;) {
        size_t middle = next + (end - next) / 2;
        if (list->items[middle].time_ns <= time_ns)
            next = middle + 1;
        else
            end = middle;
    }
    return (struct mark){next < list->count ? list->items[next].time_ns : INT64_MAX,
                         next > 0 ? list->items[next - 1].value : NO_ID};
}
