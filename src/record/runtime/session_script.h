// Which command a runtime gets next, from the first session's start to the last one's stop. A
// runtime carries out one at a time.
#pragma once

#include "formats/diagnostics_ipc/ipc.h"
#include "record/runtime/session_plan.h"

// Beside the plan's sessions there is a brief one, stopped as soon as it has started. Its stop
// gives a rundown, and its moment of life gives a look: the stack of every thread.
enum {
    SESSION_BRIEF = SESSION_LIMIT,
    SESSION_SLOTS
};

enum runtime_command {
    COMMAND_NONE,
    COMMAND_START,
    COMMAND_RESUME,
    COMMAND_STOP
};

struct brief_wish {
    bool rundown, look;
};

struct session_script {
    // The owner sets these, at any time.
    const struct session_plan *plan; // NULL for no sessions
    bool is_resumed;                 // or not ours to resume
    bool has_last_rundown;           // the session for names ends with one
    bool wants_requests, is_stopping;
    struct brief_wish wanted; // cleared as the brief session starts

    enum runtime_command awaited;
    size_t subject;               // the session that this command is about
    struct brief_wish brief;      // of the brief session, from its start until its stream has ended
    bool is_basic;                // the runtime has refused the newer way to start a session
    bool is_begun[SESSION_SLOTS]; // or refused
    uint64_t ids[SESSION_SLOTS];  // 0 unless it is still to be stopped
};

// Whether its first session is the one for names.
bool session_plan_has_names(const struct session_plan *plan);

// The session that has most events, whose life stands for that of all.
size_t session_plan_main(const struct session_plan *plan);

// Whether no command is awaited, and none is due.
bool session_script_is_idle(const struct session_script *script);

// Writes the next command, which is then awaited. COMMAND_NONE if none is due yet.
enum runtime_command session_script_next(struct session_script *script, byte_buffer *message);

enum reply_outcome {
    REPLY_DONE,
    REPLY_STARTED, // the subject's stream follows
    REPLY_REFUSED, // the subject will not run, for the reason in `hresult`
};

enum reply_outcome session_script_take_reply(struct session_script *script, struct bytes reply,
                                             uint32_t *hresult);

// The session's stream has ended, whoever ended it.
void session_script_note_end(struct session_script *script, size_t session);
