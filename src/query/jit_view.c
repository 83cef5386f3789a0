// The `jit` view: what the JIT compiled, why, and how long it took.
#include "analysis/jit/jit_log.h"
#include "base/text.h"
#include "query/jit_inlining.h"
#include "query/tally.h"

enum {
    BRIEF_METHODS = 15,
    BRIEF_PART_ROWS = 8,
    BRIEF_ROWS = 40,
};

enum jit_table {
    TABLE_METHODS,
    TABLE_TRIGGERS,
    TABLE_TIERS,
    TABLE_MODULES,
    TABLE_INLINING,
    TABLE_REASONS,
};

static const struct {
    struct choice choice;
    const char *title, *key_title;
} tables[] = {
    [TABLE_METHODS] = {{"methods", "each compilation"}, "Slowest compilations"},
    [TABLE_TRIGGERS] = {{"triggers", "totals by whether a caller was waiting"},
                        "By trigger",
                        "Trigger"},
    [TABLE_TIERS] = {{"tiers", "totals by level of optimization"}, "By tier", "Tier"},
    [TABLE_MODULES] = {{"modules", "totals by module"}, "By module", "Module"},
    [TABLE_INLINING] = {{"inlining", "each decision on inlining, with its reason"}},
    [TABLE_REASONS] = {{"reasons", "why calls were not inlined, by count"}},
    {{NULL}},
};

static struct choice table_choice(size_t index)
{
    return tables[index].choice;
}

static struct value module_value(const struct compilation *compilation, const struct trace *trace)
{
    uint32_t path = compilation_module(compilation, trace);
    return path != NO_ID ? text_value(text_file_name(interned_text(&trace->code.texts, path)))
                         : NOT_RECORDED;
}

static void methods_fill(const struct jit_log *log, struct result *table)
{
    static const struct column columns[] = {
        {"ms", "ms", COLUMN_MS},
        {"start_ms", "Start", COLUMN_TIME, 2},
        {"pid", NULL, COLUMN_ID},
        {"tid", "Thread", COLUMN_ID, 5},
        {"il_bytes", "IL", COLUMN_BYTES, 3},
        {"native_bytes", "Native", COLUMN_BYTES, 3},
        {"tier", "Tier", COLUMN_TEXT, 1},
        {"trigger", "Trigger", COLUMN_TEXT, 4},
        {"module", "Module", COLUMN_TEXT, 6},
        {"name", "Method", COLUMN_FRAME},
    };
    const struct trace *trace = log->trace;
    result_add_columns(table, columns, G_N_ELEMENTS(columns));
    table->main_column = result_column(table, "name");
    for (size_t i = 0; i < log->compilations.count; i++) {
        const struct compilation *each = &log->compilations.items[i];
        result_add_row(
            table, each->has_start ? ms_value(each->end_ns - each->start_ns) : NOT_RECORDED,
            ms_value(each->start_ns), integer_value(trace_process_of(trace, each->thread)->pid),
            integer_value(trace->threads.items[each->thread].tid),
            each->has_start ? integer_value(each->il_bytes) : NOT_RECORDED,
            integer_value(each->native_bytes), text_value(jit_tier_name(each->tier)),
            text_value(jit_trigger_name(each->trigger)), module_value(each, trace),
            text_value(compilation_method(each, trace, &table->arena) ?: "?"));
    }
}

static void sums_add(struct tally *sums, uint64_t key, const struct jit_log *log, size_t index)
{
    const struct compilation *each = &log->compilations.items[index];
    struct tally_row *row = tally_add(sums, key, index, each->end_ns - each->start_ns);
    row->sums[0] += each->il_bytes;
    row->sums[1] += each->native_bytes;
}

// At a level below verbose, a runtime reports the code but not the start of its compilation.
static struct value if_timed(const struct tally_row *whole, struct value value)
{
    return whole->count == 0 || whole->total_ns > 0 ? value : NOT_RECORDED;
}

static void totals_fill(const struct jit_log *log, enum jit_table kind,
                        const struct tally_row *whole, struct result *table)
{
    const struct column columns[] = {
        {"ms", "ms", COLUMN_MS},
        {"percent", "%", COLUMN_PERCENT},
        {"count", "Methods", COLUMN_COUNT},
        {"il_bytes", "IL", COLUMN_BYTES, 1},
        {"native_bytes", "Native", COLUMN_BYTES, 1},
        {"name", tables[kind].key_title, COLUMN_TEXT},
    };
    result_add_columns(table, columns, G_N_ELEMENTS(columns));
    table->main_column = result_column(table, "name");
    g_auto(tally) sums = {0};
    for (size_t i = 0; i < log->compilations.count; i++) {
        const struct compilation *each = &log->compilations.items[i];
        sums_add(&sums,
                 kind == TABLE_TRIGGERS ? each->trigger
                 : kind == TABLE_TIERS  ? each->tier
                                        : compilation_module(each, log->trace),
                 log, i);
    }
    for (size_t i = 0; i < sums.rows.count; i++) {
        const struct tally_row *row = &sums.rows.items[i];
        result_add_row(
            table, if_timed(whole, ms_value(row->total_ns)),
            if_timed(whole, number_value(100 * (double)row->total_ns / (double)whole->total_ns)),
            integer_value(row->count), if_timed(whole, integer_value(row->sums[0])),
            integer_value(row->sums[1]),
            kind == TABLE_TRIGGERS ? text_value(jit_trigger_name(row->key))
            : kind == TABLE_TIERS
                ? text_value(jit_tier_name(row->key))
                : module_value(&log->compilations.items[row->longest], log->trace));
    }
}

static struct tally_row summary_add(const struct jit_log *log, bool is_recorded,
                                    struct result *result)
{
    g_auto(tally) sums = {0};
    size_t untimed = 0;
    for (size_t i = 0; i < log->compilations.count; i++) {
        sums_add(&sums, 0, log, i);
        untimed += !log->compilations.items[i].has_start;
    }
    struct tally_row whole = sums.rows.count > 0 ? sums.rows.items[0] : (struct tally_row){0};
    const struct fact facts[] = {
        {{"count", "Compilations", COLUMN_COUNT}, integer_value(whole.count)},
        {{"total_ms", "Time", COLUMN_MS}, if_timed(&whole, ms_value(whole.total_ns))},
        {{"il_bytes", "IL", COLUMN_BYTES}, if_timed(&whole, integer_value(whole.sums[0]))},
        {{"native_bytes", "Native code", COLUMN_BYTES}, integer_value(whole.sums[1])},
    };
    result_add_facts(result, facts, G_N_ELEMENTS(facts), is_recorded);
    if (!is_recorded)
        result->quality.not_recorded =
            "This trace has no events of the JIT: nothing was compiled, or that was not recorded. "
            "`perfglass run -- COMMAND` records them, as does dotnet-trace with `--clrevents jit "
            "--clreventlevel verbose`.";
    if (untimed > 0)
        result_add_note(
            result,
            arena_printf(&result->arena,
                         "Compilations without a time, since their start was not recorded: %zu.",
                         untimed));
    return whole;
}

// `log` holds only the selected compilations.
static bool answer(const struct query *query, const struct jit_log *log, bool is_recorded,
                   const struct selection *selection, struct result *result, GError **error)
{
    result->title = "JIT compilation";
    result->quality.clock = "wall-clock time";
    struct tally_row whole = summary_add(log, is_recorded, result);
    result->quality.not_recorded =
        selection->has_runtime ? result->quality.not_recorded : NO_RUNTIME;
    result_add_selection(result, query);
    bool is_overview = !query_text(query, "view");
    for (enum jit_table kind = TABLE_TRIGGERS; kind <= TABLE_MODULES; kind++) {
        struct result *part = result_add_part(result, tables[kind].choice.name,
                                              is_overview ? tables[kind].title : NULL);
        totals_fill(log, kind, &whole, part);
        query_arrange_part(query, part, "ms", BRIEF_PART_ROWS);
    }
    enum jit_table kind = (enum jit_table)query_number(query, "view", TABLE_METHODS);
    if (kind == TABLE_METHODS)
        methods_fill(log, result);
    else
        totals_fill(log, kind, &whole, result);
    result->rows_title = is_overview && !query_text(query, "sort") ? tables[kind].title : NULL;
    return query_arrange_rows(query, result, "ms", is_overview ? BRIEF_METHODS : BRIEF_ROWS, error);
}

static void log_free(void *value)
{
    jit_log_deinit(value);
    g_free(value);
}

static bool log_build(const void *input G_GNUC_UNUSED, struct trace *trace, void **value,
                      size_t *size_bytes, GError **error)
{
    struct jit_log *log = *value = g_new0(struct jit_log, 1);
    g_auto(scan) pass = {trace};
    jit_log_add_to(log, &pass);
    bool is_read = scan_run(&pass, error);
    *size_bytes = log->compilations.count * sizeof *log->compilations.items;
    return is_read;
}

static bool run(const struct query *query, struct trace *trace, struct result *result,
                GError **error)
{
    double kind = query_number(query, "view", TABLE_METHODS);
    if (kind >= TABLE_INLINING)
        return inlining_answer(query, trace, kind == TABLE_REASONS, result, error);
    static const struct memo_kind logs = {"jit", log_build, log_free};
    const struct jit_log *log = query_recall(query, &logs, "", NULL, trace, result, error);
    struct selection selection;
    if (!log || !query_selection(query, trace, result, &selection, error))
        return false;
    struct jit_log chosen = {trace};
    for (size_t i = 0; i < log->compilations.count; i++) {
        struct compilation each = log->compilations.items[i];
        if (selection_touches(&selection, each.thread, each.start_ns, each.start_ns))
            vector_push(&chosen.compilations, each);
    }
    bool is_done = answer(query, &chosen, jit_log_is_recorded(log) && selection.has_runtime,
                          &selection, result, error);
    jit_log_deinit(&chosen);
    return is_done;
}

static bool check(const struct query *query, GError **error)
{
    return !query_text(query, "method") || query_number(query, "view", 0) >= TABLE_INLINING ||
           fail_usage(error, "--method goes with --view inlining or --view reasons");
}

const struct view jit_view = {
    .name = "jit",
    .summary = "What the JIT compiled, why, and how long it took",
    .details = "A compilation is in the time range if it starts there. Its time is wall-clock\n"
               "time; `perfglass stacks` shows the JIT's share of the CPU.\n",
    .parameters =
        (const struct parameter[]){
            {"view", PARAMETER_CHOICE, "VIEW", "One table, in place of the overview", table_choice},
            {"method", PARAMETER_TEXT, "PATTERN", "Only inlining into or of these methods"},
            SORT_PARAMETERS,
            {NULL},
        },
    .check = check,
    .run = run,
};
