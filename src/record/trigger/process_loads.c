// A process's CPU clock is exact, and costs far less to read than its file in /proc. So that is
// read only for those that have run, and now and then for the rest, whose pages may have been
// taken.
#include "record/trigger/process_loads.h"

#include "record/target/proc_files.h"

#include <unistd.h>

#define IDLE_STAT_EVERY_NS (5 * NS_PER_SECOND)

static int64_t tick_ns(void)
{
    return NS_PER_SECOND / sysconf(_SC_CLK_TCK);
}

static void load_free(void *pointer)
{
    struct process_load *load = pointer;
    process_names_deinit(&load->names);
    g_free(load);
}

void process_loads_deinit(struct process_loads *loads)
{
    g_clear_pointer(&loads->by_pid, g_hash_table_unref);
}

// What it used before it entered the scope, or before we came, does not count.
static struct process_load *load_add(struct process_loads *loads, uint32_t pid,
                                     const struct proc_stat *stat, int64_t own_ns)
{
    struct process_load *load = g_new0(struct process_load, 1);
    *load = (struct process_load){{pid}, .start_ticks = stat->start_ticks};
    if (loads->round > 1 && stat->start_ticks >= loads->boot_ticks) {
        cpu_window_add(&load->cpu, (struct cpu_reading){loads->listed_ns, loads->listed_ns});
    } else {
        load->own_ns = own_ns;
        load->children_ns = (int64_t)stat->children_ticks * tick_ns();
    }
    g_hash_table_replace(loads->by_pid, &load->names.pid, load);
    return load;
}

// An exec changes the name.
static void admission_renew(struct process_load *load, struct trigger *trigger)
{
    if (trigger->process) {
        process_names_deinit(&load->names);
        load->names = process_names_read(load->names.pid, NULL);
    }
    load->is_admitted = trigger_admits(trigger, &load->names);
}

static void load_read(struct process_loads *loads, struct trigger *trigger, uint32_t pid,
                      int64_t now_ns)
{
    clockid_t clock = 0;
    struct cpu_reading reading = {reading_time_ns(now_ns)};
    int64_t own_ns = clock_getcpuclockid((pid_t)pid, &clock) == 0 ? clock_read_ns(clock) : -1;
    reading.latest_ns = reading_time_ns(now_ns);
    struct process_load *load = g_hash_table_lookup(loads->by_pid, &pid);
    if (own_ns < 0 || (load && load->round == loads->round))
        return;
    int64_t children_ns = load ? load->children_ns : 0;
    if (!load || own_ns != load->own_ns || now_ns >= load->stat_ns + IDLE_STAT_EVERY_NS) {
        struct proc_stat stat = proc_stat_read(pid);
        if (!stat.state)
            return;
        if (!load || load->start_ticks != stat.start_ticks)
            load = load_add(loads, pid, &stat, own_ns);
        load->parent = stat.parent;
        load->resident_bytes = stat.resident_pages * (uint64_t)sysconf(_SC_PAGESIZE);
        load->stat_ns = now_ns;
        children_ns = (int64_t)stat.children_ticks * tick_ns();
        admission_renew(load, trigger);
    }
    reading.used_ns = MAX(own_ns - load->own_ns, 0);
    cpu_window_add(&load->cpu, reading);
    load->own_ns = own_ns;
    load->round = loads->round;
    load->newly_reaped_ns = MAX(children_ns - load->children_ns, 0);
    load->children_ns = children_ns;
    if (load->is_admitted) {
        loads->count++;
        loads->cpu.used_ns += reading.used_ns;
        loads->resident_bytes += load->resident_bytes;
    }
}

// The time of one that has gone will pass to the nearest of its ancestors that is still here.
static void gone_note(void *pid G_GNUC_UNUSED, void *value, void *state)
{
    struct process_loads *loads = state;
    const struct process_load *gone = value;
    struct process_load *heir = value;
    for (unsigned left = g_hash_table_size(loads->by_pid);
         heir && heir->round != loads->round && left > 0; left--)
        heir = g_hash_table_lookup(loads->by_pid, &heir->parent);
    if (heir && heir != gone)
        heir->owed_ns += gone->own_ns + gone->children_ns - gone->reaped_ns + gone->owed_ns;
}

// A child that lived between two readings shows only in its parent's total, along with those that
// were counted while they lived. That total is taken a reading late, since a child can go just
// after it was read, and before its parent is.
static gboolean children_settle(void *pid G_GNUC_UNUSED, void *value, void *state)
{
    struct process_loads *loads = state;
    struct process_load *load = value;
    if (load->round != loads->round)
        return true;
    int64_t paid_ns = CLAMP(load->owed_ns, 0, load->reaped_ns),
            unseen_ns = load->reaped_ns - paid_ns;
    load->owed_ns -= paid_ns;
    load->reaped_ns = load->newly_reaped_ns;
    // More than the machine can have done is from before: a zombie that we never saw alive.
    if (loads->counts_children && unseen_ns <= loads->capacity_ns)
        loads->cpu.used_ns += unseen_ns;
    return false;
}

void process_loads_read(struct process_loads *loads, struct trigger *trigger, int64_t now_ns)
{
    if (!loads->by_pid)
        loads->by_pid = g_hash_table_new_full(g_int_hash, g_int_equal, NULL, load_free);
    int64_t listed_ns = reading_time_ns(now_ns);
    uint64_t boot_ticks = (uint64_t)(clock_read_ns(CLOCK_BOOTTIME) / tick_ns());
    g_autoptr(GArray) pids = scope_list(trigger->board->scope);
    loads->round++;
    loads->counts_children = !trigger->process;
    loads->count = 0;
    loads->resident_bytes = 0;
    loads->cpu = (struct cpu_reading){reading_time_ns(now_ns)};
    for (unsigned i = 0; i < pids->len; i++)
        load_read(loads, trigger, g_array_index(pids, uint32_t, i), now_ns);
    loads->cpu.latest_ns = reading_time_ns(now_ns);
    g_hash_table_foreach(loads->by_pid, gone_note, loads);
    g_hash_table_foreach_remove(loads->by_pid, children_settle, loads);
    loads->capacity_ns =
        (loads->cpu.latest_ns - loads->listed_ns + 4 * tick_ns()) * sysconf(_SC_NPROCESSORS_ONLN);
    loads->boot_ticks = boot_ticks;
    loads->listed_ns = listed_ns;
}
