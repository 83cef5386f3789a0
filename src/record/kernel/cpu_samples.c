#include "record/kernel/cpu_samples.h"

#include "model/ids.h"

void cpu_samples_init(struct cpu_samples *samples, struct unwinder *unwinder,
                      struct segment *segment, int64_t interval_ns)
{
    *samples = (struct cpu_samples){
        unwinder, segment_known_type(segment, PROVIDER_UNIVERSAL_EVENTS, UNIVERSAL_CPU, 0)};
    // PerfView takes the value as whole milliseconds; we read the header's exact interval.
    struct universal_value_fields weight = {.Value.number =
                                                MAX((interval_ns + NS_PER_MS / 2) / NS_PER_MS, 1)};
    layout_encode(&universal_value_layout, &weight, &samples->payload);
}

void cpu_samples_deinit(struct cpu_samples *samples)
{
    vector_deinit(&samples->payload);
}

static struct timeline_entry entry_count(struct cpu_samples *samples, struct place place)
{
    samples->count++;
    return (struct timeline_entry){place, samples->type,
                                   .payload = buffer_bytes(&samples->payload)};
}

void cpu_samples_add(struct cpu_samples *samples, struct place place,
                     const struct perf_record *record)
{
    live_process_thread(place.process, place.tid)->sample_count++;
    unwinder_add(samples->unwinder, entry_count(samples, place), record);
}

void cpu_samples_add_label(struct cpu_samples *samples, struct place place,
                           enum label_address label)
{
    uint64_t address = label;
    struct timeline_entry entry = entry_count(samples, place);
    entry.stack = BYTES_OF(address);
    timeline_add(samples->unwinder->timeline, &entry);
}
