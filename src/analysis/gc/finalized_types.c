#include "analysis/gc/finalized_types.h"

#include "base/text.h"

static struct finalized_type *type_of(struct finalized_types *finalized, const struct event *event,
                                      uint64_t type_id, struct bytes name)
{
    process_id process = finalized->trace->threads.items[event->thread].process;
    const uint64_t key[] = {process, type_id};
    uint32_t index = intern_bytes(&finalized->keys, BYTES_OF(key));
    if (index == finalized->types.count)
        vector_push(&finalized->types, (struct finalized_type){process, type_id});
    struct finalized_type *type = &finalized->types.items[index];
    if (!type->name && name.size > 0)
        type->name = text_from_utf16(&finalized->keys.arena, name);
    return type;
}

static void object_count(const struct finalized_types *finalized, struct dated_sum *count,
                         const struct event *event)
{
    dated_sum_add(count, finalized->only_range, event->time_ns, 1);
}

static void on_public(void *state, const struct event *event)
{
    struct clr_gc_finalize_object_fields fields;
    if (event_decode(event, &fields))
        object_count(state,
                     &type_of(state, event, fields.TypeID.number, (struct bytes){0})->public_count,
                     event);
}

static void on_private(void *state, const struct event *event)
{
    struct private_gc_finalize_object_fields fields;
    if (event_decode(event, &fields))
        object_count(
            state,
            &type_of(state, event, fields.TypeID.number, fields.TypeName.text)->private_count,
            event);
}

static void on_types(void *state, const struct event *event)
{
    struct clr_bulk_types_fields types;
    if (!event_decode(event, &types))
        return;
    struct payload payload = event_payload(event);
    struct cursor in = cursor_over(types.Values.text);
    for (uint64_t i = 0; i < types.Values.number; i++) {
        struct clr_type_fields type;
        layout_read(&clr_type_layout, &payload, &in, (struct field_value *)&type);
        type_of(state, event, type.TypeID.number, type.TypeName.text);
    }
}

static event_handler *subscribe(void *state G_GNUC_UNUSED, const struct event_type *type)
{
    if (event_has_layout(type->identity, &clr_gc_finalize_object_layout))
        return on_public;
    if (event_has_layout(type->identity, &private_gc_finalize_object_layout))
        return on_private;
    return event_has_layout(type->identity, &clr_bulk_types_layout) ? on_types : NULL;
}

void finalized_types_add_to(struct finalized_types *finalized, struct scan *scan)
{
    scan_add(scan, (struct event_subscriber){subscribe, finalized}, SCAN_BY_THREAD);
}

void finalized_types_deinit(struct finalized_types *finalized)
{
    for (size_t i = 0; i < finalized->types.count; i++) {
        dated_sum_deinit(&finalized->types.items[i].public_count);
        dated_sum_deinit(&finalized->types.items[i].private_count);
    }
    vector_deinit(&finalized->types);
    intern_table_deinit(&finalized->keys);
}
