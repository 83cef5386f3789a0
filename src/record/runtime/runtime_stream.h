// One EventPipe session's stream, copied onto a recording's timeline. Events that tell of code also
// go to the process, whose samples cannot be unwound without them.
#pragma once

#include "record/output/recording.h"
#include "record/runtime/session_plan.h"

struct runtime_stream {
    struct recording *recording;
    struct live_process *process;
    struct nettrace_reader *reader;
    bool is_usable;
    const struct session_plan *plan;
    size_t session; // in the plan
    uint64_t lost_events;
    int64_t second_start_ns;
    uint32_t stacks_in_second;
    bool has_loaded_module, has_loaded_web_server; // the owner may clear these
};

void runtime_stream_init(struct runtime_stream *stream, struct recording *recording,
                         struct live_process *process, const struct session_plan *plan,
                         size_t session);
void runtime_stream_deinit(struct runtime_stream *stream);

// Reads what the socket holds. False at the stream's end.
bool runtime_stream_read(struct runtime_stream *stream, int fd);

// The time of the newest event so far.
int64_t runtime_stream_reached_ns(const struct runtime_stream *stream);
