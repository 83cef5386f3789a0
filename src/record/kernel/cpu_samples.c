#include "record/kernel/cpu_samples.h"

#include "base/cursor.h"
#include "model/ids.h"
#include "record/target/code_facts.h"
#include "record/target/proc_files.h"

enum {
    DEFERRED_LIMIT_BYTES = 16 << 20,
    DEFAULT_CHAIN_LIMIT = 127
};

struct deferred_sample {
    struct place place;
    struct perf_record record;
    uint8_t data[]; // its chain and stack
};

void cpu_samples_init(struct cpu_samples *samples, struct recording *recording, int64_t interval_ns)
{
    *samples = (struct cpu_samples){
        .recording = recording,
        .type =
            segment_known_type(&recording->segment, PROVIDER_UNIVERSAL_EVENTS, UNIVERSAL_CPU, 0),
        .chain_limit = proc_kernel_setting("perf_event_max_stack", DEFAULT_CHAIN_LIMIT),
    };
    // PerfView takes the value as whole milliseconds; we read the header's exact interval.
    struct universal_value_fields weight = {.Value.number =
                                                MAX((interval_ns + NS_PER_MS / 2) / NS_PER_MS, 1)};
    layout_encode(&universal_value_layout, &weight, &samples->payload);
}

void cpu_samples_deinit(struct cpu_samples *samples)
{
    cpu_samples_settle(samples, INT64_MAX);
    vector_deinit(&samples->payload);
    vector_deinit(&samples->frames);
}

// Takes the kernel's part of the chain as frames, and leaves the user's part in the copy.
static void chain_split(struct cpu_samples *samples, struct bytes chain, struct stack_copy *copy)
{
    struct cursor in = cursor_over(chain);
    size_t marks = 0;
    while (in.left > 0) {
        uint64_t address = cursor_u64(&in);
        if (address < PERF_CONTEXT_MAX) {
            address -= samples->frames.count > 0; // a return address: see stack_walk
            vector_push(&samples->frames, address);
            continue;
        }
        marks++;
        if (address == PERF_CONTEXT_USER) {
            cursor_u64(&in); // the ip
            break;
        }
    }
    copy->chain = cursor_slice(&in, in.left);
    copy->is_chain_cut = chain.size / sizeof(uint64_t) - marks >= samples->chain_limit;
}

// Fills `frames`. False if a later try may do better.
static bool sample_unwind(struct cpu_samples *samples, struct place place,
                          const struct perf_record *record)
{
    const struct perf_sample *registers = &record->sample;
    struct stack_copy copy = {registers->ip, registers->sp, registers->bp, registers->bx,
                              record->stack};
    samples->frames.count = 0;
    chain_split(samples, record->chain, &copy);

    // Until exec returns, the user registers are still those of the program before.
    struct live_process *process = place.process;
    if (!process->has_run_user_code && samples->frames.count > 0 &&
        !address_space_find(&process->space, registers->ip, place.time_ns))
        return true;
    process->has_run_user_code = true;

    struct walk_outcome outcome = {0};
    if (registers->has_registers) {
        struct code_query query = {process, place.time_ns};
        outcome =
            stack_walk(&copy, &(struct code_oracle){code_facts_describe, &query}, &samples->frames);
    } else if (registers->ip != 0) { // a 32-bit program
        vector_push(&samples->frames, registers->ip);
    } else {
        outcome.reached_root = samples->frames.count > 0; // a thread with no user side
    }
    if (!outcome.reached_root)
        vector_push(&samples->frames, LABEL_FOR_BROKEN);
    return !outcome.met_generated_code || !process->managed.methods;
}

static void frames_record(struct cpu_samples *samples, struct place place)
{
    struct timeline_entry entry = {
        .place = place,
        .type = samples->type,
        .stack = {(const uint8_t *)samples->frames.items, samples->frames.count * sizeof(uint64_t)},
        .payload = buffer_bytes(&samples->payload),
    };
    timeline_add(&samples->recording->timeline, &entry);
}

static size_t data_size(const struct perf_record *record)
{
    return record->chain.size + record->stack.size;
}

void cpu_samples_add(struct cpu_samples *samples, struct place place,
                     const struct perf_record *record)
{
    samples->count++;
    if (sample_unwind(samples, place, record) || samples->deferred_bytes > DEFERRED_LIMIT_BYTES) {
        frames_record(samples, place);
        return;
    }
    struct deferred_sample *sample = g_malloc(sizeof *sample + data_size(record));
    *sample = (struct deferred_sample){place, *record};
    sample->record.chain.data = memcpy(sample->data, record->chain.data, record->chain.size);
    sample->record.stack.data =
        memcpy(sample->data + record->chain.size, record->stack.data, record->stack.size);
    live_process_ref(place.process);
    samples->deferred_bytes += data_size(record);
    g_queue_push_tail(&samples->deferred, sample);
}

void cpu_samples_add_label(struct cpu_samples *samples, struct place place,
                           enum label_address label)
{
    samples->count++;
    samples->frames.count = 0;
    vector_push(&samples->frames, label);
    frames_record(samples, place);
}

void cpu_samples_settle(struct cpu_samples *samples, int64_t until_ns)
{
    for (unsigned left = samples->deferred.length; left > 0; left--) {
        struct deferred_sample *sample = g_queue_pop_head(&samples->deferred);
        if (!sample_unwind(samples, sample->place, &sample->record) &&
            sample->place.time_ns > until_ns) {
            g_queue_push_tail(&samples->deferred, sample);
            continue;
        }
        frames_record(samples, sample->place);
        samples->deferred_bytes -= data_size(&sample->record);
        live_process_unref(sample->place.process);
        g_free(sample);
    }
}
