// Any tracepoint as a self-describing event: provider "kernel", and name "SUBSYSTEM:EVENT".
#pragma once

#include "record/output/segment.h"
#include "record/probes/tracepoint_format.h"

#define TRACEPOINT_PROVIDER "kernel"

// Appends the version 6 FieldDescriptions.
void tracepoint_fields_declare(const struct tracepoint_format *format, byte_buffer *out);

struct recorded_type *tracepoint_type(const struct tracepoint_format *format, const char *name,
                                      struct segment *segment);

// Appends the payload for a sample's raw data.
void tracepoint_encode(const struct tracepoint_format *format, struct bytes raw, byte_buffer *out);
