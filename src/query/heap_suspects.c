// `heap --view suspects`: where much of the heap gathers and what holds it, in sentences.
#include "analysis/heap/heap_tree.h"
#include "analysis/heap/root_kinds.h"
#include "query/heap_holding.h"
#include "query/heap_path_values.h"
#include "query/heap_sentences.h"
#include "query/shell_command.h"

enum {
    BRIEF_SUSPECTS = 5,
    BRIEF_STEPS = 9,
};

// It lists the paths to what piles up.
static const char *evidence_command(const struct heap_question *question,
                                    const struct suspect *suspect)
{
    static const char *const kept[] = {"process", "snapshot"};
    struct arena *arena = &question->result->arena;
    g_autoptr(query) evidence = query_new(question->query->view);
    if (suspect_is_held(suspect)) {
        type_name_id name =
            suspect->owner.name != NO_ID ? suspect->owner.name : suspect->chief.name;
        query_set(evidence, "view", "roots", NULL);
        query_set(evidence, "type",
                  type_name_without_module(type_names_text(&question->census->names, name)), NULL);
    } else {
        query_set(evidence, "view", "paths", NULL);
        query_set(evidence, "include", "not reachable", NULL);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(kept); i++) {
        if (query_text(question->query, kept[i]))
            query_set(evidence, kept[i], query_text(question->query, kept[i]), NULL);
    }
    g_autofree char *command = shell_command(evidence, question->trace->path);
    return arena_text(arena, command);
}

static void add_row(const struct heap_question *question, struct suspect_tracer *tracer,
                    const struct suspect *suspect)
{
    struct result *result = question->result;
    struct arena *arena = &result->arena;
    const struct type_names *names = &question->census->names;
    double heap_bytes = question->census->whole.metric;
    struct suspect_roots roots = suspect_trace(tracer, suspect);
    step_list steps = path_fold(&roots.path, question->graph, names);
    const char *sentence = suspect_sentence(tracer, suspect, &roots, heap_bytes, arena);
    const char *command = evidence_command(question, suspect);
    bool is_held = suspect_is_held(suspect);
    result_add_row(
        result, text_value(sentence),
        text_value(is_held ? heap_question_name(question, roots.chief.root) : NOT_REACHABLE),
        integer_value(roots.count),
        text_value(arena_text(arena, type_names_text(tracer->names, suspect->chief.name))),
        number_value(suspect->chief.own.count), number_value(suspect->chief.own.metric),
        number_value(suspect->retained), number_value(100 * suspect->retained / heap_bytes),
        is_held ? integer_value(roots.path.items[roots.path.count - 1]) : UNDEFINED,
        path_names_value(&steps, names, arena), text_value(command));
    if (question->query->is_brief)
        path_show(result, sentence, &steps, names, BRIEF_STEPS)->closing = command;
    if (is_held && roots.count == 1 &&
        heap_root_kind(question->graph, roots.chief.root) == ROOT_FINALIZER)
        result_add_note(result, "If the finalizer queue keeps growing, a finalizer is stuck or too "
                                "slow. `perfglass dump` saves the stack of its thread.");
    vector_deinit(&steps);
    vector_deinit(&roots.path);
}

static void add_verdict(const struct heap_question *question, size_t count, size_t shown)
{
    struct result *result = question->result;
    if (count == 0)
        result_add_note(result, arena_printf(&result->arena,
                                             "Nothing stands out: no one place holds as much as "
                                             "%d%% of the heap. --view types shows what fills it.",
                                             SUSPECT_LEAST_PERCENT));
    else
        result_add_note(result, "These hold the most. Whether one is a leak shows only in time: "
                                "compare a later snapshot with `perfglass diff`.");
    if (question->query->is_brief && shown < count)
        result_add_note(
            result,
            arena_printf(&result->arena, "%zu more not shown; --top 0 lists all.", count - shown));
}

static bool answer(const struct heap_question *question, GError **error)
{
    static const struct column columns[] = {
        {"sentence", "Suspect", COLUMN_FIELD},
        {"root", NULL, COLUMN_FRAME},
        {"root_count", NULL, COLUMN_COUNT},
        {"name", NULL, COLUMN_FRAME},
        {"count", NULL, COLUMN_COUNT},
        {"bytes", NULL, COLUMN_BYTES},
        {"retained_bytes", "Retained", COLUMN_BYTES},
        {"percent", "%", COLUMN_PERCENT},
        {"object", NULL, COLUMN_ID},
        {"path", NULL, COLUMN_TEXT},
        {"command", NULL, COLUMN_TEXT},
    };
    const struct query *query = question->query;
    struct result *result = question->result;
    struct suspect_tracer tracer = {question->graph, .names = &question->census->names};
    if (!(tracer.holds = heap_recall_holds(question, error)) ||
        !(tracer.tree = heap_recall_dominators(question, tracer.holds, error)))
        return false;
    heap_add_unreachable(question, tracer.tree);
    suspect_list suspects = suspects_find(tracer.graph, tracer.holds, tracer.tree, tracer.names,
                                          question->census->whole.metric);
    result_add_columns(result, columns, G_N_ELEMENTS(columns));
    result->main_column = 0;
    size_t count = suspects.count;
    size_t shown = query->is_brief ? MIN(count, query_top(query, BRIEF_SUSPECTS) ?: count) : count;
    bool is_done = true;
    for (size_t i = 0; i < shown && (is_done = watch_check(question->trace->watch, error)); i++)
        add_row(question, &tracer, &suspects.items[i]);
    add_verdict(question, count, shown);
    suspect_tracer_deinit(&tracer);
    suspects_deinit(&suspects);
    // A person has a part for each in place of the rows.
    result_set_row_count(result, query->is_brief ? 0 : result->row_count, query_top(query, 0));
    return is_done;
}

const struct heap_table heap_suspects_table = {
    {"suspects", "where most memory gathers, and which root holds it"},
    "Who holds the memory",
    (const char *const[]){NULL},
    HEAP_EDGES,
    .answer = answer,
};
