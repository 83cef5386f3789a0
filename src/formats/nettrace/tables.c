#include "formats/nettrace/tables.h"

#include "formats/nettrace/metadata.h"

enum {
    FEW_THREADS = 1000
};

void nettrace_tables_deinit(struct nettrace_tables *tables)
{
    arena_deinit(&tables->arena);
    vector_deinit(&tables->metadata);
    id_map_deinit(&tables->metadata_by_id);
    vector_deinit(&tables->threads);
    id_map_deinit(&tables->thread_by_key);
    vector_deinit(&tables->spare_threads);
    vector_deinit(&tables->stacks);
    id_map_deinit(&tables->stack_by_id);
    vector_deinit(&tables->stack_bytes);
    vector_deinit(&tables->activities);
    id_map_deinit(&tables->activity_by_id);
}

bool nettrace_tables_add_metadata(struct nettrace_tables *tables, struct bytes row)
{
    struct nettrace_metadata *metadata = arena_new(&tables->arena, struct nettrace_metadata, 1);
    uint32_t id;
    if (!nettrace_metadata_read(tables->header.version, row, &tables->arena, &id, metadata))
        return false;
    if (id < NETTRACE_QUICK_METADATA) {
        tables->quick_metadata[id] = metadata;
    } else {
        *id_map_place(&tables->metadata_by_id, id) = (uint32_t)tables->metadata.count;
        vector_push(&tables->metadata, metadata);
    }
    tables->sink.metadata(tables->sink.state, metadata);
    return true;
}

bool nettrace_tables_read_metadata(struct nettrace_tables *tables, struct cursor in)
{
    cursor_skip(&in, cursor_u16(&in));
    bool is_whole = true;
    while (in.left > 0)
        is_whole &= nettrace_tables_add_metadata(tables, cursor_slice(&in, cursor_u16(&in)));
    return is_whole && !in.failed;
}

struct nettrace_thread *nettrace_tables_add_thread(struct nettrace_tables *tables, uint64_t key)
{
    struct nettrace_thread *thread =
        tables->spare_threads.count > 0 ? tables->spare_threads.items[--tables->spare_threads.count]
                                        : arena_new(&tables->arena, struct nettrace_thread, 1);
    *thread = (struct nettrace_thread){tables->header.pid, tables->header.version >= 6 ? 0 : key};
    *id_map_place(&tables->thread_by_key, key) = (uint32_t)tables->threads.count;
    vector_push(&tables->threads, thread);
    return thread;
}

static bool thread_row_read(struct nettrace_tables *tables, struct cursor in)
{
    struct nettrace_thread *thread = nettrace_tables_add_thread(tables, cursor_varuint(&in));
    while (in.left > 0) {
        switch (cursor_u8(&in)) {
        case NETTRACE_THREAD_NAME:
            thread->name = nettrace_string_read(&in, &tables->arena);
            break;
        case NETTRACE_THREAD_PID:
            thread->pid = cursor_varuint(&in);
            break;
        case NETTRACE_THREAD_TID:
            thread->tid = cursor_varuint(&in);
            break;
        case NETTRACE_THREAD_KEY:
            cursor_skip(&in, cursor_varuint(&in));
            cursor_skip(&in, cursor_varuint(&in));
            break;
        default:
            return true; // from a later minor version
        }
    }
    return !in.failed;
}

bool nettrace_tables_read_threads(struct nettrace_tables *tables, struct cursor in)
{
    while (in.left > 0) {
        struct bytes row = cursor_slice(&in, cursor_u16(&in));
        if (row.size == 0 || !thread_row_read(tables, cursor_over(row)))
            return false;
    }
    return true;
}

static void thread_sequence_read(struct nettrace_tables *tables, struct cursor *in)
{
    bool is_packed = tables->header.version >= 6;
    uint64_t key = is_packed ? cursor_varuint(in) : cursor_u64(in);
    uint32_t sequence = is_packed ? (uint32_t)cursor_varuint(in) : cursor_u32(in);
    if (in->failed)
        return;
    struct nettrace_thread *thread = nettrace_tables_thread(tables, key);
    nettrace_tables_reach_sequence(tables, thread, sequence);
    thread->is_listed = true;
}

// The rows stay: an index that is used again is declared again.
bool nettrace_tables_read_removed_threads(struct nettrace_tables *tables, struct cursor in)
{
    while (in.left > 0)
        thread_sequence_read(tables, &in);
    return !in.failed;
}

void nettrace_tables_forget_stacks(struct nettrace_tables *tables)
{
    tables->stacks.count = 0;
    tables->stack_bytes.count = 0;
    id_map_clear(&tables->stack_by_id);
    tables->activities.count = 0;
    id_map_clear(&tables->activity_by_id);
}

bool nettrace_tables_read_stacks(struct nettrace_tables *tables, struct cursor in)
{
    uint32_t id = cursor_u32(&in);
    uint32_t count = cursor_u32(&in);
    const uint8_t *first = in.at;
    size_t base = tables->stack_bytes.count;
    buffer_put(&tables->stack_bytes, (struct bytes){first, in.left});
    for (; count > 0; count--, id++) {
        struct bytes stack = cursor_slice(&in, cursor_u32(&in));
        if (in.failed || stack.size % tables->header.pointer_size != 0)
            return false;
        *id_map_place(&tables->stack_by_id, id) = (uint32_t)tables->stacks.count;
        vector_push(&tables->stacks, (struct nettrace_stack){base + (stack.data - first),
                                                             (uint32_t)stack.size, NO_ID});
    }
    return !in.failed && in.left == 0;
}

static void guid_read(struct cursor *in, uint8_t *guid)
{
    struct bytes bytes = cursor_slice(in, NETTRACE_GUID_BYTES);
    memcpy(guid, bytes.data, bytes.size);
}

static void label_read(struct cursor *in, unsigned kind, struct nettrace_activity *activity)
{
    enum {
        TRACE_ID = 3,
        SPAN_ID,
        TEXT,
        NUMBER,
        OPCODE,
        KEYWORDS,
        LEVEL,
        VERSION
    };
    static const uint8_t sizes[] = {
        [TRACE_ID] = 16, [SPAN_ID] = 8, [OPCODE] = 1, [KEYWORDS] = 8, [LEVEL] = 1, [VERSION] = 1,
    };
    if (kind == NETTRACE_LABEL_ACTIVITY) {
        guid_read(in, activity->id);
    } else if (kind == NETTRACE_LABEL_RELATED_ACTIVITY) {
        guid_read(in, activity->related_id);
    } else if (kind == TEXT || kind == NUMBER) {
        cursor_skip(in, cursor_varuint(in));
        uint64_t length_or_value = cursor_varuint(in);
        cursor_skip(in, kind == TEXT ? length_or_value : 0);
    } else if (kind > 0 && kind < G_N_ELEMENTS(sizes)) {
        cursor_skip(in, sizes[kind]);
    } else {
        cursor_fail(in);
    }
}

bool nettrace_tables_read_labels(struct nettrace_tables *tables, struct cursor in)
{
    uint32_t id = cursor_u32(&in);
    for (uint32_t count = cursor_u32(&in); count > 0; count--, id++) {
        struct nettrace_activity activity = {0};
        for (unsigned kind = 0; !(kind & NETTRACE_LABEL_IS_LAST);) {
            kind = cursor_u8(&in);
            label_read(&in, kind % NETTRACE_LABEL_IS_LAST, &activity);
            if (in.failed)
                return false;
        }
        *id_map_place(&tables->activity_by_id, id) = (uint32_t)tables->activities.count;
        vector_push(&tables->activities, activity);
    }
    return !in.failed && in.left == 0;
}

// Before version 6, a thread's end shows only in that sequence points stop listing it. One that has
// logged since the last is kept, in case it began while the list was being made.
static void ended_threads_forget(struct nettrace_tables *tables)
{
    size_t kept = 0;
    id_map_clear(&tables->thread_by_key);
    for (size_t i = 0; i < tables->threads.count; i++) {
        struct nettrace_thread *thread = tables->threads.items[i];
        if (!thread->is_listed && thread->sequence == thread->sequence_at_point) {
            vector_push(&tables->spare_threads, thread);
            continue;
        }
        thread->is_listed = false;
        thread->sequence_at_point = thread->sequence;
        *id_map_place(&tables->thread_by_key, thread->tid) = (uint32_t)kept;
        tables->threads.items[kept++] = thread;
    }
    tables->threads.count = kept;
}

bool nettrace_tables_read_sequence_point(struct nettrace_tables *tables, struct cursor in)
{
    tables->progress.settled_ticks = (int64_t)cursor_u64(&in);
    uint32_t flags = tables->header.version >= 6 ? cursor_u32(&in) : 0;
    for (uint32_t count = cursor_u32(&in); count > 0 && !in.failed; count--)
        thread_sequence_read(tables, &in);

    nettrace_tables_forget_stacks(tables);
    if (tables->header.version < 6 && tables->threads.count > FEW_THREADS)
        ended_threads_forget(tables);
    if (flags & NETTRACE_FORGET_THREADS) {
        for (size_t i = 0; i < tables->threads.count; i++)
            vector_push(&tables->spare_threads, tables->threads.items[i]);
        tables->threads.count = 0;
        id_map_clear(&tables->thread_by_key);
    }
    if (flags & NETTRACE_FORGET_METADATA) {
        tables->metadata.count = 0;
        id_map_clear(&tables->metadata_by_id);
        memset(tables->quick_metadata, 0, sizeof tables->quick_metadata);
    }
    return !in.failed;
}
