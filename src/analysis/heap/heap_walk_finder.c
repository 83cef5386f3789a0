#include "analysis/heap/heap_walk_finder.h"

#include "analysis/heap/heap_walk.h"
#include "model/selection.h"

struct finder {
    walk_places *places;
    VECTOR(size_t) numbers; // by thread: of its walk under way in `places`, from 1; or 0
};

bool trace_has_heap_walks(const struct trace *trace)
{
    for (size_t i = 0; i < trace->event_types.count; i++) {
        const struct event_type *type = trace->event_types.items[i];
        if (type->count > 0 && heap_walk_role_of(type) == WALK_PART)
            return true;
    }
    return false;
}

static size_t *number_of(struct finder *finder, const struct event *event)
{
    vector_extend_to(&finder->numbers, event->thread + 1);
    return &finder->numbers.items[event->thread];
}

static void on_part(void *state, const struct event *event)
{
    struct finder *finder = state;
    size_t *number = number_of(finder, event);
    if (*number > 0)
        return;
    vector_push(finder->places, (struct walk_place){event->thread, event->time_ns});
    *number = finder->places->count;
}

static void on_boundary(void *state, const struct event *event)
{
    struct finder *finder = state;
    size_t *number = number_of(finder, event);
    if (*number > 0)
        finder->places->items[*number - 1].is_young = heap_walk_ends_young(event);
    *number = 0;
}

static event_handler *finder_subscribe(void *state G_GNUC_UNUSED, const struct event_type *type)
{
    enum heap_walk_role role = heap_walk_role_of(type);
    return role == WALK_PART ? on_part : role == WALK_BOUNDARY ? on_boundary : NULL;
}

static int place_compare(const void *left, const void *right)
{
    const struct walk_place *a = left, *b = right;
    return compare_values(a->start_ns, b->start_ns) ?: compare_values(a->thread, b->thread);
}

bool heap_walks_find(struct trace *trace, walk_places *places, GError **error)
{
    if (trace->is_catalogued && !trace_has_heap_walks(trace))
        return true;
    struct finder finder = {places};
    bool is_scanned =
        trace_scan(trace, &(struct event_subscriber){finder_subscribe, &finder}, error);
    vector_deinit(&finder.numbers);
    vector_sort(places, place_compare);
    return is_scanned;
}

// Hands on the events of one process, without the walks before the chosen one.
struct chooser {
    const struct trace *trace;
    struct walk_place place;
    struct event_subscriber walk;
    VECTOR(event_handler *) handlers; // by event type
};

static void on_aside(void *state, const struct event *event)
{
    const struct chooser *chooser = state;
    if (trace_process_of(chooser->trace, event->thread) ==
        trace_process_of(chooser->trace, chooser->place.thread))
        chooser->handlers.items[event->type->index](chooser->walk.state, event);
}

static void on_any_part(void *state, const struct event *event)
{
    const struct chooser *chooser = state;
    if (event->thread == chooser->place.thread && event->time_ns >= chooser->place.start_ns)
        on_aside(state, event);
}

static event_handler *chooser_subscribe(void *state, const struct event_type *type)
{
    struct chooser *chooser = state;
    event_handler *handler = chooser->walk.subscribe(chooser->walk.state, type);
    vector_extend_to(&chooser->handlers, type->index + 1);
    chooser->handlers.items[type->index] = handler;
    return !handler ? NULL : heap_walk_role_of(type) == WALK_PART ? on_any_part : on_aside;
}

static const char *time_text(const struct trace *trace, int64_t time_ns, struct arena *arena)
{
    g_autoptr(GDateTime) start =
        trace->start_time ? g_date_time_new_from_iso8601(trace->start_time, NULL) : NULL;
    g_autoptr(GDateTime) time = start ? g_date_time_add(start, time_ns / 1000) : NULL;
    g_autofree char *text = time ? g_date_time_format_iso8601(time) : NULL;
    return text ? arena_text(arena, text) : NULL;
}

bool heap_walk_read(struct trace *trace, struct walk_place place, struct heap_graph **graph,
                    GError **error)
{
    g_autoptr(heap_walk) walk = heap_walk_new();
    struct chooser chooser = {trace, place, heap_walk_subscriber(walk)};
    bool is_scanned =
        trace_scan(trace, &(struct event_subscriber){chooser_subscribe, &chooser}, error);
    vector_deinit(&chooser.handlers);
    if (!is_scanned ||
        !heap_walk_finish(walk, damage_leaves_gaps(&trace->damage), trace->watch, graph, error))
        return false;

    struct heap_graph *made = *graph;
    const struct process *process = trace_process_of(trace, place.thread);
    g_autofree char *name = process->name ? process_program_name(process) : NULL;
    made->process_name = name ? arena_text(&made->arena, name) : NULL;
    made->pid = process->pid;
    made->taken_at = time_text(trace, place.start_ns, &made->arena);
    return true;
}
