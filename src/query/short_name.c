#include "query/short_name.h"

#include "analysis/heap/type_names.h"
#include "base/printable.h"

#include <string.h>

enum {
    TAG_WIDTH = 7
};

// Each form also drops what the earlier ones do.
enum form {
    PLAIN_ARGUMENTS,
    NO_GENERICS,
    NO_NAMESPACE,
    NO_ARGUMENTS,
    SHORT_MODULE,
    FORM_COUNT,
};

// The same for a heap's type, whose generic arguments tell more than its module.
enum type_form {
    WHOLE_TYPE,
    PLAIN_GENERICS,
    TYPE_IN_SHORT_MODULE,
    BARE_TYPE,
    NO_MODULE,
};

_Static_assert(NO_MODULE + 1 == FORM_COUNT, "one loop tries both");

// "GROUP <<module!function(arguments) const>>", of which only module and function are sure.
struct name_parts {
    GString *before, *module, *function, *arguments, *after;
};

static bool is_word_byte(char byte)
{
    return g_ascii_isalnum(byte) || byte == '_' || (unsigned char)byte >= 0x80;
}

// The "(" of a final argument list, or `end`. "{lambda()#1}" and "f()::g" have none.
static const char *find_arguments(const char *start, const char *end)
{
    const char *at = end;
    while (at > start && at[-1] != ')' && at[-1] != ':' && at[-1] != '}' && at[-1] != '>')
        at--;
    if (at == start || at[-1] != ')')
        return end;
    for (size_t depth = 0; at > start;) {
        at--;
        depth += *at == ')';
        if (*at == '(' && --depth == 0)
            return at;
    }
    return end;
}

static GString *string_between(const char *start, const char *end)
{
    return g_string_new_len(start, end - start);
}

// False for a name that is not code, such as a process with a "!" in its command line.
static bool split_name(const char *name, struct name_parts *parts)
{
    const char *start = name, *end = name + strlen(name), *entry = strstr(name, " <<");
    if (entry && g_str_has_suffix(entry, ">>") && strchr(entry, '!')) {
        start = entry + strlen(" <<");
        end -= strlen(">>");
    }
    const char *bang = start + strcspn(start, "!(");
    if (*bang != '!')
        return false;
    const char *arguments = find_arguments(bang + 1, end);
    *parts = (struct name_parts){
        string_between(name, start),
        string_between(start, bang + 1),
        string_between(bang + 1, arguments),
        string_between(arguments, end),
        g_string_new(end),
    };
    return true;
}

static void free_parts(struct name_parts *parts)
{
    GString *all[] = {parts->before, parts->module, parts->function, parts->arguments,
                      parts->after};
    for (size_t i = 0; i < G_N_ELEMENTS(all); i++)
        g_string_free(all[i], true);
}

// "(value class System.Span`1<char>, std::string)" becomes "(Span`1<char>, string)".
static void drop_qualifiers(GString *text)
{
    static const char *const keywords[] = {"value class ", "valuetype ", "class "};
    char *out = text->str, *word = out;
    for (const char *at = text->str; *at;) {
        size_t skipped = 0;
        for (size_t i = 0; out == word && i < G_N_ELEMENTS(keywords) && !skipped; i++)
            skipped = g_str_has_prefix(at, keywords[i]) ? strlen(keywords[i]) : 0;
        if (out > word && (at[0] == '.' || (at[0] == ':' && at[1] == ':'))) {
            size_t length = at[0] == '.' ? 1 : 2;
            skipped = is_word_byte(at[length]) ? length : 0;
        }
        if (skipped > 0) {
            at += skipped;
            out = word;
            continue;
        }
        *out++ = *at++;
        if (!is_word_byte(out[-1]))
            word = out;
    }
    g_string_truncate(text, (size_t)(out - text->str));
}

// Past the bracket that closes the one at `at`, or NULL.
static const char *skip_brackets(const char *at)
{
    char opening = *at, closing = opening == '<' ? '>' : ']';
    for (size_t depth = 0; *at; at++) {
        depth += *at == opening;
        if (*at == closing && --depth == 0)
            return at + 1;
    }
    return NULL;
}

// Drops "`1[T]", "`1<T>" and "<T>" after a word. "<Main>b__0", "int32[]" and "operator<" stay.
static void drop_generics(GString *text)
{
    char *out = text->str;
    for (const char *at = text->str; at && *at;) {
        size_t kept = (size_t)(out - text->str);
        bool is_operator = kept >= 8 && memcmp(out - 8, "operator", 8) == 0;
        const char *next = at;
        if (at[0] == '`' && g_ascii_isdigit(at[1]))
            next += 1 + strspn(at + 1, "0123456789");
        bool follows_type = kept > 0 && is_word_byte(out[-1]) && !is_operator;
        if (follows_type && (next[0] == '<' || (next[0] == '[' && is_word_byte(next[1])) ||
                             (next[0] == '[' && next > at && next[1] != ']')))
            next = skip_brackets(next) ?: text->str + text->len;
        if (next == at)
            *out++ = *at++;
        else
            at = next;
    }
    g_string_truncate(text, (size_t)(out - text->str));
}

// Keeps the type and the method. The dots of ".ctor", and of C's "f.part.0", separate nothing.
static void drop_namespace(GString *function, bool has_arguments)
{
    const char *separator = strstr(function->str, "::") ? "::" : has_arguments ? "." : NULL;
    size_t type_start = 0, method_start = 0, depth = 0;
    for (size_t i = 0; separator && i < function->len; i++) {
        char byte = function->str[i];
        depth += strchr("<[({", byte) != NULL;
        depth -= depth > 0 && strchr(">])}", byte);
        if (depth == 0 && i > method_start &&
            strncmp(function->str + i, separator, strlen(separator)) == 0) {
            type_start = method_start;
            method_start = i + strlen(separator);
        }
    }
    g_string_erase(function, 0, (gssize)type_start);
}

// "System.Private.CoreLib!" becomes "…CoreLib!", but "libc.so.6!" stays.
static void shorten_module(GString *module)
{
    const char *dot = strrchr(module->str, '.');
    if (dot && g_ascii_isupper(dot[1]))
        g_string_prepend(g_string_erase(module, 0, dot + 1 - module->str), ELLIPSIS);
}

static void reduce(struct name_parts *parts, enum form form)
{
    if (form == PLAIN_ARGUMENTS) {
        drop_qualifiers(parts->arguments);
    } else if (form == NO_GENERICS) {
        drop_generics(parts->function);
        drop_generics(parts->arguments);
    } else if (form == NO_NAMESPACE) {
        drop_namespace(parts->function, parts->arguments->len > 0);
    } else if (form == NO_ARGUMENTS) {
        if (parts->arguments->len > strlen("()"))
            g_string_assign(parts->arguments, parts->arguments->str[1] == ')' ? "()" : "(…)");
    } else {
        shorten_module(parts->module);
    }
}

// "App.dll!Shop.Cart<System.String>[] (Bytes > 1K)", as against a method or a native function.
static bool is_type(const struct name_parts *parts)
{
    const char *function = parts->function->str, *module = parts->module->str;
    return (parts->arguments->len == 0 || g_str_has_suffix(function, " ")) &&
           g_ascii_isupper(function[0]) && strpbrk(function, ".<[") && !strstr(function, "::") &&
           !strstr(module, ".so") && module[0] != '[';
}

// Of "Shop.Cart<System.String>", the length of "Shop.Cart".
static size_t type_head_length(const char *type)
{
    size_t length = 0;
    while (type[length] && !(strchr("<[", type[length]) && is_word_byte(type[length - 1])))
        length++;
    return length;
}

static void reduce_type(struct name_parts *parts, enum type_form form)
{
    GString *type = parts->function, *module = parts->module;
    size_t head = type_head_length(type->str);
    if (form == PLAIN_GENERICS) {
        g_autoptr(GString) generics = g_string_new(type->str + head);
        drop_qualifiers(generics);
        g_string_append(g_string_truncate(type, head), generics->str);
    } else if (form == TYPE_IN_SHORT_MODULE) {
        g_string_replace(module, ".dll!", "!", 0);
        shorten_module(module);
    } else if (form == BARE_TYPE) {
        const char *dot = memrchr(type->str, '.', head);
        g_string_erase(type, 0, dot && is_word_byte(dot[1]) ? dot + 1 - type->str : 0);
    } else if (form == NO_MODULE) {
        g_string_truncate(module, 0);
    }
}

// How much of its end a name keeps when it is cut: the method, if the module still has room.
static size_t tail_width(const struct name_parts *parts, size_t width)
{
    const char *function = parts->function->str;
    const char *method = function + parts->function->len;
    while (method > function && method[-1] != '.' && method[-1] != ':')
        method--;
    size_t wanted = printable_width(method) + printable_width(parts->arguments->str) +
                    printable_width(parts->after->str);
    size_t head = printable_width(parts->before->str) + printable_width(parts->module->str) + 1;
    return MIN(wanted, MAX(width - MIN(head, width), width / 2));
}

// A static field's own name comes last.
static size_t plain_tail_width(const char *text, size_t width)
{
    static const char lead[] = HEAP_STATIC_LEAD;
    size_t head = width >= 2 * strlen(lead) ? strlen(lead) : strlen("[");
    return g_str_has_prefix(text, lead) && width > head ? width - head - 1 : 0;
}

char *short_name(const char *name, size_t width)
{
    g_autofree char *text = printable_copy(name);
    struct name_parts parts;
    type_name_drop_backing_field(text);
    if (!split_name(text, &parts))
        return printable_cut(text, width, plain_tail_width(text, width));
    bool names_type = is_type(&parts);
    for (enum form form = 0; form < FORM_COUNT; form++) {
        if (names_type)
            reduce_type(&parts, (enum type_form)form);
        else
            reduce(&parts, form);
        g_free(text);
        text = g_strconcat(parts.before->str, parts.module->str, parts.function->str,
                           parts.arguments->str, parts.after->str, NULL);
        if (printable_width(text) <= width)
            break;
    }
    char *cut = printable_cut(text, width, names_type ? width / 3 : tail_width(&parts, width));
    free_parts(&parts);
    return cut;
}

static char *tagged_name(const char *name, size_t width)
{
    g_autofree char *text = short_name(name, MAX(width, TAG_WIDTH + 1) - TAG_WIDTH);
    return g_strdup_printf("%s #%05x", text, g_str_hash(name) * 0x9e3779b1U >> 12);
}

char *short_name_distinct(const char *name, size_t width)
{
    g_autofree char *whole = printable_copy(name);
    return printable_width(whole) <= width ? g_steal_pointer(&whole) : tagged_name(name, width);
}

bool short_name_stands_for(const char *text, const char *name)
{
    if (!g_utf8_validate(text, -1, NULL))
        return false;
    g_autofree char *whole = printable_copy(name);
    bool is_found = strcmp(text, whole) == 0;
    // A cut beside a wide character leaves one column unused.
    size_t width = printable_width(text);
    for (size_t room = MAX(width, 1); room <= width + 1 && !is_found; room++) {
        g_autofree char *plain = short_name(name, room);
        g_autofree char *tagged = strstr(text, " #") ? tagged_name(name, room) : NULL;
        is_found = strcmp(text, plain) == 0 || g_strcmp0(text, tagged) == 0;
    }
    return is_found;
}
