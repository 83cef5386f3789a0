// The functions of a ReadyToRun assembly: a PE file with x86-64 code and a table of its bounds.
// Addresses are relative to the image's base (RVAs).
#pragma once

#include "base/buffer.h"

struct pe_function {
    uint32_t start, end; // the end is exclusive
};

// NULL unless the file is a PE image with a table of functions. The caller keeps `fd` open.
struct pe_image *pe_image_open(int fd);
void pe_image_free(struct pe_image *image);

bool pe_image_address(const struct pe_image *image, uint64_t file_offset, uint32_t *address);

// A method's exception handlers are functions of their own here.
bool pe_image_function(const struct pe_image *image, uint32_t address,
                       struct pe_function *function);
bool pe_image_nth_function(const struct pe_image *image, size_t index,
                           struct pe_function *function);

// The address of a .NET assembly's own header, or 0.
uint32_t pe_image_cli_header(const struct pe_image *image);

// Fills `out` with up to `size` bytes from the address on, as far as its section goes.
void pe_image_read(const struct pe_image *image, int fd, uint32_t address, size_t size,
                   byte_buffer *out);
