#include "record/probes/call_events.h"

#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

struct ended_call {
    const struct call *call;
    uint32_t recorded;
    struct probe_output *output;
    const char *name, *error;
    uint64_t duration_ns;
};

static void event_write(const struct ended_call *ended, uint32_t id, const void *fields)
{
    // The kernel's frames would only show the way into every call.
    const struct perf_record *sample = call_sample(ended->call);
    struct perf_record user_side = sample ? unwinder_user_side(sample) : (struct perf_record){0};
    probe_output_write(ended->output, ended->call->place, id, fields, sample ? &user_side : NULL);
}

static char *socket_spell(const struct call *call, const struct descriptor_facts *facts)
{
    uint64_t address = call->request.number == SYS_sendto ? call_argument(call, 5) : 0;
    g_autofree char *peer = address != 0 && g_strcmp0(facts->protocol, PROTOCOL_TCP) != 0
                                ? peer_of_sockaddr(call_memory(call, address))
                                : g_strdup(facts->name);
    return peer ? g_strdup_printf("%s %s", facts->protocol ?: "IP", peer)
                : g_strdup(facts->protocol);
}

// Which of the recorded kinds of I/O a call is on this descriptor, if any.
static uint32_t transfer_source(const struct ended_call *ended, const struct descriptor *descriptor)
{
    // What a runtime sends us would be most of its traffic.
    if (!descriptor || descriptor->is_diagnostic)
        return 0;
    enum descriptor_kind kind = descriptor->facts.kind;
    enum call_action action = ended->call->kind.action;
    if (kind == DESCRIPTOR_UNKNOWN && action != CALL_TRANSFER && !*ended->error)
        kind = action == CALL_SOCKET_TRANSFER ? DESCRIPTOR_SOCKET : DESCRIPTOR_FILE;
    if (kind == DESCRIPTOR_FILE && action != CALL_SOCKET_TRANSFER)
        return ended->recorded & RECORDED_FILE_IO;
    return kind == DESCRIPTOR_SOCKET && (action == CALL_TRANSFER || action == CALL_SOCKET_TRANSFER)
               ? ended->recorded & RECORDED_NETWORK_IO
               : 0;
}

static uint64_t bytes_moved(const struct ended_call *ended)
{
    const struct call *call = ended->call;
    if (*ended->error || call->kind.action == CALL_OPEN ||
        call_argument(call, call->kind.flags) & MSG_PEEK)
        return 0;
    if (call->kind.counts_messages && !call->has_socket_bytes && call->result > 0)
        warnings_add(&ended->output->recording->warnings,
                     "network-io lacks the bytes of sendmmsg and recvmmsg, which need Linux 6.3.");
    return call->kind.counts_messages ? call->socket_bytes : (uint64_t)call->result;
}

static void transfer_write(const struct ended_call *ended, const struct descriptor *descriptor,
                           bool is_outward, uint64_t duration_ns)
{
    uint32_t source = transfer_source(ended, descriptor);
    if (source == 0)
        return;
    const struct call *call = ended->call;
    bool is_file = source == RECORDED_FILE_IO;
    g_autofree char *peer = is_file ? NULL : socket_spell(call, &descriptor->facts);
    const char *operation = call->kind.action == CALL_OPEN   ? "Open"
                            : call->kind.action == CALL_SYNC ? "Sync"
                            : is_file                        ? (is_outward ? "Write" : "Read")
                                                             : (is_outward ? "Send" : "Receive");
    event_write(ended, is_file ? PERFGLASS_FILE_IO : PERFGLASS_NETWORK_IO,
                &(struct perfglass_transfer_fields){
                    .Operation = probe_text(operation),
                    .Target = probe_text(is_file ? descriptor->facts.name : peer),
                    .Bytes.number = bytes_moved(ended),
                    .DurationNs.number = duration_ns,
                    .Call = probe_text(ended->name),
                    .Error = probe_text(ended->error),
                    .Unfinished.number = call->is_unfinished,
                });
}

static void transfers_write(const struct ended_call *ended)
{
    const struct call *call = ended->call;
    // A copy's time counts once in each source.
    bool is_copy = transfer_source(ended, call->from) == transfer_source(ended, call->to);
    if (call->kind.action != CALL_OPEN)
        transfer_write(ended, call->from, false, is_copy ? 0 : ended->duration_ns);
    transfer_write(ended, call->to, true, ended->duration_ns);
}

static uint64_t whole_pages(uint64_t bytes)
{
    uint64_t page_bytes = (uint64_t)getpagesize();
    return (bytes + page_bytes - 1) / page_bytes * page_bytes;
}

static void mapping_write(const struct ended_call *ended)
{
    const struct call *call = ended->call;
    uint64_t number = call->request.number, flags = call_argument(call, call->kind.flags);
    uint64_t address = (uint64_t)call->result, before = 0, after = 0;
    const char *kind;
    if (number == SYS_mmap) {
        after = call_argument(call, 2);
        kind = call_argument(call, 3) == PROT_NONE ? "Reserved"
               : flags & MAP_ANONYMOUS             ? "Anonymous"
                                                   : "File";
    } else if (number == SYS_munmap) {
        address = call_argument(call, 1), before = call_argument(call, 2), kind = "Unmapped";
    } else if (number == SYS_mremap) {
        before = flags & MREMAP_DONTUNMAP ? 0 : call_argument(call, 2);
        after = call_argument(call, 3), kind = "Resized";
    } else {
        before = call->old_break ?: address, after = address, kind = "Heap";
    }
    before = whole_pages(before), after = whole_pages(after);
    if (before == after)
        return;
    event_write(ended, PERFGLASS_MAPPING,
                &(struct perfglass_mapping_fields){
                    .Kind = probe_text(kind),
                    .Path = probe_text(call->from ? call->from->facts.name : NULL),
                    .Address.number = address,
                    .MappedBytes.number = after - MIN(before, after),
                    .UnmappedBytes.number = before - MIN(before, after),
                    .Call = probe_text(ended->name),
                });
}

void call_events_write(const struct call *call, uint32_t recorded, struct probe_output *output)
{
    name_room name, error;
    struct ended_call ended = {call,
                               recorded,
                               output,
                               call_name(call->request.number, name),
                               call_error_name(call_error(call), error),
                               (uint64_t)MAX(call->place.time_ns - call->start_ns, 0)};
    if (recorded & RECORDED_SYSCALLS) {
        event_write(&ended, PERFGLASS_SYSCALL,
                    &(struct perfglass_syscall_fields){
                        .Call = probe_text(ended.name),
                        .Result.number = *ended.error ? 0 : (uint64_t)call->result,
                        .DurationNs.number = ended.duration_ns,
                        .Error = probe_text(ended.error),
                        .Unfinished.number = call->is_unfinished,
                    });
    }
    enum call_action action = call->kind.action;
    if (action == CALL_MEMORY) {
        if (recorded & RECORDED_MMAP && !*ended.error && !call->is_unfinished)
            mapping_write(&ended);
    } else if (action != CALL_OTHER && action <= CALL_OPEN) {
        transfers_write(&ended);
    }
}
