#include "record/probes/probes.h"

#include "record/probes/call_kinds.h"
#include "record/probes/calls.h"
#include "record/probes/disk_requests.h"
#include "record/probes/page_faults.h"
#include "record/probes/tracepoint_event.h"

struct probes {
    struct probe_list list;

    // From the start to the stop.
    struct probe_output output;
    struct calls *calls; // NULL if none are recorded
    struct disk_requests disks;
    struct page_faults faults;
};

bool probes_parse(const char *const *texts, enum scope_kind scope G_GNUC_UNUSED,
                  struct probes **parsed, GError **error)
{
    g_autoptr(probes) probes = g_new0(struct probes, 1);
    if (!probe_list_parse(&probes->list, texts, error))
        return false;
    *parsed = g_steal_pointer(&probes);
    return true;
}

void probes_free(struct probes *probes)
{
    probe_list_deinit(&probes->list);
    probe_output_deinit(&probes->output);
    disk_requests_deinit(&probes->disks);
    g_free(probes);
}

const struct probe *probes_get(const struct probes *probes, size_t index)
{
    return index < probes->list.probes.count ? &probes->list.probes.items[index].probe : NULL;
}

uint32_t probes_recorded(const struct probes *probes)
{
    return probes->list.recorded;
}

void probes_start(struct probes *probes, struct unwinder *unwinder, struct recording *recording)
{
    probes->output = (struct probe_output){unwinder, recording};
    probes->faults.output = &probes->output;
    if (probes->list.recorded & RECORDED_CALLS)
        probes->calls = calls_new(probes->list.recorded, &probes->output);
    for (size_t i = 0; i < probes->list.probes.count; i++) {
        struct listed_probe *listed = &probes->list.probes.items[i];
        if (listed->role == ROLE_TRACEPOINT)
            listed->type =
                tracepoint_type(&listed->format, listed->probe.name, &recording->segment);
    }
}

static void tracepoint_take(struct probe_output *output, const struct listed_probe *listed,
                            struct place place, const struct perf_record *sample)
{
    output->payload.count = 0;
    tracepoint_encode(&listed->format, sample->text, &output->payload);
    unwinder_add(
        output->unwinder,
        (struct timeline_entry){place, listed->type, .payload = buffer_bytes(&output->payload)},
        sample);
}

void probes_take(struct probes *probes, size_t index, struct place place,
                 const struct perf_record *sample)
{
    if (!place.process)
        return;
    const struct listed_probe *listed = &probes->list.probes.items[index];
    struct probe_output *output = &probes->output;
    switch (listed->role) {
    case ROLE_TRACEPOINT:
        tracepoint_take(output, listed, place, sample);
        break;
    case ROLE_COUNTER:
        probe_output_write(output, place, PERFGLASS_CPU_COUNTER,
                           &(struct perfglass_counter_fields){probe_text(listed->probe.name),
                                                              {listed->probe.period}},
                           sample);
        break;
    case ROLE_MINOR_FAULT:
    case ROLE_MAJOR_FAULT:
    case ROLE_BARE_FAULT:
        page_faults_take(&probes->faults, listed->role, place, sample);
        break;
    case ROLE_DISK:
        disk_requests_take(&probes->disks, &listed->format, place, sample, output);
        break;
    default:
        if (probes->calls)
            calls_take(probes->calls, listed, place, sample);
    }
}

void probes_lose(struct probes *probes, size_t index, uint64_t count)
{
    const struct listed_probe *listed = &probes->list.probes.items[index];
    struct recording *recording = probes->output.recording;
    if (listed->role == ROLE_CALL_STACK || listed->role == ROLE_MINOR_FAULT) {
        warnings_add(&recording->warnings,
                     "%s came too fast to keep every stack. Those without one are still in the "
                     "totals.",
                     listed->role == ROLE_CALL_STACK ? "System calls" : "Page faults");
        return;
    }
    recording->lost_events += count;
    if (listed->role < ROLE_CALL_ENTRY) {
        warnings_add(&recording->warnings,
                     "Some samples of %s came too fast to be kept, so its totals are too low.",
                     listed->role == ROLE_DISK ? "disk-io" : listed->probe.name);
        return;
    }
    warnings_add(&recording->warnings,
                 "Some system calls came too fast to be kept, so the totals of calls, I/O and "
                 "mappings are too low, and some files and peers are unknown.");
    if (probes->calls && listed->role <= ROLE_CALL_EXIT)
        calls_forget(probes->calls);
}

void probes_advance(struct probes *probes, int64_t until_ns)
{
    page_faults_advance(&probes->faults, until_ns);
    if (probes->calls)
        calls_advance(probes->calls, until_ns);
}

void probes_adopt(struct probes *probes, uint32_t pid)
{
    if (probes->calls)
        calls_adopt(probes->calls, pid);
}

void probes_fork(struct probes *probes, uint32_t parent_pid, uint32_t child_pid)
{
    if (probes->calls)
        calls_fork(probes->calls, parent_pid, child_pid);
}

void probes_exec(struct probes *probes, uint32_t pid, int64_t time_ns)
{
    if (probes->calls)
        calls_exec(probes->calls, pid, time_ns);
}

void probes_end_thread(struct probes *probes, struct place place)
{
    if (probes->calls)
        calls_end_thread(probes->calls, place);
}

void probes_end_process(struct probes *probes, uint32_t pid)
{
    if (probes->calls)
        calls_end_process(probes->calls, pid);
}

void probes_stop(struct probes *probes)
{
    page_faults_deinit(&probes->faults);
    g_clear_pointer(&probes->calls, calls_free);
}
