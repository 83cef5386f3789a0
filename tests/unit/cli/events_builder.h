// Traces of events that declare their own fields, and checks of the answers about them.
#pragma once

#include "base/arena.h"
#include "builders/stream_builder.h"
#include "cli_builder.h"

typedef struct event_file {
    struct stream stream;
    uint32_t type_count, sequence;
    uint64_t thread; // of the events that follow: 1 and 2 are tids 11 and 12 of process 100, and 3
                     // is tid 21 of process 200
    double ms;       // likewise
    const uint64_t *frames; // likewise, innermost first
    size_t depth;
    uint8_t activity, related_activity; // likewise
    char *path;                         // once it has been ended
} event_file;

struct event_file event_file_begin(void);
void event_file_deinit(struct event_file *file);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(event_file, event_file_deinit)

// `fields` is "T:Name T:Name ...". T is one of the letters of event_file_add, or {fields} for a
// struct, [T for a counted array, or @T for one at an offset. Gives the type for event_file_add.
uint32_t event_file_declare(struct event_file *file, const char *provider, uint32_t id,
                            uint8_t version, const char *name, const char *fields);

// Each letter takes an argument: 1 a byte, 2 a 16-bit count, b a 32-bit boolean and i an int; l an
// int64_t, u a uint64_t and t a time in ticks; f a float and d a double; s UTF-8 text, as UTF-16.
// v is a uint64_t of variable length, c counted UTF-8 text, and p an activity.
void event_file_add(struct event_file *file, uint32_t type, const char *letters, ...);

// Ends the file on the first call.
const char *event_file_path(struct event_file *file);

// Compares the named members of each row, as "a,b;a,b" in JSON with ' for ".
void assert_rows(struct event_file *file, const char *arguments, const char *members,
                 const char *expected);

// The same for one value, at a path as assert_json takes.
void assert_answer(struct event_file *file, const char *arguments, const char *path,
                   const char *expected);

// Checks the exit status, and that stdout or stderr holds the text.
void assert_says(struct event_file *file, const char *arguments, int status, const char *text);
