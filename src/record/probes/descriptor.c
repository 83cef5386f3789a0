#include "record/probes/descriptor.h"

#include "record/clock.h"

#include <limits.h>

struct descriptor *descriptor_new(uint32_t pid, struct descriptor_facts facts,
                                  enum descriptor_state state)
{
    struct descriptor *descriptor = g_rc_box_new(struct descriptor);
    *descriptor = (struct descriptor){facts, state, pid};
    return descriptor;
}

struct descriptor *descriptor_ref(struct descriptor *descriptor)
{
    return descriptor ? g_rc_box_acquire(descriptor) : NULL;
}

static void descriptor_clear(void *pointer)
{
    struct descriptor *descriptor = pointer;
    g_free(descriptor->facts.name);
    g_free(descriptor->answer.name);
    g_free(descriptor->relative_path);
    descriptor_unref(descriptor->directory);
}

void descriptor_unref(struct descriptor *descriptor)
{
    if (descriptor)
        g_rc_box_release_full(descriptor, descriptor_clear);
}

// ".." stays, since what precedes it may be a symbolic link.
static char *path_join(const char *directory, const char *path)
{
    GString *joined = g_string_new(strcmp(directory, "/") == 0 ? "" : directory);
    for (const char *part = path; *(part += strspn(part, "/"));) {
        size_t size = strcspn(part, "/");
        if (size != 1 || *part != '.')
            g_string_append_len(g_string_append_c(joined, '/'), part, (gssize)size);
        part += size;
    }
    if (joined->len == 0)
        g_string_append_c(joined, '/');
    return g_string_free(joined, FALSE);
}

static void path_set(struct descriptor *descriptor, const char *directory, struct given_path path)
{
    // Calls that go up and down without end would make a path without end.
    if (directory && strlen(directory) > PATH_MAX)
        directory = NULL;
    g_free(descriptor->facts.name);
    descriptor->facts.name = path_join(directory ?: PATH_GAP, path.text);
    bool is_whole = directory && path.is_whole;
    const char *name = descriptor->facts.name;
    enum descriptor_kind kind =
        is_whole ? proc_path_kind(descriptor->pid, name) : DESCRIPTOR_UNKNOWN;
    bool is_device = g_str_has_prefix(name, "/dev/") && !g_str_has_prefix(name, "/dev/shm/");
    descriptor->is_kind_guessed = kind == DESCRIPTOR_UNKNOWN;
    descriptor->facts.kind = kind ?: is_device ? DESCRIPTOR_OTHER : DESCRIPTOR_FILE;
    if (is_whole)
        descriptor->state = DESCRIPTOR_KNOWN;
}

static const char *directory_path(const struct descriptor *directory)
{
    return directory && directory->state == DESCRIPTOR_KNOWN &&
                   directory->facts.kind == DESCRIPTOR_FILE
               ? directory->facts.name
               : NULL;
}

struct descriptor *descriptor_of_path(uint32_t pid, struct descriptor *directory,
                                      struct given_path path)
{
    struct descriptor *descriptor =
        descriptor_new(pid, (struct descriptor_facts){DESCRIPTOR_FILE}, DESCRIPTOR_UNASKED);
    descriptor->is_kind_guessed = true;
    if (!path.text)
        return descriptor;
    bool is_absolute = *path.text == '/';
    path_set(descriptor, is_absolute ? "/" : directory_path(directory), path);
    if (!is_absolute && path.is_whole && directory && directory->state == DESCRIPTOR_ASKED &&
        !directory->directory) {
        descriptor->directory = descriptor_ref(directory);
        descriptor->relative_path = g_strdup(path.text);
    }
    return descriptor;
}

struct descriptor *descriptor_share(struct descriptor *descriptor, uint32_t pid)
{
    if (descriptor->state == DESCRIPTOR_KNOWN)
        return descriptor_ref(descriptor);
    struct descriptor *copy = descriptor_new(pid, descriptor->facts, DESCRIPTOR_UNASKED);
    copy->facts.name = g_strdup(descriptor->facts.name);
    copy->directory = descriptor_ref(descriptor->directory);
    copy->relative_path = g_strdup(descriptor->relative_path);
    return copy;
}

static bool is_of(const struct descriptor_facts *facts, const char *protocol)
{
    return g_strcmp0(facts->protocol, protocol) == 0;
}

void descriptor_ask(struct descriptor *descriptor, int fd, struct socket_peers *peers)
{
    if (descriptor->state != DESCRIPTOR_UNASKED)
        return;
    struct descriptor_facts *answer = &descriptor->answer;
    *answer = proc_descriptor_read(descriptor->pid, fd);
    if (peers && is_of(answer, PROTOCOL_UDP)) // it can be connected again
        answer->name = socket_peers_find(peers, descriptor->pid, PROTOCOL_UDP, answer->inode);
    descriptor->asked_ns = clock_now_ns();
    descriptor->state = DESCRIPTOR_ASKED;
}

static int64_t own_ready_ns(const struct descriptor *descriptor)
{
    return descriptor && descriptor->state == DESCRIPTOR_ASKED ? descriptor->asked_ns : 0;
}

int64_t descriptor_ready_ns(const struct descriptor *descriptor)
{
    return descriptor ? MAX(own_ready_ns(descriptor), own_ready_ns(descriptor->directory)) : 0;
}

static void answer_believe(struct descriptor *descriptor, int64_t time_ns,
                           struct socket_peers *peers)
{
    if (descriptor->state != DESCRIPTOR_ASKED || time_ns < descriptor->asked_ns)
        return;
    descriptor->state = DESCRIPTOR_GIVEN_UP;
    if (descriptor->answer.kind == DESCRIPTOR_UNKNOWN)
        return;
    struct descriptor_facts *facts = &descriptor->facts;
    descriptor_learn(descriptor, descriptor->answer);
    descriptor->answer.name = NULL;
    // Only now, because by now the samples have named the peers of most.
    if (peers && is_of(facts, PROTOCOL_TCP))
        facts->name = socket_peers_find(peers, descriptor->pid, PROTOCOL_TCP, facts->inode);
}

void descriptor_settle(struct descriptor *descriptor, int64_t time_ns, struct socket_peers *peers)
{
    answer_believe(descriptor, time_ns, peers);
    struct descriptor *directory = descriptor->directory;
    if (!directory)
        return;
    answer_believe(directory, time_ns, peers);
    if (directory->state == DESCRIPTOR_ASKED)
        return;
    if (descriptor->state != DESCRIPTOR_KNOWN)
        path_set(descriptor, directory_path(directory),
                 (struct given_path){descriptor->relative_path, true});
    g_clear_pointer(&descriptor->directory, descriptor_unref);
}

void descriptor_learn(struct descriptor *descriptor, struct descriptor_facts facts)
{
    g_free(descriptor->facts.name);
    descriptor->facts = facts;
    descriptor->state = DESCRIPTOR_KNOWN;
}

void descriptor_close(struct descriptor *descriptor, int64_t time_ns, struct socket_peers *peers)
{
    descriptor_settle(descriptor, time_ns, peers);
    if (descriptor->state != DESCRIPTOR_KNOWN)
        descriptor->state = DESCRIPTOR_GIVEN_UP;
}

void descriptor_doubt(struct descriptor *descriptor)
{
    if (descriptor->state != DESCRIPTOR_ASKED)
        return;
    descriptor->state = DESCRIPTOR_GIVEN_UP;
    if (descriptor->facts.kind == DESCRIPTOR_UNKNOWN) // or a flood would count as no I/O at all
        descriptor->facts.kind = descriptor->answer.kind;
}
