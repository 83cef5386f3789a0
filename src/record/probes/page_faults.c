#include "record/probes/page_faults.h"

#include "model/ids.h"

// A virtual CPU can stand still between the two samples.
#define PAIR_WITHIN_NS (200 * (int64_t)NS_PER_MS)

struct half_fault {
    struct place place; // with a reference to the process; without one, there is no half
    uint64_t address;
    bool is_written;
};

static void fault_write(struct probe_output *output, const char *kind, struct place place,
                        uint64_t address, const struct perf_record *sample)
{
    const struct live_mapping *code =
        address_space_find(&place.process->space, address, place.time_ns);
    probe_output_write(output, place, PERFGLASS_PAGE_FAULT,
                       &(struct perfglass_fault_fields){
                           .Kind = probe_text(kind),
                           .Address.number = address,
                           .Path = probe_text(code ? code->file->path : NULL),
                       },
                       sample);
}

static void half_end(struct page_faults *faults, struct half_fault *half)
{
    if (half->place.process && !half->is_written)
        fault_write(faults->output, "Minor", half->place, half->address, NULL);
    g_clear_pointer(&half->place.process, live_process_unref);
}

void page_faults_take(struct page_faults *faults, enum probe_role role, struct place place,
                      const struct perf_record *sample)
{
    uint64_t address = sample->sample.address;
    bool has_stack = role != ROLE_BARE_FAULT;
    if (has_stack)
        fault_write(faults->output, role == ROLE_MAJOR_FAULT ? "Major" : "Minor", place, address,
                    sample);
    if (role == ROLE_MAJOR_FAULT)
        return;
    vector_extend_to(&faults->halves, place.cpu + 1);
    struct half_fault *half = &faults->halves.items[place.cpu];
    bool is_pair = half->place.process && half->place.tid == place.tid &&
                   half->address == address && half->is_written != has_stack;
    half->is_written |= is_pair;
    half_end(faults, half);
    if (!is_pair) {
        *half = (struct half_fault){place, address, has_stack};
        live_process_ref(place.process);
    }
}

void page_faults_advance(struct page_faults *faults, int64_t time_ns)
{
    for (size_t cpu = 0; cpu < faults->halves.count; cpu++) {
        if (faults->halves.items[cpu].place.time_ns < time_ns - PAIR_WITHIN_NS)
            half_end(faults, &faults->halves.items[cpu]);
    }
}

void page_faults_deinit(struct page_faults *faults)
{
    page_faults_advance(faults, INT64_MAX);
    vector_deinit(&faults->halves);
}
