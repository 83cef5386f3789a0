#include "query/query.h"

extern const struct view stacks_view, info_view, events_view, gc_view;
extern const struct view jit_view, locks_view, requests_view;
extern const struct view counters_view, timeline_view, heap_view, diff_view;

const struct view *const views[] = {
    &stacks_view, &info_view,  &timeline_view, &events_view, &counters_view, &gc_view,
    &jit_view,    &locks_view, &requests_view, &heap_view,   &diff_view,     NULL,
};

const struct view *view_find(const char *name)
{
    for (const struct view *const *view = views; *view; view++) {
        if (strcmp((*view)->name, name) == 0)
            return *view;
    }
    return NULL;
}
