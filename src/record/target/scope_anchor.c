#include "record/target/scope_anchor.h"

struct live_process *scope_anchor(const struct scope *scope, const struct process_table *processes)
{
    if (scope->kind != SCOPE_COMMAND) {
        uint32_t pid = scope->roots.count > 0 ? scope->roots.items[0].pid : 0;
        struct live_process *known = process_table_find(processes, pid);
        g_autofree char *name = proc_name(pid);
        return known ? live_process_ref(known) : live_process_new(pid, name ?: scope->label);
    }
    struct live_process *known = process_table_find(processes, scope->command_pid);
    if (known)
        return live_process_ref(known);
    struct live_process *command = live_process_new(scope->command_pid, scope->label);
    live_process_set_arguments(command, scope->command);
    return command;
}
