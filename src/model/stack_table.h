// Call stacks as a forest: a stack is a frame and the stack of its caller.
//
// A frame is a place in code, so many frames share a name; a frame that stands for no code is the
// only one with its name. A caller's id is always below its callees'. Two stacks may spell the
// same path. A zeroed table is empty.
#pragma once

#include "base/intern.h"
#include "model/ids.h"

enum frame_kind {
    FRAME_LABEL, // stands for no code, such as "KERNEL (not sampled)"
    FRAME_PROCESS,
    FRAME_THREAD,
    FRAME_BROKEN,
    FRAME_MANAGED,
    FRAME_NATIVE,
    FRAME_KERNEL,
};

struct frame_name {
    const char *long_name;  // what patterns test: "/usr/lib/libc.so.6!read"
    const char *short_name; // what is shown, a suffix of the long name: "libc.so.6!read"
    enum frame_kind kind;
    bool is_unnamed; // code without a symbol: "libc.so.6!?"
};

struct frame {
    uint64_t address;
    name_id name;
};

struct stack_node {
    stack_id caller; // NO_ID for an outermost frame
    frame_id frame;
};

struct stack_table {
    VECTOR(struct frame_name) names;
    VECTOR(struct frame) frames;
    VECTOR(struct stack_node) stacks;

    struct intern_table long_names;
    struct id_map frame_by_name;
    struct id_map stack_by_parts; // of those that were joined
};

void stack_table_deinit(struct stack_table *table);

// The name "module!function". Either may be NULL for unknown; ".dll", ".ni.dll" and ".exe" are
// dropped.
name_id stack_table_code_name(struct stack_table *table, const char *module_path,
                              const char *function, enum frame_kind kind);

// A name that is not split into module and function.
name_id stack_table_plain_name(struct stack_table *table, const char *text, enum frame_kind kind);

// A new frame, distinct from all others.
frame_id stack_table_add_frame(struct stack_table *table, name_id name, uint64_t address);

// The one frame that stands for a name, where there is no address.
frame_id stack_table_frame_of_name(struct stack_table *table, name_id name);

static inline stack_id stack_table_push(struct stack_table *table, stack_id caller, frame_id frame)
{
    vector_push(&table->stacks, (struct stack_node){caller, frame});
    return (stack_id)table->stacks.count - 1;
}

// Like stack_table_push, but the same caller and frame always give the same stack.
stack_id stack_table_join(struct stack_table *table, stack_id caller, frame_id frame);

// Joins to `caller` the frames of `stack` that are below `above`: one of its callers, or NO_ID.
stack_id stack_table_graft(struct stack_table *table, stack_id caller, stack_id stack,
                           stack_id above);

// The frame of a FRAME_LABEL.
frame_id stack_table_label(struct stack_table *table, const char *text);

// The name of a stack's innermost frame.
static inline name_id stack_table_leaf_name(const struct stack_table *table, stack_id stack)
{
    return table->frames.items[table->stacks.items[stack].frame].name;
}

static inline const struct frame_name *stack_table_leaf(const struct stack_table *table,
                                                        stack_id stack)
{
    return &table->names.items[stack_table_leaf_name(table, stack)];
}

static inline stack_id stack_table_caller(const struct stack_table *table, stack_id stack)
{
    return table->stacks.items[stack].caller;
}

// Whether the part of a code name after "module!" starts with one of `prefixes`, which end in NULL.
bool frame_name_is_in(const struct frame_name *name, const char *const *prefixes);
