#include "record/kernel/unwinder.h"

#include "record/output/code_names.h"
#include "record/target/code_facts.h"
#include "record/target/proc_files.h"

enum {
    DEFERRED_LIMIT_BYTES = 16 << 20,
    AWAITED_LIMIT_BYTES = 128 << 20, // while a runtime lists the code that it had before we came
    PROBED_LIMIT_BYTES = 12 << 20,
    DEFAULT_CHAIN_LIMIT = 127,
    WITHOUT_KERNEL_FRAMES = PERF_RECORD_MISC_EXT_RESERVED, // which the kernel never sets
};

struct deferred_sample {
    struct timeline_entry entry;
    struct perf_record record;
    uint8_t data[]; // its chain, its stack and the entry's payload
};

void unwinder_init(struct unwinder *unwinder, struct timeline *timeline)
{
    *unwinder = (struct unwinder){timeline,
                                  proc_kernel_setting("perf_event_max_stack", DEFAULT_CHAIN_LIMIT)};
}

void unwinder_deinit(struct unwinder *unwinder)
{
    unwinder_settle(unwinder, INT64_MAX);
    vector_deinit(&unwinder->frames);
}

// Takes the kernel's part of the chain as frames, and leaves the user's part in the copy.
static void chain_split(struct unwinder *unwinder, struct bytes chain, struct stack_copy *copy)
{
    struct cursor in = cursor_over(chain);
    size_t marks = 0;
    while (in.left > 0) {
        uint64_t address = cursor_u64(&in);
        if (address < PERF_CONTEXT_MAX) {
            address -= unwinder->frames.count > 0; // a return address: see stack_walk
            vector_push(&unwinder->frames, address);
            continue;
        }
        marks++;
        if (address == PERF_CONTEXT_USER) {
            cursor_u64(&in); // the ip
            break;
        }
    }
    copy->chain = cursor_slice(&in, in.left);
    copy->is_chain_cut = chain.size / sizeof(uint64_t) - marks >= unwinder->chain_limit;
}

static void start_learn(struct live_process *process, const address_list *frames)
{
    if (frames->count < START_FRAMES)
        return;
    const uint64_t *outermost = frames->items + frames->count - START_FRAMES;
    for (unsigned i = 0; i < MIN(process->start_count, THREAD_STARTS); i++) {
        if (process->starts[i].frames[1] == outermost[1] &&
            process->starts[i].frames[2] == outermost[2]) {
            memcpy(&process->starts[i], outermost, sizeof process->starts[i]);
            return;
        }
    }
    memcpy(&process->starts[process->start_count++ % THREAD_STARTS], outermost,
           sizeof *process->starts);
}

// Otherwise a thread's deep stacks and its shallow ones would be two trees.
static void start_add(const struct live_process *process, address_list *frames)
{
    for (unsigned i = 0; i < MIN(process->start_count, THREAD_STARTS); i++) {
        const uint64_t *known = process->starts[i].frames;
        for (size_t at = 0; at + 1 < START_FRAMES; at++) {
            if (frames->items[frames->count - 1] == known[at])
                vector_push(frames, known[at + 1]);
        }
    }
}

// Fills `frames`. False if a later try may do better.
static bool sample_unwind(struct unwinder *unwinder, struct place place,
                          const struct perf_record *record)
{
    const struct perf_sample *registers = &record->sample;
    struct stack_copy copy = {registers->ip, registers->sp, registers->bp, registers->bx,
                              record->stack};
    unwinder->frames.count = 0;
    chain_split(unwinder, record->chain, &copy);
    if (record->misc & WITHOUT_KERNEL_FRAMES)
        unwinder->frames.count = 0;

    // Until exec returns, the user registers are still those of the program before.
    struct live_process *process = place.process;
    if (!process->has_run_user_code && unwinder->frames.count > 0 &&
        !address_space_find(&process->space, registers->ip, place.time_ns))
        return true;
    process->has_run_user_code = true;

    struct walk_outcome outcome = {0};
    if (registers->has_registers) {
        struct code_query query = {process, place.time_ns};
        outcome = stack_walk(&copy, &(struct code_oracle){code_facts_describe, &query},
                             &unwinder->frames);
        if (outcome.ends_in_libc)
            start_add(process, &unwinder->frames);
        else if (outcome.reached_root)
            start_learn(process, &unwinder->frames);
    } else if (registers->ip != 0) { // a 32-bit program
        vector_push(&unwinder->frames, registers->ip);
    } else {
        outcome.reached_root = unwinder->frames.count > 0; // a thread with no user side
    }
    if (!outcome.reached_root)
        vector_push(&unwinder->frames, LABEL_FOR_BROKEN);
    return !outcome.met_generated_code || !process->managed.methods;
}

static void frames_record(struct unwinder *unwinder, struct timeline_entry entry)
{
    entry.stack = (struct bytes){(const uint8_t *)unwinder->frames.items,
                                 unwinder->frames.count * sizeof(uint64_t)};
    timeline_add(unwinder->timeline, &entry);
}

static size_t data_size(const struct perf_record *record)
{
    return record->chain.size + record->stack.size;
}

struct perf_record unwinder_user_side(const struct perf_record *sample)
{
    struct perf_record marked = *sample;
    marked.misc |= WITHOUT_KERNEL_FRAMES;
    return marked;
}

static void bytes_move(struct bytes *bytes, uint8_t **room)
{
    if (bytes->size > 0)
        bytes->data = memcpy(*room, bytes->data, bytes->size);
    *room += bytes->size;
}

static void add_within(struct unwinder *unwinder, struct timeline_entry entry,
                       const struct perf_record *sample, size_t limit_bytes)
{
    if (sample_unwind(unwinder, entry.place, sample) || unwinder->deferred_bytes > limit_bytes) {
        frames_record(unwinder, entry);
        return;
    }
    struct deferred_sample *kept = g_malloc(sizeof *kept + data_size(sample) + entry.payload.size);
    *kept = (struct deferred_sample){entry, *sample};
    uint8_t *room = kept->data;
    bytes_move(&kept->record.chain, &room);
    bytes_move(&kept->record.stack, &room);
    bytes_move(&kept->entry.payload, &room);
    live_process_ref(entry.place.process);
    unwinder->deferred_bytes += data_size(sample);
    g_queue_push_tail(&unwinder->deferred, kept);
}

void unwinder_add(struct unwinder *unwinder, struct timeline_entry entry,
                  const struct perf_record *sample)
{
    bool is_awaited = entry.place.process->managed.is_awaited;
    add_within(unwinder, entry, sample, is_awaited ? AWAITED_LIMIT_BYTES : DEFERRED_LIMIT_BYTES);
}

void unwinder_add_probed(struct unwinder *unwinder, struct timeline_entry entry,
                         const struct perf_record *sample)
{
    add_within(unwinder, entry, sample, PROBED_LIMIT_BYTES);
}

void unwinder_settle(struct unwinder *unwinder, int64_t until_ns)
{
    for (unsigned left = unwinder->deferred.length; left > 0; left--) {
        struct deferred_sample *kept = g_queue_pop_head(&unwinder->deferred);
        struct place place = kept->entry.place;
        bool can_wait = place.time_ns > until_ns;
        if ((can_wait && place.process->managed.is_awaited) ||
            (!sample_unwind(unwinder, place, &kept->record) && can_wait)) {
            g_queue_push_tail(&unwinder->deferred, kept);
            continue;
        }
        frames_record(unwinder, kept->entry);
        unwinder->deferred_bytes -= data_size(&kept->record);
        live_process_unref(place.process);
        g_free(kept);
    }
}
