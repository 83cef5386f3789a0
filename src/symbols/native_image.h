// An ELF file as the recorder needs it: its identity, its symbols and how to unwind through it.
//
// Addresses are the file's own virtual addresses. Tables are loaded on first use. An image belongs
// to one thread. Once its file is rewritten in place, it answers only from what it had read before.
#pragma once

#include "base/bytes.h"
#include "base/error.h"
#include "symbols/unwind_rule.h"

struct native_image;

struct native_symbol {
    uint64_t start, end; // the end is exclusive
    uint32_t index;      // distinct for each symbol of an image, and counted from 0
};

// Takes over `fd`, and closes it on failure or when the image is freed; a debug file takes a second
// descriptor. `path` is where separate debug files are sought: by build id under `debug_root`
// (normally /usr/lib/debug), and by debug link.
bool native_image_open(int fd, const char *path, const char *debug_root,
                       struct native_image **image, GError **error);

// This process's vDSO, which is that of every 64-bit process on the machine.
bool native_image_open_vdso(const char *debug_root, struct native_image **image, GError **error);

// For an image from a container: the folder that is "/" there, under which debug files are sought
// first.
void native_image_set_root(struct native_image *image, const char *folder);

void native_image_free(struct native_image *image);

const char *native_image_build_id(const struct native_image *image);   // in hex, or NULL
const char *native_image_debug_link(const struct native_image *image); // or NULL

struct native_segment {
    uint64_t address, offset;
};

// The executable segment that a mapping of `size` bytes at this file offset shows, if any.
bool native_image_segment(const struct native_image *image, uint64_t offset, uint64_t size,
                          struct native_segment *segment);

// The function that holds the address. A nearby symbol is never passed off as it, and no two
// symbols overlap.
bool native_image_symbol(struct native_image *image, uint64_t address,
                         struct native_symbol *symbol);

// Demangled; free it with g_free. A PLT stub is NAME@plt, and an IFUNC's resolver NAME@resolver.
char *native_image_symbol_name(struct native_image *image, uint32_t index);

// See native_spin.h.
bool native_image_is_spin_lock(struct native_image *image, uint64_t address);

// See native_prolog.h. The address is anywhere in the function.
int32_t native_image_frame_depth(struct native_image *image, uint64_t address);

// How to find the caller of the instruction that holds the address: UNWIND_UNKNOWN if the file
// does not say so in .eh_frame, or not in terms of the registers that a rule follows.
struct unwind_rule native_image_unwind_rule(struct native_image *image, uint64_t address);
