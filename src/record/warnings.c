#include "record/warnings.h"

// Some sentences name a process, and a recording may meet any number of those.
enum {
    WARNING_LIMIT = 50
};

void warnings_add(struct warnings *warnings, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *sentence = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    bool has_room = warnings->sentences.values.count < WARNING_LIMIT;
    if (has_room || intern_find(&warnings->sentences, bytes_of_text(sentence)) == NO_ID)
        intern_text(&warnings->sentences, has_room ? sentence : "Further warnings are left out.");
}
