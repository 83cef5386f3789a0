#include "query/heap_sentences.h"

#include "analysis/heap/root_kinds.h"
#include "query/heap_path_values.h"

#include <string.h>

enum {
    LONGEST_WHOLE_NAME = 40
};

struct writer {
    const struct suspect_tracer *tracer;
    GString *text;
    struct arena *arena;
};

static const char *type_text(const struct writer *writer, type_name_id name)
{
    return type_name_without_module(type_names_text(writer->tracer->names, name));
}

static const char *bare_name(const struct writer *writer, const char *name)
{
    return type_name_drop_namespaces(arena_text(writer->arena, name));
}

static type_name_id name_of(const struct writer *writer, heap_node_id node)
{
    return type_name_of_node(writer->tracer->names, writer->tracer->graph, node);
}

// "a List<Order>"
static void put_object(const struct writer *writer, heap_node_id node)
{
    const char *name = bare_name(writer, type_text(writer, name_of(writer, node)));
    g_string_append_printf(writer->text, "%s %s", *name && strchr("AEIOaeio", *name) ? "an" : "a",
                           name);
}

// The runtime does not tell a field's class, so tools put the type of its value in front of it.
static void put_field(const struct writer *writer, heap_node_id root)
{
    const struct heap_graph *graph = writer->tracer->graph;
    const char *name = heap_node_type(graph, root)->name + strlen(HEAP_STATIC_LEAD);
    HEAP_EACH_EDGE (edge, graph, root) {
        const char *type = type_text(writer, name_of(writer, graph->edges.items[edge]));
        if (g_str_has_prefix(name, type) && name[strlen(type)] == '.') {
            name += strlen(type) + 1;
            break;
        }
    }
    char *field = arena_text(writer->arena, name);
    const char *kind = type_name_drop_backing_field(field) ? "property" : "field";
    int length = (int)strlen(field) - g_str_has_suffix(field, "]");
    g_string_append_printf(writer->text, "the static %s %.*s", kind, length, field);
}

// Gives whether the words are plural. `is_many` says that the root refers to many of the objects.
static bool put_root(const struct writer *writer, struct root_hold hold, bool is_many)
{
    static const char *const words[][2] = {
        [ROOT_LOCAL] = {"a local variable", "local variables"},
        [ROOT_HANDLE] = {"a GC handle", "GC handles"},
        [ROOT_FINALIZER] = {"the finalizer queue"},
        [ROOT_DEPENDENT] = {"a dependent handle (an entry of a ConditionalWeakTable)",
                            "dependent handles (entries of a ConditionalWeakTable)"},
        [ROOT_OTHER] = {NULL},
    };
    const struct suspect_tracer *tracer = writer->tracer;
    enum root_kind kind = heap_root_kind(tracer->graph, hold.root);
    if (kind == ROOT_STATIC_FIELD) {
        put_field(writer, hold.root);
    } else if (hold.object != NO_ID && bit_set_has(tracer->holds->statics_arrays, hold.object)) {
        g_string_append(writer->text, is_many ? "static fields that the snapshot does not name"
                                              : "a static field that the snapshot does not name");
        return is_many;
    } else if (words[kind][0]) {
        bool is_plural = is_many && words[kind][1];
        g_string_append(writer->text, words[kind][is_plural]);
        // Thread-static fields are slots of such arrays, which runtimes report in these two ways.
        if ((kind == ROOT_LOCAL || kind == ROOT_HANDLE) && hold.object != NO_ID && !is_many &&
            strcmp(type_text(writer, name_of(writer, hold.object)), "System.Object[]") == 0)
            g_string_append(writer->text, " or a thread-static field");
        return is_plural;
    } else {
        g_string_append_printf(writer->text, "%sthe root %s", is_many ? "some entries of " : "",
                               heap_node_type(tracer->graph, hold.root)->name);
        return is_many;
    }
    return false;
}

static bool is_subject(const struct suspect *suspect, const struct suspect_roots *roots,
                       heap_node_id node)
{
    return roots->is_remote && node == suspect->holder;
}

// Whether put_root tells the two apart.
static bool are_distinct(const struct writer *writer, struct root_hold a, struct root_hold b)
{
    g_autoptr(GString) first = g_string_new(NULL);
    g_autoptr(GString) second = g_string_new(NULL);
    put_root(&(struct writer){writer->tracer, first, writer->arena}, a, false);
    put_root(&(struct writer){writer->tracer, second, writer->arena}, b, false);
    return !g_string_equal(first, second);
}

static void put_subject(const struct writer *writer, const struct suspect *suspect,
                        const struct suspect_roots *roots)
{
    GString *text = writer->text;
    bool is_spread = suspect->members.count > 1 && roots->container == NO_ID;
    if (roots->count == 0) {
        g_string_append(text, "no root in the snapshot reaches ");
    } else if (roots->count == 1) {
        g_string_append(text, put_root(writer, roots->chief, is_spread) ? " hold " : " holds ");
    } else if (roots->is_remote) {
        put_object(writer, suspect->holder);
        g_string_append_printf(text, " that %s roots share holds ",
                               count_text(roots->count, writer->arena));
    } else if (roots->count == 2 && !are_distinct(writer, roots->chief, roots->other)) {
        put_root(writer, roots->chief, false);
        g_string_append(text, " and another together hold ");
    } else if (roots->count == 2) {
        put_root(writer, roots->chief, is_spread);
        g_string_append(text, " and ");
        put_root(writer, roots->other, false);
        g_string_append(text, " together hold ");
    } else if (is_spread) {
        g_string_append_printf(text, "%s roots, led by ", count_text(roots->count, writer->arena));
        put_root(writer, roots->chief, true);
        g_string_append(text, ", together hold ");
    } else {
        put_root(writer, roots->chief, false);
        g_string_append_printf(text, " and %s other roots together hold ",
                               count_text(roots->count - 1, writer->arena));
    }
    text->str[0] = g_ascii_toupper(text->str[0]);
}

static void put_size(const struct writer *writer, double bytes)
{
    static const char *const units[] = {"bytes", "KB", "MB", "GB", "TB"};
    size_t unit = 0;
    for (; bytes >= 999.5 && unit + 1 < G_N_ELEMENTS(units); unit++)
        bytes /= 1000;
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(digits, sizeof digits, unit > 0 && bytes < 99.95 ? "%.1f" : "%.0f", bytes);
    g_string_append_printf(writer->text, "%s %s", digits, units[unit]);
}

static void put_part(const struct writer *writer, struct suspect_part part)
{
    const char *name = type_text(writer, part.name);
    const char *count = count_text(part.own.count, writer->arena);
    struct bytes method = type_name_async_method(name);
    if (method.size > 0) {
        g_autoptr(GString) called =
            g_string_new_len((const char *)method.data, (gssize)method.size);
        g_string_replace(called, "+<", ".", 0);
        name = arena_printf(writer->arena, "unfinished call%s of %s",
                            strcmp(count, "1") == 0 ? "" : "s", called->str);
    }
    g_string_append_printf(
        writer->text, "%s %s", strcmp(count, "1") == 0 ? "one" : count,
        method.size == 0 && strlen(name) > LONGEST_WHOLE_NAME ? bare_name(writer, name) : name);
}

static void put_place(const struct writer *writer, const struct suspect *suspect,
                      const struct suspect_roots *roots)
{
    if (roots->container == NO_ID)
        return;
    type_name_id container = name_of(writer, roots->container);
    const char *name = bare_name(writer, type_text(writer, container));
    bool is_named = container == suspect->chief.name || container == suspect->owner.name;
    if (suspect->is_chain && roots->container == suspect->node)
        g_string_append_printf(writer->text, " in a chain%s%s", is_named ? "" : " of ",
                               is_named ? "" : name);
    else if (!is_subject(suspect, roots, roots->container) &&
             (container != suspect->chief.name || suspect->chief.own.count > 1)) {
        g_string_append(writer->text, " in ");
        put_object(writer, roots->container);
        if (roots->keeper != NO_ID && !is_subject(suspect, roots, roots->keeper)) {
            g_string_append(writer->text, " of ");
            put_object(writer, roots->keeper);
        }
    }
}

static void put_contents(const struct writer *writer, const struct suspect *suspect,
                         const struct suspect_roots *roots)
{
    if (suspect->share != SHARE_MOST)
        put_place(writer, suspect, roots);
    g_string_append(writer->text,
                    suspect->share == SHARE_LARGEST ? ", the largest share being " : ", mostly ");
    put_part(writer, suspect->chief);
    if (suspect->share == SHARE_MOST_RETAINED)
        g_string_append(writer->text, " and what they hold");
    if (suspect->owner.name != NO_ID) {
        g_string_append(writer->text, " held by ");
        put_part(writer, suspect->owner);
    }
    if (suspect->share == SHARE_MOST)
        put_place(writer, suspect, roots);
}

const char *suspect_sentence(const struct suspect_tracer *tracer, const struct suspect *suspect,
                             const struct suspect_roots *roots, double heap_bytes,
                             struct arena *arena)
{
    g_autoptr(GString) text = g_string_new(NULL);
    const struct writer writer = {tracer, text, arena};
    put_subject(&writer, suspect, roots);
    bool is_part = suspect->retained < suspect->holder_retained;
    if (is_part) {
        put_size(&writer, suspect->holder_retained);
        g_string_append(text, ", including ");
    }
    put_size(&writer, suspect->retained);
    // Rounded down, so that 100% is all of it.
    g_string_append_printf(text, " (%.0f%% of the heap)",
                           floor(100 * suspect->retained / heap_bytes + 1e-9));
    put_contents(&writer, suspect, roots);
    return arena_printf(arena, "%s.", text->str);
}
