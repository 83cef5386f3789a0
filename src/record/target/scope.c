#include "record/target/scope.h"

#include "record/target/proc_files.h"

void scope_init_command(struct scope *scope, const char *const *command, uint32_t command_pid,
                        uint32_t keeper_pid)
{
    *scope = (struct scope){SCOPE_COMMAND, g_path_get_basename(command[0]), .command = command,
                            .command_pid = command_pid};
    vector_push(&scope->roots, (struct scope_root){keeper_pid});
}

bool scope_resolve(struct scope *scope G_GNUC_UNUSED, const struct scope_wish *wish G_GNUC_UNUSED,
                   GError **error)
{
    return fail_with(error, "only a command can be recorded");
}

void scope_deinit(struct scope *scope)
{
    g_free(scope->label);
    g_free(scope->cgroup_path);
    vector_deinit(&scope->roots);
}

GArray *scope_list(const struct scope *scope)
{
    GArray *pids = g_array_new(false, false, sizeof(uint32_t));
    return g_array_append_val(pids, scope->command_pid);
}

bool scope_has(const struct scope *scope, uint32_t pid)
{
    return proc_descends_from(pid, scope->roots.items[0].pid);
}

bool scope_has_ended(const struct scope *scope G_GNUC_UNUSED)
{
    return false;
}
