// A small recording with known figures, and a way to run the command line on it.
//
// Process 100, "dotnet" running Shop.dll:
//   thread 101 "main":   from 0 ms, 60 ms in main;Parse
//   thread 102 "Wörker": from 60 ms, 30 ms in main;ParseAll, then 10 ms in main;HOSTILE_NAME
// Process 200, "backup", thread 201:
//   from 100 ms, 1 ms in "side" under each frame of a stack that is DEEP_FRAMES deep
#pragma once

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>

#define HOSTILE_NAME "\033]0;x\a\x7f\xc2\x9b\xe2\x80\xae,\"名前\""

enum {
    DEEP_FRAMES = 100
};

enum recording_kind {
    RECORDING_WHOLE,
    RECORDING_CUT,
    RECORDING_WITHOUT_SAMPLES,
    RECORDING_WITH_BROKEN_STACKS, // adds 50 samples without a stack, and loses 3 events
};

// Gives the path of a temporary file. Pass it to recording_remove.
char *recording_build(enum recording_kind kind);
void recording_remove(char *path);

typedef struct finished {
    int status; // the exit status, or 128 plus a signal
    char *out, *err;
} finished;

// Splits `arguments` as a shell does, puts `path` for the word FILE, and runs them in a child
// process. `out_fd` is its stdout, or -1 to capture that.
struct finished cli_run_into(int out_fd, const char *path, const char *arguments);
#define cli_run(path, arguments) cli_run_into(-1, path, arguments)

void finished_deinit(struct finished *finished);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(finished, finished_deinit)

// Runs with "--format json", which must succeed without a word on stderr.
json_t *cli_json(const char *path, const char *arguments);

// Checks the value at a path such as "rows.0.name" against JSON text.
void assert_json(json_t *answer, const char *path, const char *expected);
