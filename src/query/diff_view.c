// The `diff` view: what grew between heap snapshots. It asks the `heap` view about each in turn.
#include "query/growth_rows.h"
#include "query/heap_patterns.h"
#include "query/heap_supply.h"
#include "query/stack_options.h"

static const struct {
    struct choice choice;
    const char *title;
    growth_columns columns;
} kinds[] = {
    [GROWTH_TYPES] = {{"types", "the bytes of each type"},
                      "Heap growth by type",
                      {"bytes", "count", "bytes", "count"}},
    [GROWTH_PATHS] = {{"paths", "the bytes at the end of each path from a root"},
                      "Heap growth by path",
                      {"exclusive", "exclusive_count", "inclusive", "inclusive_count"}},
    [GROWTH_RETAINED] = {{"retained", "the bytes that each type and root keeps alive"},
                         "Heap growth by retainer",
                         {"bytes", "count", "retained_bytes", NULL}},
    {{NULL}},
};

static struct choice kind_choice(size_t index)
{
    return kinds[index].choice;
}

static enum growth_kind kind_of(const struct query *query)
{
    return (enum growth_kind)query_number(query, "view", GROWTH_TYPES);
}

static size_t snapshot_option_count(const struct query *query)
{
    size_t count = 0;
    for (size_t i = 0; i < query->arguments.count; i++)
        count += strcmp(query->arguments.items[i].parameter->name, "snapshot") == 0;
    return count;
}

// The question for the file at `index`; NULL on failure.
static struct query *heap_query_new(const struct query *query, size_t index, GError **error)
{
    static const char *const own[] = {"view", "type", "top", SORT_OPTIONS, NULL};
    g_autoptr(query) asked = query_new(view_find("heap"));
    bool is_set = query_set(asked, "view", kinds[kind_of(query)].choice.name, error) &&
                  (kind_of(query) != GROWTH_PATHS || query_set(asked, "as", "tree", error));
    for (size_t i = 0, snapshots = 0; is_set && i < query->arguments.count; i++) {
        const struct argument *argument = &query->arguments.items[i];
        const char *name = argument->parameter->name;
        if (!g_strv_contains(own, name) && (strcmp(name, "snapshot") != 0 || snapshots++ == index))
            is_set = query_set(asked, name, argument->text, error);
    }
    return is_set && query_check(asked, error) ? g_steal_pointer(&asked) : NULL;
}

static bool check(const struct query *query, GError **error)
{
    g_autoptr(query) asked = heap_query_new(query, 0, error);
    return asked != NULL;
}

enum snapshot_column {
    SNAPSHOT_FILE,
    SNAPSHOT_PID,
    SNAPSHOT_TAKEN_AT,
    SNAPSHOT_TOOL,
    SNAPSHOT_OBJECTS,
    SNAPSHOT_BYTES,
    SNAPSHOT_COLUMN_COUNT,
};

// But for the first, each is a fact of the `heap` view.
static const struct column snapshot_columns[] = {
    {"file", "File", COLUMN_TEXT},         {"pid", "PID", COLUMN_ID, 2},
    {"taken_at", "Taken", COLUMN_TEXT, 1}, {"tool", NULL, COLUMN_TEXT},
    {"objects", "Objects", COLUMN_COUNT},  {"bytes", "Heap", COLUMN_BYTES},
};

static void add_snapshot(struct result *snapshots, const struct result *answer, const char *path)
{
    struct value values[SNAPSHOT_COLUMN_COUNT] = {text_value(path)};
    for (size_t i = SNAPSHOT_FILE + 1; i < SNAPSHOT_COLUMN_COUNT; i++)
        values[i] = result_fact(answer, snapshot_columns[i].name);
    result_copy_row(snapshots, values);
}

static void add_quality(struct result *result, const struct quality *of_one, const char *path)
{
    struct quality *quality = &result->quality;
    const char *before = quality->partial_cause;
    if (of_one->partial_cause)
        quality->partial_cause = arena_printf(&result->arena, "%s%s%s: %s", before ?: "",
                                              before ? "; " : "", path, of_one->partial_cause);
    quality->is_estimated |= of_one->is_estimated;
    if (of_one->is_estimated)
        result_add_note(
            result,
            arena_printf(
                &result->arena,
                "%s keeps only a sample of its objects, so only the bytes of a type are exact.",
                path));
}

// Only one heap need be in memory at a time.
static bool add_file(const struct query *query, size_t index, struct earlier_trace file,
                     struct growth *growth, struct result *result, GError **error)
{
    g_autoptr(query) asked = heap_query_new(query, index, error);
    g_autoptr(result) answer = NULL;
    const char *path = file.trace->path;
    asked->memo = file.memo;
    asked->needs_all_paths = true;
    if (!query_run(asked, file.trace, &answer, error))
        return false;
    if (answer->quality.not_recorded)
        return fail_with(error,
                         "%s: diff compares heap snapshots, and this holds none; "
                         "`perfglass snapshot` takes one",
                         path);
    growth_add(growth, index, answer, kinds[kind_of(query)].columns);
    add_snapshot(result->parts.items[0].table, answer, path);
    add_quality(result, &answer->quality, path);
    return true;
}

// NAN unless both say when they were taken.
static double ms_between(struct value from, struct value to)
{
    if (from.kind != VALUE_TEXT || to.kind != VALUE_TEXT)
        return NAN;
    g_autoptr(GDateTime) start = g_date_time_new_from_iso8601(from.text, NULL);
    g_autoptr(GDateTime) end = g_date_time_new_from_iso8601(to.text, NULL);
    return start && end ? (double)g_date_time_difference(end, start) / 1000 : NAN;
}

// A column that no file has a value for is only for scripts.
static void hide_unknown_columns(struct result *table)
{
    for (size_t i = 0; i < table->columns.count; i++) {
        bool is_known = false;
        for (size_t at = i; at < table->added.count; at += table->columns.count)
            is_known |= value_has_order(table->added.items[at]);
        if (!is_known)
            table->columns.items[i].title = NULL;
    }
}

// Versions apart.
static bool is_same_tool(struct value a, struct value b)
{
    if (a.kind != VALUE_TEXT || b.kind != VALUE_TEXT)
        return a.kind == b.kind;
    size_t length = strcspn(a.text, " ");
    return length == strcspn(b.text, " ") && strncmp(a.text, b.text, length) == 0;
}

static bool add_cautions(struct result *result, const struct result *snapshots,
                         enum growth_kind kind, GError **error)
{
    bool is_backward = false, is_of_several = false, has_two_tools = false;
    struct value before[SNAPSHOT_COLUMN_COUNT], after[SNAPSHOT_COLUMN_COUNT];
    for (size_t i = 1; i < snapshots->row_count; i++) {
        result_read_row(snapshots, i - 1, before);
        result_read_row(snapshots, i, after);
        has_two_tools |= !is_same_tool(before[SNAPSHOT_TOOL], after[SNAPSHOT_TOOL]);
        is_backward |= ms_between(before[SNAPSHOT_TAKEN_AT], after[SNAPSHOT_TAKEN_AT]) < 0;
        is_of_several |= value_has_order(before[SNAPSHOT_PID]) &&
                         value_has_order(after[SNAPSHOT_PID]) &&
                         value_compare(before[SNAPSHOT_PID], after[SNAPSHOT_PID]) != 0;
    }
    if (is_backward)
        result_add_note(result, "The files are not in the order in which they were taken. Growth "
                                "is from the first given to the last.");
    if (is_of_several)
        result_add_note(result, "The snapshots are of different processes.");
    if (result->quality.partial_cause)
        result_add_note(
            result, "What a partial snapshot lacks shows as growth from it, or as a loss to it.");
    if (has_two_tools)
        result_add_note(result, "Different tools took the snapshots, and they spell a few "
                                "compiler-made types differently.");
    return !has_two_tools || kind == GROWTH_TYPES ||
           fail_with(error, "different tools took these snapshots, and they name roots "
                            "differently, so only --view types can compare them");
}

static void add_facts(struct result *result, const struct growth *growth, enum growth_kind kind,
                      const struct result *snapshots)
{
    struct value base[SNAPSHOT_COLUMN_COUNT], test[SNAPSHOT_COLUMN_COUNT];
    size_t last = growth->snapshot_count - 1;
    result_read_row(snapshots, 0, base);
    result_read_row(snapshots, last, test);
    double bytes = 0, count = 0;
    for (uint32_t row = 0; row < growth->rows.count; row++) {
        const struct growth_amount *amounts = growth_amounts(growth, row);
        if (!growth_is_chosen(growth, row))
            continue;
        bytes += amounts[last].exclusive - amounts[0].exclusive;
        count += amounts[last].exclusive_count - amounts[0].exclusive_count;
    }
    double elapsed_ms = ms_between(base[SNAPSHOT_TAKEN_AT], test[SNAPSHOT_TAKEN_AT]);
    // The rows of retained bytes overlap, so they have no sum.
    const char *title =
        kind == GROWTH_RETAINED && growth->is_chosen ? "Growth in own bytes" : "Growth";
    const struct fact facts[] = {
        {{"view", NULL, COLUMN_TEXT}, text_value(kinds[kind].choice.name)},
        {{"unit", NULL, COLUMN_TEXT}, text_value("bytes")},
        {{"total", title, COLUMN_BYTES}, number_value(bytes)},
        {{"count", "Net objects", COLUMN_COUNT}, number_value(count)},
        {{"elapsed_ms", NULL, COLUMN_MS}, number_value(elapsed_ms)},
    };
    result_add_facts(result, facts, G_N_ELEMENTS(facts), true);
}

static bool run(const struct query *query, struct trace *trace, struct result *result,
                GError **error)
{
    size_t count = query->earlier.count + 1, numbers = snapshot_option_count(query);
    if (numbers > 0 && numbers != count)
        return fail_usage(error, "give --snapshot once for each of the %zu files", count);
    struct growth *growth = result_hold_growth(result, kind_of(query), count);
    struct result *snapshots = result_add_part(result, "snapshots", "Snapshots");
    result_add_columns(snapshots, snapshot_columns, G_N_ELEMENTS(snapshot_columns));
    snapshots->main_column = SNAPSHOT_FILE;
    for (size_t i = 0; i < query->earlier.count; i++) {
        struct earlier_trace file = query->earlier.items[i];
        file.trace->watch = trace->watch;
        bool is_added = add_file(query, i, file, growth, result, error);
        file.trace->watch = NULL;
        if (!is_added)
            return false;
    }
    if (!add_file(query, count - 1, (struct earlier_trace){trace, query->memo}, growth, result,
                  error))
        return false;

    const char *type = query_text(query, "type");
    enum growth_kind kind = kind_of(query);
    bool has_frames =
        kind == GROWTH_PATHS || (kind == GROWTH_RETAINED && query_has_patterns(query));
    if (type && !growth_choose(growth, type, has_frames, trace->watch, error))
        return false;
    result->title = kinds[kind].title;
    add_facts(result, growth, kind, snapshots);
    if (!add_cautions(result, snapshots, kind, error))
        return false;
    heap_note_patterns(query, result);
    hide_unknown_columns(snapshots);
    if (!result_show_growth(result, query, error))
        return false;
    if (result->row_count == 0)
        result_add_note(result, "Nothing differs.");
    return true;
}

const struct view diff_view = {
    .name = "diff",
    .summary = "What grew between heap snapshots, and the trend over three or more",
    .details = "Give the earliest file first. 'perfglass heap --help' describes the options.\n",
    .parameters =
        (const struct parameter[]){
            {"view", PARAMETER_CHOICE, "VIEW", "What to compare; types by default", kind_choice},
            {"type", PARAMETER_TEXT, "NAME", "Only these types"},
            {"snapshot", PARAMETER_COUNT, "N", "Which of a trace's snapshots; once for each file",
             NULL, true},
            SORT_PARAMETERS,
            PATTERN_PARAMETERS,
            {NULL},
        },
    .check = check,
    .run = run,
    .is_of_heaps = true,
    .compares = true,
};
