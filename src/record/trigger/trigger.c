#include "record/trigger/trigger.h"

#include "analysis/stacks/pattern.h"
#include "base/printable.h"

enum {
    QUOTE_COLUMNS = 240,
    QUOTE_TAIL_COLUMNS = 40,
};

void trigger_fire(struct trigger *trigger, struct firing where, const char *format, ...)
{
    struct trigger_board *board = trigger->board;
    if (board->firing.reason)
        return;
    g_autoptr(GString) reason = g_string_new(trigger->text);
    g_string_append(reason, ": ");
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(reason, format, arguments);
    va_end(arguments);
    const struct threshold *threshold = &trigger->threshold;
    double limit = threshold_at(threshold, where.time_ns);
    if (limit != threshold->value)
        g_string_append_printf(reason, "; the threshold had fallen to %s",
                               figure_spell(limit, threshold->unit).text);
    g_autofree char *line = printable_copy(reason->str);
    where.reason = arena_text(&board->arena, line);
    board->firing = where;
}

void trigger_need(struct trigger *trigger, struct ipc_provider provider)
{
    trigger->needs_runtime = true;
    vector_push(&trigger->board->providers, provider);
}

bool trigger_admits(struct trigger *trigger, const struct process_names *names)
{
    bool is_admitted = process_names_match(names, trigger->process);
    trigger->has_met_process |= is_admitted;
    return is_admitted;
}

bool trigger_search(struct trigger *trigger, struct pattern *pattern, const char *text)
{
    bool is_match = false;
    g_autoptr(GError) error = NULL;
    trigger->has_slow_pattern |= !pattern_match(pattern, text, &is_match, &error);
    return is_match;
}

char *trigger_quote(const char *text)
{
    g_autofree char *whole = printable_copy(text);
    return printable_cut(whole, QUOTE_COLUMNS, QUOTE_TAIL_COLUMNS);
}
