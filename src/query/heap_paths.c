// `heap --view paths`, which is `stacks --source heap` with --as for its --view.
#include "query/heap_view.h"
#include "query/stacks_view.h"

// The caller frees the arguments of `stacks`. Their texts stay those of `query`, or `focus`.
static bool translate(const struct query *query, const char *focus, struct query *stacks,
                      GError **error)
{
    *stacks = (struct query){&stacks_view, .is_brief = query->is_brief, .is_paged = query->is_paged,
                             .needs_all_paths = query->needs_all_paths, .memo = query->memo};
    for (size_t i = 0; i < query->arguments.count; i++) {
        const char *name = query->arguments.items[i].parameter->name;
        const char *text = query->arguments.items[i].text;
        if (strcmp(name, "view") == 0) {
            name = "source";
            text = "heap";
        } else if (strcmp(name, "as") == 0) {
            name = "view";
        } else if (strcmp(name, "focus") == 0) {
            text = focus;
        }
        if (!query_set_lasting(stacks, name, text, error))
            return false;
    }
    return true;
}

static bool check(const struct query *query, GError **error)
{
    struct query stacks;
    bool is_sound =
        translate(query, query_text(query, "focus"), &stacks, error) && query_check(&stacks, error);
    vector_deinit(&stacks.arguments);
    if (!is_sound && error) {
        GString *message = g_string_new((*error)->message);
        g_string_replace(message, "--view ", "--as ", 0);
        g_free((*error)->message);
        (*error)->message = g_string_free(message, false);
    }
    return is_sound;
}

static bool answer(const struct heap_question *question, GError **error)
{
    const struct heap_census *census = question->census;
    const char *focus = query_text(question->query, "focus");
    type_name_id type = focus ? intern_find(&census->names.texts, bytes_of_text(focus)) : NO_ID;
    // The totals of `stacks` say the same to a person, unless some objects are left out.
    const struct query *query = question->query;
    for (size_t i = 0; i < question->result->summary.count; i++) {
        struct column *fact = &question->result->summary.items[i].column;
        if (fact->type != COLUMN_BYTES ||
            !(query_text(query, "include") || query_text(query, "exclude") ||
              query_text(query, "drill")))
            fact->title = NULL;
    }
    struct query stacks;
    bool is_done =
        translate(question->query, type != NO_ID ? heap_census_frame(census, type) : focus, &stacks,
                  error) &&
        stacks_answer_heap(&stacks, question->trace, question->graph, question->result, error);
    vector_deinit(&stacks.arguments);
    return is_done;
}

const struct heap_table heap_paths_table = {
    {"paths", "each object under one chain of holders, from a root"},
    "Heap by path",
    (const char *const[]){"as", "focus", "priority", PATTERN_OPTIONS, SORT_OPTIONS, "fold-percent",
                          "drill", "min-percent", "open", "zoom", "find", "patterns", NULL},
    HEAP_EDGES,
    check,
    answer,
};
