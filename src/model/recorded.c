#include "model/recorded.h"

#include <glib.h>

// By bit.
static const char *const names[] = {"gc",          "allocations", "survival",    "contention",
                                    "exceptions",  "jit",         "requests",    "tasks",
                                    "page-faults", "file-io",     "disk-io",     "network-io",
                                    "mmap",        "syscalls",    "cpu-counters"};

char *recorded_spell(uint32_t recorded)
{
    GString *text = g_string_new(NULL);
    for (size_t bit = 0; bit < G_N_ELEMENTS(names); bit++) {
        if (recorded & 1U << bit)
            g_string_append_printf(text, "%s%s", text->len > 0 ? " " : "", names[bit]);
    }
    return g_string_free(text, FALSE);
}

uint32_t recorded_parse(const char *words)
{
    g_auto(GStrv) listed = g_strsplit(words, " ", 0);
    uint32_t recorded = 0;
    for (size_t bit = 0; bit < G_N_ELEMENTS(names); bit++)
        recorded |= g_strv_contains((const char *const *)listed, names[bit]) ? 1U << bit : 0;
    return recorded;
}
