#include "analysis/heap/path_maker.h"

enum {
    LONGEST_RUN = 32,
    LONGEST_ORDERED = 500,
    MOST_SORTED = 16,
};

struct path_facts {
    uint64_t frame_bits; // a hashed set of its frames, which spares most searches
    uint16_t length, returns;
    bool is_unordered;
};

void path_maker_deinit(struct path_maker *maker)
{
    id_map_deinit(&maker->known);
    vector_deinit(&maker->facts);
}

static uint64_t frame_bit(frame_id frame)
{
    return (uint64_t)1 << frame % 64;
}

// The path without the second of two equal runs that `frame` would end it with, or NO_ID.
static stack_id drop_second_run(const struct stack_table *table, stack_id holder, frame_id frame,
                                bool *is_return)
{
    frame_id frames[2 * LONGEST_RUN] = {frame}; // from the end
    stack_id stacks[2 * LONGEST_RUN];
    size_t count = 1;
    for (; holder != NO_ID && count < G_N_ELEMENTS(frames); count++) {
        stacks[count] = holder;
        frames[count] = table->stacks.items[holder].frame;
        *is_return |= frames[count] == frame;
        size_t run = (count + 1) / 2;
        if (count % 2 == 1 && frames[run] == frame &&
            memcmp(frames, frames + run, run * sizeof *frames) == 0)
            return stacks[run];
        holder = stack_table_caller(table, holder);
    }
    return NO_ID;
}

static bool has_frame(const struct stack_table *table, stack_id stack, frame_id frame)
{
    while (stack != NO_ID && table->stacks.items[stack].frame != frame)
        stack = stack_table_caller(table, stack);
    return stack != NO_ID;
}

// Sorting lets paths that met the same frames in different orders be one.
static stack_id insert_sorted(struct stack_table *table, stack_id set, frame_id frame, frame_id gap)
{
    stack_id place = set;
    for (size_t passed = 0; passed < MOST_SORTED; passed++) {
        struct stack_node last = table->stacks.items[place];
        if (last.frame == gap || last.frame < frame)
            break;
        place = last.caller;
    }
    return stack_table_graft(table, stack_table_join(table, place, frame), set, place);
}

static stack_id extend_unordered(struct path_maker *maker, stack_id holder, frame_id frame)
{
    struct stack_table *table = maker->table;
    frame_id gap = stack_table_label(table, UNORDERED);
    stack_id set = maker->facts.items[holder].is_unordered ? stack_table_caller(table, holder)
                                                           : stack_table_join(table, holder, gap);
    if (!has_frame(table, set, frame))
        set = insert_sorted(table, set, frame, gap);
    stack_id path = stack_table_join(table, set, frame);
    vector_extend_to(&maker->facts, table->stacks.count);
    maker->facts.items[path].is_unordered = maker->has_lost_order = true;
    return path;
}

stack_id path_maker_work_out(struct path_maker *maker, stack_id holder, frame_id frame)
{
    struct path_facts facts = holder == NO_ID ? (struct path_facts){0} : maker->facts.items[holder];
    if (facts.is_unordered)
        return extend_unordered(maker, holder, frame);
    bool is_return = false;
    stack_id shorter = facts.frame_bits & frame_bit(frame)
                           ? drop_second_run(maker->table, holder, frame, &is_return)
                           : NO_ID;
    if (shorter != NO_ID)
        return shorter;
    facts.frame_bits |= frame_bit(frame);
    if (maker->most_returns != KEEP_ORDER) {
        facts.length++;
        facts.returns += is_return;
        if (facts.returns > maker->most_returns || facts.length > LONGEST_ORDERED)
            return extend_unordered(maker, holder, frame);
    }
    vector_push(&maker->facts, facts);
    return stack_table_push(maker->table, holder, frame);
}
