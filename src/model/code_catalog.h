// The methods, mapped files and symbols that a trace's code maps refer to. A zeroed catalogue is
// empty.
#pragma once

#include "base/intern.h"
#include "model/code_map.h"
#include "model/schema.h"

enum mapping_kind {
    MAPPING_NATIVE,
    MAPPING_MANAGED, // an assembly with precompiled code
    MAPPING_JIT,     // the runtime's code heap
    MAPPING_KERNEL,
    MAPPING_LABELS, // its symbols are not code: they say something about the sample
};

// Names with a meaning in a recording: see docs/recording-format.md.
#define MAPPING_NAME_JIT "/memfd:doublemapper"
#define MAPPING_NAME_KERNEL "[kernel.kallsyms]"
#define MAPPING_NAME_LABELS "[perfglass]"
#define LABEL_EXITED "EXITED (not sampled)"
#define LABEL_BROKEN "BROKEN"
#define SYMBOL_SPIN_LOCK "(spin lock)"

struct mapping {
    const char *path;
    enum mapping_kind kind;
    struct code_map symbols; // items are in code_catalog.texts
};

struct code_catalog {
    struct intern_table methods; // few are ever shown, so they stay in UTF-16 until they are
    struct intern_table texts;
    VECTOR(struct mapping) mappings;
    byte_buffer scratch;
};

void code_catalog_deinit(struct code_catalog *catalog);

enum mapping_kind mapping_kind_of(const char *path, uint64_t start);

uint32_t code_catalog_add_method(struct code_catalog *catalog,
                                 const struct clr_method_fields *method);

// The runtime's id of the method's module.
uint64_t code_catalog_method_module(const struct code_catalog *catalog, uint32_t method);

// "Namespace.Type.Method(arguments)".
char *code_catalog_method_name(const struct code_catalog *catalog, uint32_t method,
                               struct arena *arena);

// The same name, from the UTF-16 parts that the runtime gives.
char *managed_method_name(struct bytes type, struct bytes name, struct bytes signature,
                          struct arena *arena);
