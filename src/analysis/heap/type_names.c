#include "analysis/heap/type_names.h"

#include "analysis/stacks/pattern.h"
#include "base/text.h"

void type_names_init(struct type_names *names, const struct heap_graph *graph, bool has_buckets)
{
    *names = (struct type_names){g_new(type_name_id, graph->types.count)};
    g_autoptr(GString) text = g_string_new(NULL);
    for (heap_type_id id = 0; id < graph->types.count; id++) {
        const struct heap_type *type = &graph->types.items[id];
        g_string_truncate(text, 0);
        if (type->module)
            g_string_append_c(g_string_append(text, text_file_name(type->module)), '!');
        g_string_append(text, type->name);
        g_string_append(text, has_buckets ? type->bucket : "");
        names->by_type[id] = intern_text(&names->texts, text->str);
    }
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

// A name with parentheses is a script object's, and is not made of types.
char *type_name_drop_namespaces(char *name)
{
    if (strchr(name, '('))
        return name;
    char *word = name, *end = name;
    for (const char *at = name; *at; at++) {
        if ((*at == '.' || *at == '!') && end > word) {
            end = word;
            continue;
        }
        *end++ = *at;
        if (strchr("<>[], ", *at))
            word = end;
    }
    *end = '\0';
    return name;
}

bool type_name_drop_backing_field(char *root)
{
    char *close = strstr(root, ">k__BackingField]"), *open = strrchr(root, '<');
    if (!close || !open || open > close)
        return false;
    memmove(open, open + 1, (size_t)(close - open - 1));
    memcpy(close - 1, "]", sizeof "]");
    return true;
}

bool type_name_is_of_the_framework(const char *name)
{
    const char *type = type_name_without_module(name);
    return (g_str_has_prefix(name, "System.") || g_str_has_prefix(type, "System.")) &&
           !type_name_async_method(type).size;
}

struct bytes type_name_async_method(const char *name)
{
    const char *box = strstr(name, "AsyncStateMachineBox<");
    const char *end = box && box < strchr(name, '<') ? g_strrstr(box, ">d__") : NULL;
    const char *start = end ? g_strrstr_len(box, end - box, "+<") : NULL;
    if (!start)
        return (struct bytes){0};
    while (!strchr(",<", start[-1]))
        start--;
    return (struct bytes){(const uint8_t *)start, (size_t)(end - start)};
}

static bool is_spelt(const char *name, const char *text)
{
    return strcmp(name, text) == 0;
}

static bool is_of_type(const char *name, const char *text)
{
    return bytes_equal(heap_name_without_bucket(name), heap_name_without_bucket(text));
}

static bool is_of_type_in_any_module(const char *name, const char *text)
{
    return is_of_type(type_name_without_module(name), text);
}

static bool is_of_type_in_any_namespace(const char *name, const char *text)
{
    g_autofree char *type = g_strndup(name, heap_name_without_bucket(name).size);
    return is_of_type(type_name_drop_namespaces(type), text);
}

static bool choose(const struct type_names *names, const char *text,
                   bool (*fits)(const char *name, const char *text), bool *is_chosen)
{
    bool is_found = false;
    for (type_name_id name = 0; name < type_names_count(names); name++)
        is_found |= is_chosen[name] = fits(type_names_text(names, name), text);
    return is_found;
}

bool type_names_choose(const struct type_names *names, const char *text, struct watch *watch,
                       bool *is_chosen, GError **error)
{
    bool has_bucket = heap_name_without_bucket(text).size < strlen(text);
    if ((has_bucket && choose(names, text, is_spelt, is_chosen)) ||
        choose(names, text, is_of_type, is_chosen) ||
        choose(names, text, is_of_type_in_any_module, is_chosen) ||
        choose(names, text, is_of_type_in_any_namespace, is_chosen))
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
