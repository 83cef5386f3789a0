#include "symbols/demangle.h"

#include <glib.h>
#include <libiberty/demangle.h>
#include <stdlib.h>

char *demangle(const char *name)
{
    // Rust goes first, since its legacy names are also valid C++ ones.
    char *plain = rust_demangle(name, DMGL_NO_OPTS);
    if (!plain)
        plain = cplus_demangle_v3(name, DMGL_PARAMS | DMGL_ANSI | DMGL_RET_DROP);
    char *text = g_utf8_make_valid(plain ? plain : name, -1);
    free(plain);
    return text;
}
