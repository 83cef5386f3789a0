// A row for each event. In time order they go straight from the scan to the reader; a few, or
// another order, go through a ranking. Those that are read by row come from an index.
#include "query/events_answers.h"

#include "model/scan.h"
#include "query/events_index.h"

#include <inttypes.h>

enum {
    BRIEF_ROWS = 50,
    HELD_ROWS_LIMIT = 10000, // a longer answer is streamed
};

enum {
    ACTIVITY_COLUMN = 5,
    FIXED_COLUMNS
};

static const struct column columns[] = {
    {"time_ms", "Time ms", COLUMN_TIME},
    {"pid", "PID", COLUMN_ID, 1},
    {"tid", "TID", COLUMN_ID},
    {"provider", "Provider", COLUMN_TEXT, 3},
    {"name", "Event", COLUMN_TEXT},
    [ACTIVITY_COLUMN] = {"activity_id", "Activity", COLUMN_TEXT, 2},
    [FIXED_COLUMNS] = {"fields", "Fields", COLUMN_FIELD},
};

enum listing_way {
    WAY_STREAMED,
    WAY_RANKED,
    WAY_PAGED,
};

struct listing {
    const struct query *query;
    struct trace *trace;
    struct event_filter filter;
    const bool *threads;
    struct event_key activity;
    VECTOR(const struct event_key *) keys; // of the chosen columns
    const struct event_key *order;         // or NULL
    struct event_ranking ranking;
    struct event_slice slice;
    struct spooled_event spooled;
    enum listing_way way;

    struct row_sink sink;
    struct value *row;
    uint64_t rows_wanted, count;
    int64_t latest_ns;
    uint64_t late_count;
};

static void listing_free(void *state)
{
    struct listing *listing = state;
    event_filter_deinit(&listing->filter);
    event_key_deinit(&listing->activity);
    vector_deinit(&listing->keys);
    event_ranking_deinit(&listing->ranking);
    buffer_deinit(&listing->spooled.record);
    g_free(listing);
}

// Of the event in the filter's decoder.
static void row_fill(struct listing *listing, struct value *next)
{
    static const uint8_t no_activity[16];
    struct decoder *decoder = &listing->filter.decoder;
    const struct event *event = decoder->event;
    const struct thread *thread = &listing->trace->threads.items[event->thread];
    *next++ = ms_value(event->time_ns);
    *next++ = integer_value(listing->trace->processes.items[thread->process].pid);
    *next++ = integer_value(thread->tid);
    *next++ = text_value(event->type->provider);
    *next++ = text_value(event->type->name);
    *next++ = memcmp(event->activity->id, no_activity, sizeof no_activity) == 0
                  ? UNDEFINED
                  : event_key_value(&listing->activity, &listing->filter);
    if (listing->keys.count == 0)
        *next = event_fields_value(decoder);
    for (size_t i = 0; i < listing->keys.count; i++)
        *next++ = event_key_value(listing->keys.items[i], &listing->filter);
}

static bool row_send(struct listing *listing)
{
    row_fill(listing, listing->row);
    return listing->sink.take(listing->sink.state, listing->row);
}

static void on_event(void *state, const struct event *event)
{
    struct listing *listing = state;
    if ((listing->threads && !listing->threads[event->thread]) ||
        !event_filter_takes(&listing->filter, event))
        return;
    listing->count++;
    decoder_fields(&listing->filter.decoder); // the quality covers every event that is counted
    if (listing->way == WAY_RANKED) {
        event_ranking_offer(&listing->ranking, event,
                            listing->order ? event_key_value(listing->order, &listing->filter)
                                           : UNDEFINED);
    } else if (listing->count <= listing->rows_wanted) {
        listing->late_count += event->time_ns < listing->latest_ns;
        listing->latest_ns = MAX(listing->latest_ns, event->time_ns);
        if (!row_send(listing))
            listing->rows_wanted = listing->count;
    }
}

static event_handler *subscribe(void *state, const struct event_type *type)
{
    struct listing *listing = state;
    event_key_bind(&listing->activity, type);
    return event_filter_bind(&listing->filter, type) ? on_event : NULL;
}

static void fit_describe(struct result *result, uint64_t misfit_count, uint64_t partial_count)
{
    if (result->quality.not_recorded)
        return;
    result->quality.undecoded_events = integer_value(misfit_count);
    result->quality.partly_decoded_events = integer_value(partial_count);
}

static bool listing_scan(struct listing *listing, struct result *result, GError **error)
{
    g_auto(scan) pass = {listing->trace};
    scan_add(&pass, (struct event_subscriber){subscribe, listing},
             listing->way == WAY_RANKED ? SCAN_BY_THREAD : SCAN_BY_TIME);
    if (!scan_run(&pass, error) ||
        !result_finish_events(result, listing->query, &listing->filter, listing->count, error))
        return false;
    fit_describe(result, listing->filter.decoder.misfit_count,
                 listing->filter.decoder.partial_count);
    result->hidden_count = listing->count - MIN(listing->count, listing->rows_wanted);
    if (listing->late_count > 0)
        result_add_note(result, arena_printf(&result->arena,
                                             "%" PRIu64
                                             " events are too far out of place in the file to be "
                                             "listed in time order; --sort time_ms orders all.",
                                             listing->late_count));
    return true;
}

static bool stream_rows(struct result *result, struct row_sink sink, GError **error)
{
    struct listing *listing = result->state;
    listing->sink = sink;
    listing->row = arena_new(&result->arena, struct value, result->columns.count);
    if (listing->way == WAY_STREAMED)
        return listing_scan(listing, result, error);
    event_ranking_settle(&listing->ranking);
    for (size_t i = 0; i < listing->ranking.events.count; i++) {
        decoder_begin(&listing->filter.decoder, &listing->ranking.events.items[i].event);
        if (!row_send(listing))
            break;
    }
    return true;
}

// Should the spool fail to be read, the row has no values.
static void page_row_read(const void *state, size_t row, struct value *values)
{
    struct listing *listing = (struct listing *)state;
    if (!event_spool_read(&listing->slice.pages->spool, listing->trace,
                          event_slice_place(&listing->slice, row), &listing->spooled)) {
        for (size_t i = 0; i < FIXED_COLUMNS + MAX(listing->keys.count, 1); i++)
            values[i] = NOT_RECORDED;
        return;
    }
    decoder_begin(&listing->filter.decoder, &listing->spooled.event);
    row_fill(listing, values);
}

static bool pages_give(struct listing *listing, struct result *result, GError **error)
{
    const struct event_key *key = listing->order;
    struct listing_order order = {key && key->property != PROPERTY_TIME ? key->text : NULL,
                                  &listing->ranking};
    struct event_slice *slice = &listing->slice;
    if (!query_recall_event_slice(listing->query, listing->threads, order, listing->trace, result,
                                  slice, error) ||
        !result_finish_events(result, listing->query, &listing->filter, slice->count, error))
        return false;
    fit_describe(result, slice->misfit_count, slice->partial_count);
    for (size_t i = 0; i < listing->trace->event_types.count; i++)
        event_key_bind(&listing->activity, listing->trace->event_types.items[i]);
    result->read_row = page_row_read;
    result_set_row_count(result, slice->count, listing->ranking.limit);
    return true;
}

static void key_add(struct listing *listing, const char *text)
{
    for (size_t i = 0; i < FIXED_COLUMNS; i++) {
        if (strcmp(columns[i].name, text) == 0) { // it is there anyway, but may hide a field
            event_filter_add_key(&listing->filter, text);
            return;
        }
    }
    for (size_t i = 0; i < listing->keys.count; i++) {
        if (strcmp(listing->keys.items[i]->text, text) == 0)
            return;
    }
    vector_push(&listing->keys, event_filter_add_key(&listing->filter, text));
}

static void all_keys_add(struct listing *listing)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < listing->trace->event_types.count; i++) {
        const struct event_type *type = listing->trace->event_types.items[i];
        if (type->count > 0 && event_filter_bind(&listing->filter, type))
            event_key_list(type, false, names);
    }
    for (unsigned i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        g_autofree char *text =
            g_strconcat(event_property_find(name) != PROPERTY_NONE ? FIELD_PREFIX : "", name, NULL);
        key_add(listing, text);
    }
}

static bool keys_add(struct listing *listing, GError **error)
{
    g_auto(GStrv) items = query_items(listing->query, "columns");
    for (char **item = items; *item; item++) {
        if (strcmp(*item, "*") != 0)
            key_add(listing, *item);
        else if (trace_catalogue(listing->trace, error))
            all_keys_add(listing);
        else
            return false;
    }
    return true;
}

// Two spellings of a field may have the same label, and a row has each name once.
static void columns_add(struct listing *listing, struct result *result)
{
    result_add_columns(result, columns, FIXED_COLUMNS + (listing->keys.count == 0));
    size_t kept = 0;
    for (size_t i = 0; i < listing->keys.count; i++) {
        const struct event_key *key = listing->keys.items[i];
        bool is_repeat = false;
        for (size_t k = 0; k < kept; k++)
            is_repeat |= key->label && g_strcmp0(key->label, listing->keys.items[k]->label) == 0;
        if (is_repeat)
            continue;
        listing->keys.items[kept++] = key;
        result_add_key_column(result, key, false);
    }
    listing->keys.count = kept;
    result->main_column = result->columns.count - 1;
}

static void order_choose(struct listing *listing, size_t top)
{
    bool is_reversed = query_text(listing->query, "reverse");
    const char *sort = query_text(listing->query, "sort") ?: is_reversed ? "time_ms" : NULL;
    listing->order = sort ? event_filter_add_key(&listing->filter, sort) : NULL;
    bool is_amount = sort && listing->order->property == PROPERTY_NONE;
    listing->ranking = (struct event_ranking){top, is_amount != is_reversed, is_reversed};
    listing->way = top > 0 && top <= HELD_ROWS_LIMIT ? WAY_RANKED
                   : listing->query->is_paged        ? WAY_PAGED
                   : sort                            ? WAY_RANKED
                                                     : WAY_STREAMED;
    listing->rows_wanted = top > 0 ? top : UINT64_MAX;
}

bool events_list(const struct query *query, struct trace *trace, struct result *result,
                 GError **error)
{
    struct listing *listing = result->state = g_new(struct listing, 1);
    *listing = (struct listing){query, trace, .latest_ns = INT64_MIN};
    result->free_state = listing_free;
    event_key_init(&listing->activity, columns[ACTIVITY_COLUMN].name);
    size_t top = query_top(query, BRIEF_ROWS);
    if (!query_event_filter(query, trace, &listing->filter, error) || !keys_add(listing, error) ||
        !events_threads(query, trace, result, &listing->threads, error))
        return false;
    order_choose(listing, top);
    if (!event_filter_prepare(&listing->filter, trace, error))
        return false;

    // Once rows are on their way, it is too late to refuse a name.
    if (listing->way == WAY_RANKED
            ? !listing_scan(listing, result, error)
            : !trace_catalogue(trace, error) || !event_filter_verify(&listing->filter, error))
        return false;
    result->title = "Events";
    columns_add(listing, result);
    if (listing->way == WAY_PAGED)
        return pages_give(listing, result, error);
    result->stream_rows = stream_rows;
    return top == 0 || top > HELD_ROWS_LIMIT || result_collect(result, error);
}
