#include "record/kernel/event_set.h"

#include "record/clock.h"
#include "record/target/proc_files.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    // A program that always starts threads has new ones at every look. Once a few passes have
    // reached each thread before its exit, they all inherit.
    WHOLE_PASSES = 4,
    MOST_PASSES = 40,
    OTHER_FILES = 200, // libraries and sockets
};

static void events_close_from(struct event_set *set, size_t first)
{
    int cause = errno;
    while (set->events.count > first)
        close(set->events.items[--set->events.count].fd);
    errno = cause;
}

void event_set_deinit(struct event_set *set)
{
    events_close_from(set, 0);
    vector_deinit(&set->events);
    id_map_deinit(&set->followed);
}

// Opens an event for every ring, or none. Gives the ring that has none, with errno, or NULL.
static const struct perf_ring *target_follow(struct event_set *set, int target)
{
    size_t first = set->events.count;
    for (size_t i = 0; i < set->rings->rings.count; i++) {
        const struct perf_ring *ring = &set->rings->rings.items[i];
        int fd = perf_ring_event_open(ring, target);
        if (fd >= 0) {
            vector_push(&set->events, (struct open_event){fd, ring});
        } else if (errno == ESRCH) { // it has exited, and a child may need what was opened
            set->missed_count++;
            return NULL;
        } else if (errno != ENODEV ||
                   (ring->settings.probe && ring->cpu == 0)) { // or an offline CPU
            events_close_from(set, first);
            return ring;
        }
    }
    return NULL;
}

static const char *probe_remedy(const struct probe *probe, int cause)
{
    if (cause == EACCES || cause == EPERM)
        return "run as root, or with CAP_PERFMON";
    if (probe->type == PERF_TYPE_TRACEPOINT || probe->type == PERF_TYPE_SOFTWARE)
        return "leave it out of --kernel-events";
    return "this machine has no such counter to sample, as is usual for a virtual one";
}

static bool fail_open(struct event_set *set, const struct perf_ring *ring, GError **error)
{
    const struct probe *probe = ring->settings.probe;
    int cause = errno;
    if (probe)
        return fail_with(error, "cannot record %s (perf_event_open: %s): %s", probe->name,
                         g_strerror(cause), probe_remedy(probe, cause));
    set->is_denied = true;
    return fail_errno(error, "perf_event_open");
}

static bool cpus_follow(struct event_set *set, const struct scope *scope, GError **error)
{
    int target = -1;
    if (scope->kind == SCOPE_CGROUP &&
        (target = open(scope->cgroup.folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC)) < 0)
        return fail_errno(error, "cannot open %s", scope->cgroup.folder);
    const struct perf_ring *failed = target_follow(set, target);
    bool is_open = !failed || fail_open(set, failed, error);
    if (target >= 0)
        close(target);
    return is_open;
}

struct found_thread {
    uint32_t pid, tid;
};

static GArray *new_threads_list(struct event_set *set, const struct scope *scope)
{
    GArray *threads = g_array_new(false, false, sizeof(struct found_thread));
    g_autoptr(GArray) pids = scope_list(scope);
    for (unsigned i = 0; i < pids->len; i++) {
        uint32_t pid = g_array_index(pids, uint32_t, i);
        g_autoptr(GArray) tids = proc_thread_ids(pid);
        for (unsigned k = 0; k < tids->len; k++) {
            struct found_thread thread = {pid, g_array_index(tids, uint32_t, k)};
            if (id_map_get(&set->followed, thread.tid) == NO_ID)
                g_array_append_val(threads, thread);
        }
    }
    return threads;
}

static bool file_limit_check(const struct event_set *set, size_t new_threads, GError **error)
{
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    size_t threads = set->followed.count + new_threads, rings = set->rings->rings.count;
    size_t cpus = set->rings->rings.items[rings - 1].cpu + 1;
    size_t needed = set->events.count + (new_threads + 1) * rings + OTHER_FILES;
    return needed <= limit.rlim_cur ||
           fail_with(error,
                     "%zu threads on %zu CPUs need %zu open files, and the limit is %ju; use "
                     "--cgroup, which needs none for each thread, or raise `ulimit -Hn`",
                     threads, cpus, needed, (uintmax_t)limit.rlim_cur);
}

static bool thread_follow(struct event_set *set, const struct scope *scope,
                          struct found_thread thread, GError **error)
{
    *id_map_place(&set->followed, thread.tid) = 0;
    const struct perf_ring *failed = target_follow(set, (int)thread.tid);
    int cause = errno;
    if (!failed || proc_thread_read(thread.pid, thread.tid).has_exited)
        return true;
    if (failed == set->rings->rings.items && cause == EACCES && !scope_names(scope, thread.pid)) {
        set->hidden_count += thread.tid == thread.pid;
        return true;
    }
    errno = cause;
    return fail_open(set, failed, error);
}

static bool threads_follow(struct event_set *set, const struct scope *scope, GError **error)
{
    for (unsigned pass = 0, whole = 0; pass < MOST_PASSES && whole < WHOLE_PASSES; pass++) {
        g_autoptr(GArray) threads = new_threads_list(set, scope);
        if (!file_limit_check(set, threads->len, whole == 0 ? error : NULL))
            return whole > 0;
        unsigned missed_before = set->missed_count;
        // The newest first, since they are the likeliest to start another and exit.
        for (unsigned i = threads->len; i-- > 0;) {
            if (!thread_follow(set, scope, g_array_index(threads, struct found_thread, i), error))
                return false;
        }
        whole += set->missed_count == missed_before;
    }
    return true;
}

static bool events_connect_from(const struct event_set *set, size_t first)
{
    for (size_t i = first; i < set->events.count; i++) {
        if (!perf_ring_connect(set->events.items[i].ring, set->events.items[i].fd))
            return false;
    }
    return true;
}

static bool scope_follow(struct event_set *set, const struct scope *scope, GError **error)
{
    if (scope_is_cpu_wide(scope->kind))
        return cpus_follow(set, scope, error);
    if (scope->kind == SCOPE_PROCESSES)
        return threads_follow(set, scope, error);
    const struct perf_ring *failed = target_follow(set, (int)scope->command_pid);
    return !failed || fail_open(set, failed, error);
}

bool event_set_open(struct event_set *set, const struct ring_set *rings, const struct scope *scope,
                    GError **error)
{
    *set = (struct event_set){rings};
    if (!scope_follow(set, scope, error))
        return false;
    set->opened_ns = clock_now_ns();
    return events_connect_from(set, 0) || fail_errno(error, "cannot connect a perf event");
}

// A thread that was inside clone when its events were opened passes none of them to that child,
// which may show in /proc only after our last look.
void event_set_note_fork(struct event_set *set, const struct perf_record *fork)
{
    if (fork->time_ns > set->opened_ns + NS_PER_SECOND ||
        id_map_get(&set->followed, fork->parent.tid) != 0)
        return;
    *id_map_place(&set->followed, fork->parent.tid) = 1;
    size_t first = set->events.count;
    if (id_map_get(&set->followed, fork->tid) == NO_ID && file_limit_check(set, 1, NULL)) {
        *id_map_place(&set->followed, fork->tid) = 1;
        target_follow(set, (int)fork->tid);
        events_connect_from(set, first);
    }
}

int64_t event_set_cpu_ns(const struct event_set *set)
{
    int64_t total_ns = 0;
    for (size_t i = 0; i < set->events.count; i++) {
        int64_t count;
        struct open_event event = set->events.items[i];
        if (event.ring->settings.kind == RING_CPU &&
            read(event.fd, &count, sizeof count) == sizeof count)
            total_ns += count;
    }
    return total_ns;
}

void event_set_disable(const struct event_set *set)
{
    for (size_t i = 0; i < set->events.count; i++)
        ioctl(set->events.items[i].fd, PERF_EVENT_IOC_DISABLE, 0);
}
