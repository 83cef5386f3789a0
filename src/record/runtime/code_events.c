#include "record/runtime/code_events.h"

#include "formats/pe/native_imports.h"

enum {
    RUNDOWN_GC_SETTINGS = 10,
    RUNDOWN_RUNTIME_VERSION = 187,
    RUNDOWN_TIERING_SETTINGS = 280,
};

union code_fields {
    struct clr_method_fields method;
    struct clr_module_fields module;
    struct clr_entry_point_fields entry_point;
};

static bool fields_decode(const struct recorded_type *type,
                          const struct nettrace_delivery *delivery, union code_fields *fields)
{
    return layout_decode(type->identity.schema->layout,
                         recorded_payload(type, delivery->event.payload), fields);
}

static const struct code_file *file_at(struct live_process *process, uint64_t address,
                                       int64_t time_ns)
{
    const struct live_mapping *mapping = address_space_find(&process->space, address, time_ns);
    if (mapping)
        code_file_load(mapping->file);
    return mapping ? mapping->file : NULL;
}

static void module_tell(const struct clr_module_fields *fields, struct code_news *news)
{
    static const uint16_t web[] = u"Microsoft.AspNetCore.";
    struct bytes path = fields->ModuleILPath.text;
    news->has_module = true;
    news->has_web_server |= memmem(path.data, path.size, web, sizeof web - sizeof *web) != NULL;
}

// Entry points reach the file as symbols, if sampled.
bool code_event_take(struct live_process *process, const struct recorded_type *type,
                     const struct nettrace_delivery *delivery, struct code_news *news)
{
    union code_fields fields;
    uint32_t id = type->metadata.event_id;
    bool is_about_code = id == CLR_METHOD_LOAD || id == CLR_METHOD_UNLOAD ||
                         id == CLR_MODULE_LOAD || id == CLR_MODULE_UNLOAD || id == CLR_ENTRY_POINT;
    if (!is_about_code || !fields_decode(type, delivery, &fields))
        return true;

    struct managed_code *code = &process->managed;
    int64_t time_ns = delivery->event.ticks;
    if (id == CLR_ENTRY_POINT) {
        const struct code_file *file =
            file_at(process, fields.entry_point.EntryPoint.number, time_ns);
        managed_code_add_entry_point(code, &fields.entry_point, !file || file->pe);
    } else if (id == CLR_METHOD_LOAD) {
        managed_code_add_method(code, &fields.method, delivery);
    } else if (id == CLR_METHOD_UNLOAD) {
        managed_code_remove_method(code, &fields.method, time_ns);
        live_process_forget_addresses(process);
    } else if (id == CLR_MODULE_LOAD) {
        managed_code_add_module(code, fields.module.ModuleID.number, delivery);
        module_tell(&fields.module, news);
    } else {
        managed_code_remove_module(code, fields.module.ModuleID.number, time_ns);
        live_process_forget_addresses(process);
    }
    return id != CLR_ENTRY_POINT;
}

bool code_rundown_take(struct live_process *process, const struct recorded_type *type,
                       const struct nettrace_delivery *delivery, struct code_news *news)
{
    union code_fields fields;
    if (event_has_layout(type->identity, &clr_method_layout) &&
        fields_decode(type, delivery, &fields)) {
        const struct code_file *file =
            file_at(process, fields.method.MethodStartAddress.number, delivery->event.ticks);
        managed_code_list_method(&process->managed, &fields.method, delivery, file && file->pe);
    } else if (event_has_layout(type->identity, &clr_module_layout) &&
               fields_decode(type, delivery, &fields)) {
        managed_code_list_module(&process->managed, fields.module.ModuleID.number, delivery);
        module_tell(&fields.module, news);
    }
    uint32_t id = type->metadata.event_id;
    return id == RUNDOWN_GC_SETTINGS || id == RUNDOWN_RUNTIME_VERSION ||
           id == RUNDOWN_TIERING_SETTINGS;
}

struct mapped_assembly {
    struct managed_code *code;
    const struct live_mapping *mapping;
    uint64_t first_address; // in the file's terms
};

static void import_name(void *state, uint32_t address, const char *name)
{
    const struct mapped_assembly *assembly = state;
    uint64_t within = address - assembly->first_address;
    if (within < assembly->mapping->end - assembly->mapping->start)
        managed_code_add_entry_name(assembly->code, assembly->mapping->start + within, name);
}

// Those that were first called before we came have no event, and no rundown lists them.
static void imports_name(struct live_process *process)
{
    for (size_t i = 0; i < process->space.current.count; i++) {
        const struct live_mapping *mapping = &process->space.current.items[i];
        const struct code_file *file = mapping->file;
        // A mapping starts at a page, which may be before its section does.
        uint64_t middle = mapping->start + (mapping->end - mapping->start) / 2, file_address;
        if (file->pe && live_mapping_file_address(mapping, middle, &file_address)) {
            struct mapped_assembly assembly = {&process->managed, mapping,
                                               file_address - (middle - mapping->start)};
            native_imports_visit(file->pe, file->fd, import_name, &assembly);
        }
    }
}

void code_rundown_end(struct place place, struct timeline *timeline)
{
    g_auto(byte_buffer) addresses = {0};
    if (place.process->managed.is_awaited)
        imports_name(place.process);
    managed_code_end_rundown(&place.process->managed, &addresses);
    live_process_forget_addresses(place.process);
    if (addresses.count > 0)
        timeline_add(timeline, &(struct timeline_entry){place, .kind = ENTRY_NAMES,
                                                        .stack = buffer_bytes(&addresses)});
}
