#include "model/frame_resolver.h"

struct known_frame {
    struct time_span valid;
    frame_id frame;
};

struct frame_resolver {
    const struct trace *trace;
    struct stack_table *table;
    struct id_map *known_by_address; // one for each process
    VECTOR(struct known_frame) known;
    struct id_map name_by_method; // keys pair a method with its module
    struct id_map name_by_symbol; // keys pair a mapping with a symbol's text
    struct arena texts;
};

struct frame_resolver *frame_resolver_new(const struct trace *trace, struct stack_table *table)
{
    struct frame_resolver *resolver = g_new0(struct frame_resolver, 1);
    resolver->trace = trace;
    resolver->table = table;
    resolver->known_by_address = g_new0(struct id_map, trace->processes.count);
    return resolver;
}

void frame_resolver_free(struct frame_resolver *resolver)
{
    for (size_t i = 0; i < resolver->trace->processes.count; i++)
        id_map_deinit(&resolver->known_by_address[i]);
    g_free(resolver->known_by_address);
    vector_deinit(&resolver->known);
    id_map_deinit(&resolver->name_by_method);
    id_map_deinit(&resolver->name_by_symbol);
    arena_deinit(&resolver->texts);
    g_free(resolver);
}

static const char *text_or_null(const struct frame_resolver *resolver, uint32_t text)
{
    return text != NO_ID ? interned_text(&resolver->trace->code.texts, text) : NULL;
}

static name_id method_name(struct frame_resolver *resolver, const struct process *process,
                           uint32_t method, int64_t time_ns, struct time_span *valid)
{
    const struct code_catalog *code = &resolver->trace->code;
    uint32_t module =
        code_map_find(&process->modules, code_catalog_method_module(code, method), time_ns, valid);
    uint32_t *name = id_map_place(&resolver->name_by_method, id_pair(method, module));
    if (*name == NO_ID) {
        const char *path = text_or_null(resolver, module);
        *name = stack_table_code_name(resolver->table, path ? path : "ManagedModule",
                                      code_catalog_method_name(code, method, &resolver->texts),
                                      FRAME_MANAGED);
    }
    return *name;
}

// Other recorders name JIT code as a perf map does: "void [Assembly] Type::Method(int32)[Tier]".
static name_id jit_symbol_name(struct stack_table *table, const char *symbol)
{
    const char *open = symbol ? strstr(symbol, " [") : NULL;
    const char *close = open ? strchr(open, ']') : NULL;
    while (close && close[1] != ' ') { // a return type: "class [Assembly]Type"
        open = strstr(close, " [");
        close = open ? strchr(open, ']') : NULL;
    }
    if (!close)
        return stack_table_code_name(table, "[jit-code]", symbol, FRAME_MANAGED);
    const char *method = close + 2;
    const char *tier = g_str_has_suffix(method, "]") ? strrchr(method, '[') : NULL;
    g_autofree char *assembly = g_strndup(open + 2, close - open - 2);
    g_autofree char *function = g_strndup(method, tier ? (size_t)(tier - method) : strlen(method));
    return stack_table_code_name(table, assembly, function, FRAME_MANAGED);
}

static name_id symbol_name(struct stack_table *table, const struct mapping *mapping,
                           const char *symbol)
{
    switch (mapping->kind) {
    case MAPPING_JIT:
        return jit_symbol_name(table, symbol);
    case MAPPING_MANAGED:
        return stack_table_code_name(table, mapping->path, symbol, FRAME_MANAGED);
    case MAPPING_KERNEL:
        return stack_table_code_name(table, mapping->path, symbol, FRAME_KERNEL);
    case MAPPING_LABELS:
        if (symbol) {
            bool is_broken = strcmp(symbol, LABEL_BROKEN) == 0;
            return stack_table_plain_name(table, symbol, is_broken ? FRAME_BROKEN : FRAME_LABEL);
        }
        G_GNUC_FALLTHROUGH;
    default:
        return stack_table_code_name(table, mapping->path, symbol, FRAME_NATIVE);
    }
}

static name_id address_name(struct frame_resolver *resolver, const struct process *process,
                            uint64_t address, int64_t time_ns, struct time_span *valid)
{
    uint32_t method = code_map_find(&process->methods, address, time_ns, valid);
    if (method != NO_ID)
        return method_name(resolver, process, method, time_ns, valid);

    uint32_t index = code_map_find(&process->mappings, address, time_ns, valid);
    if (index == NO_ID)
        return stack_table_code_name(resolver->table, NULL, NULL, FRAME_MANAGED);
    const struct mapping *mapping = &resolver->trace->code.mappings.items[index];
    uint32_t symbol = code_map_find(&mapping->symbols, address, time_ns, valid);
    uint32_t *name = id_map_place(&resolver->name_by_symbol, id_pair(index, symbol));
    if (*name == NO_ID)
        *name = symbol_name(resolver->table, mapping, text_or_null(resolver, symbol));
    return *name;
}

frame_id frame_resolve(struct frame_resolver *resolver, process_id process, uint64_t address,
                       int64_t time_ns, struct time_span *valid)
{
    uint32_t *index = id_map_place(&resolver->known_by_address[process], address);
    if (*index == NO_ID) {
        *index = (uint32_t)resolver->known.count;
        vector_push(&resolver->known, (struct known_frame){{1, 0}, NO_ID});
    }
    struct known_frame *known = &resolver->known.items[*index];
    if (G_UNLIKELY(!time_span_holds(known->valid, time_ns))) {
        struct stack_table *table = resolver->table;
        known->valid = ALL_TIME;
        name_id name = address_name(resolver, &resolver->trace->processes.items[process], address,
                                    time_ns, &known->valid);
        if (known->frame == NO_ID || table->frames.items[known->frame].name != name)
            known->frame = stack_table_add_frame(table, name, address);
    }
    time_span_narrow(valid, known->valid);
    return known->frame;
}
