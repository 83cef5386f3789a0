#include "query/jit_inlining.h"

#include "analysis/jit/inlining_log.h"
#include "analysis/stacks/pattern.h"
#include "query/tally.h"

enum {
    BRIEF_ROWS = 40
};

static const struct column decision_columns[] = {
    {"time_ms", NULL, COLUMN_TIME},       {"pid", NULL, COLUMN_ID},
    {"method", "Method", COLUMN_SECTION}, {"inliner", NULL, COLUMN_FRAME},
    {"inlined", NULL, COLUMN_FIELD},      {"reason", "Decision", COLUMN_TEXT},
    {"name", "Call of", COLUMN_FRAME},
};

static const struct column reason_columns[] = {
    {"count", "Calls", COLUMN_COUNT},
    {"name", "Reason", COLUMN_TEXT},
};

static void log_free(void *value)
{
    inlining_log_deinit(value);
    g_free(value);
}

static bool log_build(const void *input G_GNUC_UNUSED, struct trace *trace, void **value,
                      size_t *size_bytes, GError **error)
{
    struct inlining_log *log = *value = g_new0(struct inlining_log, 1);
    g_auto(scan) pass = {trace};
    inlining_log_add_to(log, &pass);
    bool is_read = scan_run(&pass, error);
    *size_bytes = log->decisions.count * sizeof *log->decisions.items;
    return is_read;
}

// Sets a flag for each of the log's texts.
static bool methods_match(const struct inlining_log *log, const char *method, bool *matches,
                          GError **error)
{
    g_autoptr(pattern) wanted = NULL;
    if (method && !pattern_new(method, &wanted, error))
        return false;
    for (uint32_t i = 0; i < log->texts.values.count; i++) {
        matches[i] = true;
        if (wanted && !pattern_match(wanted, interned_text(&log->texts, i), &matches[i], error))
            return false;
    }
    return true;
}

static void decision_add(struct result *result, const struct inlining *each,
                         const struct intern_table *texts, const struct trace *trace)
{
    bool is_inlined = each->reason == NO_ID;
    result_add_row(result, ms_value(each->time_ns),
                   integer_value(trace_process_of(trace, each->thread)->pid),
                   text_value(interned_text(texts, each->method)),
                   text_value(interned_text(texts, each->inliner)),
                   (struct value){VALUE_BOOLEAN, .integer = is_inlined},
                   text_value(is_inlined ? "inlined" : interned_text(texts, each->reason)),
                   text_value(interned_text(texts, each->inlinee)));
}

bool inlining_answer(const struct query *query, struct trace *trace, bool is_by_reason,
                     struct result *result, GError **error)
{
    static const struct memo_kind logs = {"inlining", log_build, log_free};
    const struct inlining_log *log = query_recall(query, &logs, "", NULL, trace, result, error);
    struct selection selection;
    if (!log || !query_selection(query, trace, result, &selection, error))
        return false;
    if (log->decisions.count == 0)
        result->quality.not_recorded =
            "This trace has no decisions on inlining. `--providers "
            "Microsoft-Windows-DotNETRuntime:0x1000:5` "
            "records them, for the methods that the JIT optimizes while it is on.";
    g_autofree bool *matches = g_new0(bool, log->texts.values.count + 1);
    if (!methods_match(log, query_text(query, "method"), matches, error))
        return false;

    result_add_columns(result, is_by_reason ? reason_columns : decision_columns,
                       is_by_reason ? G_N_ELEMENTS(reason_columns)
                                    : G_N_ELEMENTS(decision_columns));
    result->main_column = result_column(result, "name");
    g_auto(tally) reasons = {0};
    size_t count = 0, inlined = 0;
    for (size_t i = 0; i < log->decisions.count; i++) {
        const struct inlining *each = &log->decisions.items[i];
        if (!selection_touches(&selection, each->thread, each->time_ns, each->time_ns) ||
            !(matches[each->method] || matches[each->inlinee]))
            continue;
        count++;
        inlined += each->reason == NO_ID;
        if (!is_by_reason)
            decision_add(result, each, &log->texts, trace);
        else if (each->reason != NO_ID)
            tally_add(&reasons, each->reason, i, 0);
    }
    for (size_t i = 0; i < reasons.rows.count; i++)
        result_add_row(result, integer_value(reasons.rows.items[i].count),
                       text_value(interned_text(&log->texts, (uint32_t)reasons.rows.items[i].key)));

    const struct fact facts[] = {
        {{"inlined", "Inlined", COLUMN_COUNT}, integer_value(inlined)},
        {{"not_inlined", "Not inlined", COLUMN_COUNT}, integer_value(count - inlined)},
    };
    result->title = "Inlining";
    result_add_facts(result, facts, G_N_ELEMENTS(facts), !result->quality.not_recorded);
    result_add_selection(result, query);
    return query_arrange_rows(query, result, is_by_reason ? "count" : "time_ms", BRIEF_ROWS, error);
}
