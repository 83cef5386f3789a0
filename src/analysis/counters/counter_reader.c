#include "analysis/counters/counter_reader.h"

#include "analysis/events/datum_text.h"
#include "model/scan.h"

#include <math.h>

#define METRICS_PROVIDER "System.Diagnostics.Metrics"

// Fields are found by name, since each release of .NET has added some.
// clang-format off
#define KEYS(X)                                                                                    \
    X(Name) X(DisplayName) X(DisplayUnits) X(Metadata) X(IntervalSec) X(Increment) X(Mean)         \
    X(Count) X(Min) X(Max) X(meterName) X(instrumentName) X(instrumentId) X(unit) X(tags)          \
    X(description) X(rate) X(value) X(lastValue) X(quantiles) X(sum) X(intervalStartTime)          \
    X(intervalEndTime)
#define KEY_ID(name) KEY_##name,
#define KEY_TEXT(name) #name,
enum key { KEYS(KEY_ID) KEYS_COUNT };
static const char *const key_texts[] = {KEYS(KEY_TEXT)};
// clang-format on

enum role {
    ROLE_NONE,
    ROLE_MEAN,
    ROLE_INCREMENT,
    ROLE_COUNTER,
    ROLE_UP_DOWN_COUNTER,
    ROLE_GAUGE,
    ROLE_HISTOGRAM,
    ROLE_INSTRUMENT,
    ROLE_COLLECTION_START,
    ROLE_COLLECTION_STOP,
    ROLE_SESSION_READY,
    ROLE_TROUBLE,
};

// By the event ids of the runtime's MetricsEventSource.
static const struct {
    enum role role;
    unsigned trouble;
} metrics_events[] = {
    [2] = {ROLE_COLLECTION_START},
    [3] = {ROLE_COLLECTION_STOP},
    [4] = {ROLE_COUNTER},
    [5] = {ROLE_GAUGE},
    [6] = {ROLE_HISTOGRAM},
    [7] = {ROLE_INSTRUMENT},
    [9] = {ROLE_TROUBLE, METRICS_HAD_ERROR},
    [10] = {ROLE_SESSION_READY},
    [12] = {ROLE_TROUBLE, METRICS_HIT_SERIES_LIMIT},
    [13] = {ROLE_TROUBLE, METRICS_HIT_HISTOGRAM_LIMIT},
    [14] = {ROLE_TROUBLE, METRICS_HAD_ERROR},
    [15] = {ROLE_TROUBLE, METRICS_HAD_RIVAL},
    [16] = {ROLE_UP_DOWN_COUNTER},
    [17] = {ROLE_TROUBLE, METRICS_HAD_RIVAL},
};

// A process's latest reading of all its instruments.
struct collection {
    bool is_open;
    int64_t start_ns;
    uint64_t planned_end_ticks;
    double interval_ms;
    bool is_served;         // a session of metrics has begun within the trace
    bool is_watched;        // any counter has been read, of either kind
    double watched_from_ns; // the start of the earliest interval
};

void counter_reader_deinit(struct counter_reader *reader)
{
    for (size_t i = 0; reader->keys && i < KEYS_COUNT; i++)
        event_key_deinit(&reader->keys[i]);
    vector_deinit(&reader->series);
    vector_deinit(&reader->troubles);
    vector_deinit(&reader->roles);
    vector_deinit(&reader->collections);
    intern_table_deinit(&reader->names);
    id_map_deinit(&reader->series_by_name);
    g_clear_pointer(&reader->descriptions, g_hash_table_unref);
    buffer_deinit(&reader->name);
    decoder_deinit(&reader->decoder);
    arena_deinit(&reader->arena);
}

static const struct datum *datum_of(struct counter_reader *reader, enum key key)
{
    struct data data = event_key_read(&reader->keys[key], reader->trace, &reader->decoder);
    return data.count == 1 && !datum_has_parts(data.items) ? data.items : NULL;
}

static const char *text_of(struct counter_reader *reader, enum key key)
{
    const struct datum *datum = datum_of(reader, key);
    return datum ? datum_text(&reader->decoder, datum) : "";
}

// Metrics are written as text, which is empty where there is no value.
static double number_of(struct counter_reader *reader, enum key key)
{
    const struct datum *datum = datum_of(reader, key);
    if (datum && field_class_of(datum->field) != CLASS_TEXT)
        return field_number(datum->field->type, datum->value);
    const char *text = text_of(reader, key);
    char *end = NULL;
    double number = g_ascii_strtod(text, &end);
    reader->unread_count += *end != '\0';
    return *text != '\0' && *end == '\0' ? number : NAN;
}

static uint64_t ticks_of(struct counter_reader *reader, enum key key)
{
    const struct datum *datum = datum_of(reader, key);
    if (!datum || datum->value.text.size != sizeof(uint64_t))
        return 0;
    struct cursor in = cursor_over(datum->value.text);
    return cursor_u64(&in);
}

// Takes an interval in which a process was read, and gives for how long it had been read before.
static double watch_note(struct collection *collection, int64_t end_ns, double interval_ms)
{
    double start_ns = (double)end_ns - interval_ms * NS_PER_MS;
    if (!isfinite(start_ns))
        return 0;
    if (!collection->is_watched || start_ns < collection->watched_from_ns)
        collection->watched_from_ns = start_ns;
    collection->is_watched = true;
    return (start_ns - collection->watched_from_ns) / NS_PER_MS;
}

// The runtime gives the times that it planned, which are wrong when the process is starved. Only
// the first interval, and one after a gap in the trace, has nothing better.
static void collection_start(struct counter_reader *reader, struct collection *collection,
                             int64_t time_ns)
{
    const double ticks_per_ms = 10000;
    uint64_t start = ticks_of(reader, KEY_intervalStartTime);
    uint64_t end = ticks_of(reader, KEY_intervalEndTime);
    bool follows = start != 0 && start == collection->planned_end_ticks;
    double interval_ms = follows       ? (double)(time_ns - collection->start_ns) / NS_PER_MS
                         : end > start ? (double)(end - start) / ticks_per_ms
                                       : NAN;
    collection->is_open = true;
    collection->start_ns = time_ns;
    collection->planned_end_ticks = end;
    collection->interval_ms = interval_ms;
    watch_note(collection, time_ns, interval_ms);
}

static char *instrument_name(struct counter_reader *reader)
{
    return g_strconcat(text_of(reader, KEY_meterName), "\n", text_of(reader, KEY_instrumentName),
                       NULL);
}

// Whether a point of `like` belongs to the series. Without an instrument's id, a second point in
// one poll belongs to another.
static bool is_continued(const struct counter_series *series, const struct counter_series *like)
{
    if (!isnan(like->instrument_id))
        return series->instrument_id == like->instrument_id;
    return series->last_interval_ms != like->last_interval_ms ||
           (double)(like->last_poll_ns - series->last_poll_ns) >=
               like->last_interval_ms * NS_PER_MS / 2;
}

static uint32_t series_add(struct counter_reader *reader, struct counter_series like)
{
    g_autofree char *instrument = instrument_name(reader);
    const char *description = g_hash_table_lookup(reader->descriptions, instrument);
    like.description = arena_text(&reader->arena, description ?: text_of(reader, KEY_DisplayName));
    const char **texts[] = {&like.source, &like.name, &like.tags, &like.unit};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        *texts[i] = arena_text(&reader->arena, *texts[i]);
    like.next_instance = NO_ID;
    vector_push(&reader->series, like);
    return (uint32_t)reader->series.count - 1;
}

static uint32_t series_find(struct counter_reader *reader, enum role role,
                            struct counter_series like)
{
    const char *texts[] = {like.source, like.name, like.tags, like.unit};
    reader->name.count = 0;
    vector_push(&reader->name, (uint8_t)role);
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        buffer_put(&reader->name, (struct bytes){(const uint8_t *)texts[i], strlen(texts[i]) + 1});
    uint32_t name = intern_bytes(&reader->names, buffer_bytes(&reader->name));
    uint32_t *first = id_map_place(&reader->series_by_name, id_pair(like.process, name));

    uint32_t previous = NO_ID;
    like.instance = 1;
    for (uint32_t id = *first; id != NO_ID; id = reader->series.items[id].next_instance) {
        if (is_continued(&reader->series.items[id], &like))
            return id;
        previous = id;
        like.instance++;
    }
    uint32_t added = series_add(reader, like);
    *(previous == NO_ID ? first : &reader->series.items[previous].next_instance) = added;
    return added;
}

// "0.5=1.2;0.95=3;0.99=7"
static void percentiles_read(struct counter_reader *reader, double *percentiles)
{
    static const double shares[PERCENTILE_COUNT] = {0.5, 0.95, 0.99};
    for (char *at = (char *)text_of(reader, KEY_quantiles); *at; at += *at == ';') {
        double share = g_ascii_strtod(at, &at);
        char *start = at + 1;
        double value = *at == '=' ? g_ascii_strtod(start, &at) : NAN;
        if (at <= start || (*at != ';' && *at != '\0')) {
            reader->unread_count++;
            return;
        }
        for (size_t i = 0; i < PERCENTILE_COUNT; i++)
            percentiles[i] = share == shares[i] ? value : percentiles[i];
    }
}

static enum series_kind figures_read(struct counter_reader *reader, enum role role,
                                     struct counter_point *point)
{
    if (role == ROLE_MEAN) {
        point->count = number_of(reader, KEY_Count);
        point->sum = point->count > 0 ? point->count * number_of(reader, KEY_Mean) : 0;
        if (point->count > 0) { // an empty interval comes with a mean of 0
            point->value = number_of(reader, KEY_Mean);
            point->min = number_of(reader, KEY_Min);
            point->max = number_of(reader, KEY_Max);
        }
        return point->count == 1 ? SERIES_GAUGE : SERIES_MEAN;
    }
    if (role == ROLE_HISTOGRAM) {
        point->count = number_of(reader, KEY_Count);
        point->sum = number_of(reader, KEY_sum);
        point->value = point->count > 0 ? point->sum / point->count : NAN;
        percentiles_read(reader, point->percentiles);
        return SERIES_HISTOGRAM;
    }
    // Before .NET 8, an up-down counter gives only its change.
    if (role == ROLE_GAUGE || (role == ROLE_UP_DOWN_COUNTER && datum_of(reader, KEY_value))) {
        point->value = number_of(reader, role == ROLE_GAUGE ? KEY_lastValue : KEY_value);
        return SERIES_GAUGE;
    }
    // What metrics call a rate is the change within the interval, however long that is.
    point->sum = number_of(reader, role == ROLE_INCREMENT ? KEY_Increment : KEY_rate);
    point->value = point->interval_ms > 0 ? point->sum * 1000 / point->interval_ms : NAN;
    return SERIES_RATE;
}

static void point_read(struct counter_reader *reader, enum role role, process_id process)
{
    const struct event *event = reader->decoder.event;
    struct collection *collection = &reader->collections.items[process];
    bool is_metric = role != ROLE_MEAN && role != ROLE_INCREMENT;
    struct counter_point point = {NO_ID, event->time_ns, NAN, NAN, NAN, NAN, NAN,
                                  NAN,   {NAN, NAN, NAN}};
    if (!is_metric) {
        const struct datum *seconds = datum_of(reader, KEY_IntervalSec);
        point.interval_ms = seconds && field_class_of(seconds->field) == CLASS_REAL
                                ? datum_real(seconds) * 1000
                                : NAN;
    } else if (collection->is_open) {
        point.time_ns = collection->start_ns;
        point.interval_ms = collection->interval_ms;
    }
    enum series_kind kind = figures_read(reader, role, &point);
    double watched_ms = watch_note(collection, point.time_ns, point.interval_ms);
    size_t known_count = reader->series.count;
    point.series = series_find(
        reader, role,
        (struct counter_series){
            .process = process,
            .source = is_metric ? text_of(reader, KEY_meterName) : event->type->provider,
            .name = text_of(reader, is_metric ? KEY_instrumentName : KEY_Name),
            .tags = text_of(reader, is_metric ? KEY_tags : KEY_Metadata),
            .unit = text_of(reader, is_metric ? KEY_unit : KEY_DisplayUnits),
            .kind = kind,
            .instrument_id = number_of(reader, KEY_instrumentId),
            .last_interval_ms = point.interval_ms,
            .last_poll_ns = point.time_ns,
        });
    point.unseen_ms = point.series >= known_count ? watched_ms : 0;
    struct counter_series *series = &reader->series.items[point.series];
    // The runtime's first reading of its CPU use is over the time since the machine started.
    if (point.series >= known_count && strcmp(series->name, "cpu-usage") == 0 &&
        strcmp(series->source, "System.Runtime") == 0) {
        point.value = point.min = point.max = NAN;
        point.count = point.sum = 0;
    }
    series->kind = kind == SERIES_MEAN ? kind : series->kind;
    series->last_interval_ms = point.interval_ms;
    series->last_poll_ns = point.time_ns;
    reader->take(reader->state, &point);
}

static void on_event(void *state, const struct event *event)
{
    struct counter_reader *reader = state;
    enum role role = reader->roles.items[event->type->index];
    process_id process = reader->trace->threads.items[event->thread].process;
    vector_extend_to(&reader->collections, process + 1);
    vector_extend_to(&reader->troubles, process + 1);
    decoder_begin(&reader->decoder, event);
    decoder_fields(&reader->decoder);
    // Once a session is served, a refusal is of another, or of its own command that .NET 10
    // repeats.
    unsigned harmless = reader->collections.items[process].is_served ? METRICS_HAD_RIVAL : 0;
    if (role == ROLE_TROUBLE)
        reader->troubles.items[process] |= metrics_events[event->type->id].trouble & ~harmless;
    else if (role == ROLE_SESSION_READY)
        reader->collections.items[process].is_served = true;
    else if (role == ROLE_COLLECTION_STOP)
        reader->collections.items[process].is_open = false;
    else if (reader->decoder.fit == FIT_NONE)
        reader->unread_count++;
    else if (role == ROLE_COLLECTION_START)
        collection_start(reader, &reader->collections.items[process], event->time_ns);
    else if (role == ROLE_INSTRUMENT)
        g_hash_table_insert(reader->descriptions, instrument_name(reader),
                            g_strdup(text_of(reader, KEY_description)));
    else
        point_read(reader, role, process);
}

static event_handler *subscribe(void *state, const struct event_type *type)
{
    struct counter_reader *reader = state;
    bool is_counter = strcmp(type->name, "EventCounters") == 0;
    bool is_metric =
        strcmp(type->provider, METRICS_PROVIDER) == 0 && type->id < G_N_ELEMENTS(metrics_events);
    if (!is_counter && !is_metric)
        return NULL;
    for (size_t i = 0; i < KEYS_COUNT; i++)
        event_key_bind(&reader->keys[i], type);
    enum role role = !is_counter ? metrics_events[type->id].role
                     : event_key_bind(&reader->keys[KEY_Increment], type) ? ROLE_INCREMENT
                     : event_key_bind(&reader->keys[KEY_Mean], type) || !type->layout ? ROLE_MEAN
                                                                                      : ROLE_NONE;
    vector_extend_to(&reader->roles, type->index + 1);
    reader->roles.items[type->index] = (uint8_t)role;
    return role != ROLE_NONE ? on_event : NULL;
}

struct event_subscriber counter_reader_subscriber(struct counter_reader *reader)
{
    reader->keys = arena_new(&reader->arena, struct event_key, KEYS_COUNT);
    for (size_t i = 0; i < KEYS_COUNT; i++)
        event_key_init(&reader->keys[i], key_texts[i]);
    reader->descriptions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return (struct event_subscriber){subscribe, reader};
}

bool counter_reader_scan(struct counter_reader *reader, struct trace *trace, GError **error)
{
    g_auto(scan) pass = {trace};
    scan_add(&pass, counter_reader_subscriber(reader), SCAN_BY_TIME);
    return scan_run(&pass, error);
}
