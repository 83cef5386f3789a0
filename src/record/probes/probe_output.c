#include "record/probes/probe_output.h"

void probe_output_deinit(struct probe_output *output)
{
    vector_deinit(&output->payload);
}

void probe_output_write(struct probe_output *output, struct place place, uint32_t id,
                        const void *fields, const struct perf_record *sample)
{
    struct recorded_type **type = &output->types[id - PERFGLASS_FILE_IO];
    if (!*type)
        *type = segment_known_type(&output->recording->segment, PROVIDER_PERFGLASS, id, 0);
    const struct event_layout *layout = (*type)->identity.schema->layout;
    const struct field_value *values = fields;
    output->payload.count = 0;
    for (size_t i = 0; i < layout->field_count; i++) {
        if (layout->fields[i].type == FIELD_UTF16)
            buffer_put_utf16z(&output->payload, (const char *)values[i].text.data);
        else
            buffer_put_varuint(&output->payload, values[i].number);
    }
    struct timeline_entry entry = {place, *type, .payload = buffer_bytes(&output->payload)};
    if (sample)
        unwinder_add_probed(output->unwinder, entry, sample);
    else
        timeline_add(&output->recording->timeline, &entry);
}
