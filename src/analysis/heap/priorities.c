#include "analysis/heap/priorities.h"

#include "analysis/heap/type_frames.h"

#include <math.h>

#define LARGEST_PRIORITY 1e11

// PerfView's, with the core library under its modern name as well.
static const char DEFAULTS[] = "v4.0.30319\\%!->-1;"
                               "v2.0.50727\\%!->-1;"
                               "[*local vars]->-1000;"
                               "{mscorlib|CoreLib}!Runtime.CompilerServices.ConditionalWeakTable"
                               "->-10000;"
                               "[COM/WinRT Objects]->-1000000;"
                               "[*handles]->-2000000;"
                               "[other roots]->-2000000;"
                               "^->0";

static bool add_rule(priority_rules *rules, char *entry, GError **error)
{
    char *arrow = g_strrstr(entry, "->"), *end = NULL;
    double priority = arrow ? g_ascii_strtod(arrow + 2, &end) : 0;
    if (!arrow || end == arrow + 2 || *end != '\0')
        return fail_usage(error, "bad priority '%s': it is not like PATTERN->NUMBER", entry);
    if (!(fabs(priority) <= LARGEST_PRIORITY))
        return fail_usage(error, "bad priority '%s': its number must be from -1e11 to 1e11", entry);
    *arrow = '\0';
    struct priority_rule rule = {.priority = llround(priority / PRIORITY_UNIT)};
    if (!pattern_new(g_strstrip(entry), &rule.pattern, error))
        return false;
    vector_push(rules, rule);
    return true;
}

bool priority_rules_init(priority_rules *rules, const char *text, GError **error)
{
    *rules = (priority_rules){0};
    g_autofree char *list = g_strconcat(text ?: "", ";", DEFAULTS, NULL);
    g_auto(GStrv) entries = g_strsplit(list, ";", 0);
    for (char **entry = entries; *entry; entry++) {
        if (*g_strstrip(*entry) != '\0' && !add_rule(rules, *entry, error))
            return false;
    }
    return true;
}

void priority_rules_deinit(priority_rules *rules)
{
    for (size_t i = 0; i < rules->count; i++)
        pattern_free(rules->items[i].pattern);
    vector_deinit(rules);
}

static bool match_type(const priority_rules *rules, const char *frame, const char *own,
                       uint32_t *rule, GError **error)
{
    for (*rule = 0; *rule + 1 < rules->count; ++*rule) {
        struct pattern *pattern = rules->items[*rule].pattern;
        bool is_match = false;
        if (!pattern_match(pattern, frame, &is_match, error) ||
            (!is_match && !pattern_match(pattern, own, &is_match, error)))
            return false;
        if (is_match)
            break;
    }
    return true;
}

bool priority_rules_match(const priority_rules *rules, const struct heap_graph *graph,
                          struct watch *watch, uint32_t *rule_by_type, GError **error)
{
    struct stack_table frames = {0};
    bool is_done = true;
    for (heap_type_id id = 0; id < graph->types.count && is_done; id++) {
        const struct heap_type *type = &graph->types.items[id];
        name_id name = heap_type_frame_name(type, &frames);
        is_done = watch_check(watch, error) && match_type(rules, frames.names.items[name].long_name,
                                                          type->name, &rule_by_type[id], error);
    }
    stack_table_deinit(&frames);
    return is_done;
}
