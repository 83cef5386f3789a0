#include "query/growth.h"

#include "analysis/heap/type_frames.h"
#include "query/heap_view.h"

void growth_deinit(struct growth *growth)
{
    intern_table_deinit(&growth->names);
    vector_deinit(&growth->rows);
    vector_deinit(&growth->amounts);
    id_map_deinit(&growth->row_by_key);
    g_free(growth->is_chosen);
}

static uint32_t row_of(struct growth *growth, uint32_t parent, struct bytes name)
{
    struct growth_row row = {intern_bytes(&growth->names, name), parent};
    uint32_t *id = id_map_place(&growth->row_by_key, id_pair(parent, row.name));
    if (*id == NO_ID) {
        *id = (uint32_t)growth->rows.count;
        vector_push(&growth->rows, row);
        vector_extend_to(&growth->amounts, growth->rows.count * growth->snapshot_count);
    }
    return *id;
}

static double figure_at(const struct value *values, size_t column)
{
    return column != NO_COLUMN && value_has_order(values[column])
               ? (double)value_magnitude(values[column])
               : 0;
}

void growth_add(struct growth *growth, size_t snapshot, const struct result *table,
                growth_columns columns)
{
    size_t at[4], name = result_column(table, "name");
    for (size_t i = 0; i < G_N_ELEMENTS(at); i++)
        at[i] = columns[i] ? result_column(table, columns[i]) : NO_COLUMN;
    size_t parent = table->shape == SHAPE_TREE ? result_column(table, "parent") : NO_COLUMN;

    g_autofree struct value *values = g_new(struct value, table->columns.count);
    g_autofree uint32_t *rows = g_new(uint32_t, table->row_count);
    for (size_t i = 0; i < table->row_count; i++) {
        result_read_row(table, i, values);
        bool has_parent = parent != NO_COLUMN && values[parent].kind == VALUE_INTEGER;
        rows[i] = row_of(growth, has_parent ? rows[values[parent].integer] : NO_ID,
                         heap_name_without_bucket(values[name].text));
        struct growth_amount *sum = &growth_amounts(growth, rows[i])[snapshot];
        sum->exclusive += figure_at(values, at[0]);
        sum->exclusive_count += figure_at(values, at[1]);
        sum->inclusive += figure_at(values, at[2]);
        sum->inclusive_count += figure_at(values, at[3]);
    }
}

static bool has_name(const struct type_names *names, const char *text)
{
    for (type_name_id id = 0; id < type_names_count(names); id++) {
        const char *name = type_names_text(names, id);
        if (strcmp(name, text) == 0 || strcmp(type_name_without_module(name), text) == 0)
            return true;
    }
    return false;
}

bool growth_choose(struct growth *growth, const char *text, bool has_frames, struct watch *watch,
                   GError **error)
{
    const struct type_names names = {.texts = growth->names};
    g_autofree char *frame =
        has_frames && !has_name(&names, text) ? heap_frame_of_type_name(text) : NULL;
    growth->is_chosen = g_new0(bool, type_names_count(&names) + 1);
    return heap_choose_types(&names, frame && has_name(&names, frame) ? frame : text, watch,
                             growth->is_chosen, error);
}
