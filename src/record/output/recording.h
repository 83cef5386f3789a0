// A recording being made: events in, in any order, and one time-ordered NetTrace file out.
#pragma once

#include "record/output/code_names.h"
#include "record/output/ring.h"
#include "record/output/waits.h"

struct recording {
    struct timeline timeline; // add events here
    struct segment segment;   // and get their types here
    struct warnings warnings;
    uint64_t lost_events; // since the last write
    uint64_t lost_hits;   // likewise, of tracepoints; the probes put these in the file
    uint64_t ring_bytes;  // as in the settings

    struct output_file *file;
    struct code_names names;
    struct waits waits;
    uint32_t cpu_count;
    uint64_t segment_limit_bytes, written_bytes;
    size_t written_warnings;
    struct place last_place;     // of the newest event written, with a reference to its process
    struct live_process *anchor; // of the first mark, which later ones share until it is written
    GError *failure;             // of a write, after which nothing more is stored

    struct ring ring;     // zeroed if everything is kept
    int64_t protected_ns; // INT64_MAX for none
    int64_t end_ns;       // likewise
    double exited_share;  // of a sample, carried to the next
    bool is_closed;       // to later events, which would push the protected time out
};

struct recording_settings {
    int64_t cpu_interval_ns; // 0 unless the kernel samples
    uint32_t recorded;       // RECORDED_ flags
    uint64_t segment_limit_bytes;
    uint64_t ring_bytes; // of the newest data, which is all that is kept; 0 to keep everything
    bool is_attached;    // to processes that we did not start
};

// The file must outlive the recording, which must not move. Without one, nothing is kept.
void recording_init(struct recording *recording, struct output_file *file,
                    struct recording_settings settings);
void recording_deinit(struct recording *recording);

// A sentence if the ring cannot fit where the file is, else NULL. The caller frees it.
char *recording_shortfall(const struct recording *recording);

// Whether so much is held back that it should be written without waiting.
bool recording_is_full(const struct recording *recording);

// All that has been written, and how much of that the file still holds.
uint64_t recording_written_bytes(const struct recording *recording);
uint64_t recording_kept_bytes(const struct recording *recording);

// Keeps about two thirds of a ring for what led up to this time. Once later events have filled the
// rest, the recording is closed: it ends there, says why, and should be finished. Call it before
// the next write.
void recording_protect(struct recording *recording, int64_t time_ns);
bool recording_is_closed(const struct recording *recording);

// Ends it at this time. Runtimes take a while to stop, and what they log meanwhile has no samples
// beside it, and could fill a small ring. Only what describes the recording is still taken.
void recording_end_window(struct recording *recording, int64_t time_ns);

// Labels a moment. Without a process in the place, it goes to one that the file has, or to
// `anchor`.
void recording_mark(struct recording *recording, struct place place, struct live_process *anchor,
                    const char *text);

// Writes the events up to this time.
bool recording_write(struct recording *recording, int64_t until_ns, GError **error);

// Writes everything, and the reason that marks the file as finished, as an event of `process`
// unless another has been written. A ring is put in time order if the disk has room for a copy.
bool recording_finish(struct recording *recording, struct live_process *process, const char *reason,
                      GError **error);
