#include "export/data_output.h"

#include "export/data_text.h"

enum {
    WRITE_BYTES = 128 << 10
};

typedef struct writer {
    FILE *out;
    byte_buffer text;
    size_t column_count;
    size_t row_count;
    struct bytes *leads; // by column: all that comes before its value in a JSON row
    struct arena arena;
} writer;

static void writer_deinit(struct writer *self)
{
    buffer_deinit(&self->text);
    arena_deinit(&self->arena);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(writer, writer_deinit)

static bool write_out(struct writer *self)
{
    if (self->text.count > 0)
        fwrite(self->text.items, 1, self->text.count, self->out);
    self->text.count = 0;
    return !ferror(self->out);
}

static bool end_row(struct writer *self)
{
    self->row_count++;
    return self->text.count < WRITE_BYTES || write_out(self);
}

static byte_buffer *put_key(byte_buffer *out, const char *name)
{
    put_plain(out, out->count > 0 && out->items[out->count - 1] == '{' ? "" : ", ");
    put_json(out, text_value(name));
    put_plain(out, ": ");
    return out;
}

static void put_member(byte_buffer *out, const char *name, struct value value)
{
    put_json(put_key(out, name), value);
}

static void put_quality(byte_buffer *out, const struct quality *quality)
{
    put_plain(out, "\"quality\": {");
    put_plain(put_key(out, "truncated"), quality->damage.is_truncated ? "true" : "false");
    put_member(out, "lost_events", integer_value(quality->damage.lost_events));
    put_member(out, "damaged_blocks", integer_value(quality->damage.damaged_blocks));
    put_member(out, "damaged_events", integer_value(quality->damage.damaged_events));
    put_member(out, "first_damage", text_value(quality->damage.first_cause));
    put_member(out, "undecoded_events", quality->undecoded_events);
    put_member(out, "partly_decoded_events", quality->partly_decoded_events);
    put_member(out, "broken_percent", quality->broken_percent);
    put_member(out, "unnamed_percent", quality->unnamed_percent);
    put_plain(put_key(out, "estimated"), quality->is_estimated ? "true" : "false");
    put_plain(put_key(out, "partial"), quality->partial_cause ? "true" : "false");
    put_member(out, "partial_cause", text_value(quality->partial_cause));
    put_member(out, "clock", text_value(quality->clock));
    put_member(out, "not_recorded", text_value(quality->not_recorded));
    put_plain(put_key(out, "notes"), "[");
    for (size_t i = 0; i < quality->notes.count; i++) {
        put_plain(out, i > 0 ? ", " : "");
        put_json(out, text_value(quality->notes.items[i]));
    }
    put_plain(out, "]}");
}

static bool put_json_row(void *state, const struct value *values)
{
    struct writer *self = state;
    if (self->row_count > 0)
        put_plain(&self->text, ",");
    for (size_t i = 0; i < self->column_count; i++) {
        buffer_put(&self->text, self->leads[i]);
        put_json(&self->text, values[i]);
    }
    put_plain(&self->text, "}");
    return end_row(self);
}

static bool put_json_rows(struct writer *self, struct result *table, GError **error)
{
    self->row_count = 0;
    self->column_count = table->columns.count;
    self->leads = arena_new(&self->arena, struct bytes, self->column_count);
    for (size_t i = 0; i < self->column_count; i++) {
        g_auto(byte_buffer) lead = {0};
        put_plain(&lead, i == 0 ? "\n  {" : "");
        self->leads[i] =
            arena_copy(&self->arena, buffer_bytes(put_key(&lead, table->columns.items[i].name)));
    }
    put_plain(&self->text, "[");
    bool is_read = result_each_row(table, (struct row_sink){put_json_row, self}, error);
    put_plain(&self->text, "]");
    return is_read;
}

static bool put_quality_and_summary(struct writer *self, const struct result *result,
                                    GError **error)
{
    put_quality(&self->text, &result->quality);
    put_plain(&self->text, ",\n \"summary\": {");
    for (size_t i = 0; i < result->summary.count; i++)
        put_member(&self->text, result->summary.items[i].column.name,
                   result->summary.items[i].value);
    for (size_t i = 0; i < result->parts.count; i++) {
        const struct result_part *part = &result->parts.items[i];
        if (!part->name)
            continue;
        put_key(&self->text, part->name);
        if (!put_json_rows(self, part->table, error))
            return false;
    }
    put_plain(&self->text, "}");
    return true;
}

static bool put_rows_member(struct writer *self, struct result *result, GError **error)
{
    put_plain(&self->text, "\"rows\": ");
    return put_json_rows(self, result, error);
}

bool print_json(struct result *result, FILE *out, GError **error)
{
    g_auto(writer) self = {out};
    bool is_streamed = result->stream_rows != NULL;
    put_plain(&self.text, "{");
    if (!(is_streamed ? put_rows_member(&self, result, error)
                      : put_quality_and_summary(&self, result, error)))
        return false;
    put_plain(&self.text, ",\n ");
    if (!(is_streamed ? put_quality_and_summary(&self, result, error)
                      : put_rows_member(&self, result, error)))
        return false;
    put_plain(&self.text, "}\n");
    write_out(&self);
    return true;
}

static bool put_csv_row(void *state, const struct value *values)
{
    struct writer *self = state;
    for (size_t i = 0; i < self->column_count; i++) {
        put_csv(&self->text, values[i]);
        vector_push(&self->text, i + 1 < self->column_count ? ',' : '\n');
    }
    return end_row(self);
}

bool print_csv(struct result *result, FILE *out, GError **error)
{
    g_auto(writer) self = {out, .column_count = result->columns.count};
    struct value *names = arena_new(&self.arena, struct value, self.column_count);
    for (size_t i = 0; i < self.column_count; i++)
        names[i] = text_value(result->columns.items[i].name);
    put_csv_row(&self, names);
    if (!result_each_row(result, (struct row_sink){put_csv_row, &self}, error))
        return false;
    write_out(&self);
    fflush(out); // remarks on stderr must not land within a row
    return true;
}
