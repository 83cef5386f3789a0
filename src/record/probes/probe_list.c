#include "record/probes/probe_list.h"

#include "model/recorded.h"
#include "record/probes/call_kinds.h"
#include "record/probes/counters.h"

// Beyond its copy, a stack follows the frame pointers. A larger copy fills the rings sooner.
enum {
    FAULT_STACK_BYTES = 8 << 10,
    STACK_BYTES = 16 << 10,
    OPEN_STACK_BYTES = 24 << 10, // the path is often in it
};

void probe_list_deinit(struct probe_list *list)
{
    for (size_t i = 0; i < list->probes.count; i++)
        tracepoint_format_deinit(&list->probes.items[i].format);
    vector_deinit(&list->probes);
    arena_deinit(&list->arena);
}

static bool event_add(struct probe_list *list, struct listed_probe listed, const char *wish,
                      GError **error)
{
    vector_push(&list->probes, listed);
    return probe_check(&listed.probe, wish, error);
}

// Without a wish, it is left out where the kernel lacks it.
static bool tracepoint_add(struct probe_list *list, enum probe_role role, struct probe probe,
                           const char *wish, GError **error)
{
    struct listed_probe listed = {probe, role};
    if (!tracepoint_format_load(&listed.format, probe.name)) {
        tracepoint_format_deinit(&listed.format);
        return !wish || tracepoint_refuse(probe.name, wish, error);
    }
    listed.probe.type = PERF_TYPE_TRACEPOINT;
    listed.probe.config = listed.format.id;
    listed.probe.period = 1;
    return event_add(list, listed, wish ?: probe.name, error);
}

static bool faults_add(struct probe_list *list, GError **error)
{
    struct probe minor = {"page-faults",
                          PERF_TYPE_SOFTWARE,
                          PERF_COUNT_SW_PAGE_FAULTS_MIN,
                          1,
                          .stack_bytes = FAULT_STACK_BYTES,
                          .has_address = true};
    struct probe bare = minor, major = minor;
    minor.is_for_stacks = true;
    bare.stack_bytes = 0;
    major.config = PERF_COUNT_SW_PAGE_FAULTS_MAJ;
    return event_add(list, (struct listed_probe){minor, ROLE_MINOR_FAULT}, minor.name, error) &&
           event_add(list, (struct listed_probe){bare, ROLE_BARE_FAULT}, bare.name, error) &&
           event_add(list, (struct listed_probe){major, ROLE_MAJOR_FAULT}, major.name, error);
}

// Older kernels have these too, but without the text of the path.
static void paths_add(struct probe_list *list)
{
    static const struct probe probes[] = {
        {"syscalls:sys_enter_openat"},
        {"syscalls:sys_enter_open"},
        {"syscalls:sys_enter_openat2", .is_rare = true},
        {"syscalls:sys_enter_creat", .is_rare = true},
        {"syscalls:sys_enter_chdir", .is_rare = true},
    };
    g_auto(tracepoint_format) format = {0};
    if (!tracepoint_format_load(&format, probes[0].name) || format.fields.count == 0 ||
        !format.fields.items[format.fields.count - 1].is_text)
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(probes); i++)
        tracepoint_add(list, ROLE_CALL_PATH, probes[i], NULL, NULL);
}

static void sockets_add(struct probe_list *list)
{
    // To SYN_SENT in a connect, and to FIN_WAIT1 or LAST_ACK in a close.
    struct probe state = {"sock:inet_sock_set_state",
                          .filter = "newstate == 2 || newstate == 4 || newstate == 9"};
    tracepoint_add(list, ROLE_CALL_PEER, state, NULL, NULL);
    tracepoint_add(list, ROLE_CALL_PEER, (struct probe){"tcp:tcp_rcv_space_adjust"}, NULL, NULL);
    tracepoint_add(list, ROLE_CALL_SOCKET_BYTES, (struct probe){"sock:sock_send_length"}, NULL,
                   NULL);
    tracepoint_add(list, ROLE_CALL_SOCKET_BYTES, (struct probe){"sock:sock_recv_length"}, NULL,
                   NULL);
}

static bool calls_add(struct probe_list *list, GError **error)
{
    uint32_t recorded = list->recorded;
    g_autofree char *wish = g_strdelimit(recorded_spell(recorded & RECORDED_CALLS), " ", ',');
    const char *followed = call_filter(recorded, CALLS_FOLLOWED, &list->arena);
    struct probe entry = {"raw_syscalls:sys_enter", .filter = followed};
    struct probe exit = {"raw_syscalls:sys_exit", .filter = followed};
    struct probe stack = {entry.name, .stack_bytes = STACK_BYTES, .is_for_stacks = true,
                          .filter = call_filter(recorded, CALLS_WITH_STACKS, &list->arena)};
    if (!tracepoint_add(list, ROLE_CALL_ENTRY, entry, wish, error) ||
        !tracepoint_add(list, ROLE_CALL_EXIT, exit, wish, error) ||
        !tracepoint_add(list, ROLE_CALL_STACK, stack, wish, error))
        return false;
    if (recorded & RECORDED_NETWORK_IO)
        sockets_add(list);
    if (!(recorded & RECORDED_PATHS))
        return true;
    paths_add(list);
    stack.filter = call_filter(recorded, CALLS_WITH_PATHS, &list->arena);
    stack.stack_bytes = OPEN_STACK_BYTES;
    return tracepoint_add(list, ROLE_CALL_STACK, stack, wish, error);
}

// The first mention of a name counts.
static bool is_listed(const struct probe_list *list, const char *name)
{
    for (size_t i = 0; i < list->probes.count; i++) {
        if (strcmp(list->probes.items[i].probe.name, name) == 0)
            return true;
    }
    return false;
}

static bool counter_add(struct probe_list *list, const char *text, GError **error)
{
    g_autofree char *words = recorded_spell(RECORDED_KERNEL_SOURCES);
    g_auto(GStrv) sources = g_strsplit(words, " ", 0);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (char **source = sources; *source; source++)
        g_ptr_array_add(names, *source);
    struct listed_probe listed = {.role = ROLE_COUNTER};
    if (!counter_parse(text, names, &listed.probe, error))
        return false;
    listed.probe.stack_bytes = STACK_BYTES;
    list->recorded |= RECORDED_CPU_COUNTERS;
    return is_listed(list, listed.probe.name) || event_add(list, listed, listed.probe.name, error);
}

static bool name_add(struct probe_list *list, const char *name, GError **error)
{
    g_autofree char *lower = g_ascii_strdown(name, -1);
    uint32_t source = strchr(name, ' ') ? 0 : recorded_parse(lower) & RECORDED_KERNEL_SOURCES;
    list->recorded |= source;
    if (source)
        return true;
    if (!*name)
        return fail_usage(error, "--kernel-events has an empty name; --help lists the names");
    if (!strchr(name, ':'))
        return counter_add(list, name, error);
    struct probe probe = {arena_text(&list->arena, name), .stack_bytes = STACK_BYTES};
    return is_listed(list, name) || tracepoint_add(list, ROLE_TRACEPOINT, probe, name, error);
}

bool probe_list_parse(struct probe_list *list, const char *const *texts, GError **error)
{
    for (; *texts; texts++) {
        g_auto(GStrv) names = g_strsplit(**texts ? *texts : " ", ",", 0);
        for (char **name = names; *name; name++) {
            if (!name_add(list, g_strstrip(*name), error))
                return false;
        }
    }
    // Unlike a request's later events, this one comes in the thread that asked.
    struct probe disk = {"block:block_bio_queue", .stack_bytes = STACK_BYTES};
    return (!(list->recorded & RECORDED_PAGE_FAULTS) || faults_add(list, error)) &&
           (!(list->recorded & RECORDED_DISK_IO) ||
            tracepoint_add(list, ROLE_DISK, disk, "disk-io", error)) &&
           (!(list->recorded & RECORDED_CALLS) || calls_add(list, error));
}
