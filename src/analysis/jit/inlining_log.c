#include "analysis/jit/inlining_log.h"

#include "base/text.h"

static void on_decision(void *state, const struct event *event)
{
    struct inlining_log *log = state;
    // The other two layouts begin as this one does.
    struct clr_inlining_failed_fields fields;
    if (!event_decode(event, &fields))
        return;
    const char *method = managed_method_name(
        fields.MethodBeingCompiledNamespace.text, fields.MethodBeingCompiledName.text,
        fields.MethodBeingCompiledNameSignature.text, &log->scratch);
    const char *inliner = managed_method_name(fields.InlinerNamespace.text, fields.InlinerName.text,
                                              fields.InlinerNameSignature.text, &log->scratch);
    const char *inlinee = managed_method_name(fields.InlineeNamespace.text, fields.InlineeName.text,
                                              fields.InlineeNameSignature.text, &log->scratch);
    const struct event_layout *layout = event->type->layout;
    const char *reason = layout == &clr_inlining_succeeded_layout ? NULL
                         : layout == &clr_inlining_failed_layout
                             ? text_from_utf16(&log->scratch, fields.FailReason.text)
                             : text_from_utf8(&log->scratch, fields.FailReason.text);
    struct intern_table *texts = &log->texts;
    vector_push(&log->decisions,
                (struct inlining){event->time_ns, event->thread, intern_text(texts, method),
                                  intern_text(texts, inliner), intern_text(texts, inlinee),
                                  reason ? intern_text(texts, reason) : NO_ID});
    if (log->decisions.count % 64 == 0)
        arena_deinit(&log->scratch);
}

static event_handler *subscribe(void *state G_GNUC_UNUSED, const struct event_type *type)
{
    return event_has_layout(type->identity, &clr_inlining_succeeded_layout) ||
                   event_has_layout(type->identity, &clr_inlining_failed_layout) ||
                   event_has_layout(type->identity, &clr_inlining_failed_ansi_layout)
               ? on_decision
               : NULL;
}

void inlining_log_add_to(struct inlining_log *log, struct scan *scan)
{
    scan_add(scan, (struct event_subscriber){subscribe, log}, SCAN_BY_THREAD);
}

void inlining_log_deinit(struct inlining_log *log)
{
    vector_deinit(&log->decisions);
    intern_table_deinit(&log->texts);
    arena_deinit(&log->scratch);
}
