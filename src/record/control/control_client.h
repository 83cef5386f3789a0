// Asks a running recorder something.
#pragma once

#include "record/control/control_folder.h"
#include "record/control/control_message.h"

struct control_answer {
    uint32_t pid;                   // of the recorder
    struct control_message message; // its word is CONTROL_NONE if no recorder has the name
    bool awaits_us; // its stop command has asked for the end, which can come only after ours
};

// A stop or an abort is answered when the recorder has finished, however long that takes.
bool control_ask(const struct control_folder *folder, const char *name, enum control_word word,
                 const char *text, struct control_answer *answer, GError **error);

// The sorted names of the sessions that have a recorder.
GStrv control_running_sessions(const struct control_folder *folder);
