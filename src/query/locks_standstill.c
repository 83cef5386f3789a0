// The threads that were going nowhere when the recording ended.
#include "query/locks_report.h"

#include "analysis/locks/deadlocks.h"
#include "analysis/locks/lock_frames.h"

#include <inttypes.h>

enum {
    BRIEF_THREADS = 6, // outside cycles, which are shown whole
    BRIEF_FRAMES = 12,
};

struct still_thread {
    thread_id thread;
    stack_id stack;
    int64_t since_ns, duration_ns;
    const char *place;
    uint64_t lock, owner_tid; // 0 if not recorded
    bool is_doubtful;         // its owner
};

typedef VECTOR(struct still_thread) still_list;

static struct value stack_value(const struct stack_table *table, stack_id stack,
                                struct arena *arena)
{
    size_t depth = 0;
    for (stack_id at = stack; at != NO_ID; at = stack_table_caller(table, at))
        depth++;
    struct value frames = list_value(arena, depth);
    for (size_t i = 0; i < depth; i++, stack = stack_table_caller(table, stack))
        frames.group->items[i] = text_value(stack_table_leaf(table, stack)->short_name);
    return frames;
}

static struct value threads_value(const struct locks_report *report, const still_list *threads,
                                  struct arena *arena)
{
    static const char *const names[] = {
        "pid",      "tid",     "name", "waits_on", "lock", "owner_tid", "owner_is_doubtful",
        "since_ms", "wait_ms", "stack"};
    struct value list = list_value(arena, threads->count);
    for (size_t i = 0; i < threads->count; i++) {
        const struct still_thread *still = &threads->items[i];
        const struct thread *thread = &report->trace->threads.items[still->thread];
        const struct value members[G_N_ELEMENTS(names)] = {
            integer_value(trace_process_of(report->trace, still->thread)->pid),
            integer_value(thread->tid),
            text_value(thread->name),
            text_value(still->place),
            still->lock ? (struct value){VALUE_HEX, .integer = still->lock} : NOT_RECORDED,
            still->owner_tid ? integer_value(still->owner_tid) : NOT_RECORDED,
            {VALUE_BOOLEAN, .integer = still->is_doubtful},
            ms_value(still->since_ns),
            ms_value(still->duration_ns),
            stack_value(&report->log->table, still->stack, arena),
        };
        struct value record = list.group->items[i] = record_value(arena, G_N_ELEMENTS(names));
        memcpy(record.group->items, members, sizeof members);
        memcpy((void *)record.group->names, (const void *)names, sizeof names);
    }
    return list;
}

static const char *heading_of(const struct trace *trace, const struct still_thread *still,
                              struct arena *arena)
{
    const struct thread *thread = &trace->threads.items[still->thread];
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "Thread %" PRIu64, thread->tid);
    if (thread->name)
        g_string_append_printf(text, " (%s)", thread->name);
    g_string_append_printf(text, ": %.0f ms on %s", (double)still->duration_ns / NS_PER_MS,
                           still->place);
    if (still->lock)
        g_string_append_printf(text, " 0x%" PRIx64, still->lock);
    if (still->owner_tid)
        g_string_append_printf(text, ", %s by thread %" PRIu64,
                               still->is_doubtful ? "last seen held" : "held", still->owner_tid);
    return arena_text(arena, text->str);
}

static void stacks_show(const struct locks_report *report, const still_list *threads,
                        const char *title, size_t most_threads, size_t most_frames,
                        struct result *result)
{
    static const struct column columns[] = {{"thread", "Thread", COLUMN_SECTION},
                                            {"name", "Stack, innermost first", COLUMN_FRAME}};
    struct result *part = result_add_part(result, NULL, title);
    result_add_columns(part, columns, G_N_ELEMENTS(columns));
    part->main_column = 1;
    size_t shown = most_threads > 0 ? MIN(most_threads, threads->count) : threads->count;
    for (size_t i = 0; i < shown; i++) {
        struct value heading =
            text_value(heading_of(report->trace, &threads->items[i], &part->arena));
        stack_id stack = threads->items[i].stack;
        for (size_t depth = 0; stack != NO_ID;
             stack = stack_table_caller(&report->log->table, stack)) {
            bool is_cut = most_frames > 0 && ++depth > most_frames;
            result_add_row(
                part, heading,
                text_value(is_cut ? "…"
                                  : stack_table_leaf(&report->log->table, stack)->short_name));
            if (is_cut)
                break;
        }
    }
    part->hidden_count = threads->count - shown;
}

static struct still_thread still_of(const struct blocked_thread *blocked, const char *place)
{
    const struct wait *wait = blocked->wait;
    return (struct still_thread){
        wait->thread, wait->stack, wait->start_ns,     wait->duration_ns,
        place,        wait->lock,  blocked->owner_tid, blocked->is_doubtful};
}

static bool is_selected(const struct locks_report *report, const struct still_thread *still)
{
    return selection_touches(&report->selection, still->thread, still->since_ns,
                             still->since_ns + still->duration_ns);
}

// Gives the list of cycles. One is selected if any of its threads is.
static struct value cycles_add(const struct locks_report *report, const struct deadlocks *found,
                               size_t most_frames, bool is_shown, struct result *result)
{
    struct value cycles = list_value(&result->arena, found->cycle_count);
    size_t count = 0, next = 0;
    for (uint32_t cycle = 0; cycle < found->cycle_count; cycle++) {
        still_list threads = {0};
        bool is_any_selected = false, is_doubtful = false;
        for (; next < found->threads.count && found->threads.items[next].cycle == cycle; next++) {
            const struct blocked_thread *blocked = &found->threads.items[next];
            vector_push(&threads, still_of(blocked, "lock"));
            is_doubtful |= blocked->is_doubtful;
            is_any_selected |= is_selected(report, &threads.items[threads.count - 1]);
        }
        if (is_any_selected)
            cycles.group->items[count++] = threads_value(report, &threads, &result->arena);
        if (is_any_selected && is_doubtful)
            result_add_note(
                result,
                "A lock in a cycle changed hands without an event. Unless the same thread took it "
                "again, another holds it, and the threads may yet go on.");
        if (is_any_selected && is_shown) {
            const char *title =
                arena_printf(&result->arena, "%s of %zu threads in process %" PRIu64,
                             is_doubtful ? "Possible deadlock" : "Deadlock", threads.count,
                             trace_process_of(report->trace, threads.items[0].thread)->pid);
            stacks_show(report, &threads, title, 0, most_frames, result);
        }
        vector_deinit(&threads);
    }
    ((struct value_group *)cycles.group)->count = count;
    return cycles;
}

static void still_add(const struct locks_report *report, still_list *list,
                      struct still_thread still, bool *is_listed)
{
    if (!is_listed[still.thread] && is_selected(report, &still))
        vector_push(list, still);
    is_listed[still.thread] = true;
}

static still_list waiting_find(const struct locks_report *report, const struct deadlocks *found,
                               bool *is_listed)
{
    still_list waiting = {0};
    for (size_t i = 0; i < found->threads.count; i++) {
        const struct blocked_thread *blocked = &found->threads.items[i];
        is_listed[blocked->wait->thread] = blocked->cycle != NO_ID;
        still_add(report, &waiting, still_of(blocked, "lock"), is_listed);
    }
    for (size_t i = 0; i < report->log->waits.handles.count; i++) {
        const struct wait *wait = &report->log->waits.handles.items[i];
        if (wait->end == WAIT_OPEN && wait->duration_ns >= STUCK_AFTER_MS * (int64_t)NS_PER_MS &&
            stack_has_own_code(&report->log->table, wait->stack))
            still_add(report, &waiting, still_of(&(struct blocked_thread){wait}, "a wait handle"),
                      is_listed);
    }
    return waiting;
}

static bool is_of_selected_process(const struct locks_report *report, thread_id thread)
{
    const struct thread *threads = report->trace->threads.items;
    const bool *selected = report->selection.threads;
    for (thread_id id = 0; selected && id < report->trace->threads.count; id++) {
        if (selected[id] && threads[id].process == threads[thread].process)
            return true;
    }
    return !selected;
}

// Those that stopped only during the recording go to `waiting`.
static still_list stuck_find(const struct locks_report *report, still_list *waiting,
                             bool *is_listed, bool *may_hide_cycle)
{
    static const char *const places[] = {[STUCK_IN_LOCK] = "a lock",
                                         [STUCK_IN_RUNTIME] = "a lock or a native call",
                                         [STUCK_IN_WAIT] = "a wait handle or I/O"};
    still_list stuck = {0};
    for (size_t i = 0; i < report->log->stuck.found.count; i++) {
        const struct stuck_thread *each = &report->log->stuck.found.items[i];
        *may_hide_cycle |= !is_listed[each->thread] && each->place != STUCK_IN_WAIT &&
                           is_of_selected_process(report, each->thread);
        still_add(report, each->is_from_start ? &stuck : waiting,
                  (struct still_thread){each->thread, each->stack, each->start_ns,
                                        each->duration_ns, places[each->place]},
                  is_listed);
    }
    return stuck;
}

// Whether, in a recording of ours, a selected runtime had a past in which nobody looked for waits.
static bool has_unseen_past(const struct locks_report *report)
{
    const struct trace *trace = report->trace;
    for (thread_id id = 0; trace->recorded != 0 && id < trace->threads.count; id++) {
        const struct process *process = trace_process_of(trace, id);
        if (process->has_runtime && process->start_ns == 0 &&
            (!report->selection.threads || report->selection.threads[id]) &&
            !stuck_threads_cover(&report->log->stuck, trace->threads.items[id].process))
            return true;
    }
    return false;
}

static bool began_earlier(const struct locks_report *report)
{
    const wait_list *locks = &report->log->waits.locks;
    if (locks->count == 0)
        return false;
    process_id process = report->trace->threads.items[locks->items[0].thread].process;
    return report->trace->processes.items[process].start_ns == 0 &&
           !stuck_threads_cover(&report->log->stuck, process);
}

void locks_add_standstill(const struct query *query, const struct locks_report *report,
                          bool is_shown, struct result *result)
{
    size_t most_threads = query_top(query, BRIEF_THREADS);
    size_t most_frames = query_top(query, 1) > 0 ? BRIEF_FRAMES : 0;
    g_autofree bool *is_listed = g_new0(bool, report->trace->threads.count + 1);
    struct deadlocks found = deadlocks_find(&report->log->waits, &report->log->table);
    struct value cycles = cycles_add(report, &found, most_frames, is_shown, result);
    bool may_hide_cycle = false;
    still_list waiting = waiting_find(report, &found, is_listed);
    still_list stuck = stuck_find(report, &waiting, is_listed, &may_hide_cycle);

    bool knows_owners = report->is_recorded && !report->log->waits.lacks_owners;
    bool has_past = report->is_recorded && has_unseen_past(report);
    bool is_known = cycles.group->count > 0 || (knows_owners && !may_hide_cycle && !has_past);
    const struct fact facts[] = {
        {{"deadlock_count", "Deadlocks", COLUMN_COUNT}, integer_value(cycles.group->count)},
        {{"deadlocks"}, cycles},
    };
    result_add_facts(result, facts, G_N_ELEMENTS(facts), is_known);
    result_add_fact(result, "waiting", NULL, COLUMN_TEXT,
                    threads_value(report, &waiting, &result->arena));
    result_add_fact(result, "stuck", NULL, COLUMN_TEXT,
                    threads_value(report, &stuck, &result->arena));
    if (is_shown) {
        stacks_show(report, &waiting, "Still waiting at the end", most_threads, most_frames,
                    result);
        stacks_show(report, &stuck, "Stuck from start to end", most_threads, most_frames, result);
    }

    if (cycles.group->count > 0 && !query->is_brief && !query->is_paged)
        result_add_note(result,
                        "Threads are deadlocked. The text and JSON formats have their stacks.");
    if (is_shown && report->log->waits.handles.count == 0 && report->is_recorded)
        result_add_note(
            result,
            "Waits on tasks, semaphores and events were not recorded, so a program that hangs on "
            "one does not show here. `perfglass run` records them from .NET 9 on; on any version, "
            "recording with `--thread-time` and `stacks --source thread-time` show them.");
    if (may_hide_cycle)
        result_add_note(
            result,
            "Some threads were waiting before the recording began, so the owners of their locks "
            "were not recorded. To learn them, record from before it happens.");
    else if (report->log->waits.lacks_owners)
        result_add_note(
            result,
            "Locks and their owners were not recorded: runtimes report them from .NET 8 on.");
    else if (has_past || began_earlier(report))
        result_add_note(result, "A deadlock that formed before the recording leaves no events.");
    vector_deinit(&found.threads);
    vector_deinit(&waiting);
    vector_deinit(&stuck);
}
