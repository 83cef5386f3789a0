#include "query/events_index.h"

#include "model/scan.h"
#include "query/events_selection.h"

enum {
    // Beyond this only the range is indexed, so that a narrow one fits where the whole would not.
    WHOLE_LIMIT_EVENTS = 50 * 1000 * 1000,
    SPOOL_SHARE = 8, // of the file counts as memory, so that a memo bounds its files too
};

struct event_index {
    struct event_pages pages;
    time_list misfit_times_ns, partial_times_ns;
};

struct indexing {
    const bool *threads;
    struct listing_order order;
    struct event_filter *filter;
    const struct event_key *key; // or NULL
    struct event_index *index;
};

static void index_free(void *value)
{
    struct event_index *index = value;
    event_pages_deinit(&index->pages);
    vector_deinit(&index->misfit_times_ns);
    vector_deinit(&index->partial_times_ns);
    g_free(index);
}

static void on_event(void *state, const struct event *event)
{
    struct indexing *self = state;
    struct decoder *decoder = &self->filter->decoder;
    if (self->threads && !self->threads[event->thread])
        return;
    bool is_taken = event_filter_takes(self->filter, event);
    if (is_taken)
        decoder_fields(decoder);
    // One that a test refused counts too, since it might have passed had it been understood.
    if (decoder->is_decoded && decoder->fit != FIT_EXACT)
        vector_push(decoder->fit == FIT_NONE ? &self->index->misfit_times_ns
                                             : &self->index->partial_times_ns,
                    event->time_ns);
    if (!is_taken)
        return;
    struct value key = self->key ? event_key_value(self->key, self->filter) : UNDEFINED;
    event_pages_add(&self->index->pages, event, self->key ? &key : NULL);
}

static event_handler *subscribe(void *state, const struct event_type *type)
{
    return event_filter_bind(((struct indexing *)state)->filter, type) ? on_event : NULL;
}

static bool index_build(const void *input, struct trace *trace, void **value, size_t *size_bytes,
                        GError **error)
{
    struct indexing self = *(const struct indexing *)input;
    struct event_index *index = self.index = *value = g_new0(struct event_index, 1);
    self.key = self.order.key ? event_filter_add_key(self.filter, self.order.key) : NULL;
    g_auto(scan) pass = {trace};
    scan_add(&pass, (struct event_subscriber){subscribe, &self}, SCAN_BY_TIME);
    if (!scan_run(&pass, error) || !event_filter_verify(self.filter, error) ||
        !event_pages_settle(&index->pages, self.order.ranking, error))
        return false;
    time_list_order(&index->misfit_times_ns);
    time_list_order(&index->partial_times_ns);
    *size_bytes = (index->pages.places.count + index->pages.times_ns.count +
                   index->misfit_times_ns.count + index->partial_times_ns.count) *
                      sizeof(int64_t) +
                  index->pages.spool.stored_bytes / SPOOL_SHARE;
    return true;
}

static uint64_t candidates_count(struct event_filter *filter)
{
    g_autofree bool *can_pass = event_filter_bind_all(filter);
    uint64_t count = 0;
    for (size_t i = 0; i < filter->trace->event_types.count; i++)
        count += can_pass[i] ? filter->trace->event_types.items[i]->count : 0;
    return count;
}

static char *index_key(const struct query *query, bool is_whole, bool has_key)
{
    static const char *const choosing[] = {"event", "where", "text", "process", "thread", NULL};
    g_autofree char *choice = query_key(query, choosing);
    g_autofree char *range = query_key(query, (const char *const[]){"from", "to", NULL});
    g_autofree char *order = query_key(query, (const char *const[]){"sort", "reverse", NULL});
    return g_strconcat(choice, is_whole ? "" : range, has_key ? order : "", NULL);
}

bool query_recall_event_slice(const struct query *query, const bool *threads,
                              struct listing_order order, struct trace *trace,
                              struct result *result, struct event_slice *slice, GError **error)
{
    static const struct memo_kind indexes = {"event index", index_build, index_free};
    g_auto(event_filter) filter = {0};
    if (!query_event_filter(query, trace, &filter, error))
        return false;
    bool is_whole = query->memo && !order.key && candidates_count(&filter) <= WHOLE_LIMIT_EVENTS;
    if (is_whole)
        filter.range = OPEN_RANGE;
    g_autofree char *key = index_key(query, is_whole, order.key != NULL);
    const struct event_index *index = query_recall(
        query, &indexes, key, &(struct indexing){threads, order, &filter}, trace, result, error);
    if (!index)
        return false;
    struct time_range range = query_range(query);
    *slice = (struct event_slice){
        .pages = &index->pages,
        .count = index->pages.places.count,
        .is_latest_first = !order.key && order.ranking->numbers_descend,
        .misfit_count = time_list_within(&index->misfit_times_ns, range, NULL),
        .partial_count = time_list_within(&index->partial_times_ns, range, NULL),
    };
    if (!order.key)
        slice->count = time_list_within(&index->pages.times_ns, range, &slice->first);
    return true;
}

uint64_t event_slice_place(const struct event_slice *slice, size_t row)
{
    const struct event_pages *pages = slice->pages;
    if (!slice->is_latest_first)
        return pages->places.items[slice->first + row];
    // Events of one time are reversed twice, and so keep their order.
    size_t index = slice->first + slice->count - 1 - row;
    double time_ns = (double)pages->times_ns.items[index];
    size_t first = time_list_seek(&pages->times_ns, slice->first, time_ns);
    size_t end = time_list_seek(&pages->times_ns, index, nextafter(time_ns, INFINITY));
    return pages->places.items[first + (end - 1 - index)];
}
