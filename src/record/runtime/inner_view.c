#include "record/runtime/inner_view.h"

#include "base/cursor.h"
#include "record/target/proc_files.h"

#include <unistd.h>

void inner_view_init(struct inner_view *view, struct live_process *process,
                     struct warnings *warnings)
{
    *view = (struct inner_view){
        process, warnings, proc_clock_offset_ns(process->pid) - proc_clock_offset_ns(getpid())};
    process->has_inner_ids = proc_has_inner_ids(process->pid);
    inner_view_sweep(view);
}

void inner_view_deinit(struct inner_view *view)
{
    id_map_deinit(&view->former_tids);
    vector_deinit(&view->payload);
}

void inner_view_sweep(struct inner_view *view)
{
    struct live_process *process = view->process;
    if (!process->has_inner_ids)
        return;
    id_map_deinit(&view->former_tids);
    view->former_tids = process->tid_by_inner;
    process->tid_by_inner = (struct id_map){0};
    proc_thread_ids_read(process->pid, &process->tid_by_inner);
}

static uint32_t our_tid(struct inner_view *view, uint64_t inner)
{
    struct live_process *process = view->process;
    uint32_t known = id_map_get(&process->tid_by_inner, inner);
    known = known != NO_ID ? known : id_map_get(&view->former_tids, inner);
    if (inner == 0 || known != NO_ID)
        return inner == 0 ? 0 : known;
    proc_thread_ids_read(process->pid, &process->tid_by_inner);
    uint32_t *tid = id_map_place(&process->tid_by_inner, inner);
    if (*tid == NO_ID) {
        *tid = (uint32_t)inner;
        warnings_add(view->warnings,
                     "%s is in a PID namespace, and some of its threads ended before their ids "
                     "were known. Their events are not joined with their samples and waits.",
                     live_process_title(process));
    }
    return *tid;
}

// These fields are at a fixed distance from the payload's end.
static void payload_translate(struct inner_view *view, struct timeline_entry *entry, size_t size,
                              size_t bytes_after)
{
    if (entry->payload.size < size + bytes_after)
        return;
    struct cursor in = cursor_over(entry->payload);
    view->payload.count = 0;
    buffer_put(&view->payload, cursor_slice(&in, in.left - size - bytes_after));
    buffer_put_unsigned(&view->payload, our_tid(view, cursor_unsigned(&in, size)), size);
    buffer_put(&view->payload, cursor_slice(&in, bytes_after));
    entry->payload = buffer_bytes(&view->payload);
}

void inner_view_translate_tids(struct inner_view *view, struct timeline_entry *entry)
{
    if (!view->process->has_inner_ids)
        return;
    entry->place.tid = our_tid(view, entry->place.tid);
    struct event_identity identity = entry->type->identity;
    uint8_t version = entry->type->metadata.version;
    if (event_has_layout(identity, &clr_contention_start_layout) && version == 2)
        payload_translate(view, entry, sizeof(uint64_t), 0); // LockOwnerThreadID
    else if (event_has_layout(identity, &clr_thread_created_layout) && version == 0)
        payload_translate(view, entry, sizeof(uint32_t), sizeof(uint16_t)); // OSThreadID
}
