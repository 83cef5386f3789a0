#include "formats/gcdump/log.h"

#include <inttypes.h>

#define PREFIX "perfglass: "
#define TIME_LINE PREFIX "taken at "
#define PARTIAL_LINE PREFIX "this snapshot is partial: "
#define SIZE_LINE PREFIX "node and true size in bytes: "

static void line_add(GString *log, const char *label, const char *text)
{
    g_autofree char *line = g_strdup(text);
    if (line)
        g_string_append_printf(log, "%s%s\n", label, g_strdelimit(line, "\n", ' '));
}

char *gcdump_log_compose(const struct gcdump *dump)
{
    GString *log = g_string_new(NULL);
    line_add(log, PARTIAL_LINE, dump->partial_cause);
    line_add(log, TIME_LINE, dump->taken_at);
    for (size_t i = 0; i < dump->huge_nodes.count; i++)
        g_string_append_printf(log, SIZE_LINE "%u %" PRIu64 "\n", dump->huge_nodes.items[i].node,
                               dump->huge_nodes.items[i].size);
    g_string_append(log, dump->log ?: "");
    return g_string_free(log, false);
}

// False if the line is not one of ours.
static bool line_parse(struct gcdump *dump, const char *line)
{
    if (g_str_has_prefix(line, PARTIAL_LINE)) {
        dump->partial_cause = arena_text(&dump->arena, line + strlen(PARTIAL_LINE));
    } else if (g_str_has_prefix(line, TIME_LINE)) {
        dump->taken_at = arena_text(&dump->arena, line + strlen(TIME_LINE));
    } else if (g_str_has_prefix(line, SIZE_LINE)) {
        char *rest = NULL;
        uint64_t node = g_ascii_strtoull(line + strlen(SIZE_LINE), &rest, 10);
        struct gcdump_huge_node huge = {MIN(node, UINT32_MAX), g_ascii_strtoull(rest, NULL, 10)};
        vector_push(&dump->huge_nodes, huge);
    } else {
        return false;
    }
    return true;
}

void gcdump_log_parse(struct gcdump *dump, const char *log)
{
    if (!log)
        return;
    for (const char *end; (end = strchr(log, '\n')); log = end + 1) {
        g_autofree char *line = g_strndup(log, (size_t)(end - log));
        if (!line_parse(dump, line))
            break;
    }
    dump->log = *log ? log : NULL;
}
