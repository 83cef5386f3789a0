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
    struct live_process
        *last_process; // a reference, since a loss must be the event of some process
};

bool probes_parse(const char *const *texts, struct probes **parsed, GError **error)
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
    unwinder_add_probed(
        output->unwinder,
        (struct timeline_entry){place, listed->type, .payload = buffer_bytes(&output->payload)},
        sample);
}

void probes_take(struct probes *probes, size_t index, struct place place,
                 const struct perf_record *sample)
{
    if (!place.process)
        return;
    if (place.process != probes->last_process) {
        g_clear_pointer(&probes->last_process, live_process_unref);
        probes->last_process = live_process_ref(place.process);
    }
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
    struct listed_probe *listed = &probes->list.probes.items[index];
    listed->lost_count += count;
    probes->output.recording->lost_hits += listed->role == ROLE_TRACEPOINT ? count : 0;
    if (probes->calls && (listed->role == ROLE_CALL_ENTRY || listed->role == ROLE_CALL_EXIT))
        calls_forget(probes->calls);
}

// Whose totals need all of a probe's samples, as a KernelLoss event names them. NULL if they only
// give stacks or names, whose absence shows by itself.
static char *dependants_spell(const struct listed_probe *listed, uint32_t recorded)
{
    static const uint32_t sources[PROBE_ROLES] = {
        [ROLE_COUNTER] = RECORDED_CPU_COUNTERS,
        [ROLE_BARE_FAULT] = RECORDED_PAGE_FAULTS,
        [ROLE_MAJOR_FAULT] = RECORDED_PAGE_FAULTS,
        [ROLE_DISK] = RECORDED_DISK_IO,
        [ROLE_CALL_ENTRY] = RECORDED_CALLS,
        [ROLE_CALL_EXIT] = RECORDED_CALLS,
        [ROLE_CALL_SOCKET_BYTES] = RECORDED_NETWORK_IO,
    };
    if (listed->role == ROLE_TRACEPOINT)
        return g_strdup(listed->probe.name);
    return sources[listed->role] ? recorded_spell(sources[listed->role] & recorded) : NULL;
}

static void losses_write(struct probes *probes, int64_t time_ns)
{
    struct live_process *process = probes->last_process;
    for (size_t i = 0; process && i < probes->list.probes.count; i++) {
        struct listed_probe *listed = &probes->list.probes.items[i];
        g_autofree char *sources =
            listed->lost_count > 0 ? dependants_spell(listed, probes->list.recorded) : NULL;
        if (sources)
            probe_output_write(
                &probes->output, (struct place){process, process->pid, .time_ns = time_ns},
                PERFGLASS_KERNEL_LOSS,
                &(struct perfglass_loss_fields){probe_text(sources), {listed->lost_count}}, NULL);
        listed->lost_count = 0;
    }
}

void probes_advance(struct probes *probes, int64_t until_ns)
{
    losses_write(probes, until_ns);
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
    g_clear_pointer(&probes->last_process, live_process_unref);
}
