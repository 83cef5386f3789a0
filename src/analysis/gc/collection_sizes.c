#include "analysis/gc/collection_sizes.h"

enum {
    MECHANISM_CONCURRENT = 1,
    MECHANISM_COMPACTION = 2,
    // Where CondemnReasons0 keeps these generations, of two bits each.
    REQUESTED_SHIFT = 0,
    BUDGET_SHIFT = 4,
    CONDITION_GEN2_BUDGET = 1 << 11,
};

void collection_add_stats(struct collection *gc, const struct clr_gc_heap_stats_fields *stats)
{
    const struct field_value sizes[GENERATION_COUNT][2] = {
        {stats->GenerationSize0, stats->TotalPromotedSize0},
        {stats->GenerationSize1, stats->TotalPromotedSize1},
        {stats->GenerationSize2, stats->TotalPromotedSize2},
        {stats->GenerationSize3, stats->TotalPromotedSize3},
        {stats->GenerationSize4, stats->TotalPromotedSize4},
    };
    for (size_t i = 0; i < GENERATION_COUNT; i++) {
        // A background collection promotes nothing from the young generations. Its event repeats
        // what the last collection of each had promoted.
        bool is_stale = gc->kind == COLLECTION_BACKGROUND && i < GENERATION_2;
        gc->sizes[i].after = sizes[i][0].number;
        gc->sizes[i].promoted = is_stale ? 0 : sizes[i][1].number;
    }
    gc->finalizable_bytes = stats->FinalizationPromotedSize.number;
    gc->finalizable_objects = stats->FinalizationPromotedCount.number;
    gc->pinned_objects = (uint32_t)stats->PinnedObjectCount.number;
    gc->handles = (uint32_t)stats->GCHandleCount.number;
    gc->parts |= HAS_STATS;
}

bool global_history_is_of_background(const struct clr_gc_global_history_fields *history)
{
    return history->GlobalMechanisms.number & MECHANISM_CONCURRENT;
}

void collection_add_global_history(struct collection *gc,
                                   const struct clr_gc_global_history_fields *history)
{
    gc->heap_count = (uint32_t)history->NumHeaps.number;
    gc->gen0_budget_bytes = history->FinalYoungestDesired.number * gc->heap_count;
    gc->memory_load_percent = (uint32_t)history->MemoryPressure.number;
    gc->conditions |= (uint32_t)history->CondemnReasons1.number;
    gc->is_compacting = history->GlobalMechanisms.number & MECHANISM_COMPACTION;
    gc->parts |= HAS_SETTINGS;
}

static void generation_add(struct generation_sizes *sizes,
                           const struct clr_gc_generation_history_fields *row)
{
    sizes->before += row->SizeBefore.number;
    sizes->free_before += row->FreeListSpaceBefore.number + row->FreeObjSpaceBefore.number;
    sizes->history_after += row->SizeAfter.number;
    sizes->free_after += row->FreeListSpaceAfter.number + row->FreeObjSpaceAfter.number;
    sizes->survived += row->PinnedSurv.number + row->NonePinnedSurv.number;
}

void collection_add_heap_history(struct collection *gc, const struct event *event)
{
    struct clr_gc_heap_history_fields heap;
    if (!event_decode(event, &heap) || heap.HeapIndex.number != gc->heaps_seen ||
        gc->heaps_seen >= gc->heap_count)
        return;
    struct payload payload = event_payload(event);
    struct cursor in = cursor_over(heap.Values.text);
    for (size_t i = 0; i < MIN(heap.Values.number, GENERATION_COUNT); i++) {
        struct clr_gc_generation_history_fields row;
        layout_read(&clr_gc_generation_history_layout, &payload, &in, (struct field_value *)&row);
        generation_add(&gc->sizes[i], &row);
        gc->pinned_survived_bytes += row.PinnedSurv.number;
    }
    uint64_t generations = heap.CondemnReasons0.number;
    gc->requested_generation = MAX(gc->requested_generation, generations >> REQUESTED_SHIFT & 3);
    gc->budget_generation = MAX(gc->budget_generation, generations >> BUDGET_SHIFT & 3);
    // The runtime's check of budgets stops at the first that is not spent. If another cause then
    // raises the collection to generation 1, it checks that of generation 2 and reports it here.
    if (heap.CondemnReasons1.number & CONDITION_GEN2_BUDGET)
        gc->budget_generation = GENERATION_2;
    gc->conditions |= (uint32_t)heap.CondemnReasons1.number;
    if (++gc->heaps_seen == gc->heap_count)
        gc->parts |= HAS_HISTORY;
}

// In the order of the runtime's gc_condemn_reason_condition.
const char *condition_name(unsigned bit)
{
    static const char *const names[] = {
        "induced",
        "heap expansion",
        "high memory load",
        "very high memory load",
        "low ephemeral space",
        "low card efficiency",
        "fragmented gen 0 or 1",
        "fragmented gen 2",
        "fragmented gen 2 and low ephemeral space",
        "fragmented gen 2 and high memory load",
        "fragmented gen 2 and very high memory load",
        "gen 2 budget",
        "last try before out of memory",
        "too small for background",
        "induced but not forced",
        "before background",
        "gen 2 budget nearly spent",
        "gen 2 would be unproductive",
        "induced in provisional mode",
        "large object in provisional mode",
        "gen 1 in provisional mode",
        "hard limit reached",
        "hard limit and fragmented LOH",
        "hard limit and reclaimable LOH",
        "tuning: initial",
        "tuning: blocking",
        "tuning: background",
        "tuning: postponed",
        "stress mix",
        "stress",
        "aggressive",
    };
    return bit < G_N_ELEMENTS(names) ? names[bit] : NULL;
}
