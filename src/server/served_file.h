// A trace that the server was given, and what has been built from it. Its first scan runs alone,
// since that fills the catalogue; after it, any number of threads may ask at once.
#pragma once

#include "query/query.h"

struct served_file {
    const char *path; // as it was given
    uint64_t size_bytes;
    bool is_heap_snapshot;

    // The rest is private.
    struct trace *trace;
    struct memo *sources, *results; // apart, so that many results do not crowd out their source
    GChecksum *start_hash;
    struct watch first_scan;
    GMutex lock;
    GCond has_scanned;
    bool is_scanned;
    GError *failure; // of the first scan
};

typedef VECTOR(struct served_file *) served_files;

// Reads only the start. `budget_bytes` is roughly the most that is kept for later questions.
bool served_file_open(const char *path, size_t budget_bytes, struct served_file **file,
                      GError **error);
void served_file_free(struct served_file *file);

// Call it once. It also leaves the CPU stacks or the heap ready, which first questions are about.
void served_file_scan(struct served_file *file);
void served_file_stop_scan(struct served_file *file);

// The rest wait for the first scan, and give its progress as the watch's.

// Makes it the next of the query's earlier traces.
bool served_file_precede(struct served_file *file, struct query *query, struct watch *watch,
                         GError **error);

// Gives an entry for kept_result_lock.
bool served_file_ask(struct served_file *file, struct query *query, struct watch *watch,
                     struct memo_entry **entry, GError **error);

// A hash that is the same wherever the file is moved. The caller frees it.
bool served_file_identify(struct served_file *file, struct watch *watch, char **identity,
                          GError **error);
