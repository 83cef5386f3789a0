// The `locks` view: who waited for which lock, for how long, and whether for ever.
#include "query/locks_report.h"

#include "analysis/locks/lock_frames.h"
#include "query/intervals.h"
#include "query/tally.h"

enum {
    BRIEF_LOCKS = 10,
    BRIEF_PART_ROWS = 5,
    BRIEF_ROWS = 40,
};

enum locks_table {
    TABLE_LOCKS,
    TABLE_METHODS,
    TABLE_OWNERS,
    TABLE_THREADS,
    TABLE_INTERVALS,
};

static const struct {
    struct choice choice;
    const char *title;
    struct column id, name;
} tables[] = {
    [TABLE_LOCKS] = {{"locks", "totals by lock"},
                     "By lock",
                     {"lock", "Lock", COLUMN_FIELD},
                     {"name", "Longest wait in", COLUMN_FRAME}},
    [TABLE_METHODS] = {{"methods", "totals by the method that waited"},
                       "By waiting method",
                       {NULL},
                       {"name", "Method", COLUMN_FRAME}},
    [TABLE_OWNERS] = {{"owners", "totals by the thread that held the lock"},
                      "By owner when the wait began",
                      {"tid", "Thread", COLUMN_ID},
                      {"name", "Name", COLUMN_TEXT}},
    [TABLE_THREADS] = {{"threads", "totals by the thread that waited"},
                       "By waiting thread",
                       {"tid", "Thread", COLUMN_ID},
                       {"name", "Name", COLUMN_TEXT}},
    [TABLE_INTERVALS] = {{"intervals", "totals for each second, or --interval"}, "By interval"},
    {{NULL}},
};

static struct choice table_choice(size_t index)
{
    return tables[index].choice;
}

// A wait is counted where it starts, and its time is cut to the range.
struct share {
    bool is_selected, is_counted;
    int64_t ns;
};

static struct share share_of(const struct locks_report *report, const struct wait *wait)
{
    const struct selection *selection = &report->selection;
    int64_t end_ns = wait->start_ns + wait->duration_ns;
    if (!selection_touches(selection, wait->thread, wait->start_ns, end_ns))
        return (struct share){0};
    double ns = MIN((double)end_ns, selection->range.to_ns) -
                MAX((double)wait->start_ns, selection->range.from_ns);
    return (struct share){
        true, selection_touches(selection, wait->thread, wait->start_ns, wait->start_ns),
        llround(MAX(ns, 0))};
}

static name_id site_of(const struct locks_report *report, const struct wait *wait)
{
    return wait->has_start
               ? stack_table_leaf_name(&report->log->table,
                                       stack_wait_site(&report->log->table, wait->stack))
               : NO_ID;
}

// Without their ids, locks are told apart by where they are taken.
static uint64_t key_of(const struct locks_report *report, enum locks_table kind,
                       const struct wait *wait)
{
    uint64_t id = kind == TABLE_THREADS                    ? wait->thread
                  : kind == TABLE_OWNERS                   ? wait->owner_tid
                  : kind == TABLE_LOCKS && wait->lock != 0 ? wait->lock
                                                           : site_of(report, wait) | 1ULL << 47;
    return id ^ (uint64_t)report->trace->threads.items[wait->thread].process << 48;
}

static void row_add(const struct locks_report *report, enum locks_table kind,
                    const struct tally_row *row, const struct id_map *thread_by_tid,
                    int64_t whole_ns, struct result *table)
{
    const struct trace *trace = report->trace;
    const struct wait *wait = &report->log->waits.locks.items[row->longest];
    const struct thread *thread = &trace->threads.items[wait->thread];
    struct value id = wait->lock ? (struct value){VALUE_HEX, .integer = wait->lock} : NOT_RECORDED;
    const char *name = wait->has_start
                           ? report->log->table.names.items[site_of(report, wait)].short_name
                           : "START (not recorded)";
    if (kind == TABLE_THREADS) {
        id = integer_value(thread->tid);
        name = thread->name;
    } else if (kind == TABLE_OWNERS) {
        uint32_t owner =
            id_map_get(thread_by_tid, id_pair(thread->process, (uint32_t)wait->owner_tid));
        id = wait->owner_tid ? integer_value(wait->owner_tid) : NOT_RECORDED;
        name = wait->owner_tid && owner != NO_ID ? trace->threads.items[owner].name : NULL;
    }
    struct value values[] = {
        ms_value(row->total_ns),
        number_value(100 * (double)row->total_ns / (double)whole_ns),
        integer_value(row->sums[0]),
        ms_value(row->longest_ns),
        integer_value(trace->processes.items[thread->process].pid),
        text_value(name),
        id,
    };
    result_add_values(table, values, table->columns.count);
}

static void totals_fill(const struct locks_report *report, enum locks_table kind, int64_t whole_ns,
                        struct result *table)
{
    const struct trace *trace = report->trace;
    const struct column columns[] = {
        {"wait_ms", "Wait ms", COLUMN_MS},
        {"percent", "%", COLUMN_PERCENT, 1},
        {"count", "Waits", COLUMN_COUNT},
        {"max_ms", "Longest", COLUMN_MS, 2},
        {"pid", trace->processes.count > 1 ? "PID" : NULL, COLUMN_ID, 3},
        tables[kind].name,
        tables[kind].id,
    };
    result_add_columns(table, columns, G_N_ELEMENTS(columns) - !tables[kind].id.name);
    table->main_column = result_column(table, "name");
    g_auto(tally) sums = {0};
    for (size_t i = 0; i < report->log->waits.locks.count; i++) {
        const struct wait *wait = &report->log->waits.locks.items[i];
        struct share share = share_of(report, wait);
        if (share.is_selected)
            tally_add(&sums, key_of(report, kind, wait), i, share.ns)->sums[0] += share.is_counted;
    }
    struct id_map thread_by_tid = {0};
    for (thread_id id = 0; kind == TABLE_OWNERS && id < trace->threads.count; id++)
        *id_map_place(&thread_by_tid, id_pair(trace->threads.items[id].process,
                                              (uint32_t)trace->threads.items[id].tid)) = id;
    for (size_t i = 0; i < sums.rows.count; i++)
        row_add(report, kind, &sums.rows.items[i], &thread_by_tid, whole_ns, table);
    id_map_deinit(&thread_by_tid);
}

static bool intervals_fill(const struct query *query, const struct locks_report *report,
                           struct result *table, GError **error)
{
    static const struct column columns[] = {
        {"from_ms", "From", COLUMN_TIME},
        {"to_ms", "To", COLUMN_TIME},
        {"count", "Waits", COLUMN_COUNT},
        {"wait_ms", "Wait ms", COLUMN_MS},
    };
    struct intervals intervals;
    if (!intervals_init(&intervals, query, report->trace, error))
        return false;
    result_add_columns(table, columns, G_N_ELEMENTS(columns));
    g_autofree int64_t *wait_ns = g_new0(int64_t, intervals.count + 1);
    g_autofree uint64_t *counts = g_new0(uint64_t, intervals.count + 1);
    for (size_t i = 0; intervals.count > 0 && i < report->log->waits.locks.count; i++) {
        const struct wait *wait = &report->log->waits.locks.items[i];
        struct share share = share_of(report, wait);
        counts[intervals_index(&intervals, wait->start_ns)] += share.is_counted;
        if (share.is_selected)
            intervals_spread(&intervals,
                             (struct time_span){wait->start_ns, wait->start_ns + wait->duration_ns},
                             wait_ns);
    }
    for (size_t i = 0; report->is_recorded && i < intervals.count; i++) {
        struct time_span span = intervals_span(&intervals, i);
        result_add_row(table, ms_value(span.from_ns), ms_value(span.to_ns),
                       integer_value(counts[i]), ms_value(wait_ns[i]));
    }
    return true;
}

static int64_t summary_add(const struct locks_report *report, struct result *result)
{
    uint64_t count = 0;
    int64_t whole_ns = 0, longest_ns = 0;
    for (size_t i = 0; i < report->log->waits.locks.count; i++) {
        struct share share = share_of(report, &report->log->waits.locks.items[i]);
        count += share.is_counted;
        whole_ns += share.ns;
        longest_ns = MAX(longest_ns, share.ns);
    }
    const struct fact facts[] = {
        {{"contentions", "Contentions", COLUMN_COUNT}, integer_value(count)},
        {{"wait_ms", "Wait", COLUMN_MS}, ms_value(whole_ns)},
        {{"max_ms", "Longest", COLUMN_MS}, ms_value(longest_ns)},
    };
    result_add_facts(result, facts, G_N_ELEMENTS(facts), report->is_recorded);
    if (!report->is_recorded)
        result->quality.not_recorded =
            report->selection.has_runtime ? NO_CONTENTION_EVENTS : NO_RUNTIME;
    result_add_note(result, wait_list_remark(&report->log->waits.locks, &result->arena));
    return whole_ns;
}

static void log_free(void *value)
{
    struct locks_log *log = value;
    wait_log_deinit(&log->waits);
    stuck_threads_deinit(&log->stuck);
    stack_table_deinit(&log->table);
    g_free(log);
}

static bool log_build(const void *input G_GNUC_UNUSED, struct trace *trace, void **value,
                      size_t *size_bytes, GError **error)
{
    struct locks_log *log = *value = g_new(struct locks_log, 1);
    *log = (struct locks_log){{trace}};
    wait_log_add_to(&log->waits, &log->scan);
    stuck_threads_add_to(&log->stuck, &log->scan);
    bool is_read = scan_run(&log->scan, error);
    if (is_read) {
        g_autoptr(stack_namer) namer =
            stack_namer_new(&log->scan.stacks, trace, ROOTS_TRUSTED, &log->table);
        wait_log_finish(&log->waits, namer, &log->table);
        stuck_threads_finish(&log->stuck, namer, &log->table);
    }
    scan_deinit(&log->scan);
    *size_bytes = (log->waits.locks.count + log->waits.handles.count) * sizeof(struct wait) +
                  log->table.stacks.count * sizeof *log->table.stacks.items;
    return is_read;
}

static bool run(const struct query *query, struct trace *trace, struct result *result,
                GError **error)
{
    static const struct memo_kind logs = {"locks", log_build, log_free};
    struct locks_report *report = arena_new(&result->arena, struct locks_report, 1);
    report->trace = trace;
    report->log = query_recall(query, &logs, "", NULL, trace, result, error);
    if (!report->log || !query_selection(query, trace, result, &report->selection, error))
        return false;
    report->is_recorded = wait_log_has_locks(&report->log->waits) && report->selection.has_runtime;

    bool is_overview = !query_text(query, "view") && !query_text(query, "interval");
    enum locks_table kind =
        (enum locks_table)query_number(query, "view", is_overview ? TABLE_LOCKS : TABLE_INTERVALS);
    result->title = "Locks";
    result->quality.clock = "wall-clock time";
    result->rows_title = tables[kind].title;
    int64_t whole_ns = summary_add(report, result);
    locks_add_standstill(query, report, is_overview, result);
    result_add_selection(result, query);
    for (enum locks_table each = TABLE_METHODS; is_overview && each <= TABLE_OWNERS; each++) {
        struct result *part = result_add_part(result, tables[each].choice.name, tables[each].title);
        totals_fill(report, each, whole_ns, part);
        query_arrange_part(query, part, "wait_ms", BRIEF_PART_ROWS);
    }
    if (kind == TABLE_INTERVALS)
        return intervals_fill(query, report, result, error) &&
               query_arrange_rows(query, result, "from_ms", BRIEF_ROWS, error);
    totals_fill(report, kind, whole_ns, result);
    return query_arrange_rows(query, result, "wait_ms", is_overview ? BRIEF_LOCKS : BRIEF_ROWS,
                              error);
}

static bool check(const struct query *query, GError **error)
{
    return !query_text(query, "interval") ||
           query_number(query, "view", TABLE_INTERVALS) == TABLE_INTERVALS ||
           fail_usage(error, "--interval goes with --view intervals");
}

const struct view locks_view = {
    .name = "locks",
    .summary = "Who waited for which lock, and deadlocks",
    .details = "A wait is counted where it starts, and its time is cut to the time range.\n"
               "For the stacks:\n"
               "  perfglass stacks FILE --source contention [--lock ID]\n",
    .parameters =
        (const struct parameter[]){
            {"view", PARAMETER_CHOICE, "VIEW", "One table, in place of the overview", table_choice},
            INTERVAL_PARAMETER,
            SORT_PARAMETERS,
            {NULL},
        },
    .check = check,
    .run = run,
};
