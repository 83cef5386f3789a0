// The stream builder's encodings of events. Private to it.
#pragma once

#include "builders/stream_builder.h"

void stream_events_write(struct stream *stream, enum stream_block_kind kind,
                         const struct stream_event *events, size_t count);
