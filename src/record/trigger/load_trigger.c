// The triggers on CPU and memory, which poll /proc and the files of a cgroup.
#include "record/attach/memory_room.h"
#include "record/target/proc_files.h"
#include "record/trigger/process_loads.h"

#include <math.h>
#include <unistd.h>

enum load_figure {
    FIGURE_CPU,
    FIGURE_PROCESS_CPU,
    FIGURE_MACHINE_CPU,
    FIGURE_MEMORY,
    FIGURE_PROCESS_MEMORY,
    FIGURE_MACHINE_MEMORY,
    FIGURE_AVAILABLE_MEMORY,
};

// Readings that are costly come less often, down to what still fires within a second.
enum {
    REST_PER_WORK = 50
};
#define SHORTEST_REST_NS (80 * (int64_t)NS_PER_MS)
#define LONGEST_REST_NS (350 * (int64_t)NS_PER_MS)

struct load_state {
    enum load_figure figure;
    double value; // NaN while there is none
    int64_t passed_since_ns, read_ns, due_ns;
    struct process_loads processes;
    struct cpu_window cpu;
    uint64_t busy, idle; // at the last reading, in the unit of their file
};

static char *file_read(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    char *text = NULL;
    g_file_get_contents(path, &text, NULL, NULL);
    return text;
}

static double machine_memory(enum load_figure figure, enum measure unit)
{
    g_autofree char *text = file_read("/proc", "meminfo");
    double total = (double)proc_number_after(text, "MemTotal:") * 1024;
    double available = (double)proc_number_after(text, "MemAvailable:") * 1024;
    double bytes = figure == FIGURE_AVAILABLE_MEMORY ? available : total - available;
    return !text ? NAN : unit == MEASURE_PERCENT ? 100 * bytes / total : bytes;
}

// "cpu user nice system idle iowait irq softirq steal": see proc_stat(5). What a hypervisor took
// was not idle.
static double machine_cpu(struct load_state *state, int64_t now_ns)
{
    enum {
        IDLE = 3,
        IO_WAIT = 4,
        FIELDS = 8
    };
    g_autofree char *text = file_read("/proc", "stat");
    if (!text || !g_str_has_prefix(text, "cpu "))
        return NAN;
    uint64_t busy = 0, idle = 0;
    char *at = text + strlen("cpu ");
    for (int i = 0; i < FIELDS; i++)
        *(i == IDLE || i == IO_WAIT ? &idle : &busy) += g_ascii_strtoull(at, &at, 10);
    double more_busy = (double)(busy - MIN(busy, state->busy));
    double more = more_busy + (double)(idle - MIN(idle, state->idle));
    state->busy = busy;
    state->idle = idle;
    double used_ns = more_busy / fmax(more, 1) * (double)(now_ns - state->read_ns);
    cpu_window_add(&state->cpu, (struct cpu_reading){now_ns, now_ns, (int64_t)used_ns});
    return cpu_window_percent(&state->cpu, false);
}

// A cgroup's own figures hold what no process accounts for. False if it has none.
static bool cgroup_read(struct trigger *trigger, const char *folder, int64_t now_ns)
{
    struct load_state *state = trigger->state;
    if (state->figure == FIGURE_MEMORY) {
        uint64_t used_bytes = 0;
        bool is_counted = memory_group_read(folder, &used_bytes);
        state->value = (double)used_bytes;
        return is_counted;
    }
    struct cpu_reading reading = {reading_time_ns(now_ns)};
    g_autofree char *text = file_read(folder, "cpu.stat");
    reading.latest_ns = reading_time_ns(now_ns);
    if (!text || !strstr(text, "usage_usec "))
        return false;
    uint64_t busy_us = proc_number_after(text, "usage_usec");
    reading.used_ns = (int64_t)(busy_us - MIN(busy_us, state->busy)) * 1000;
    cpu_window_add(&state->cpu, reading);
    state->busy = busy_us;
    state->value = cpu_window_percent(&state->cpu, trigger->threshold.is_below);
    return true;
}

static void scope_read(struct trigger *trigger, int64_t now_ns)
{
    struct load_state *state = trigger->state;
    const struct scope *scope = trigger->board->scope;
    if (scope->kind == SCOPE_CGROUP && !trigger->process &&
        cgroup_read(trigger, scope->cgroup.folder, now_ns))
        return;
    struct process_loads *processes = &state->processes;
    process_loads_read(processes, trigger, now_ns);
    if (processes->count == 0)
        state->cpu = (struct cpu_window){0};
    cpu_window_add(&state->cpu, processes->cpu);
    state->value = processes->count == 0 ? NAN
                   : state->figure == FIGURE_CPU
                       ? cpu_window_percent(&state->cpu, trigger->threshold.is_below)
                       : (double)processes->resident_bytes;
}

static bool has_held(const struct threshold *threshold, double value, int64_t *since_ns,
                     int64_t now_ns)
{
    *since_ns = threshold_is_passed(threshold, value, now_ns) ? *since_ns ?: now_ns : 0;
    return *since_ns != 0 && now_ns - *since_ns >= threshold->hold_ns;
}

static void load_fire(struct trigger *trigger, struct firing where, const char *user, double value)
{
    static const char *const phrases[][2] = {
        [FIGURE_CPU] = {"used", "of a core"},
        [FIGURE_PROCESS_CPU] = {"used", "of a core"},
        [FIGURE_MACHINE_CPU] = {"used", "of its CPUs"},
        [FIGURE_MEMORY] = {"used", "of memory"},
        [FIGURE_PROCESS_MEMORY] = {"used", "of memory"},
        [FIGURE_MACHINE_MEMORY] = {"used", "of its memory"},
        [FIGURE_AVAILABLE_MEMORY] = {"had", "of its memory available"},
    };
    const char *const *phrase = phrases[((struct load_state *)trigger->state)->figure];
    trigger_fire(trigger, where, "%s %s %s %s", user, phrase[0],
                 figure_spell(value, trigger->threshold.unit).text, phrase[1]);
}

static void each_process_check(struct trigger *trigger, int64_t now_ns)
{
    struct load_state *state = trigger->state;
    const struct threshold *threshold = &trigger->threshold;
    process_loads_read(&state->processes, trigger, now_ns);
    state->value = NAN;
    uint32_t worst_pid = 0;
    double worst = NAN;
    GHashTableIter loads;
    g_hash_table_iter_init(&loads, state->processes.by_pid);
    for (void *pointer; g_hash_table_iter_next(&loads, NULL, &pointer);) {
        struct process_load *load = pointer;
        bool is_cpu = state->figure == FIGURE_PROCESS_CPU;
        // A zombie, or a thread of the kernel, is below any threshold.
        if (!load->is_admitted || (load->resident_bytes == 0 && threshold->is_below))
            continue;
        double value = is_cpu ? cpu_window_percent(&load->cpu, threshold->is_below)
                              : (double)load->resident_bytes;
        state->value = threshold_nearer(threshold, state->value, value);
        if (has_held(threshold, value, &load->passed_since_ns, now_ns) &&
            threshold_nearer(threshold, worst, value) == value) {
            worst = value;
            worst_pid = load->names.pid;
        }
    }
    if (worst_pid == 0)
        return;
    struct process_names names = process_names_read(worst_pid, NULL);
    g_autofree char *user = g_strdup_printf(PROCESS_FORMAT, PROCESS_OF(names));
    process_names_deinit(&names);
    load_fire(trigger, (struct firing){now_ns, worst_pid}, user, worst);
}

static void total_check(struct trigger *trigger, int64_t now_ns)
{
    struct load_state *state = trigger->state;
    const char *user = "the machine";
    if (state->figure == FIGURE_CPU || state->figure == FIGURE_MEMORY) {
        scope_read(trigger, now_ns);
        user = trigger->process ?: trigger->board->scope->label;
    } else {
        state->value = state->figure == FIGURE_MACHINE_CPU
                           ? machine_cpu(state, now_ns)
                           : machine_memory(state->figure, trigger->threshold.unit);
    }
    if (has_held(&trigger->threshold, state->value, &state->passed_since_ns, now_ns))
        load_fire(trigger, (struct firing){now_ns}, user, state->value);
}

static void load_check(struct trigger *trigger, int64_t now_ns)
{
    struct load_state *state = trigger->state;
    if (now_ns < state->due_ns ||
        (trigger->board->is_attaching && state->figure <= FIGURE_MACHINE_CPU))
        return;
    int64_t before_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
    if (state->figure == FIGURE_PROCESS_CPU || state->figure == FIGURE_PROCESS_MEMORY)
        each_process_check(trigger, now_ns);
    else
        total_check(trigger, now_ns);
    int64_t rest_ns = (clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - before_ns) * REST_PER_WORK;
    state->read_ns = now_ns;
    state->due_ns = now_ns + CLAMP(rest_ns, SHORTEST_REST_NS, LONGEST_REST_NS);
}

static bool load_parse(struct trigger *trigger, const char *text, GError **error)
{
    struct load_state *state = trigger->state;
    enum load_figure figure = trigger->kind->variant;
    *state = (struct load_state){figure, NAN};
    if (figure == FIGURE_MACHINE_CPU || figure >= FIGURE_MACHINE_MEMORY)
        trigger->process = NULL;
    enum threshold_form form = figure <= FIGURE_MACHINE_CPU      ? FORM_PERCENT
                               : figure <= FIGURE_PROCESS_MEMORY ? FORM_SIZE
                               : figure == FIGURE_MACHINE_MEMORY ? FORM_PERCENT_OR_SIZE
                                                                 : FORM_SIZE_OR_PERCENT;
    return threshold_parse(&trigger->threshold, text, form, error);
}

static bool load_start(struct trigger *trigger, GError **error)
{
    struct load_state *state = trigger->state;
    if (trigger->board->scope->kind == SCOPE_MACHINE && !trigger->process)
        state->figure = state->figure == FIGURE_CPU      ? FIGURE_MACHINE_CPU
                        : state->figure == FIGURE_MEMORY ? FIGURE_MACHINE_MEMORY
                                                         : state->figure;
    double most = 100;
    if (trigger->threshold.unit == MEASURE_BYTES)
        most = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    else if (state->figure == FIGURE_CPU || state->figure == FIGURE_PROCESS_CPU)
        most *= (double)sysconf(_SC_NPROCESSORS_ONLN);
    return threshold_verify(&trigger->threshold, most, error);
}

static void load_deinit(struct trigger *trigger)
{
    process_loads_deinit(&((struct load_state *)trigger->state)->processes);
}

static char *load_describe(const struct trigger *trigger)
{
    double value = ((const struct load_state *)trigger->state)->value;
    return isnan(value)
               ? NULL
               : g_strconcat("now ", figure_spell(value, trigger->threshold.unit).text, NULL);
}

#define LOAD_TRIGGER(word, figure)                                                                 \
    {                                                                                              \
        word, figure, sizeof(struct load_state), .parse = load_parse, .start = load_start,         \
                                                 .deinit = load_deinit, .check = load_check,       \
                                                 .describe = load_describe                         \
    }

const struct trigger_kind load_triggers[] = {
    LOAD_TRIGGER("cpu", FIGURE_CPU),
    LOAD_TRIGGER("process-cpu", FIGURE_PROCESS_CPU),
    LOAD_TRIGGER("machine-cpu", FIGURE_MACHINE_CPU),
    LOAD_TRIGGER("memory", FIGURE_MEMORY),
    LOAD_TRIGGER("process-memory", FIGURE_PROCESS_MEMORY),
    LOAD_TRIGGER("machine-memory", FIGURE_MACHINE_MEMORY),
    LOAD_TRIGGER("available-memory", FIGURE_AVAILABLE_MEMORY),
    {NULL},
};
