#include "analysis/tasks/task_stacks.h"

enum task_role {
    ROLE_OTHER = 1, // native code, or a label
    ROLE_PROGRAM,
    ROLE_CORE,
    ROLE_DISPATCH, // calls a task's code
    ROLE_REPORT,   // sets up an await, or writes its event
};

static enum task_role role_of(struct task_stacks *stacks, stack_id stack)
{
    static const char *const dispatchers[] = {
        "System.Threading.ExecutionContext.Run", "System.Threading.Tasks.Task.Execute",
        "System.Threading.Tasks.AwaitTaskContinuation.Run",
        "System.Threading.ThreadPoolWorkQueue.Dispatch", NULL};
    static const char *const reporters[] = {"System.Diagnostics.Tracing.",
                                            "System.Threading.Tasks.TplEventSource.",
                                            "System.Runtime.CompilerServices.", "Interop+", NULL};
    name_id id = stack_table_leaf_name(stacks->table, stack);
    vector_extend_to(&stacks->roles, id + 1);
    uint8_t *role = &stacks->roles.items[id];
    const struct frame_name *name = &stacks->table->names.items[id];
    if (*role == 0)
        *role = frame_name_is_in(name, dispatchers)               ? ROLE_DISPATCH
                : frame_name_is_in(name, reporters)               ? ROLE_REPORT
                : name->kind != FRAME_MANAGED || name->is_unnamed ? ROLE_OTHER
                : frame_is_core_library(name)                     ? ROLE_CORE
                                                                  : ROLE_PROGRAM;
    return *role;
}

struct task_frames {
    stack_id dispatch; // the innermost, or NO_ID
    stack_id entry;    // the outermost frame below it that is the program's, or NO_ID
};

static struct task_frames task_frames_find(struct task_stacks *stacks, stack_id stack)
{
    stack_id entry = NO_ID;
    for (; stack != NO_ID && role_of(stacks, stack) != ROLE_DISPATCH;
         stack = stack_table_caller(stacks->table, stack))
        entry = role_of(stacks, stack) == ROLE_PROGRAM ? stack : entry;
    return (struct task_frames){stack, entry};
}

static stack_id task_graft(struct stack_table *table, stack_id creator, stack_id own,
                           struct task_frames frames)
{
    for (stack_id at = creator; frames.entry != NO_ID && at != NO_ID;
         at = stack_table_caller(table, at)) {
        if (stack_table_leaf_name(table, at) == stack_table_leaf_name(table, frames.entry))
            return stack_table_graft(table, stack_table_caller(table, at), own,
                                     stack_table_caller(table, frames.entry));
    }
    stack_id start = stack_table_join(table, creator, stack_table_label(table, "STARTING TASK"));
    return stack_table_graft(table, start, own, frames.dispatch);
}

// As a creator, a task that ran only the core library is left out, or timers and continuations
// that start each other would make ever deeper stacks.
static struct logical_stack stitch(struct task_stacks *stacks, uint32_t task,
                                   struct logical_stack own, bool is_creator)
{
    if (task == NO_ID || own.stack == NO_ID || stacks->creators[task].stack == NO_ID)
        return own;
    struct logical_stack creator = stacks->creators[task];
    uint32_t *known =
        id_map_place(&stacks->stitched[is_creator], id_pair(creator.stack, own.stack));
    if (*known == NO_ID) {
        struct task_frames frames = task_frames_find(stacks, own.stack);
        *known = frames.dispatch == NO_ID ? own.stack
                 : frames.entry == NO_ID && is_creator
                     ? creator.stack
                     : task_graft(stacks->table, creator.stack, own.stack, frames);
    }
    return *known == own.stack && creator.stack != own.stack
               ? own
               : (struct logical_stack){*known, creator.thread};
}

void task_stacks_init(struct task_stacks *stacks, const struct task_log *log,
                      struct stack_namer *namer, struct stack_table *table)
{
    *stacks = (struct task_stacks){log, table, g_new(struct logical_stack, log->tasks.count + 1)};
    for (size_t i = 0; i < log->tasks.count; i++) {
        const struct task *task = &log->tasks.items[i];
        stack_id stack =
            task->stack != NO_ID ? stack_namer_name(namer, task->stack, task->created_ns) : NO_ID;
        while (stack != NO_ID && role_of(stacks, stack) == ROLE_REPORT)
            stack = stack_table_caller(table, stack);
        stacks->creators[i] =
            stitch(stacks, task->creator, (struct logical_stack){stack, task->thread}, true);
    }
}

void task_stacks_deinit(struct task_stacks *stacks)
{
    g_free(stacks->creators);
    id_map_deinit(&stacks->stitched[false]);
    id_map_deinit(&stacks->stitched[true]);
    vector_deinit(&stacks->roles);
}

struct logical_stack task_stacks_stitch(struct task_stacks *stacks, struct logical_stack own,
                                        int64_t time_ns)
{
    return stitch(stacks, thread_marks_at(&stacks->log->current, own.thread, time_ns).value, own,
                  false);
}
