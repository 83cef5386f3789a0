#include "analysis/events/event_stacks.h"

#include "analysis/events/event_filter.h"
#include "model/address_stacks.h"
#include "model/thread_roots.h"

#include <inttypes.h>

struct gathering {
    struct event_filter *filter;
    struct stack_source *source;
    struct address_stacks stacks;
    VECTOR(event_type_id) types; // by sample
    uint64_t stackless_count;
};

static void on_event(void *state, const struct event *event)
{
    struct gathering *gathering = state;
    if (!event_filter_takes(gathering->filter, event))
        return;
    uint32_t stack = address_stacks_add(&gathering->stacks, gathering->filter->trace, event);
    gathering->stackless_count += stack == NO_ID;
    vector_push(&gathering->source->samples,
                (struct sample){event->time_ns, 1, stack, event->thread});
    vector_push(&gathering->types, event->type->index);
}

static event_handler *subscribe(void *state, const struct event_type *type)
{
    return event_filter_bind(((struct gathering *)state)->filter, type) ? on_event : NULL;
}

static void leaves_add(const struct gathering *gathering, const struct trace *trace)
{
    struct stack_source *source = gathering->source;
    g_autofree frame_id *frames = g_new(frame_id, trace->event_types.count + 1);
    memset(frames, 0xff, (trace->event_types.count + 1) * sizeof *frames);
    struct id_map leaves = {0};
    for (size_t i = 0; i < gathering->types.count; i++) {
        const struct event_type *type = trace->event_types.items[gathering->types.items[i]];
        frame_id *frame = &frames[type->index];
        if (*frame == NO_ID) {
            g_autofree char *label = g_strdup_printf("Event %s/%s", type->provider, type->name);
            *frame = stack_table_frame_of_name(
                &source->table, stack_table_plain_name(&source->table, label, FRAME_LABEL));
        }
        stack_id *stack = &source->samples.items[i].stack;
        stack_id *leaf = id_map_place(&leaves, id_pair(*stack, *frame));
        if (*leaf == NO_ID)
            *leaf = stack_table_push(&source->table, *stack, *frame);
        *stack = *leaf;
    }
    id_map_deinit(&leaves);
}

static void describe(const struct gathering *gathering)
{
    struct stack_source *source = gathering->source;
    const struct event_filter *filter = gathering->filter;
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    if (filter->absence && filter->has_no_kind)
        source->not_recorded = arena_text(&source->arena, filter->absence);
    else if (filter->absence)
        g_ptr_array_add(notes, g_strdup(filter->absence));
    else if (source->samples.count == 0)
        g_ptr_array_add(notes, g_strdup("No event passes the selection."));
    if (gathering->stackless_count > 0)
        g_ptr_array_add(
            notes,
            g_strdup_printf(
                "%" PRIu64
                " of the selected events in the whole trace have no stack; they are under BROKEN.",
                gathering->stackless_count));
    if (filter->decoder.misfit_count > 0)
        g_ptr_array_add(notes, g_strdup_printf("The fields of %" PRIu64
                                               " events could not be decoded, and so not tested.",
                                               filter->decoder.misfit_count));
    event_filter_warn(filter, notes);
    g_ptr_array_add(notes, NULL);
    g_autofree char *remark = g_strjoinv(" ", (char **)notes->pdata);
    source->remark = *remark ? arena_text(&source->arena, remark) : NULL;
    source->clock = "events";
}

bool event_stacks_build(struct trace *trace, const struct source_options *options,
                        struct stack_source **source, GError **error)
{
    g_auto(event_filter) filter = {0};
    g_autoptr(stack_source) built = stack_source_new(UNIT_COUNT);
    struct gathering gathering = {&filter, built};
    bool is_read =
        event_filter_init(&filter, options->events ?: &(struct event_selection){0}, trace, error) &&
        event_filter_prepare(&filter, trace, error) &&
        trace_scan(trace, &(struct event_subscriber){subscribe, &gathering}, error) &&
        event_filter_verify(&filter, error);
    if (is_read) {
        built->duration_ns = trace->duration_ns;
        built->lost_kernel_events = trace->lost_kernel_events;
        address_stacks_resolve(&gathering.stacks, trace, ROOTS_TRUSTED, built);
        leaves_add(&gathering, trace);
        thread_roots_add(built, trace, NULL);
        describe(&gathering);
        *source = g_steal_pointer(&built);
    }
    address_stacks_deinit(&gathering.stacks);
    vector_deinit(&gathering.types);
    return is_read;
}
