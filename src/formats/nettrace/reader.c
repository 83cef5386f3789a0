#include "formats/nettrace/reader.h"

#include "formats/nettrace/block_shape.h"
#include "formats/nettrace/metadata.h"
#include "formats/nettrace/tables.h"

enum {
    OLDEST_VERSION = 3,
    NEWEST_VERSION = 6
};

struct nettrace_reader {
    struct nettrace_tables tables;
    byte_buffer window; // from `progress.offset` on, once `consumed` is dropped
    size_t consumed;
    bool is_searching; // for a block, after damage
    bool is_gap_counted;
};

struct nettrace_reader *nettrace_reader_new(struct nettrace_sink sink)
{
    struct nettrace_reader *reader = g_new0(struct nettrace_reader, 1);
    reader->tables.sink = sink;
    reader->tables.progress.last_ticks = INT64_MIN;
    return reader;
}

void nettrace_reader_free(struct nettrace_reader *reader)
{
    if (!reader)
        return;
    nettrace_tables_deinit(&reader->tables);
    vector_deinit(&reader->window);
    g_free(reader);
}

const struct nettrace_progress *nettrace_reader_progress(const struct nettrace_reader *reader)
{
    return &reader->tables.progress;
}

uint8_t *nettrace_reader_room(struct nettrace_reader *reader, size_t size)
{
    byte_buffer *window = &reader->window;
    if (reader->consumed > 0) {
        window->count -= reader->consumed;
        memmove(window->items, window->items + reader->consumed, window->count);
        reader->consumed = 0;
    }
    vector_reserve(window, window->count + size);
    return window->items + window->count;
}

static struct bytes unread(const struct nettrace_reader *reader)
{
    return (struct bytes){reader->window.items + reader->consumed,
                          reader->window.count - reader->consumed};
}

static void consume(struct nettrace_reader *reader, size_t size)
{
    reader->consumed += size;
    reader->tables.progress.offset += size;
}

static void count_damage(struct nettrace_progress *progress)
{
    if (progress->damaged_blocks++ == 0)
        progress->first_damage_offset = progress->offset;
}

static bool start_read(struct nettrace_reader *reader, bool is_last, GError **error)
{
    struct nettrace_tables *tables = &reader->tables;
    struct bytes data = unread(reader);
    uint32_t version = 0;
    size_t size = 0;
    struct nettrace_block block = {0};
    enum frame_status status = nettrace_frame_start(data, &version, &size);
    if (status == FRAME_WHOLE && version <= NEWEST_VERSION) {
        struct bytes rest = {data.data + size, data.size - size};
        status = nettrace_frame_block(version, rest, size, &block);
        version = MAX(version, block.version);
    }
    if (version != 0 && (version < OLDEST_VERSION || version > NEWEST_VERSION))
        return fail_with(error, "it is NetTrace version %u, and versions %d to %d can be read",
                         version, OLDEST_VERSION, NEWEST_VERSION);
    if (status == FRAME_INCOMPLETE)
        return !is_last ||
               fail_with(error, "it ends inside its header, after %zu bytes", data.size);

    tables->header.version = version;
    if (status == FRAME_INVALID || block.kind != NETTRACE_TRACE || version == 0 ||
        !nettrace_header_read(block.body, &tables->arena, &tables->header))
        return fail_with(error, "its NetTrace header is damaged");
    consume(reader, size + block.size);
    tables->progress.has_header = true;
    tables->sink.header(tables->sink.state, &tables->header);
    return true;
}

static bool block_read(struct nettrace_tables *tables, const struct nettrace_block *block)
{
    if (!nettrace_block_is_well_formed(tables->header.version, block)) {
        if (block->kind == NETTRACE_SEQUENCE_POINT)
            nettrace_tables_forget_stacks(tables);
        return false;
    }
    struct cursor in = cursor_over(block->body);
    switch (block->kind) {
    case NETTRACE_EVENTS:
        return nettrace_tables_read_events(tables, in);
    case NETTRACE_METADATA:
        return tables->header.version >= 6 ? nettrace_tables_read_metadata(tables, in)
                                           : nettrace_tables_read_events(tables, in);
    case NETTRACE_SEQUENCE_POINT:
        return nettrace_tables_read_sequence_point(tables, in);
    case NETTRACE_STACKS:
        return nettrace_tables_read_stacks(tables, in);
    case NETTRACE_THREADS:
        return nettrace_tables_read_threads(tables, in);
    case NETTRACE_REMOVED_THREADS:
        return nettrace_tables_read_removed_threads(tables, in);
    case NETTRACE_LABELS:
        return nettrace_tables_read_labels(tables, in);
    case NETTRACE_TRACE:
        return false;
    default:
        return true;
    }
}

// Gives up on the block at hand, and looks for one after its first byte.
static void begin_search(struct nettrace_reader *reader, bool is_damage_certain)
{
    if (is_damage_certain && !reader->is_gap_counted)
        count_damage(&reader->tables.progress);
    reader->is_gap_counted |= is_damage_certain;
    reader->is_searching = true;
    // What is skipped may hold a sequence point, after which the same ids mean other stacks.
    nettrace_tables_forget_stacks(&reader->tables);
    consume(reader, 1);
}

static bool search(struct nettrace_reader *reader, bool is_last)
{
    size_t skipped;
    bool is_found = nettrace_find_block(reader->tables.header.version, unread(reader), SIZE_MAX,
                                        is_last, &skipped);
    if (is_found && !reader->is_gap_counted) {
        count_damage(&reader->tables.progress);
        reader->is_gap_counted = true;
    }
    consume(reader, skipped);
    reader->is_searching = !is_found;
    return is_found;
}

// Nothing closes a version 6 block, so a damaged size shows only in the blocks that it takes in.
static bool covers_other_blocks(const struct nettrace_reader *reader,
                                const struct nettrace_block *block)
{
    uint32_t version = reader->tables.header.version;
    struct bytes rest = {unread(reader).data + 1, unread(reader).size - 1};
    size_t skipped;
    return version >= 6 && nettrace_find_block(version, rest, block->size - 1, true, &skipped);
}

static void block_take(struct nettrace_reader *reader, const struct nettrace_block *block)
{
    // Any bytes pass for these kinds, so reading them would not reveal the damage.
    bool is_opaque =
        block->kind == NETTRACE_UNKNOWN_BLOCK || block->kind == NETTRACE_REMOVED_THREADS;
    bool is_read =
        !(is_opaque && covers_other_blocks(reader, block)) && block_read(&reader->tables, block);
    if (!is_read && covers_other_blocks(reader, block)) {
        begin_search(reader, true);
        return;
    }
    if (!is_read)
        count_damage(&reader->tables.progress);
    reader->tables.progress.has_ended = block->kind == NETTRACE_END;
    reader->is_gap_counted = false;
    consume(reader, block->size);
}

static void blocks_read(struct nettrace_reader *reader, bool is_last)
{
    struct nettrace_tables *tables = &reader->tables;
    struct nettrace_progress *progress = &tables->progress;
    while (unread(reader).size > 0 && (!reader->is_searching || search(reader, is_last))) {
        if (progress->has_ended) { // what looked like the end was zeros, say, in the middle
            progress->has_ended = false;
            begin_search(reader, true);
            continue;
        }
        struct nettrace_block block;
        enum frame_status status =
            nettrace_frame_block(tables->header.version, unread(reader), progress->offset, &block);
        if (status == FRAME_INCOMPLETE && !is_last)
            return;
        if (status != FRAME_WHOLE) {
            // A block that runs past the end was cut, unless others follow: then its size is wrong.
            begin_search(reader, status == FRAME_INVALID);
            continue;
        }
        block_take(reader, &block);
    }
}

bool nettrace_reader_take(struct nettrace_reader *reader, size_t size, GError **error)
{
    reader->window.count += size;
    if (!reader->tables.progress.has_header && !start_read(reader, size == 0, error))
        return false;
    if (reader->tables.progress.has_header)
        blocks_read(reader, size == 0);
    return true;
}
