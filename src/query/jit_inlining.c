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

static void log_free(void *log)
{
    inlining_log_deinit(log);
}

static bool decisions_select(struct inlining_log *log, const struct selection *selection,
                             const char *method, GError **error)
{
    g_autoptr(pattern) wanted = NULL;
    if (method && !pattern_new(method, &wanted, error))
        return false;
    g_autofree bool *matches = g_new0(bool, log->texts.values.count + 1);
    for (uint32_t i = 0; wanted && i < log->texts.values.count; i++) {
        if (!pattern_match(wanted, interned_text(&log->texts, i), &matches[i], error))
            return false;
    }
    size_t kept = 0;
    for (size_t i = 0; i < log->decisions.count; i++) {
        struct inlining each = log->decisions.items[i];
        if (selection_touches(selection, each.thread, each.time_ns, each.time_ns) &&
            (!wanted || matches[each.method] || matches[each.inlinee]))
            log->decisions.items[kept++] = each;
    }
    log->decisions.count = kept;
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
    struct inlining_log *log = result->state = arena_new(&result->arena, struct inlining_log, 1);
    result->free_state = log_free;
    g_auto(scan) pass = {trace};
    struct selection selection;
    inlining_log_add_to(log, &pass);
    if (!scan_run(&pass, error) || !query_selection(query, trace, result, &selection, error))
        return false;
    if (log->decisions.count == 0)
        result->quality.not_recorded =
            "This trace has no decisions on inlining. `--providers "
            "Microsoft-Windows-DotNETRuntime:0x1000:5` "
            "records them, for the methods that the JIT optimizes while it is on.";
    if (!decisions_select(log, &selection, query_text(query, "method"), error))
        return false;

    result_add_columns(result, is_by_reason ? reason_columns : decision_columns,
                       is_by_reason ? G_N_ELEMENTS(reason_columns)
                                    : G_N_ELEMENTS(decision_columns));
    result->main_column = result_column(result, "name");
    g_auto(tally) reasons = {0};
    size_t inlined = 0;
    for (size_t i = 0; i < log->decisions.count; i++) {
        const struct inlining *each = &log->decisions.items[i];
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
        {{"not_inlined", "Not inlined", COLUMN_COUNT},
         integer_value(log->decisions.count - inlined)},
    };
    result->title = "Inlining";
    result_add_facts(result, facts, G_N_ELEMENTS(facts), !result->quality.not_recorded);
    result_add_selection(result, query);
    return query_arrange_rows(query, result, is_by_reason ? "count" : "time_ms", BRIEF_ROWS, error);
}
