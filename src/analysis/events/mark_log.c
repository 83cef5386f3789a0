#include "analysis/events/mark_log.h"

#include "analysis/events/datum_text.h"

#define MARK_NAME "Mark"

static void on_mark(void *state, const struct event *event)
{
    struct mark_log *log = state;
    decoder_begin(&log->decoder, event);
    struct data fields = decoder_fields(&log->decoder);
    const char *text = "";
    for (size_t i = 0; i < fields.count && !*text; i++) {
        const struct datum *datum = &fields.items[i];
        if (!datum_has_parts(datum) && field_class_of(datum->field) == CLASS_TEXT)
            text = datum_text(&log->decoder, datum);
    }
    text = interned_text(&log->texts, intern_text(&log->texts, *text ? text : MARK_NAME));
    vector_push(&log->marks, (struct labelled_moment){event->time_ns, event->thread,
                                                      event->type->provider, text});
}

static event_handler *subscribe(void *state G_GNUC_UNUSED, const struct event_type *type)
{
    return strcmp(type->name, MARK_NAME) == 0 ? on_mark : NULL;
}

bool trace_has_marks(const struct trace *trace)
{
    for (size_t i = 0; i < trace->event_types.count; i++) {
        if (subscribe(NULL, trace->event_types.items[i]))
            return true;
    }
    return false;
}

void mark_log_add_to(struct mark_log *log, struct scan *scan)
{
    scan_add(scan, (struct event_subscriber){subscribe, log}, SCAN_BY_TIME);
}

void mark_log_deinit(struct mark_log *log)
{
    vector_deinit(&log->marks);
    intern_table_deinit(&log->texts);
    decoder_deinit(&log->decoder);
}
