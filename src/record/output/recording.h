// A recording being made: events in, in any order, and one time-ordered NetTrace file out.
#pragma once

#include "record/output/code_names.h"
#include "record/output/output_file.h"
#include "record/output/waits.h"

struct recording {
    struct timeline timeline; // add events here
    struct segment segment;   // and get their types here
    struct warnings warnings;
    uint64_t lost_events; // since the last write

    struct output_file *file;
    struct code_names names;
    struct waits waits;
    uint32_t cpu_count;
    uint64_t segment_limit_bytes, segment_bytes, written_bytes;
    size_t written_warnings;
    struct place last_place; // of the newest event written, with a reference to its process
};

struct recording_settings {
    int64_t cpu_interval_ns; // 0 unless the kernel samples
    uint32_t recorded;       // RECORDED_ flags
    uint64_t segment_limit_bytes;
    uint64_t ring_bytes; // of the newest data, which is all that is kept; 0 to keep everything
};

// The file must outlive the recording, which must not move. Without one, nothing is kept.
void recording_init(struct recording *recording, struct output_file *file,
                    struct recording_settings settings);
void recording_deinit(struct recording *recording);

// Whether so much is held back that it should be written without waiting.
bool recording_is_full(const struct recording *recording);

// All that has been written, and how much of that the file still holds.
uint64_t recording_written_bytes(const struct recording *recording);
uint64_t recording_kept_bytes(const struct recording *recording);

// Labels a moment. Without a process in the place, it goes to one that the file has, or to
// `anchor`.
void recording_mark(struct recording *recording, struct place place, struct live_process *anchor,
                    const char *text);

// Writes the events up to this time.
bool recording_write(struct recording *recording, int64_t until_ns, GError **error);

// Writes everything, and the reason that marks the file as finished, as an event of `process`
// unless another has been written.
bool recording_finish(struct recording *recording, struct live_process *process, const char *reason,
                      GError **error);
