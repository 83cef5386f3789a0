// The `timeline` view: what a trace's processes did over time, on one axis.
#include "query/timeline.h"

#include "query/counters_report.h"
#include "query/events_selection.h"

enum {
    BUCKET_LIMIT = 4096
};

static const struct track {
    struct choice choice;
    track_filler *fill;
    const char *options[4]; // that only it takes, and that ask for it
} tracks[] = {
    {{"cpu", "cores in use by each process"}, cpu_track_fill},
    {{"threads", "cores in use by each thread"}, threads_track_fill},
    {{"gc", "percent of the time paused, by generation"}, gc_track_fill},
    {{"heap", "size of the managed heap"}, heap_track_fill},
    {{"alloc", "bytes allocated each second"}, alloc_track_fill},
    {{"contention", "threads waiting for locks"}, contention_track_fill},
    {{"exceptions", "throws each second"}, exceptions_track_fill},
    {{"requests", "requests that end each second"}, requests_track_fill},
    {{"latency", "their median and longest latency"}, latency_track_fill},
    {{"counters", "each counter, or those of --counter"}, counters_track_fill, {"counter"}},
    {{"marks", "events named Mark"}, marks_track_fill},
    {{"events", "a count of the chosen events; only if asked for"},
     events_track_fill,
     {"event", "where", "text"}},
    {{NULL}},
};

static struct choice track_choice(size_t index)
{
    return tracks[index].choice;
}

static bool is_asked_for(const struct query *query, const struct track *track)
{
    for (size_t i = 0; i < query->arguments.count; i++) {
        const struct argument *argument = &query->arguments.items[i];
        if (g_strv_contains(track->options, argument->parameter->name) ||
            (argument->parameter->choice == track_choice &&
             &tracks[(size_t)argument->number] == track))
            return true;
    }
    return false;
}

static void note_add_once(struct result *result, const char *sentence)
{
    for (size_t i = 0; i < result->quality.notes.count; i++) {
        if (strcmp(result->quality.notes.items[i], sentence) == 0)
            return;
    }
    result_add_note(result, sentence);
}

static void quality_add(struct result *result, const struct quality *added, bool is_asked)
{
    struct quality *quality = &result->quality;
    const char *earlier = quality->not_recorded ?: "";
    if (added->not_recorded && is_asked && !strstr(earlier, added->not_recorded))
        quality->not_recorded = arena_printf(&result->arena, "%s%s%s", earlier, *earlier ? " " : "",
                                             added->not_recorded);
    quality->is_estimated |= added->is_estimated;
    for (size_t i = 0; i < added->notes.count; i++)
        note_add_once(result, added->notes.items[i]);
}

static void facts_add(const struct timeline *timeline)
{
    const struct buckets *buckets = &timeline->buckets;
    const struct fact facts[] = {
        {{"from_ms", "From", COLUMN_TIME}, number_value(buckets->from_ns / NS_PER_MS)},
        {{"to_ms", "To", COLUMN_TIME}, number_value(buckets->to_ns / NS_PER_MS)},
        {{"bucket_ms", "Bucket", COLUMN_MS}, number_value(buckets->width_ns / NS_PER_MS)},
    };
    result_add_facts(timeline->result, facts, G_N_ELEMENTS(facts), true);
    result_add_thread_selection(timeline->result, timeline->query);
}

static bool run(const struct query *query, struct trace *trace, struct result *answer,
                GError **error)
{
    bool is_overview = !query_text(query, "track") && !query_text(query, "counter") &&
                       !query_selects_events(query);
    struct timeline timeline = {query, trace, answer};
    answer->title = "Timeline";
    timeline_add_columns(answer);
    for (const struct track *track = tracks; track->fill; track++) {
        if (is_overview ? track->fill == events_track_fill : !is_asked_for(query, track))
            continue;
        g_autoptr(result) notes = result_new();
        timeline.track = track->choice.name;
        if (!track->fill(&timeline, notes, error))
            return false;
        quality_add(answer, &notes->quality, !is_overview);
    }
    facts_add(&timeline);
    if (is_overview && answer->row_count == 0)
        result_add_note(
            answer,
            "No track has anything in the selection; `--track NAME` says what records one.");
    return true;
}

static bool check(const struct query *query, GError **error)
{
    double count = query_number(query, "buckets", 1);
    if (count < 1 || count > BUCKET_LIMIT)
        return fail_usage(error, "--buckets takes from 1 to %d", BUCKET_LIMIT);
    return query_check_counters(query, error) && query_check_events(query, error);
}

const struct view timeline_view = {
    .name = "timeline",
    .summary = "CPU, GC, allocation, locks, requests and counters over time",
    .details = "Without --track, it shows every track that was recorded. Each line has its own\n"
               "scale, from 0 to its peak. --top limits the rows of each track.\n",
    .parameters =
        (const struct parameter[]){
            {"track", PARAMETER_CHOICE, "TRACK", "Only this track; may be repeated", track_choice,
             true},
            {"buckets", PARAMETER_COUNT, "N", "Cut the time range into N parts; 60 by default"},
            COUNTER_PARAMETER,
            EVENT_PARAMETERS,
            ACTIVITY_PARAMETER,
            {NULL},
        },
    .check = check,
    .run = run,
};
