#include "analysis/kernel/work_frames.h"

#include "model/recorded.h"

static void frame_add(struct work_frames *frames, struct stack_table *table, const char *label,
                      const char *text)
{
    g_autofree char *name = g_strconcat(label, *text ? text : "(unknown)", NULL);
    frames->frames[frames->count++] = stack_table_label(table, name);
}

// A server's clients differ in their ports, so "TCP 10.0.0.1:80" is under its host.
static void peer_add(struct work_frames *frames, struct stack_table *table, const char *peer)
{
    const char *host = strchr(peer, ' '), *port = strrchr(peer, ':');
    if (host && port && host < port) {
        g_autofree char *name = g_strndup(host + 1, port - host - 1);
        frame_add(frames, table, "Host: ", name);
    }
    frame_add(frames, table, "Socket: ", peer);
}

struct work_frames work_frames_make(struct stack_table *table, uint32_t topic,
                                    struct work_words words)
{
    struct work_frames frames = {0};
    if (*words.error)
        frame_add(&frames, table, "Error: ", words.error);
    switch (topic) {
    case RECORDED_FILE_IO:
        frame_add(&frames, table, "I/O: ", words.operation);
        frame_add(&frames, table, "File: ", words.subject);
        break;
    case RECORDED_NETWORK_IO:
        frame_add(&frames, table, "I/O: ", words.operation);
        peer_add(&frames, table, words.subject);
        break;
    case RECORDED_DISK_IO:
        frame_add(&frames, table, "I/O: ", words.operation);
        frame_add(&frames, table, "Disk: ", words.subject);
        break;
    case RECORDED_MMAP:
    case RECORDED_PAGE_FAULTS:
        frame_add(&frames, table,
                  topic == RECORDED_MMAP ? "Mapping: " : "Fault: ", words.operation);
        if (*words.subject)
            frame_add(&frames, table, "File: ", words.subject);
        break;
    case RECORDED_SYSCALLS:
        frame_add(&frames, table, "Syscall: ", words.subject);
        break;
    default: // a counter's sample ends in the code, as a CPU sample does
        break;
    }
    return frames;
}
