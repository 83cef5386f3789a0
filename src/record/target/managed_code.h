// What a .NET runtime has told us of the code that it holds now.
#pragma once

#include "base/arena.h"
#include "base/id_map.h"
#include "base/vector.h"
#include "formats/nettrace/reader.h"
#include "model/schema.h"
#include "symbols/managed_frame.h"

// The event that loaded a method or a module, kept so that a later segment can repeat it.
struct load_event {
    int64_t time_ns;
    uint8_t *payload;
    uint32_t size;
    uint8_t version;
    uint32_t written_segment; // 0 until the writer has passed the original
};

// The `written_segment` of what a rundown has listed: the file gets no original.
#define LISTED_NOT_WRITTEN UINT32_MAX

struct live_method {
    uint64_t start;
    uint32_t size;
    uint64_t id, module_id;
    bool replaces_frame; // by on-stack replacement
    uint8_t prolog[MANAGED_PROLOG_BYTES];
    uint8_t prolog_size;      // 0 if the process was gone before we could read it
    struct load_event loaded; // without a payload if only the entry point is known
};

struct departure {
    uint64_t module_id;
    int64_t time_ns;
};

// Zeroed, it stands for a process without a runtime.
struct managed_code {
    GTree *methods;                      // struct live_method by start
    GHashTable *entry_names;             // of precompiled methods, by entry point
    GHashTable *modules;                 // struct load_event by the runtime's id
    VECTOR(struct departure) departures; // of modules that are still among those
    struct arena names;
    int memory_fd;
    int64_t complete_from_ns, complete_until_ns; // see managed_code_is_complete
    bool has_unsized;                            // some method is known only by its entry point
    uint64_t lost_events;                        // of any of its sessions

    bool is_awaited;        // a rundown is on its way, with the code from before we came
    struct id_map unloaded; // meanwhile: the starts of methods, and the ids of modules
    struct id_map missed;   // see managed_code_miss
};

void managed_code_init(struct managed_code *code, uint32_t pid);
void managed_code_deinit(struct managed_code *code);

void managed_code_add_method(struct managed_code *code, const struct clr_method_fields *fields,
                             const struct nettrace_delivery *event);
void managed_code_remove_method(struct managed_code *code, const struct clr_method_fields *fields,
                                int64_t time_ns);
void managed_code_add_module(struct managed_code *code, uint64_t id,
                             const struct nettrace_delivery *event);
void managed_code_remove_module(struct managed_code *code, uint64_t id, int64_t time_ns);

// From a rundown. What other events have told, before or after it, prevails.
void managed_code_list_method(struct managed_code *code, const struct clr_method_fields *fields,
                              const struct nettrace_delivery *event, bool in_assembly);
void managed_code_list_module(struct managed_code *code, uint64_t id,
                              const struct nettrace_delivery *event);

// Notes that a stack has been written without a name for this address, which a rundown may have.
void managed_code_miss(struct managed_code *code, uint64_t address);

// Appends the missed addresses that have a name by now, as a stack, and forgets them all.
void managed_code_end_rundown(struct managed_code *code, byte_buffer *named);

// Whether we have been told of every method that ran at this time.
static inline bool managed_code_is_complete(const struct managed_code *code, int64_t time_ns)
{
    return !code->is_awaited && code->complete_from_ns <= time_ns &&
           time_ns < code->complete_until_ns;
}

// Precompiled methods are reported without their size. An assembly's own table gives it; where the
// code is not `in_assembly`, as in a single-file program, the method is taken to reach the next.
void managed_code_add_entry_point(struct managed_code *code,
                                  const struct clr_entry_point_fields *fields, bool in_assembly);

// Names precompiled code that the runtime has not.
void managed_code_add_entry_name(struct managed_code *code, uint64_t entry_point, const char *name);

struct live_method *managed_code_method(const struct managed_code *code, uint64_t address);
const char *managed_code_entry_name(const struct managed_code *code, uint64_t entry_point);
struct load_event *managed_code_module(const struct managed_code *code, uint64_t id);

// Up to `size` bytes of the process's memory, while it lives.
struct bytes managed_code_read(const struct managed_code *code, uint64_t address, uint8_t *buffer,
                               size_t size);
