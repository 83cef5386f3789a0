// The executable mappings of a recorded process.
//
// Samples are written some time after they are taken, so a mapping that another replaces is kept
// until the writer has passed that moment.
#pragma once

#include "base/vector.h"
#include "record/target/code_file.h"

struct live_mapping {
    uint64_t start, end, offset;
    struct code_file *file;
    int64_t since_ns, until_ns; // `until_ns` is INT64_MAX unless it has been replaced

    // For the writer.
    uint32_t written_segment;
    uint32_t written_id;
};

// Zeroed, it is empty.
struct address_space {
    VECTOR(struct live_mapping) current; // sorted, and none overlap
    VECTOR(struct live_mapping) replaced;
};

void address_space_deinit(struct address_space *space);

// As a fork does.
void address_space_copy(struct address_space *space, const struct address_space *parent);

// Takes over a use of the file. True if other code was there before.
bool address_space_map(struct address_space *space, struct live_mapping mapping);

// Valid until the space changes.
struct live_mapping *address_space_find(struct address_space *space, uint64_t address,
                                        int64_t time_ns);

void address_space_forget_before(struct address_space *space, int64_t time_ns);

// Where an address of the process is in the mapping's loaded ELF or PE file.
bool live_mapping_file_address(const struct live_mapping *mapping, uint64_t address,
                               uint64_t *file_address);
