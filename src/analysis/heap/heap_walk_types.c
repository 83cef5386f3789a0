#include "analysis/heap/heap_walk_types.h"

#include "base/text.h"

#include <inttypes.h>

void walk_types_deinit(struct walk_types *types)
{
    id_map_deinit(&types->by_runtime_id);
    vector_deinit(&types->runtime_ids);
    code_map_deinit(&types->descriptions);
    code_map_deinit(&types->modules);
    intern_table_deinit(&types->texts);
}

static void sighting_add(struct walk_types *types, struct code_map *map, const struct event *event,
                         uint64_t id, struct bytes text)
{
    uint32_t item = intern_bytes(&types->texts, text);
    vector_push(&map->sightings, (struct code_sighting){id, id + 1, event->time_ns, item});
}

void walk_types_take_types(struct walk_types *types, const struct event *event)
{
    struct clr_bulk_types_fields bulk;
    if (!event_decode(event, &bulk))
        return;
    struct payload payload = event_payload(event);
    struct cursor in = cursor_over(bulk.Values.text);
    g_auto(byte_buffer) description = {0};
    for (uint64_t i = 0; i < bulk.Values.number; i++) {
        struct clr_type_fields type;
        layout_read(&clr_type_layout, &payload, &in, (struct field_value *)&type);
        if (type.TypeName.text.size == 0)
            continue;
        description.count = 0;
        buffer_put_unsigned(&description, type.ModuleID.number, sizeof(uint64_t));
        buffer_put(&description, type.TypeName.text);
        sighting_add(types, &types->descriptions, event, type.TypeID.number,
                     buffer_bytes(&description));
    }
}

void walk_types_take_module(struct walk_types *types, const struct event *event)
{
    struct clr_module_fields module;
    if (event_decode(event, &module))
        sighting_add(types, &types->modules, event, module.ModuleID.number,
                     module.ModuleILPath.text);
}

// Fails the cursor if there is no such thing.
static struct cursor sighting_find(const struct walk_types *types, const struct code_map *map,
                                   uint64_t id, int64_t time_ns)
{
    uint32_t item = code_map_find(map, id, time_ns, &ALL_TIME);
    return item == NO_ID ? (struct cursor){.failed = true}
                         : cursor_over(types->texts.values.items[item]);
}

// "List`1[Order[,]][]" becomes "List<Order[,]>[]", in place.
static char *name_spell(char *name)
{
    char *out = name;
    for (const char *in = name; *in;) {
        size_t rank = *in == '[' ? strspn(in + 1, ",*") : 0;
        if (*in == '`' && g_ascii_isdigit(in[1])) {
            in += 1 + strspn(in + 1, "0123456789");
        } else if (*in == '[' && in[1 + rank] == ']') {
            memmove(out, in, rank + 2);
            in += rank + 2;
            out += rank + 2;
        } else {
            *out++ = (char)(*in == '[' ? '<' : *in == ']' ? '>' : *in);
            in++;
        }
    }
    *out = '\0';
    return name;
}

size_t walk_types_name(struct walk_types *types, int64_t time_ns, struct heap_graph *graph)
{
    code_map_seal(&types->descriptions);
    code_map_seal(&types->modules);
    struct arena *arena = &types->texts.arena;
    size_t unnamed = 0;
    for (size_t i = 0; i < types->runtime_ids.count; i++) {
        uint64_t id = types->runtime_ids.items[i];
        struct cursor type = sighting_find(types, &types->descriptions, id, time_ns);
        if (type.failed) {
            heap_graph_add_type(graph, arena_printf(arena, "UNKNOWN 0x%" PRIx64, id), NULL);
            unnamed++;
            continue;
        }
        struct cursor path = sighting_find(types, &types->modules, cursor_u64(&type), time_ns);
        heap_graph_add_type(
            graph, name_spell(text_from_utf16(arena, cursor_slice(&type, type.left))),
            path.failed ? NULL : text_from_utf16(arena, cursor_slice(&path, path.left)));
        graph->types.items[i].role = HEAP_OBJECT; // whatever its name suggests
    }
    return unnamed;
}
