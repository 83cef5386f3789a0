// The descriptors of one process, as of the last sample. AT_FDCWD is its working directory.
//
// A number that is absent is one whose opening we did not see: of a pipe, say.
#pragma once

#include "record/probes/descriptor.h"

struct descriptor_table {
    uint32_t pid;
    GHashTable *slots;
    struct socket_peers *peers; // NULL if peers are not wanted
    // After an unshare(2), its threads may disagree on these.
    bool has_split_directory, has_split_numbers;
};

void descriptor_table_init(struct descriptor_table *table, uint32_t pid,
                           struct socket_peers *peers);
void descriptor_table_deinit(struct descriptor_table *table);

// Asks /proc about what is open now.
void descriptor_table_adopt(struct descriptor_table *table);

void descriptor_table_inherit(struct descriptor_table *table, struct descriptor_table *parent,
                              int64_t time_ns);
void descriptor_table_exec(struct descriptor_table *table, int64_t time_ns);

// For when samples were lost.
void descriptor_table_forget(struct descriptor_table *table);

// These give a new reference. The first gives NULL for an absent number; the second asks /proc.
struct descriptor *descriptor_table_find(struct descriptor_table *table, int fd, int64_t time_ns);
struct descriptor *descriptor_table_use(struct descriptor_table *table, int fd, int64_t time_ns);

// Takes over the reference. With NULL, it closes the number.
void descriptor_table_set(struct descriptor_table *table, int fd, struct descriptor *descriptor,
                          bool survives_exec, int64_t time_ns);

// As close_range(2), and as FD_CLOEXEC.
void descriptor_table_close(struct descriptor_table *table, uint32_t first, uint32_t last,
                            int64_t time_ns);
void descriptor_table_flag(struct descriptor_table *table, uint32_t first, uint32_t last,
                           bool survives_exec);
bool descriptor_table_survives_exec(const struct descriptor_table *table, int fd);
