// One EventPipe session's stream, copied onto a recording's timeline. Events that tell of code also
// go to the process.
#pragma once

#include "record/runtime/code_events.h"
#include "record/runtime/inner_view.h"
#include "record/runtime/session_script.h"
#include "record/runtime/still_threads.h"

// Zero all but the first group, whose pointers outlive the stream.
struct runtime_stream {
    struct recording *recording;
    struct live_process *process;
    struct inner_view *view;
    struct still_threads *still;
    const struct session_plan *plan;
    size_t session;      // in the plan, or SESSION_BRIEF
    bool copies_rundown; // into the file, whole
    bool marks_start;    // which is later than that of its process
    bool awaits_rundown; // without which names are missing

    struct nettrace_reader *reader;
    bool is_usable, has_rundown;
    uint64_t lost_events;
    int64_t second_start_ns;
    uint32_t stacks_in_second;
    struct timeline_entry description; // of the process, if it has a type
    byte_buffer description_payload;
    struct code_news news;
};

void runtime_stream_open(struct runtime_stream *stream);
void runtime_stream_close(struct runtime_stream *stream);

// Reads what the socket holds. False at the stream's end.
bool runtime_stream_read(struct runtime_stream *stream, int fd);

// Whether it has reached the mark that a runtime leaves unless it is killed.
bool runtime_stream_is_whole(const struct runtime_stream *stream);

// The time of the newest event so far.
int64_t runtime_stream_reached_ns(const struct runtime_stream *stream);
