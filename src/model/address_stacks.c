#include "model/address_stacks.h"

#include "model/frame_resolver.h"

enum {
    PIECE_FRAMES = 16
};

struct piece {
    uint32_t caller; // the piece above, or NO_ID
    process_id process;
    uint64_t addresses[PIECE_FRAMES]; // innermost first; only the innermost piece may hold fewer
};

void address_stacks_deinit(struct address_stacks *stacks)
{
    intern_table_deinit(&stacks->pieces);
    vector_deinit(&stacks->piece_processes);
}

uint32_t address_stacks_intern(struct address_stacks *stacks, process_id process,
                               const struct event *event)
{
    size_t pointer_size = event->type->pointer_size;
    struct piece piece = {NO_ID, process};
    for (size_t left = event->stack.addresses.size / pointer_size; left > 0;) {
        size_t count = MIN(left, PIECE_FRAMES);
        left -= count;
        const uint8_t *first = event->stack.addresses.data + left * pointer_size;
        if (pointer_size == sizeof(uint64_t)) {
            memcpy(piece.addresses, first, count * sizeof(uint64_t));
        } else {
            for (size_t i = 0; i < count; i++) {
                uint32_t address;
                memcpy(&address, first + i * sizeof address, sizeof address);
                piece.addresses[i] = address;
            }
        }
        size_t size = offsetof(struct piece, addresses) + count * sizeof(uint64_t);
        piece.caller = intern_bytes(&stacks->pieces, (struct bytes){(uint8_t *)&piece, size});
        if (piece.caller == stacks->piece_processes.count)
            vector_push(&stacks->piece_processes, process);
    }
    return piece.caller;
}

struct named_piece {
    struct time_span valid;
    stack_id stack;
    bool is_set;
};

struct stack_namer {
    const struct address_stacks *stacks;
    const struct trace *trace;
    enum root_check check;
    struct stack_table *table;
    struct frame_resolver *frames;
    struct named_piece *named; // by piece
    VECTOR(uint32_t) path;
    stack_id broken;
};

static stack_id broken_stack(struct stack_namer *namer)
{
    struct stack_table *table = namer->table;
    if (namer->broken == NO_ID) {
        name_id name = stack_table_plain_name(table, LABEL_BROKEN, FRAME_BROKEN);
        namer->broken = stack_table_push(table, NO_ID, stack_table_frame_of_name(table, name));
    }
    return namer->broken;
}

// PerfView's test, and the dynamic linker, which runs before the program's own start.
static bool starts_threads(const struct frame_name *name, const struct process *process)
{
    static const char *const prefixes[] = {"libc.",    "libc-",     "libc!",
                                           "ld-musl-", "ld-linux-", "ntdll!"};
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++) {
        if (g_ascii_strncasecmp(name->short_name, prefixes[i], strlen(prefixes[i])) == 0)
            return true;
    }
    size_t length = process->name ? strlen(process->name) : 0;
    return length > 0 && g_ascii_strncasecmp(name->short_name, process->name, length) == 0 &&
           name->short_name[length] == '!';
}

static void piece_name(struct stack_namer *namer, uint32_t id, int64_t time_ns)
{
    struct bytes bytes = namer->stacks->pieces.values.items[id];
    const struct piece *piece = (const struct piece *)bytes.data;
    struct stack_table *table = namer->table;
    struct named_piece named = {ALL_TIME, NO_ID, true};
    if (piece->caller != NO_ID)
        named = namer->named[piece->caller];

    for (size_t i = (bytes.size - offsetof(struct piece, addresses)) / sizeof(uint64_t); i-- > 0;) {
        frame_id frame = frame_resolve(namer->frames, piece->process, piece->addresses[i], time_ns,
                                       &named.valid);
        if (named.stack == NO_ID && namer->check == ROOTS_CHECKED &&
            !starts_threads(&table->names.items[table->frames.items[frame].name],
                            &namer->trace->processes.items[piece->process]))
            named.stack = broken_stack(namer);
        named.stack = stack_table_push(table, named.stack, frame);
    }
    namer->named[id] = named;
}

static bool is_named(const struct stack_namer *namer, uint32_t id, int64_t time_ns)
{
    return namer->named[id].is_set && time_span_holds(namer->named[id].valid, time_ns);
}

stack_id stack_namer_name(struct stack_namer *namer, uint32_t addresses, int64_t time_ns)
{
    if (addresses == NO_ID)
        return broken_stack(namer);
    for (uint32_t id = addresses; id != NO_ID && !is_named(namer, id, time_ns);) {
        vector_push(&namer->path, id);
        id = ((const struct piece *)namer->stacks->pieces.values.items[id].data)->caller;
    }
    while (namer->path.count > 0)
        piece_name(namer, namer->path.items[--namer->path.count], time_ns);
    return namer->named[addresses].stack;
}

struct stack_namer *stack_namer_new(const struct address_stacks *stacks, const struct trace *trace,
                                    enum root_check check, struct stack_table *table)
{
    struct stack_namer *namer = g_new(struct stack_namer, 1);
    *namer = (struct stack_namer){
        .stacks = stacks,
        .trace = trace,
        .check = check,
        .table = table,
        .frames = frame_resolver_new(trace, table),
        .named = g_new0(struct named_piece, stacks->pieces.values.count + 1),
        .broken = NO_ID,
    };
    return namer;
}

void stack_namer_free(struct stack_namer *namer)
{
    frame_resolver_free(namer->frames);
    g_free(namer->named);
    vector_deinit(&namer->path);
    g_free(namer);
}

void address_stacks_resolve(const struct address_stacks *stacks, const struct trace *trace,
                            enum root_check check, struct stack_source *source)
{
    g_autoptr(stack_namer) namer = stack_namer_new(stacks, trace, check, &source->table);
    for (size_t i = 0; i < source->samples.count; i++) {
        struct sample *sample = &source->samples.items[i];
        sample->stack = stack_namer_name(namer, sample->stack, sample->time_ns);
    }
}
