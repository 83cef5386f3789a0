#include "record/probes/calls.h"

#include "record/kernel/tracepoint.h"
#include "record/probes/call_effects.h"
#include "record/probes/call_queue.h"
#include "record/probes/standing_call.h"
#include "record/target/proc_files.h"

#include <sys/syscall.h>

struct calling_process {
    struct descriptor_table descriptors;
    GHashTable *calls;    // struct call by tid
    GHashTable *standing; // struct standing_call by tid, until the thread's first entry or exit
    uint64_t heap_break;
};

struct calls {
    uint32_t recorded;
    GHashTable *processes; // by pid
    struct socket_peers peers;
    struct call_queue queue;
    int64_t time_ns; // that the samples have reached
};

static void call_free(void *call)
{
    call_deinit(call);
    g_free(call);
}

static void process_free(void *pointer)
{
    struct calling_process *process = pointer;
    g_hash_table_unref(process->calls);
    g_hash_table_unref(process->standing);
    descriptor_table_deinit(&process->descriptors);
    g_free(process);
}

static struct calling_process *process_find(const struct calls *calls, uint32_t pid)
{
    return g_hash_table_lookup(calls->processes, &pid);
}

static struct calling_process *process_add(struct calls *calls, uint32_t pid)
{
    struct calling_process *process = g_new0(struct calling_process, 1);
    descriptor_table_init(&process->descriptors, pid, calls->queue.peers);
    process->calls = g_hash_table_new_full(g_int_hash, g_int_equal, g_free, call_free);
    process->standing =
        g_hash_table_new_full(g_int_hash, g_int_equal, g_free, (GDestroyNotify)standing_call_free);
    g_hash_table_replace(calls->processes, &process->descriptors.pid, process);
    return process;
}

static struct call *call_get(struct calling_process *process, uint32_t tid)
{
    struct call *call = g_hash_table_lookup(process->calls, &tid);
    if (!call) {
        call = g_new0(struct call, 1);
        g_hash_table_insert(process->calls, g_memdup2(&tid, sizeof tid), call);
    }
    return call;
}

struct calls *calls_new(uint32_t recorded, struct probe_output *output)
{
    struct calls *calls = g_new0(struct calls, 1);
    calls->recorded = recorded;
    calls->processes = g_hash_table_new_full(g_int_hash, g_int_equal, NULL, process_free);
    calls->queue = (struct call_queue){recorded, output,
                                       recorded & RECORDED_NETWORK_IO ? &calls->peers : NULL};
    return calls;
}

static struct call_request request_read(const struct listed_probe *probe, struct bytes raw)
{
    struct call_request request = {tracepoint_number(&probe->format, "id", raw)};
    struct cursor in = cursor_over(tracepoint_bytes(&probe->format, "args", raw));
    for (size_t i = 0; i < CALL_ARGUMENTS; i++)
        request.arguments[i] = cursor_u64(&in);
    return request;
}

static void call_begin(struct calls *calls, struct calling_process *process, struct call *call,
                       struct place place, struct call_request request)
{
    if (call->place.process) { // its exit was lost, which we are told only later
        call_clear(call);
        descriptor_table_forget(&process->descriptors);
    }
    g_hash_table_remove(process->standing, &place.tid);
    call->place = place;
    live_process_ref(place.process);
    call->start_ns = place.time_ns;
    call->request = request;
    call->kind = call_kind_of(request.number);
    call_effects_begin(call, &process->descriptors, calls->recorded);
}

static void call_end(struct calls *calls, struct calling_process *process, struct call *call,
                     int64_t time_ns)
{
    call->place.time_ns = MAX(time_ns, call->start_ns);
    if (call->request.number == SYS_brk) {
        call->old_break = process->heap_break;
        process->heap_break = (uint64_t)call->result;
    }
    call_effects_end(call, &process->descriptors, calls->recorded);
    call_queue_add(&calls->queue, call);
    call_clear(call);
}

static void exit_take(struct calls *calls, struct calling_process *process, struct call *call,
                      struct place place, uint64_t number, int64_t result)
{
    int64_t time_ns = place.time_ns;
    struct standing_call *standing = g_hash_table_lookup(process->standing, &place.tid);
    if (standing) {
        standing_call_resume(standing, number, place, call);
        g_hash_table_remove(process->standing, &place.tid);
    }
    // It returns as the code that the signal interrupted, with no number and no result.
    if (call->place.process && call->request.number == SYS_rt_sigreturn) {
        call_end(calls, process, call, time_ns);
    } else if (call->place.process && call->request.number == number) {
        call->result = result;
        call_end(calls, process, call, time_ns);
    } else { // it began before we came, or its entry was lost
        if (call->place.process || (call_kind_of(number).action == CALL_TABLE && result >= 0))
            descriptor_table_forget(&process->descriptors);
        call_clear(call);
    }
}

// The text is the last field.
static void path_take(struct call *call, const struct tracepoint_format *format, struct bytes raw)
{
    struct bytes text =
        tracepoint_field_bytes(&format->fields.items[format->fields.count - 1], raw);
    g_free(call->path);
    call->path = g_strndup((const char *)text.data, text.size);
    call->path_address =
        tracepoint_number(format, "filename", raw) ?: tracepoint_number(format, "pathname", raw);
}

static void socket_take(struct call *call, const struct listed_probe *probe, struct bytes raw)
{
    const struct tracepoint_format *format = &probe->format;
    if (!call->place.process || tracepoint_read((struct tracepoint){0}, raw).is_in_interrupt)
        return;
    if (probe->role == ROLE_CALL_PEER) {
        call_learn_peer(call, peer_spell(tracepoint_bytes(format, "daddr_v6", raw),
                                         (uint16_t)tracepoint_number(format, "dport", raw)));
        return;
    }
    const char *protocol = socket_protocol((int)tracepoint_number(format, "family", raw), 0,
                                           (int)tracepoint_number(format, "protocol", raw));
    call_learn_socket(call, protocol, (int32_t)tracepoint_number(format, "ret", raw));
}

void calls_take(struct calls *calls, const struct listed_probe *probe, struct place place,
                const struct perf_record *sample)
{
    if (!sample->sample.has_registers && sample->sample.ip != 0) {
        warnings_add(&calls->queue.output->recording->warnings,
                     "The system calls and I/O of %s are not recorded: it is a 32-bit program.",
                     place.process->name);
        return;
    }
    calls->time_ns = MAX(calls->time_ns, place.time_ns);
    uint32_t pid = place.process->pid;
    struct calling_process *process = process_find(calls, pid) ?: process_add(calls, pid);
    struct call *call = call_get(process, place.tid);
    struct bytes raw = sample->text;
    if (probe->role == ROLE_CALL_ENTRY) {
        call_begin(calls, process, call, place, request_read(probe, raw));
    } else if (probe->role == ROLE_CALL_EXIT) {
        exit_take(calls, process, call, place, tracepoint_number(&probe->format, "id", raw),
                  (int64_t)tracepoint_number(&probe->format, "ret", raw));
    } else if (probe->role == ROLE_CALL_STACK) {
        call->stack_request = request_read(probe, raw);
        call_keep_sample(call, sample);
    } else if (probe->role == ROLE_CALL_PATH) {
        path_take(call, &probe->format, raw);
    } else {
        socket_take(call, probe, raw);
    }
}

static void process_forget(void *pid G_GNUC_UNUSED, void *pointer, void *state G_GNUC_UNUSED)
{
    struct calling_process *process = pointer;
    descriptor_table_forget(&process->descriptors);
    g_hash_table_remove_all(process->calls);
    g_hash_table_remove_all(process->standing);
    process->heap_break = 0;
}

void calls_forget(struct calls *calls)
{
    g_hash_table_foreach(calls->processes, process_forget, NULL);
}

void calls_advance(struct calls *calls, int64_t until_ns)
{
    calls->time_ns = MAX(calls->time_ns, until_ns);
    call_queue_advance(&calls->queue, until_ns, false);
}

void calls_adopt(struct calls *calls, uint32_t pid)
{
    if (!(calls->recorded & RECORDED_DESCRIPTORS) || process_find(calls, pid))
        return;
    struct calling_process *process = process_add(calls, pid);
    descriptor_table_adopt(&process->descriptors);
    g_autoptr(GArray) tids = proc_thread_ids(pid);
    for (size_t i = 0; calls->recorded & RECORDED_TRANSFERS && i < tids->len; i++) {
        uint32_t tid = g_array_index(tids, uint32_t, i);
        struct standing_call *standing = standing_call_read(&process->descriptors, tid);
        if (standing)
            g_hash_table_insert(process->standing, g_memdup2(&tid, sizeof tid), standing);
    }
}

void calls_fork(struct calls *calls, uint32_t parent_pid, uint32_t child_pid)
{
    struct calling_process *child = process_add(calls, child_pid);
    struct calling_process *parent = process_find(calls, parent_pid);
    if (parent && parent != child) {
        child->heap_break = parent->heap_break;
        descriptor_table_inherit(&child->descriptors, &parent->descriptors, calls->time_ns);
    }
}

// The call in which a thread ends, such as exit or execve, does not return to it.
static void call_cut(struct calls *calls, struct calling_process *process, struct call *call,
                     int64_t time_ns)
{
    uint64_t number = call->request.number;
    call->is_unfinished = number != SYS_exit && number != SYS_exit_group && number != SYS_execve &&
                          number != SYS_execveat;
    if (call->place.process)
        call_end(calls, process, call, time_ns);
}

static void process_cut(struct calls *calls, struct calling_process *process, int64_t time_ns)
{
    GHashTableIter threads;
    g_hash_table_iter_init(&threads, process->calls);
    for (struct call *call; g_hash_table_iter_next(&threads, NULL, (void **)&call);)
        call_cut(calls, process, call, time_ns);
    g_hash_table_remove_all(process->calls);
    g_hash_table_remove_all(process->standing);
}

void calls_exec(struct calls *calls, uint32_t pid, int64_t time_ns)
{
    struct calling_process *process = process_find(calls, pid);
    if (!process)
        return;
    process_cut(calls, process, time_ns);
    process->heap_break = 0;
    descriptor_table_exec(&process->descriptors, time_ns);
}

void calls_end_thread(struct calls *calls, struct place place)
{
    struct calling_process *process = process_find(calls, place.process->pid);
    struct call *call = process ? g_hash_table_lookup(process->calls, &place.tid) : NULL;
    if (process)
        g_hash_table_remove(process->standing, &place.tid);
    if (call) {
        call_cut(calls, process, call, place.time_ns);
        g_hash_table_remove(process->calls, &place.tid);
    }
}

void calls_end_process(struct calls *calls, uint32_t pid)
{
    g_hash_table_remove(calls->processes, &pid);
}

void calls_free(struct calls *calls)
{
    GHashTableIter processes;
    g_hash_table_iter_init(&processes, calls->processes);
    for (struct calling_process *process;
         g_hash_table_iter_next(&processes, NULL, (void **)&process);)
        process_cut(calls, process, calls->time_ns);
    call_queue_advance(&calls->queue, calls->time_ns, true);
    g_hash_table_unref(calls->processes);
    socket_peers_deinit(&calls->peers);
    g_free(calls);
}
