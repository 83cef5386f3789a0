#include "analysis/heap/type_names.h"

#include "analysis/stacks/pattern.h"
#include "base/text.h"

static void name_types(struct type_names *names, const struct heap_graph *graph, bool has_buckets)
{
    *names = (struct type_names){g_new(type_name_id, graph->types.count)};
    g_autoptr(GString) text = g_string_new(NULL);
    for (heap_type_id id = 0; id < graph->types.count; id++) {
        const struct heap_type *type = &graph->types.items[id];
        g_string_truncate(text, 0);
        if (type->module)
            g_string_append_c(g_string_append(text, text_file_name(type->module)), '!');
        g_string_append(text, type->name);
        names->by_type[id] =
            intern_bytes(&names->texts, has_buckets ? bytes_of_text(text->str)
                                                    : type_name_without_bucket(text->str));
    }
}

void type_names_init(struct type_names *names, const struct heap_graph *graph)
{
    name_types(names, graph, true);
}

void type_names_init_unsized(struct type_names *names, const struct heap_graph *graph)
{
    name_types(names, graph, false);
}

void type_names_deinit(struct type_names *names)
{
    g_free(names->by_type);
    intern_table_deinit(&names->texts);
}

const char *type_name_without_module(const char *name)
{
    size_t length = strcspn(name, "!<[");
    return name[length] == '!' ? name + length + 1 : name;
}

struct bytes type_name_without_bucket(const char *name)
{
    const char *suffix = strrchr(name, '(');
    bool is_bucket = suffix && suffix > name && suffix[-1] == ' ' && g_str_has_suffix(name, ")") &&
                     (g_str_has_prefix(suffix, "(Bytes > ") || strstr(suffix, "Ptrs,ElemSize="));
    return (struct bytes){(const uint8_t *)name,
                          is_bucket ? (size_t)(suffix - 1 - name) : strlen(name)};
}

bool type_names_choose(const struct type_names *names, const char *text, struct watch *watch,
                       bool *is_chosen, GError **error)
{
    bool is_name = false;
    for (type_name_id name = 0; name < type_names_count(names); name++) {
        const char *each = type_names_text(names, name);
        is_name |= is_chosen[name] =
            strcmp(each, text) == 0 ||
            bytes_equal(type_name_without_bucket(each), bytes_of_text(text));
    }
    if (is_name)
        return true;
    g_autoptr(pattern) wanted = NULL;
    if (!pattern_new(text, &wanted, error))
        return false;
    for (type_name_id name = 0; name < type_names_count(names); name++) {
        if (!watch_check(watch, error) ||
            !pattern_match(wanted, type_names_text(names, name), &is_chosen[name], error))
            return false;
    }
    return true;
}
