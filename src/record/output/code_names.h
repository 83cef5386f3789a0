// Makes a segment name the addresses in its stacks, on a machine that has none of the binaries.
// Only the mappings, symbols and methods that some stack passes through are written.
#pragma once

#include "record/output/segment.h"
#include "record/warnings.h"
#include "symbols/kernel_symbols.h"

// Frames that are not code. Their addresses are below any that Linux hands out.
enum label_address {
    LABEL_FOR_BROKEN = 0x800,
    LABEL_FOR_KERNEL = 0x810,
    LABEL_FOR_EXITED = 0x820,
    END_OF_LABELS = 0x830,
};

// Zeroed but for its first four members, it is ready.
struct code_names {
    struct segment *segment;
    struct warnings *warnings;
    bool is_attached; // to processes that we did not start
    bool is_sparing;  // repeats only the modules whose methods a segment has
    uint32_t last_id; // of mappings, their metadata and symbols

    uint32_t symbols_segment;
    struct id_map written_symbols; // keys pair a mapping's id with an offset in it
    struct kernel_symbols *kernel;
    bool is_kernel_loaded;
};

void code_names_deinit(struct code_names *names);

// How many symbols it remembers for the current segment.
size_t code_names_symbol_count(const struct code_names *names);

// Call when a process enters a segment.
void code_names_enter(struct code_names *names, struct place place);

// `stack` holds 64-bit addresses.
void code_names_write(struct code_names *names, struct place place, struct bytes stack);

// Notes that an event which names code by itself has been written.
void code_names_note(struct code_names *names, struct place place, const struct recorded_type *type,
                     struct bytes payload);
