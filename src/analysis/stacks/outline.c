#include "analysis/stacks/outline.h"

void node_id_spell(node_id node, node_text text)
{
    text[NODE_ID_DIGITS] = '\0';
    for (int i = NODE_ID_DIGITS; i-- > 0; node /= 36)
        text[i] = "0123456789abcdefghijklmnopqrstuvwxyz"[node % 36];
}

node_id node_id_parse(const char *text)
{
    guint64 node = 0;
    return g_ascii_string_to_unsigned(text, 36, 0, UINT64_MAX, &node, NULL) ? node : UINT64_MAX;
}

static void add_entry(struct outline *outline, char *text, uint32_t entry)
{
    if (strcmp(text, "hot") == 0) {
        outline->hot = entry;
    } else if (strcmp(text, "all") == 0) {
        outline->all = entry;
    } else if (text[0] == '-') {
        *id_map_place(&outline->closed, node_id_parse(text + 1)) = entry;
    } else if (g_str_has_suffix(text, "*")) {
        text[strlen(text) - 1] = '\0';
        *id_map_place(&outline->opened_below, node_id_parse(text)) = entry;
    } else {
        *id_map_place(&outline->opened, node_id_parse(text)) = entry;
    }
}

void outline_init(struct outline *outline, const char *list)
{
    *outline = (struct outline){0};
    g_auto(GStrv) entries = g_strsplit(list, ",", 0);
    for (uint32_t i = 0; entries[i]; i++)
        add_entry(outline, g_strstrip(entries[i]), i + 1);
}

void outline_deinit(struct outline *outline)
{
    id_map_deinit(&outline->opened);
    id_map_deinit(&outline->opened_below);
    id_map_deinit(&outline->closed);
}

static uint32_t later(uint32_t entry, const struct id_map *entries, node_id node)
{
    uint32_t other = id_map_get(entries, node);
    return other != NO_ID && other > entry ? other : entry;
}

bool outline_opens(const struct outline *outline, node_id node, bool is_hot,
                   bool is_open_by_default, struct outline_state *state)
{
    state->subtree = later(MAX(state->subtree, outline->all), &outline->opened_below, node);
    uint32_t entry = later(MAX(state->subtree, is_hot ? outline->hot : 0), &outline->opened, node);
    if (entry > 0 || is_open_by_default)
        state->chain = MAX(state->chain, entry + 1);
    return state->chain > later(0, &outline->closed, node);
}
