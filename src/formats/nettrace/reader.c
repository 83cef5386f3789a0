#include "formats/nettrace/reader.h"

#include "formats/nettrace/block_shape.h"
#include "formats/nettrace/metadata.h"
#include "formats/nettrace/tables.h"

enum {
    OLDEST_VERSION = 3,
    NEWEST_VERSION = 6
};

// A block that has been read, but whose size may be wrong.
struct suspect_block {
    size_t size; // 0 for none
    size_t checked;
    bool is_damaged;
};

struct nettrace_reader {
    struct nettrace_tables tables;
    byte_buffer window; // from `progress.offset` on, once `consumed` is dropped
    size_t consumed;
    bool is_searching; // for a block, after damage
    bool is_gap_counted;
    struct suspect_block suspect; // at the start of what is unread
};

struct nettrace_reader *nettrace_reader_new(struct nettrace_sink sink)
{
    struct nettrace_reader *reader = g_new0(struct nettrace_reader, 1);
    reader->tables.sink = sink;
    reader->tables.progress.last_ticks = reader->tables.progress.settled_ticks = INT64_MIN;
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

static void block_leave(struct nettrace_reader *reader, size_t size)
{
    reader->is_gap_counted = false;
    consume(reader, size);
}

// Nothing closes a version 6 block, and only one byte closes an older one, so a damaged size may
// show only in the blocks that it takes in. Moves `checked` to the first place where one may start.
static bool covers_other_blocks(const struct nettrace_reader *reader, struct suspect_block *block,
                                bool is_last)
{
    struct bytes rest = {unread(reader).data + block->checked,
                         unread(reader).size - block->checked};
    size_t skipped;
    bool is_found = nettrace_find_block(reader->tables.header.version, rest,
                                        block->size - block->checked, is_last, &skipped);
    block->checked += skipped;
    return is_found;
}

// False until enough of what follows the suspect has come.
static bool suspect_settle(struct nettrace_reader *reader, bool is_last)
{
    struct suspect_block *suspect = &reader->suspect;
    if (covers_other_blocks(reader, suspect, is_last)) {
        begin_search(reader, true);
    } else if (suspect->checked < suspect->size) {
        return false;
    } else {
        if (suspect->is_damaged)
            count_damage(&reader->tables.progress);
        block_leave(reader, suspect->size);
    }
    suspect->size = 0;
    return true;
}

static void block_take(struct nettrace_reader *reader, const struct nettrace_block *block)
{
    struct suspect_block suspect = {block->size, .checked = 1};
    // Any bytes pass for removed threads, and would count as lost events. These blocks are common,
    // so a live stream does not wait for what follows them.
    if (block->kind == NETTRACE_REMOVED_THREADS && covers_other_blocks(reader, &suspect, true)) {
        begin_search(reader, true);
        return;
    }
    suspect.is_damaged = !block_read(&reader->tables, block);
    reader->tables.progress.has_ended = block->kind == NETTRACE_END;
    if (suspect.is_damaged || block->kind == NETTRACE_UNKNOWN_BLOCK)
        reader->suspect = suspect;
    else
        block_leave(reader, block->size);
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
        if (reader->suspect.size > 0) {
            if (!suspect_settle(reader, is_last))
                return;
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
