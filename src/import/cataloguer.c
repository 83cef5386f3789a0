#include "import/cataloguer.h"

#include "base/text.h"

void cataloguer_deinit(struct cataloguer *cataloguer)
{
    id_map_deinit(&cataloguer->mapping_by_id);
    arena_deinit(&cataloguer->texts);
}

static bool decode(struct trace *trace, const struct event *event, void *fields)
{
    bool fits = event_decode(event, fields);
    trace->damage.damaged_events += !fits;
    return fits;
}

static void sighting_add(struct code_map *map, const struct event *event, uint64_t start,
                         uint64_t end, uint32_t item)
{
    struct event_identity identity = event->type->identity;
    bool is_leaving = event_is(identity, PROVIDER_CLR, CLR_METHOD_UNLOAD) ||
                      event_is(identity, PROVIDER_CLR, CLR_MODULE_UNLOAD);
    vector_push(&map->sightings,
                (struct code_sighting){start, end, event->time_ns, item, is_leaving});
}

static void on_method(void *state, const struct event *event)
{
    struct trace *trace = ((struct cataloguer *)state)->trace;
    struct clr_method_fields method;
    if (!decode(trace, event, &method))
        return;
    uint64_t start = method.MethodStartAddress.number;
    sighting_add(&trace_process_of(trace, event->thread)->methods, event, start,
                 start + method.MethodSize.number, code_catalog_add_method(&trace->code, &method));
}

static void on_module(void *state, const struct event *event)
{
    struct cataloguer *cataloguer = state;
    struct trace *trace = cataloguer->trace;
    struct clr_module_fields module;
    if (!decode(trace, event, &module))
        return;
    trace_process_of(trace, event->thread)->has_runtime = true;
    const char *path = text_from_utf16(&cataloguer->texts, module.ModuleILPath.text);
    sighting_add(&trace_process_of(trace, event->thread)->modules, event, module.ModuleID.number,
                 module.ModuleID.number + 1, intern_text(&trace->code.texts, path));
}

// The first word, which may be quoted, without its folder or ".exe".
static const char *program_name(struct arena *arena, const char *command_line)
{
    bool is_quoted = command_line[0] == '"';
    const char *start = command_line + is_quoted;
    g_autofree char *path = g_strndup(start, strcspn(start, is_quoted ? "\"" : " "));
    char *name = arena_text(arena, text_file_name(path));
    char *extension = strrchr(name, '.');
    if (extension && g_ascii_strcasecmp(extension, ".exe") == 0)
        *extension = '\0';
    return *name ? name : NULL;
}

static void on_runtime_process(void *state, const struct event *event)
{
    struct trace *trace = ((struct cataloguer *)state)->trace;
    struct process *process = trace_process_of(trace, event->thread);
    process->has_runtime = true;
    // A runtime says this as a session stops, before the rundown.
    process->runtime_end_ns = MAX(process->runtime_end_ns, event->time_ns);
    struct eventpipe_process_fields fields;
    if (process->arguments || !decode(trace, event, &fields))
        return;
    process->arguments = text_from_utf16(&trace->arena, fields.CommandLine.text);
    if (!process->name)
        process->name = program_name(&trace->arena, process->arguments);
}

static void on_runtime_events(void *state, const struct event *event)
{
    struct process *process = trace_process_of(((struct cataloguer *)state)->trace, event->thread);
    process->has_runtime = true;
    process->runtime_start_ns = process->runtime_start_ns ?: event->time_ns;
}

static void on_process(void *state, const struct event *event)
{
    struct trace *trace = ((struct cataloguer *)state)->trace;
    struct universal_process_fields fields;
    if (decode(trace, event, &fields) && fields.Name.text.size > 0)
        trace_process_of(trace, event->thread)->name =
            text_from_utf8(&trace->arena, fields.Name.text);
}

static void on_process_exit(void *state, const struct event *event)
{
    trace_process_of(((struct cataloguer *)state)->trace, event->thread)->end_ns = event->time_ns;
}

// Symbols may come before their mapping, and processes may share one.
static uint32_t mapping_of(struct cataloguer *cataloguer, uint64_t id)
{
    struct code_catalog *code = &cataloguer->trace->code;
    uint32_t *index = id_map_place(&cataloguer->mapping_by_id, id);
    if (*index == NO_ID) {
        *index = (uint32_t)code->mappings.count;
        vector_push(&code->mappings, (struct mapping){0});
    }
    return *index;
}

static void on_mapping(void *state, const struct event *event)
{
    struct trace *trace = ((struct cataloguer *)state)->trace;
    struct universal_mapping_fields fields;
    if (!decode(trace, event, &fields))
        return;
    uint32_t index = mapping_of(state, fields.Id.number);
    struct mapping *mapping = &trace->code.mappings.items[index];
    if (!mapping->path) {
        mapping->path = text_from_utf8(&trace->arena, fields.FileName.text);
        mapping->kind = mapping_kind_of(mapping->path, fields.StartAddress.number);
    }
    sighting_add(&trace_process_of(trace, event->thread)->mappings, event,
                 fields.StartAddress.number, fields.EndAddress.number, index);
}

static void on_symbol(void *state, const struct event *event)
{
    struct cataloguer *cataloguer = state;
    struct code_catalog *code = &cataloguer->trace->code;
    struct universal_symbol_fields fields;
    if (!decode(cataloguer->trace, event, &fields))
        return;
    uint32_t mapping = mapping_of(cataloguer, fields.MappingId.number);
    const char *name = text_from_utf8(&cataloguer->texts, fields.Name.text);
    sighting_add(&code->mappings.items[mapping].symbols, event, fields.StartAddress.number,
                 fields.EndAddress.number + 1, intern_text(&code->texts, name));
}

static void warning_add(struct trace *trace, const char *warning)
{
    for (size_t i = 0; i < trace->warnings.count; i++) {
        if (strcmp(trace->warnings.items[i], warning) == 0)
            return; // each segment repeats them
    }
    vector_push(&trace->warnings, warning);
}

static void on_recorder_text(void *state, const struct event *event)
{
    struct trace *trace = ((struct cataloguer *)state)->trace;
    struct perfglass_text_fields fields;
    if (!decode(trace, event, &fields))
        return;
    const char *text = text_from_utf16(&trace->arena, fields.Text.text);
    if (event->type->id == PERFGLASS_COMMAND_LINE)
        trace_process_of(trace, event->thread)->arguments = text;
    else if (event->type->id == PERFGLASS_THREAD_NAME)
        trace->threads.items[event->thread].name = text;
    else if (event->type->id == PERFGLASS_RECORDING_STOP)
        trace->stop_reason = text;
    else if (event->type->id == PERFGLASS_WARNING)
        warning_add(trace, text);
}

static void on_kernel_loss(void *state, const struct event *event)
{
    struct trace *trace = ((struct cataloguer *)state)->trace;
    struct perfglass_loss_fields fields;
    if (decode(trace, event, &fields))
        trace->lost_kernel_events += fields.Count.number;
}

event_handler *cataloguer_subscribe(const struct event_type *type)
{
    static const struct {
        const struct event_layout *layout;
        event_handler *handler;
    } handlers[] = {
        {&clr_method_layout, on_method},
        {&clr_module_layout, on_module},
        {&eventpipe_process_layout, on_runtime_process},
        {&universal_process_layout, on_process},
        {&universal_mapping_layout, on_mapping},
        {&universal_symbol_layout, on_symbol},
        {&perfglass_text_layout, on_recorder_text},
        {&perfglass_loss_layout, on_kernel_loss},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(handlers); i++) {
        if (event_has_layout(type->identity, handlers[i].layout))
            return handlers[i].handler;
    }
    if (event_is(type->identity, PROVIDER_PERFGLASS, PERFGLASS_RUNTIME_EVENTS))
        return on_runtime_events;
    bool is_exit = event_is(type->identity, PROVIDER_UNIVERSAL_SYSTEM, UNIVERSAL_PROCESS_EXIT);
    return is_exit ? on_process_exit : NULL;
}
