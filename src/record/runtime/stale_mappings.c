#include "record/runtime/stale_mappings.h"

#include "record/target/proc_files.h"

enum {
    FEW_MAPPINGS = 256
};

void stale_mappings_deinit(struct stale_mappings *stale)
{
    id_map_deinit(&stale->gone);
}

static int compare_with_listed(const void *key, const void *element)
{
    const struct live_mapping *mapping = key;
    const struct proc_mapping *listed = element;
    return mapping->end <= listed->start ? -1 : mapping->start >= listed->end;
}

void stale_mappings_sweep(struct stale_mappings *stale, struct live_process *process)
{
    struct address_space *space = &process->space;
    bool is_second = stale->gone.count > 0;
    if (!is_second && space->current.count < 2 * stale->settled_count + FEW_MAPPINGS)
        return;
    g_autoptr(GArray) listed = proc_executable_mappings(process->pid);
    if (listed->len == 0)
        return;
    size_t kept = 0;
    for (size_t i = 0; i < space->current.count; i++) {
        struct live_mapping mapping = space->current.items[i];
        bool is_gone = !bsearch(&mapping, listed->data, listed->len, sizeof(struct proc_mapping),
                                compare_with_listed);
        if (is_gone && !is_second)
            *id_map_place(&stale->gone, mapping.start) = 0;
        if (is_gone && is_second && id_map_get(&stale->gone, mapping.start) != NO_ID)
            code_file_release(mapping.file);
        else
            space->current.items[kept++] = mapping;
    }
    space->current.count = stale->settled_count = kept;
    if (is_second) {
        id_map_clear(&stale->gone);
        live_process_forget_addresses(process);
    }
}
