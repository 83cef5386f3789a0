#include "record/probes/descriptor_table.h"

#include <fcntl.h>

enum {
    ADOPTED_LIMIT = 1024 // the others are asked about when they are used
};

struct slot {
    int fd;
    bool survives_exec; // false if that is not known
    struct descriptor *descriptor;
};

static void slot_free(void *pointer)
{
    struct slot *slot = pointer;
    descriptor_unref(slot->descriptor);
    g_free(slot);
}

static GHashTableIter slots_begin(struct descriptor_table *table)
{
    GHashTableIter slots;
    g_hash_table_iter_init(&slots, table->slots);
    return slots;
}

static struct slot *slots_next(GHashTableIter *slots)
{
    void *slot;
    return g_hash_table_iter_next(slots, NULL, &slot) ? slot : NULL;
}

void descriptor_table_init(struct descriptor_table *table, uint32_t pid, struct socket_peers *peers)
{
    *table = (struct descriptor_table){
        pid, g_hash_table_new_full(g_int_hash, g_int_equal, NULL, slot_free), peers};
}

void descriptor_table_deinit(struct descriptor_table *table)
{
    g_hash_table_unref(table->slots);
}

static bool is_followed(const struct descriptor_table *table, int fd)
{
    return fd == AT_FDCWD ? !table->has_split_directory : fd >= 0 && !table->has_split_numbers;
}

void descriptor_table_set(struct descriptor_table *table, int fd, struct descriptor *descriptor,
                          bool survives_exec, int64_t time_ns)
{
    struct slot *old = g_hash_table_lookup(table->slots, &fd);
    if (old) {
        descriptor_close(old->descriptor, time_ns, table->peers);
        g_hash_table_remove(table->slots, &fd);
    }
    if (!descriptor || !is_followed(table, fd)) {
        descriptor_unref(descriptor);
        return;
    }
    struct slot *slot = g_new(struct slot, 1);
    *slot = (struct slot){fd, survives_exec || fd == AT_FDCWD, descriptor};
    g_hash_table_insert(table->slots, &slot->fd, slot);
}

struct descriptor *descriptor_table_find(struct descriptor_table *table, int fd, int64_t time_ns)
{
    struct slot *slot = g_hash_table_lookup(table->slots, &fd);
    if (!slot)
        return NULL;
    descriptor_settle(slot->descriptor, time_ns, table->peers);
    return descriptor_ref(slot->descriptor);
}

struct descriptor *descriptor_table_use(struct descriptor_table *table, int fd, int64_t time_ns)
{
    struct descriptor *descriptor = descriptor_table_find(table, fd, time_ns);
    if (!descriptor) {
        descriptor =
            descriptor_new(table->pid, (struct descriptor_facts){DESCRIPTOR_UNKNOWN},
                           is_followed(table, fd) ? DESCRIPTOR_UNASKED : DESCRIPTOR_GIVEN_UP);
        descriptor_table_set(table, fd, descriptor_ref(descriptor), false, time_ns);
    }
    descriptor_ask(descriptor, fd, table->peers);
    return descriptor;
}

void descriptor_table_adopt(struct descriptor_table *table)
{
    descriptor_unref(descriptor_table_use(table, AT_FDCWD, 0));
    g_autofree char *path = g_strdup_printf("/proc/%u/fd", table->pid);
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    const char *name;
    for (unsigned i = 0; folder && i < ADOPTED_LIMIT && (name = g_dir_read_name(folder)); i++) {
        int fd = (int)g_ascii_strtoll(name, NULL, 10);
        // In this order, a close between the two is one that spoils the answer.
        bool survives_exec = proc_descriptor_survives_exec(table->pid, fd);
        descriptor_unref(descriptor_table_use(table, fd, 0));
        descriptor_table_flag(table, fd, fd, survives_exec);
    }
}

void descriptor_table_inherit(struct descriptor_table *table, struct descriptor_table *parent,
                              int64_t time_ns)
{
    GHashTableIter slots = slots_begin(parent);
    for (struct slot *slot; (slot = slots_next(&slots));) {
        // Without the peers: only a socket that is used is worth reading the lists for.
        if (slot->descriptor->answer.kind != DESCRIPTOR_SOCKET)
            descriptor_settle(slot->descriptor, time_ns, NULL);
        descriptor_table_set(table, slot->fd, descriptor_share(slot->descriptor, table->pid),
                             slot->survives_exec, time_ns);
    }
}

void descriptor_table_exec(struct descriptor_table *table, int64_t time_ns)
{
    table->has_split_directory = table->has_split_numbers = false;
    GHashTableIter slots = slots_begin(table);
    for (struct slot *slot; (slot = slots_next(&slots));) {
        if (!slot->survives_exec) {
            descriptor_close(slot->descriptor, time_ns, NULL);
            g_hash_table_iter_remove(&slots);
        }
    }
}

void descriptor_table_forget(struct descriptor_table *table)
{
    GHashTableIter slots = slots_begin(table);
    for (struct slot *slot; (slot = slots_next(&slots));) {
        descriptor_doubt(slot->descriptor);
        g_hash_table_iter_remove(&slots);
    }
}

static bool is_within(const struct slot *slot, uint32_t first, uint32_t last)
{
    return slot->fd >= 0 && (uint32_t)slot->fd >= first && (uint32_t)slot->fd <= last;
}

void descriptor_table_close(struct descriptor_table *table, uint32_t first, uint32_t last,
                            int64_t time_ns)
{
    if (first == last) {
        if ((int)first >= 0)
            descriptor_table_set(table, (int)first, NULL, false, time_ns);
        return;
    }
    GHashTableIter slots = slots_begin(table);
    for (struct slot *slot; (slot = slots_next(&slots));) {
        if (is_within(slot, first, last)) {
            descriptor_close(slot->descriptor, time_ns, NULL);
            g_hash_table_iter_remove(&slots);
        }
    }
}

void descriptor_table_flag(struct descriptor_table *table, uint32_t first, uint32_t last,
                           bool survives_exec)
{
    if (first == last) {
        struct slot *slot = g_hash_table_lookup(table->slots, &first);
        if (slot && slot->fd >= 0)
            slot->survives_exec = survives_exec;
        return;
    }
    GHashTableIter slots = slots_begin(table);
    for (struct slot *slot; (slot = slots_next(&slots));) {
        if (is_within(slot, first, last))
            slot->survives_exec = survives_exec;
    }
}

bool descriptor_table_survives_exec(const struct descriptor_table *table, int fd)
{
    const struct slot *slot = g_hash_table_lookup(table->slots, &fd);
    return slot && slot->survives_exec;
}
