#include "server/answer.h"

#include "base/intern.h"
#include "export/remarks.h"
#include "query/short_name.h"
#include "server/json_writer.h"

enum {
    PART_ROW_LIMIT = 200,
    SHORT_NAME_WIDTH = 90,
};

struct writer {
    byte_buffer *out;
    struct intern_table frames; // the names that have been written
    const struct result *table; // whose rows are being written
};

static const char *type_name(enum column_type type)
{
    static const char *const names[] = {
        [COLUMN_TEXT] = "text",       [COLUMN_FRAME] = "frame",
        [COLUMN_SECTION] = "section", [COLUMN_CHART] = "chart",
        [COLUMN_FIELD] = "field",     [COLUMN_ID] = "id",
        [COLUMN_COUNT] = "count",     [COLUMN_MEASURE] = "measure",
        [COLUMN_TIME] = "time",       [COLUMN_MS] = "ms",
        [COLUMN_BYTES] = "bytes",     [COLUMN_MEGABYTES] = "megabytes",
        [COLUMN_PERCENT] = "percent",
    };
    return names[type];
}

static void put_sentences(byte_buffer *out, const GPtrArray *remarks, unsigned from, unsigned to)
{
    put_plain(out, "[");
    for (unsigned i = from; i < to; i++)
        put_json(begin_item(out), text_value(remarks->pdata[i]));
    put_plain(out, "]");
}

static void put_quality(byte_buffer *out, const struct quality *quality)
{
    unsigned warning_count = 0;
    g_autoptr(GPtrArray) remarks = quality_remarks(quality, &warning_count);
    put_plain(out, "{");
    put_flag_member(out, "estimated", quality->is_estimated);
    put_text_member(out, "clock", quality->clock);
    put_text_member(out, "not_recorded", quality->not_recorded);
    put_exact_member(out, "broken_percent", quality->broken_percent);
    put_exact_member(out, "unnamed_percent", quality->unnamed_percent);
    put_sentences(begin_member(out, "warnings"), remarks, 0,
                  warning_count - (quality->not_recorded != NULL));
    put_sentences(begin_member(out, "notes"), remarks, warning_count, remarks->len);
    put_plain(out, "}");
}

// Leaves the object open.
static void begin_column(byte_buffer *out, const struct column *column)
{
    put_plain(begin_item(out), "{");
    put_text_member(out, "name", column->name);
    put_text_member(out, "title", column->title);
    put_text_member(out, "type", type_name(column->type));
    put_exact_member(out, "rank", integer_value(column->rank));
}

static void put_value(struct writer *self, const struct column *column, struct value value)
{
    if (column->type == COLUMN_FRAME && value.kind == VALUE_TEXT)
        intern_text(&self->frames, value.text);
    put_exact(self->out, value);
}

static void put_facts(struct writer *self, const struct result *result)
{
    put_plain(self->out, "[");
    for (size_t i = 0; i < result->summary.count; i++) {
        const struct fact *fact = &result->summary.items[i];
        begin_column(self->out, &fact->column);
        begin_member(self->out, "value");
        put_value(self, &fact->column, fact->value);
        put_flag_member(self->out, "is_recorded", fact->value.kind != VALUE_NOT_RECORDED);
        put_plain(self->out, "}");
    }
    put_plain(self->out, "]");
}

static bool put_row(void *state, const struct value *values)
{
    struct writer *self = state;
    put_plain(begin_item(self->out), "[");
    for (size_t i = 0; i < self->table->columns.count; i++) {
        begin_item(self->out);
        if (values[i].kind == VALUE_NOT_RECORDED)
            put_plain(self->out, "{}");
        else
            put_value(self, &self->table->columns.items[i], values[i]);
    }
    put_plain(self->out, "]");
    return true;
}

static void put_table_members(struct writer *self, const char *title, const struct result *whole,
                              struct result *excerpt)
{
    byte_buffer *out = self->out;
    const struct column *columns = excerpt->columns.items;
    put_text_member(out, "title", title);
    put_plain(begin_member(out, "columns"), "[");
    for (size_t i = 0; i < excerpt->columns.count; i++) {
        begin_column(out, &columns[i]);
        put_plain(out, "}");
    }
    put_plain(out, "]");
    put_text_member(out, "main_column",
                    excerpt->main_column == NO_COLUMN ? NULL : columns[excerpt->main_column].name);
    put_exact_member(out, "row_count", integer_value(whole->row_count));
    put_exact_member(out, "hidden_count", integer_value(whole->hidden_count));
    put_plain(begin_member(out, "rows"), "[");
    self->table = excerpt;
    result_each_row(excerpt, (struct row_sink){put_row, self}, NULL);
    put_plain(out, "]");
}

static void put_part(struct writer *self, const struct result_part *part)
{
    g_autoptr(result) top = excerpt_new(part->table, (struct excerpt_bounds){0, PART_ROW_LIMIT});
    put_plain(begin_item(self->out), "{");
    put_text_member(self->out, "name", part->name);
    put_table_members(self, part->table->title, part->table, top);
    put_plain(self->out, "}");
}

static void put_short_names(byte_buffer *out, const struct intern_table *frames)
{
    size_t count = frames->values.count;
    struct intern_table shorts = {0};
    uint32_t *short_ids = arena_new(&shorts.arena, uint32_t, count);
    uint32_t *uses = arena_new(&shorts.arena, uint32_t, count); // by short name
    for (uint32_t i = 0; i < count; i++) {
        g_autofree char *text = short_name(interned_text(frames, i), SHORT_NAME_WIDTH);
        short_ids[i] = intern_text(&shorts, text);
        uses[short_ids[i]]++;
    }
    put_plain(out, "{");
    for (uint32_t i = 0; i < count; i++) {
        const char *name = interned_text(frames, i);
        g_autofree char *distinct =
            uses[short_ids[i]] > 1 ? short_name_distinct(name, SHORT_NAME_WIDTH) : NULL;
        put_text_member(out, name, distinct ?: interned_text(&shorts, short_ids[i]));
    }
    put_plain(out, "}");
    intern_table_deinit(&shorts);
}

void answer_put(byte_buffer *out, const struct answer *answer)
{
    const struct result *whole = answer->whole;
    struct writer self = {out};
    put_plain(out, "{");
    put_text_member(out, "title", whole->title);
    put_text_member(out, "command", answer->command);
    put_quality(begin_member(out, "quality"), &whole->quality);
    begin_member(out, "facts");
    put_facts(&self, whole);
    put_plain(begin_member(out, "parts"), "[");
    for (size_t i = 0; answer->has_parts && i < whole->parts.count; i++)
        put_part(&self, &whole->parts.items[i]);
    put_plain(out, "]");
    put_plain(begin_member(out, "table"), "{");
    put_table_members(&self, whole->rows_title, whole, answer->excerpt);
    put_plain(out, "}");
    put_short_names(begin_member(out, "short_names"), &self.frames);
    put_exact_member(out, "elapsed_ms",
                     ms_value((g_get_monotonic_time() - answer->start_us) * 1000));
    put_plain(out, "}");
    intern_table_deinit(&self.frames);
}
