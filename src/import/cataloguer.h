// Fills a trace's catalogue from the events that describe processes, threads and code, whatever
// file they came from.
#pragma once

#include "model/trace.h"

// Zeroed but for `trace`, it is ready.
struct cataloguer {
    struct trace *trace;
    struct id_map mapping_by_id;
    struct arena texts;
};

void cataloguer_deinit(struct cataloguer *cataloguer);

// The handler, taking the cataloguer as its state, for events of this type; or NULL.
event_handler *cataloguer_subscribe(const struct event_type *type);
