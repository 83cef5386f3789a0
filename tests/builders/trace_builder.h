// Builds traces of .NET and Universal events, with payloads laid out from their documents, and
// reads them back as a user would: from a file, through import and a stack source.
#pragma once

#include "builders/stream_builder.h"
#include "model/stack_source.h"
#include "model/trace.h"

enum built_type {
    METHOD_LOAD = 1,
    METHOD_UNLOAD,
    METHOD_RUNDOWN,
    MODULE_RUNDOWN,
    THREAD_SAMPLE,
    PROCESS_EXISTING,
    PROCESS_CREATE,
    PROCESS_MAPPING,
    PROCESS_SYMBOL,
    CPU_SAMPLE,
    PROCESS_EXEC,
};

enum built_sample_kind {
    IN_EXTERNAL_CODE = 1,
    IN_MANAGED_CODE
};

enum {
    BUILT_METHOD_BYTES = 0x100
};

// Addresses, innermost first, and their count.
#define FRAMES(...)                                                                                \
    (const uint64_t[]){__VA_ARGS__}, sizeof((const uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t)

typedef struct trace_builder {
    struct stream stream;
    uint64_t pid, tid; // of the events that follow
    double ms;         // likewise
    uint32_t sequence;
    struct trace *trace;
    struct stack_source *source;
    struct arena texts;
} trace_builder;

// Every method is in the module "/app/App.dll".
struct trace_builder trace_builder_begin(uint32_t version, uint32_t pointer_size,
                                         const char *const key[2]);
void trace_builder_deinit(struct trace_builder *builder);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(trace_builder, trace_builder_deinit)

void build_module(struct trace_builder *builder);
void build_method(struct trace_builder *builder, enum built_type type, uint64_t start,
                  const char *type_name, const char *name);
void build_thread_sample(struct trace_builder *builder, enum built_sample_kind kind,
                         const uint64_t *frames, size_t depth);
void build_process(struct trace_builder *builder, enum built_type type, const char *name);
void build_exec(struct trace_builder *builder);
void build_mapping(struct trace_builder *builder, uint64_t id, uint64_t start, uint64_t end,
                   const char *path);
void build_symbol(struct trace_builder *builder, uint64_t mapping, uint64_t start, uint64_t last,
                  const char *name);
void build_cpu_sample(struct trace_builder *builder, uint64_t weight, const uint64_t *frames,
                      size_t depth);

// Ends and opens the trace on the first call. The builder owns the source, until the next call.
const struct stack_source *built_source(struct trace_builder *builder, const char *name);

// "outer;inner", in the latest source.
const char *built_path(struct trace_builder *builder, stack_id stack);

// "outer;inner=metric" for each sample of the source, with spaces between them.
const char *built_samples(struct trace_builder *builder, const char *source_name);

// A file in memory, as a path that lasts until `fd` is closed. The caller frees the path.
char *memory_file(struct bytes content, int *fd);

// import_open, on a file with this content.
bool trace_of_bytes(struct bytes content, struct trace **trace, GError **error);
