// An open trace: a stream of events that can be scanned, and a catalogue of what they refer to.
//
// Opening reads only the header. The first scan fills the catalogue as it goes, so one pass over
// the file answers a question; names are complete only when that scan ends, since a runtime lists
// its methods last. From then on the catalogue does not change.
//
// A handle serves one scan at a time. Threads that scan at once each take their own: trace_share.
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "base/vector.h"
#include "model/code_catalog.h"
#include "model/event.h"
#include "model/recorded.h"
#include "model/watch.h"

struct process {
    uint64_t pid;
    const char *name;         // NULL if the trace does not say
    const char *arguments;    // the command line; NULL if the trace does not say
    int64_t start_ns, end_ns; // of the part of its life that the trace covers
    int64_t runtime_start_ns; // when the recording of its runtime's events began
    int64_t runtime_end_ns;   // and when it stopped
    bool has_runtime;         // one has described itself
    struct code_map methods;  // items are in code_catalog.methods
    struct code_map modules;  // by the runtime's module id; items are in code_catalog.texts
    struct code_map mappings; // items are in code_catalog.mappings
};

struct thread {
    process_id process;
    uint64_t tid;
    const char *name; // NULL if the trace does not say
};

// What is missing from every answer about this trace.
struct trace_damage {
    bool is_truncated;       // the file ends before the trace does
    bool is_being_recorded;  // which is why
    uint64_t lost_events;    // dropped while recording
    uint64_t damaged_blocks; // skipped, whole or in part
    uint64_t damaged_events; // their payload, thread or stack makes no sense
    const char *first_cause; // of truncation or a damaged block, with its offset; or NULL
};

// Whether events may be missing from the middle.
static inline bool damage_leaves_gaps(const struct trace_damage *damage)
{
    return damage->lost_events > 0 || damage->damaged_blocks > 0;
}

// How the CPU was sampled, as far as the file's header says.
struct trace_sampling {
    int64_t interval_ns;      // of the kernel's samples; 0 if each carries its own weight
    bool marks_broken_stacks; // the recorder knew which unwinds fell short, and says so
    bool was_on;              // so a trace without samples shows that no CPU was used
};

struct heap_graph;
struct trace;

// What an importer provides.
struct event_source {
    bool (*scan)(struct event_source *source, struct trace *trace,
                 const struct event_subscriber *subscriber, GError **error);
    // Gives a source of the same events for `handle`, a share of the catalogued trace. It only
    // reads `source`, which outlives it.
    bool (*clone)(const struct event_source *source, struct trace *handle,
                  struct event_source **clone, GError **error);
    void (*free)(struct event_source *source);
    // Of a file that is a heap snapshot, and so has no events. Any thread may call it at any time.
    bool (*read_heap)(const struct event_source *source, struct trace *handle, unsigned parts,
                      struct heap_graph **graph, GError **error);
};

struct trace {
    const char *path;
    const char *format; // "nettrace"
    uint32_t format_version;
    bool is_heap_snapshot;
    uint32_t pointer_size;
    uint32_t cpu_count;     // 0 if the trace does not say
    const char *start_time; // ISO 8601 in UTC; NULL if the trace does not say
    uint64_t dropped_bytes; // by a ring, of which the trace is the newest part; else 0
    int64_t dropped_ns;     // how long that recording had run when the trace starts
    struct trace_sampling sampling;
    double ns_per_tick; // for payloads that give times in the file's own unit
    uint32_t recorded;  // RECORDED_ flags; once catalogued, a runtime's only if there was one

    int64_t settled_ns;  // during a scan: no event is expected any more that is older than this
    struct watch *watch; // of whoever scans through this handle, or NULL

    // The catalogue.
    bool is_catalogued;
    uint64_t event_count;
    int64_t duration_ns;
    const char *stop_reason; // NULL if the trace does not say
    struct trace_damage damage;
    uint64_t lost_kernel_events;   // of --kernel-events, which only answers about those lack
    VECTOR(const char *) warnings; // sentences in which the recorder says what it could not record
    VECTOR(struct event_type *) event_types;
    VECTOR(struct process) processes;
    VECTOR(struct thread) threads;
    struct code_catalog code;

    struct trace *origin;        // of a share: the trace that owns the catalogue
    struct event_source *source; // NULL in a share, which clones the origin's for each scan
    struct arena arena;
};

typedef struct trace trace;

struct trace *trace_new(const char *path);
struct trace *trace_ref(struct trace *trace);
void trace_free(struct trace *trace); // drops one reference
G_DEFINE_AUTOPTR_CLEANUP_FUNC(trace, trace_free)

// Another handle on a catalogued trace that is not being scanned. It is cheap, and holds no file
// open between its scans.
struct trace *trace_share(struct trace *trace);

static inline struct process *trace_process_of(const struct trace *trace, thread_id thread)
{
    return &trace->processes.items[trace->threads.items[thread].process];
}

// Whether the trace has any event with this layout.
bool trace_has_events(const struct trace *trace, const struct event_layout *layout);

// Delivers events in file order, which is time order within a thread. Damage is counted, and is
// no error; a file that no longer fits the catalogue is one. `subscriber` may be NULL.
bool trace_scan(struct trace *trace, const struct event_subscriber *subscriber, GError **error);

// Scans the trace unless that has been done.
bool trace_catalogue(struct trace *trace, GError **error);

// Reads the graph of a heap snapshot, with at least these heap_parts, and catalogues the trace.
bool trace_read_heap(struct trace *trace, unsigned parts, struct heap_graph **graph,
                     GError **error);
