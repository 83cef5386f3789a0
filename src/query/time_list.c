#include "query/time_list.h"

bool time_list_is_ordered(const time_list *times_ns)
{
    size_t next = 1;
    while (next < times_ns->count && times_ns->items[next - 1] <= times_ns->items[next])
        next++;
    return next >= times_ns->count;
}

static int compare_times(const void *left, const void *right)
{
    return compare_values(*(const int64_t *)left, *(const int64_t *)right);
}

void time_list_order(time_list *times_ns)
{
    if (!time_list_is_ordered(times_ns))
        vector_sort(times_ns, compare_times);
}

size_t time_list_seek(const time_list *times_ns, size_t from, double time_ns)
{
    size_t count = times_ns->count, end = from;
    for (size_t step = 1; end < count && (double)times_ns->items[end] < time_ns; step *= 2) {
        from = end + 1;
        end += MIN(step, count - end);
    }
    while (from < end) {
        size_t middle = from + (end - from) / 2;
        if ((double)times_ns->items[middle] < time_ns)
            from = middle + 1;
        else
            end = middle;
    }
    return from;
}

size_t time_list_within(const time_list *times_ns, struct time_range range, size_t *first)
{
    size_t start = time_list_seek(times_ns, 0, range.from_ns - TIME_RANGE_SLACK_NS);
    if (first)
        *first = start;
    return time_list_seek(times_ns, start, nextafter(range.to_ns + TIME_RANGE_SLACK_NS, INFINITY)) -
           start;
}
