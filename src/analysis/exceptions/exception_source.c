#include "analysis/exceptions/exception_source.h"

#include "base/text.h"
#include "model/scan.h"
#include "model/thread_roots.h"

// Messages often hold an id, which would give every throw a row of its own.
enum {
    EXACT_MESSAGES = 16, // of one type; beyond that, numbers become '#'
    VAGUE_MESSAGES = 64, // and beyond this many of those, the message is left out
};

struct throw_log {
    struct scan *scan;
    struct stack_source *source;
    struct intern_table kinds; // the UTF-16 type and message, each with its terminator
    VECTOR(uint32_t) kind_by_sample;
};

static void on_throw(void *state, const struct event *event)
{
    struct throw_log *log = state;
    struct clr_exception_fields fields;
    struct bytes kind = {event->payload.data, 0};
    if (event_decode(event, &fields) && event->type->version > 0)
        kind.size = fields.ExceptionType.text.size + fields.ExceptionMessage.text.size + 4;
    vector_push(&log->kind_by_sample, intern_bytes(&log->kinds, kind));
    vector_push(&log->source->samples,
                (struct sample){event->time_ns, 1, scan_stack(log->scan, event), event->thread});
}

static event_handler *subscribe(void *state G_GNUC_UNUSED, const struct event_type *type)
{
    return event_has_layout(type->identity, &clr_exception_layout) ? on_throw : NULL;
}

static const char *without_numbers(struct arena *arena, const char *message)
{
    char *vague = arena_text(arena, message), *out = vague;
    for (const char *in = message; *in; in++) {
        if (!g_ascii_isdigit(*in))
            *out++ = *in;
        else if (!g_ascii_isdigit(in[1]))
            *out++ = '#';
    }
    *out = '\0';
    return vague;
}

struct throw_kind {
    uint32_t type;
    const char *exact, *vague;
};

struct message_counts {
    size_t exact, vague;
};

// Gives the frame of each kind.
static frame_id *frames_make(const struct intern_table *encoded, struct stack_table *table)
{
    size_t count = encoded->values.count;
    struct intern_table types = {0}, vague_names = {0};
    struct arena arena = {0};
    struct throw_kind *kinds = arena_new(&arena, struct throw_kind, count);
    struct message_counts *counts = arena_new(&arena, struct message_counts, count);
    for (size_t i = 0; i < count; i++) {
        struct cursor in = cursor_over(encoded->values.items[i]);
        const char *type = text_from_utf16(&arena, cursor_utf16z(&in));
        const char *message = text_from_utf16(&arena, cursor_utf16z(&in));
        struct throw_kind *kind = &kinds[i];
        kind->type = intern_text(&types, type);
        kind->exact = arena_printf(&arena, "Throw(%s) %s", type, message);
        kind->vague = arena_printf(&arena, "Throw(%s) %s", type, without_numbers(&arena, message));
        size_t known = vague_names.values.count;
        counts[kind->type].exact++;
        counts[kind->type].vague += intern_text(&vague_names, kind->vague) == known;
    }
    frame_id *frames = g_new(frame_id, count + 1);
    for (size_t i = 0; i < count; i++) {
        struct message_counts of_type = counts[kinds[i].type];
        frames[i] =
            stack_table_label(table, of_type.exact <= EXACT_MESSAGES ? kinds[i].exact
                                     : of_type.vague <= VAGUE_MESSAGES
                                         ? kinds[i].vague
                                         : arena_printf(&arena, "Throw(%s) (various messages)",
                                                        interned_text(&types, kinds[i].type)));
    }
    intern_table_deinit(&types);
    intern_table_deinit(&vague_names);
    arena_deinit(&arena);
    return frames;
}

static void source_finish(struct throw_log *log, const struct trace *trace)
{
    struct stack_source *source = log->source;
    address_stacks_resolve(&log->scan->stacks, trace, ROOTS_TRUSTED, source);
    g_autofree frame_id *frames = frames_make(&log->kinds, &source->table);
    for (size_t i = 0; i < source->samples.count; i++) {
        stack_id *stack = &source->samples.items[i].stack;
        *stack = stack_table_join(&source->table, *stack, frames[log->kind_by_sample.items[i]]);
    }
    thread_roots_add(source, trace, NULL);
    source->duration_ns = trace->duration_ns;
    source->clock = "exceptions thrown";
    if (source->samples.count == 0 && !(trace->recorded & RECORDED_EXCEPTIONS))
        source->not_recorded = "This trace has no exception events: none was thrown, or they were "
                               "not recorded. `perfglass run -- COMMAND` records them, as does "
                               "dotnet-trace with `--clrevents exception`.";
}

bool exception_source_build(struct trace *trace, const struct source_options *options G_GNUC_UNUSED,
                            struct stack_source **source, GError **error)
{
    g_auto(scan) pass = {trace};
    g_autoptr(stack_source) built = stack_source_new(UNIT_COUNT);
    struct throw_log log = {&pass, built};
    scan_add(&pass, (struct event_subscriber){subscribe, &log}, SCAN_BY_THREAD);
    bool is_read = scan_run(&pass, error);
    if (is_read) {
        source_finish(&log, trace);
        *source = g_steal_pointer(&built);
    }
    intern_table_deinit(&log.kinds);
    vector_deinit(&log.kind_by_sample);
    return is_read;
}
