// Writes the events of schemas/perfglass_kernel.def.
#pragma once

#include "record/kernel/unwinder.h"
#include "record/output/recording.h"

// Zeroed but for `unwinder` and `recording`, it is ready.
struct probe_output {
    struct unwinder *unwinder;
    struct recording *recording;
    struct recorded_type *types[PERFGLASS_KERNEL_LOSS - PERFGLASS_FILE_IO + 1];
    byte_buffer payload;
};

void probe_output_deinit(struct probe_output *output);

// The value of a text field, from UTF-8. NULL is empty.
static inline struct field_value probe_text(const char *text)
{
    return (struct field_value){.text = bytes_of_text(text ?: "")};
}

// `fields` is the struct of the event's layout. The event gets the stack of `sample`, if any.
void probe_output_write(struct probe_output *output, struct place place, uint32_t id,
                        const void *fields, const struct perf_record *sample);
