#include "query/events_kinds.h"

// A runtime numbers self-describing events as they come, so in two processes one id can stand for
// different events.
static const char *declared_name(const struct event_type *type)
{
    return type->identity.schema ? "" : type->name;
}

int event_kind_compare(const struct event_type *a, const struct event_type *b)
{
    return strcmp(a->provider, b->provider) ?: compare_values(a->id, b->id) ?: strcmp(declared_name(a), declared_name(b));
}

static void literal_append(GString *regex, const char *text)
{
    for (; *text; text++) {
        if (strchr("\\^$.|?*+()[]{}", *text))
            g_string_append_c(regex, '\\');
        g_string_append_c(regex, *text);
    }
}

// Only names that differ in this are told apart by a plain anchored expression.
static char *spelling_of(const struct event_type *type)
{
    g_autofree char *whole = g_strconcat(type->provider, "/", type->name, NULL);
    return g_strchomp(g_utf8_casefold(whole, -1));
}

static const char *pattern_of(const struct event_type *type, bool is_name_enough,
                              struct arena *arena)
{
    g_autoptr(GString) regex = g_string_new(is_name_enough ? "@^" : "@(?-i)^");
    literal_append(regex, type->provider);
    if (is_name_enough || !type->identity.schema) {
        g_string_append_c(regex, '/');
        literal_append(regex, type->name);
    }
    if (!is_name_enough)
        g_string_append_printf(regex, "/EventID\\(%u\\)", type->id);
    return arena_printf(arena, "%s$", regex->str);
}

static int compare_types(const void *left, const void *right)
{
    return event_kind_compare(*(const struct event_type *const *)left,
                              *(const struct event_type *const *)right);
}

const char **event_kind_patterns(const struct trace *trace, struct arena *arena)
{
    size_t count = trace->event_types.count;
    g_autofree const struct event_type **types = g_new(const struct event_type *, count + 1);
    // By spelling: a type of the one kind that has it, or NULL if there are several.
    g_autoptr(GHashTable) owners = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < count; i++) {
        const struct event_type *type = types[i] = trace->event_types.items[i];
        char *spelling = spelling_of(type);
        void *owner = NULL;
        bool is_shared = g_hash_table_lookup_extended(owners, spelling, NULL, &owner) &&
                         (!owner || event_kind_compare(owner, type) != 0);
        g_hash_table_insert(owners, spelling, is_shared ? NULL : (void *)type);
    }
    qsort(types, count, sizeof(struct event_type *), compare_types);
    const char **patterns = arena_new(arena, const char *, count + 1);
    for (size_t first = 0, end = 0; first < count; first = end) {
        g_autofree char *spelling = spelling_of(types[first]);
        bool is_name_enough =
            g_hash_table_lookup(owners, spelling) && !strstr(spelling, "eventid(");
        for (; end < count && event_kind_compare(types[first], types[end]) == 0; end++)
            is_name_enough &= strcmp(types[first]->name, types[end]->name) == 0;
        const char *pattern = pattern_of(types[first], is_name_enough, arena);
        for (size_t i = first; i < end; i++)
            patterns[types[i]->index] = pattern;
    }
    return patterns;
}
