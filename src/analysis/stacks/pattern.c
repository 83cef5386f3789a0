#include "analysis/stacks/pattern.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <string.h>

// PCRE2 counts steps afresh at each position of each name, so a pattern also has a budget of time,
// which grows with the number of names.
enum {
    STEP_LIMIT = 2000000,
    BUDGET_US = 3 * G_USEC_PER_SEC,
    BUDGET_PER_NAME_US = 100,
    JIT_STACK_BYTES = 1 << 20,
};

// A live pattern counts its own steps, which takes some nanoseconds each. Every search may take a
// number for each byte, and beyond that draws on savings that time replenishes.
enum {
    LIVE_STEPS_PER_BYTE = 32,
    LIVE_STEPS_PER_US = 20,
    LIVE_SAVED_STEPS = 20000000,
};

struct pattern {
    char *text;
    pcre2_code *code;
    pcre2_match_data *match;
    pcre2_match_context *limits;
    pcre2_jit_stack *stack;
    int64_t budget_us;

    bool is_live;
    int64_t steps_left, searched_us;
    size_t position;
};

static char *regex_of_pattern(const char *text)
{
    if (text[0] == '@')
        return g_strdup(text + 1);
    GString *regex = g_string_new(NULL);
    for (const char *at = text; *at; at++) {
        if (*at == '*')
            g_string_append(regex, at > text && at[-1] == '*' ? "" : ".*");
        else if (*at == '%')
            g_string_append(regex, "[\\w.?]*");
        else if (*at == '{')
            g_string_append_c(regex, '(');
        else if (*at == '}')
            g_string_append_c(regex, ')');
        else if (g_ascii_ispunct(*at) && *at != '^' && *at != '|')
            g_string_append_printf(regex, "\\%c", *at);
        else
            g_string_append_c(regex, *at);
    }
    return g_string_free(regex, false);
}

static bool fail_to_compile(const char *text, bool is_regex, int cause, GError **error)
{
    if (!is_regex && (cause == PCRE2_ERROR_MISSING_CLOSING_PARENTHESIS ||
                      cause == PCRE2_ERROR_UNMATCHED_CLOSING_PARENTHESIS))
        return fail_usage(error, "bad pattern '%s': its { and } do not pair up", text);
    PCRE2_UCHAR reason[128];
    pcre2_get_error_message(cause, reason, sizeof reason);
    return fail_usage(error, "bad pattern '%s': %s", text, (const char *)reason);
}

static bool pattern_compile(const char *text, const char *regex, uint32_t options,
                            struct pattern **result, GError **error)
{
    options |= PCRE2_UTF | PCRE2_UCP | PCRE2_DOTALL | PCRE2_NEVER_BACKSLASH_C;
    int cause = 0;
    PCRE2_SIZE offset = 0;
    pcre2_code *code =
        pcre2_compile((PCRE2_SPTR)regex, PCRE2_ZERO_TERMINATED, options, &cause, &offset, NULL);
    if (!code)
        return fail_to_compile(text, text == regex || text[0] == '@', cause, error);
    pcre2_jit_compile(code, PCRE2_JIT_COMPLETE);

    struct pattern *made = g_new(struct pattern, 1);
    *made = (struct pattern){
        .text = g_strdup(text),
        .code = code,
        .match = pcre2_match_data_create_from_pattern(code, NULL),
        .limits = pcre2_match_context_create(NULL),
        .stack = pcre2_jit_stack_create(JIT_STACK_BYTES, JIT_STACK_BYTES, NULL),
        .budget_us = BUDGET_US,
    };
    pcre2_set_match_limit(made->limits, STEP_LIMIT);
    pcre2_jit_stack_assign(made->limits, NULL, made->stack);
    *result = made;
    return true;
}

bool pattern_new(const char *text, struct pattern **result, GError **error)
{
    g_autofree char *regex = regex_of_pattern(text);
    return pattern_compile(text, regex, PCRE2_CASELESS, result, error);
}

// One item of a pattern can run over many characters.
static int on_step(pcre2_callout_block *step, void *state)
{
    struct pattern *pattern = state;
    size_t at = step->current_position;
    pattern->steps_left -= 1 + (int64_t)(at - MIN(at, pattern->position)) / 4;
    pattern->position = at;
    return pattern->steps_left < 0 ? PCRE2_ERROR_CALLOUT : 0;
}

bool pattern_new_live(const char *regex, bool ignores_case, struct pattern **result, GError **error)
{
    if (!pattern_compile(regex, regex, PCRE2_AUTO_CALLOUT | (ignores_case ? PCRE2_CASELESS : 0),
                         result, error))
        return false;
    (*result)->is_live = true;
    (*result)->steps_left = LIVE_SAVED_STEPS;
    pcre2_set_callout((*result)->limits, on_step, *result);
    return true;
}

void pattern_free(struct pattern *pattern)
{
    if (!pattern)
        return;
    pcre2_jit_stack_free(pattern->stack);
    pcre2_match_context_free(pattern->limits);
    pcre2_match_data_free(pattern->match);
    pcre2_code_free(pattern->code);
    g_free(pattern->text);
    g_free(pattern);
}

bool pattern_match(struct pattern *pattern, const char *name, bool *is_match, GError **error)
{
    int64_t start_us = g_get_monotonic_time();
    size_t length = strlen(name);
    if (pattern->is_live) {
        int64_t earned = (start_us - pattern->searched_us) * LIVE_STEPS_PER_US;
        pattern->steps_left = MIN(MAX(pattern->steps_left, 0) + earned, LIVE_SAVED_STEPS) +
                              (int64_t)(length + 1) * LIVE_STEPS_PER_BYTE;
        pattern->searched_us = start_us;
    }
    int outcome = pcre2_match(pattern->code, (PCRE2_SPTR)name, length, 0, PCRE2_NO_UTF_CHECK,
                              pattern->match, pattern->limits);
    pattern->budget_us += BUDGET_PER_NAME_US - (g_get_monotonic_time() - start_us);
    if ((outcome < 0 && outcome != PCRE2_ERROR_NOMATCH) ||
        (pattern->budget_us < 0 && !pattern->is_live))
        return fail_usage(error, "pattern '%s' takes too long to match; give it fewer wildcards",
                          pattern->text);
    *is_match = outcome >= 0;
    return true;
}

void pattern_expand(const struct pattern *pattern, const char *name, const char *template,
                    GString *out)
{
    const PCRE2_SIZE *captures = pcre2_get_ovector_pointer(pattern->match);
    for (const char *at = template; *at; at++) {
        if (at[0] != '$' || (at[1] != '&' && !g_ascii_isdigit(at[1]))) {
            g_string_append_c(out, *at);
            continue;
        }
        at++;
        size_t capture = *at == '&' ? 0 : (size_t)(*at - '0');
        if (capture >= pcre2_get_ovector_count(pattern->match))
            continue;
        PCRE2_SIZE start = captures[2 * capture], end = captures[2 * capture + 1];
        if (start < end)
            g_string_append_len(out, name + start, (gssize)(end - start));
    }
}
