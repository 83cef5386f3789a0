// What each thread was doing when: a mark holds from its time until the thread's next one.
#pragma once

#include "base/vector.h"
#include "model/ids.h"

struct mark {
    int64_t time_ns;
    uint32_t value; // NO_ID for nothing, as before the first mark
};

struct mark_list {
    VECTOR(struct mark) marks;
    size_t next; // after the mark that was last looked up
};

// Zeroed, it is empty.
struct thread_marks {
    VECTOR(struct mark_list) threads;
};

void thread_marks_deinit(struct thread_marks *marks);

// A thread's marks come in time order.
void thread_marks_add(struct thread_marks *marks, thread_id thread, int64_t time_ns,
                      uint32_t value);

uint32_t thread_marks_last(const struct thread_marks *marks, thread_id thread);

// Gives the value at a time, and until when it holds. It is quickest just after the last look-up.
struct mark thread_marks_at(const struct thread_marks *marks, thread_id thread, int64_t time_ns);
