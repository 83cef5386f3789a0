// The P/Invoke methods of a ReadyToRun assembly that have precompiled code. A rundown omits them.
#pragma once

#include "formats/pe/pe_image.h"

// `name` is "Namespace.Type.Method", where a nested type lacks its outer one; it may be any bytes.
typedef void native_import_visitor(void *state, uint32_t address, const char *name);

// Gives none from a file that is damaged.
void native_imports_visit(const struct pe_image *image, int fd, native_import_visitor *visit,
                          void *state);
