#include "analysis/locks/lock_frames.h"

bool frame_is_lock_slow_path(const struct frame_name *name)
{
    static const char *const methods[] = {
        "System.Threading.Monitor.Enter_Slowpath",
        "System.Threading.Monitor.TryEnter_Slowpath",
        "System.Threading.Monitor.Exit_Slowpath",
        "System.Threading.Monitor.<Enter_Slowpath>",
        "System.Threading.Monitor.<TryEnter_Slowpath>",
        "System.Threading.Lock.TryEnterSlow",
        "System.Threading.Lock.SignalWaiter",
        "System.Threading.SpinLock.ContinueTryEnter",
        // The runtime's own, where it has symbols.
        "ObjHeader::EnterObjMonitorHelperSpin",
        "AwareLock::Enter",
        NULL,
    };
    return frame_name_is_in(name, methods);
}

static bool is_machinery(const struct frame_name *name)
{
    static const char *const families[] = {
        "System.Threading.Monitor.",
        "System.Threading.Lock",
        "System.Threading.WaitHandle.",
        "System.Threading.ManualResetEventSlim.",
        "System.Threading.SemaphoreSlim.",
        "System.Threading.Thread.Join",
        "System.Diagnostics.Tracing.NativeRuntimeEventSource.",
        NULL,
    };
    return frame_name_is_in(name, families);
}

stack_id stack_wait_site(const struct stack_table *table, stack_id stack)
{
    stack_id site = stack;
    while (site != NO_ID && is_machinery(stack_table_leaf(table, site)))
        site = stack_table_caller(table, site);
    return site != NO_ID ? site : stack;
}

static bool machinery_has(const struct stack_table *table, stack_id stack,
                          const char *const *methods)
{
    for (stack_id site = stack_wait_site(table, stack); stack != site;
         stack = stack_table_caller(table, stack)) {
        if (frame_name_is_in(stack_table_leaf(table, stack), methods))
            return true;
    }
    return false;
}

bool stack_has_timeout(const struct stack_table *table, stack_id stack)
{
    return machinery_has(table, stack,
                         (const char *const[]){"System.Threading.Monitor.TryEnter", NULL});
}

bool stack_may_time_out_silently(const struct stack_table *table, stack_id stack)
{
    static const char *const timed[] = {"System.Threading.Lock.TryEnter(",
                                        "System.Threading.Lock.TryEnter_Outlined", NULL};
    return machinery_has(table, stack, timed);
}

bool stack_has_own_code(const struct stack_table *table, stack_id stack)
{
    for (; stack != NO_ID; stack = stack_table_caller(table, stack)) {
        const struct frame_name *name = stack_table_leaf(table, stack);
        if (name->kind == FRAME_MANAGED && !name->is_unnamed &&
            !g_str_has_prefix(name->short_name, "System.") &&
            !g_str_has_prefix(name->short_name, "Microsoft."))
            return true;
    }
    return false;
}
