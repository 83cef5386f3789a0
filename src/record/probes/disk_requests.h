// Makes DiskIO events of block:block_bio_queue.
#pragma once

#include "record/probes/probe_output.h"
#include "record/probes/tracepoint_format.h"

// Zeroed, it is ready.
struct disk_requests {
    struct id_map name_by_device;
    struct intern_table names;
};

void disk_requests_deinit(struct disk_requests *requests);

void disk_requests_take(struct disk_requests *requests, const struct tracepoint_format *format,
                        struct place place, const struct perf_record *sample,
                        struct probe_output *output);

// "Read", "Write", "Flush", "Discard" or "Other", from the kernel's letters such as "FWFS".
const char *disk_operation(struct bytes letters, uint64_t sectors);
