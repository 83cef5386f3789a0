#include "analysis/gc/collection_figures.h"

#include <math.h>

static const enum generation generation_of[HEAP_KINDS] = {GENERATION_0, GENERATION_LARGE,
                                                          GENERATION_PINNED};

// Only for sums over the heaps. When their number changes, one heap can report the free space of
// memory that another reports the size of.
static uint64_t objects_before(const struct generation_sizes *sizes)
{
    return sizes->before - MIN(sizes->before, sizes->free_before);
}

static uint64_t objects_after(const struct generation_sizes *sizes)
{
    return sizes->history_after - MIN(sizes->history_after, sizes->free_after);
}

// What a process held and had allocated at one moment.
struct checkpoint {
    bool has_sizes;
    double object_bytes[HEAP_KINDS];
    struct gc_meter meter;
};

static struct checkpoint checkpoint_before(const struct collection *gc)
{
    struct checkpoint point = {collection_has(gc, HAS_HISTORY), .meter = gc->at_start};
    for (size_t i = 0; i < HEAP_KINDS; i++)
        point.object_bytes[i] = (double)objects_before(&gc->sizes[generation_of[i]]);
    return point;
}

static struct checkpoint checkpoint_after(const struct collection *gc)
{
    struct checkpoint point = checkpoint_before(gc);
    point.meter = gc->at_end;
    // Not every runtime reports the size after of what it did not collect.
    for (size_t i = 0; i < (gc->generation == GENERATION_2 ? HEAP_KINDS : 1); i++)
        point.object_bytes[i] = (double)objects_after(&gc->sizes[generation_of[i]]);
    // A background collection measures generation 0 for its history long before it ends.
    if (gc->kind == COLLECTION_BACKGROUND)
        point.object_bytes[HEAP_SMALL] = (double)gc->sizes[GENERATION_0].after;
    return point;
}

// Adds what was allocated between two moments. Sizes tell that exactly, unless a background
// collection blurs them.
static void allocation_add(struct collection *gc, const struct gc_process *process,
                           struct checkpoint from, struct checkpoint to, bool is_blurred)
{
    bool has_sizes = from.has_sizes && to.has_sizes;
    enum allocation_basis basis = has_sizes && !is_blurred         ? ALLOCATION_MEASURED
                                  : process->has_allocation_events ? ALLOCATION_ESTIMATED
                                  : has_sizes                      ? ALLOCATION_AT_LEAST
                                                                   : ALLOCATION_UNKNOWN;
    for (size_t i = 0; i < HEAP_KINDS; i++) {
        if (basis == ALLOCATION_ESTIMATED)
            gc->allocated_bytes[i] += to.meter.allocated_bytes[i] - from.meter.allocated_bytes[i];
        else
            gc->allocated_bytes[i] +=
                has_sizes ? fmax(to.object_bytes[i] - from.object_bytes[i], 0) : NAN;
    }
    gc->allocation_basis =
        isnan(gc->allocated_bytes[0]) ? ALLOCATION_UNKNOWN : MAX(gc->allocation_basis, basis);
}

static void allocation_derive(struct collection *gc, const struct gc_process *process)
{
    const struct collection *all = process->collections.items;
    const struct collection *previous = gc->previous != NO_ID ? &all[gc->previous] : NULL;
    struct checkpoint from = {.has_sizes = process->is_seen_from_birth && all[0].number == 1};
    if (previous)
        from = checkpoint_after(previous);
    gc->since_ms = (double)(previous ? previous->stats_ns : process->start_ns) / NS_PER_MS;

    bool is_background = gc->kind == COLLECTION_BACKGROUND;
    const struct collection *sweeper = is_background             ? gc
                                       : gc->background != NO_ID ? &all[gc->background]
                                                                 : NULL;
    bool was_swept = sweeper ? is_background || sweeper->sweep_ns < gc->start_ns
                             : gc->kind == COLLECTION_FOREGROUND;
    // The sizes that a background collection reports are of no one moment, so samples are better.
    bool is_blurred = was_swept || (previous && previous->kind == COLLECTION_BACKGROUND);
    if (was_swept && sweeper && sweeper->preceding == gc->previous &&
        !process->has_allocation_events) {
        allocation_add(gc, process, from, checkpoint_before(sweeper), is_blurred);
        from = checkpoint_before(sweeper);
    }
    allocation_add(gc, process, from, is_background ? checkpoint_after(gc) : checkpoint_before(gc),
                   is_blurred);
}

static void shares_derive(struct collection *gc, const struct gc_process *process)
{
    const struct collection *all = process->collections.items;
    bool is_background = gc->kind == COLLECTION_BACKGROUND;
    int64_t since_ns = gc->previous != NO_ID ? all[gc->previous].stats_ns : process->start_ns;
    int64_t interval_ns = MAX((is_background ? gc->stats_ns : gc->pause_start_ns) - since_ns, 0);
    gc->interval_ms = (double)interval_ns / NS_PER_MS;

    const struct collection *preceding = gc->preceding != NO_ID ? &all[gc->preceding] : NULL;
    int64_t span_ns = interval_ns + gc->pause_ns;
    if (is_background)
        span_ns = gc->stop_ns - (preceding ? preceding->stop_ns : process->start_ns);
    gc->pause_percent = 100 * (double)gc->pause_ns / (double)span_ns;
    if (process->has_cpu_samples)
        gc->process_cpu_ms = gc->at_end.cpu_ms - (preceding ? preceding->at_end.cpu_ms : 0);
}

void collection_figures_derive(struct gc_process *process)
{
    struct collection *all = process->collections.items;
    for (size_t i = 0; i < process->collections.count; i++) {
        struct collection *gc = &all[i];
        gc->interval_ms = gc->pause_percent = gc->process_cpu_ms = gc->since_ms = NAN;
        gc->until_ms =
            (double)(gc->kind == COLLECTION_BACKGROUND ? gc->stats_ns : gc->start_ns) / NS_PER_MS;
        gc->peak_bytes = collection_before_bytes(gc);
        if (gc->background != NO_ID && gc->peak_bytes > all[gc->background].peak_bytes)
            all[gc->background].peak_bytes = gc->peak_bytes;
        if (!process->has_cpu_samples)
            gc->cpu_ms = NAN;
        if (collection_is_complete(gc) && !gc->follows_gap) {
            shares_derive(gc, process);
            allocation_derive(gc, process);
        } else {
            for (size_t heap = 0; heap < HEAP_KINDS; heap++)
                gc->allocated_bytes[heap] = NAN;
        }
    }
}

uint64_t collection_after_bytes(const struct collection *gc)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < GENERATION_COUNT; i++)
        bytes += gc->sizes[i].after;
    return bytes;
}

uint64_t collection_promoted_bytes(const struct collection *gc)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < GENERATION_COUNT; i++)
        bytes += gc->sizes[i].promoted;
    return bytes;
}

double collection_before_bytes(const struct collection *gc)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < GENERATION_COUNT; i++)
        bytes += gc->sizes[i].before;
    return collection_has(gc, HAS_HISTORY) ? (double)bytes : NAN;
}

double collection_allocated_bytes(const struct collection *gc)
{
    const double *bytes = gc->allocated_bytes;
    return bytes[HEAP_SMALL] + bytes[HEAP_LARGE] + bytes[HEAP_PINNED];
}

double collection_survival_percent(const struct collection *gc, enum generation generation)
{
    const struct generation_sizes *sizes = &gc->sizes[generation];
    // A background collection does not count the survivors of the young generations.
    bool is_counted = generation >= GENERATION_2
                          ? gc->generation == GENERATION_2
                          : gc->generation >= generation && gc->kind != COLLECTION_BACKGROUND;
    if (!is_counted || !collection_has(gc, HAS_HISTORY) || objects_before(sizes) == 0)
        return NAN;
    // The survivors of a background collection include what came while it ran. Those of another
    // can exceed the objects by a little, when all survive.
    if (sizes->survived > objects_before(sizes))
        return gc->kind == COLLECTION_BACKGROUND ? NAN : 100;
    return 100 * (double)sizes->survived / (double)objects_before(sizes);
}

double collection_fragmentation_percent(const struct collection *gc, enum generation generation)
{
    const struct generation_sizes *sizes = &gc->sizes[generation];
    // Not `after`, which a foreground collection may have changed since a background one's history.
    uint64_t size = objects_after(sizes) + sizes->free_after;
    if (!collection_has(gc, HAS_HISTORY) || size == 0)
        return NAN;
    return 100 * (double)sizes->free_after / (double)size;
}

bool collection_is_induced(const struct collection *gc)
{
    return gc->reason == REASON_INDUCED || gc->reason == REASON_INDUCED_NOT_FORCED ||
           gc->reason == REASON_INDUCED_COMPACTING || gc->reason == REASON_INDUCED_AGGRESSIVE;
}
