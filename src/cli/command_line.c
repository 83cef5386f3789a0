#include "cli/command_line.h"

#include "base/near_names.h"

#include <math.h>
#include <stdio.h>

// GOption would convert a string from the locale's encoding; a "file name" it leaves as it is.
struct option {
    const struct parameter *parameter;
    char **values;
    gboolean is_set; // of a flag
};

typedef VECTOR(struct option) option_list;

static void option_list_deinit(option_list *options)
{
    for (size_t i = 0; i < options->count; i++)
        g_strfreev(options->items[i].values);
    vector_deinit(options);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(option_list, option_list_deinit)

void command_line_deinit(struct command_line *line)
{
    vector_deinit(&line->arguments);
    g_strfreev(line->operands);
    arena_deinit(&line->arena);
}

static void add_entry(GOptionContext *context, GOptionEntry entry)
{
    g_option_context_add_main_entries(context, (GOptionEntry[]){entry, {NULL}}, NULL);
}

static void add_options(GOptionContext *context, const struct command_description *command,
                        option_list *options)
{
    for (const struct parameter *const *table = command->tables; *table; table++) {
        for (const struct parameter *parameter = *table; parameter->name; parameter++)
            vector_push(options, (struct option){parameter});
    }
    for (size_t i = 0; i < options->count; i++) {
        struct option *option = &options->items[i];
        const struct parameter *parameter = option->parameter;
        bool is_flag = parameter->type == PARAMETER_FLAG;
        add_entry(context,
                  (GOptionEntry){
                      .long_name = parameter->name,
                      .short_name = parameter->letter,
                      .arg = is_flag ? G_OPTION_ARG_NONE : G_OPTION_ARG_FILENAME_ARRAY,
                      .arg_data = is_flag ? (void *)&option->is_set : (void *)&option->values,
                      .description = parameter->summary,
                      .arg_description = parameter->placeholder,
                  });
    }
}

static void describe_choices(GString *text, const struct parameter *parameter)
{
    g_string_append_printf(text, "%s:", parameter->placeholder);
    for (size_t i = 0; parameter->choice(i).name; i++) {
        struct choice choice = parameter->choice(i);
        if (choice.summary)
            g_string_append_printf(text, "\n  %-20s %s", choice.name, choice.summary);
        else
            g_string_append_printf(text, "%s%s", i == 0 ? "\n  " : " ", choice.name);
    }
    g_string_append(text, "\n\n");
}

static void print_help(GOptionContext *context, const struct command_description *command,
                       const option_list *options)
{
    g_autoptr(GString) description = g_string_new(NULL);
    for (size_t i = 0; i < options->count; i++) {
        if (options->items[i].parameter->choice)
            describe_choices(description, options->items[i].parameter);
    }
    g_string_append(description, command->details ?: "");
    g_option_context_set_summary(context, command->summary);
    g_option_context_set_description(context, description->str);
    g_autofree char *help = g_option_context_get_help(context, false, NULL);
    puts(g_strchomp(help));
}

static bool take_arguments(struct command_line *line, const struct option *option, GError **error)
{
    if (option->is_set)
        vector_push(&line->arguments, (struct argument){option->parameter, ""});
    for (char **value = option->values; value && *value; value++) {
        struct argument argument = {option->parameter, arena_text(&line->arena, *value)};
        if (!argument_parse(option->parameter, *value, &argument.number, error))
            return false;
        vector_push(&line->arguments, argument);
    }
    return true;
}

static bool fail_to_parse(const GError *cause, const option_list *options, const char *program,
                          GError **error)
{
    const char *typed =
        cause->code == G_OPTION_ERROR_UNKNOWN_OPTION ? strstr(cause->message, "--") : NULL;
    if (!typed)
        return fail_usage(error, "%s; see '%s --help'", cause->message, program);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < options->count; i++)
        g_ptr_array_add(names, g_strconcat("--", options->items[i].parameter->name, NULL));
    g_autofree char *near = near_names(typed, names);
    return fail_usage(error, "%s; the nearest are %s; see '%s --help'", cause->message, near,
                      program);
}

bool command_line_parse(struct command_line *line, const struct command_description *command,
                        int argc, char **argv, GError **error)
{
    g_autofree char *program = g_strconcat("perfglass ", command->name, NULL);
    g_set_prgname(program);
    g_auto(option_list) options = {0};
    gboolean wants_help = false;
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_help_enabled(context, false);
    g_option_context_set_strict_posix(context, command->operands_are_command);
    add_options(context, command, &options);
    add_entry(context,
              (GOptionEntry){"help", 'h', 0, G_OPTION_ARG_NONE, &wants_help, "Show this help"});
    add_entry(context, (GOptionEntry){G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY,
                                      (void *)&line->operands, NULL, command->operands});
    g_autoptr(GError) cause = NULL;
    if (!g_option_context_parse(context, &argc, &argv, &cause))
        return fail_to_parse(cause, &options, program, error);

    line->has_shown_help = wants_help;
    if (wants_help)
        print_help(context, command, &options);
    for (size_t i = 0; i < options.count && !wants_help; i++) {
        if (!take_arguments(line, &options.items[i], error))
            return false;
    }
    return true;
}

const struct argument *command_line_find(const struct command_line *line, const char *name)
{
    for (size_t i = line->arguments.count; i > 0; i--) {
        if (strcmp(line->arguments.items[i - 1].parameter->name, name) == 0)
            return &line->arguments.items[i - 1];
    }
    return NULL;
}

const char *command_line_text(const struct command_line *line, const char *name)
{
    const struct argument *argument = command_line_find(line, name);
    return argument ? argument->text : NULL;
}

const char *const *command_line_texts(struct command_line *line, const char *name)
{
    const char **texts = arena_new(&line->arena, const char *, line->arguments.count + 1),
               **next = texts;
    for (size_t i = 0; i < line->arguments.count; i++) {
        if (strcmp(line->arguments.items[i].parameter->name, name) == 0)
            *next++ = line->arguments.items[i].text;
    }
    return texts;
}

size_t command_line_choice(const struct command_line *line, const char *name)
{
    const struct argument *argument = command_line_find(line, name);
    return argument ? (size_t)argument->number : 0;
}

bool command_line_number(const struct command_line *line, const char *name, struct range range,
                         double unit, int64_t *value, GError **error)
{
    const struct argument *argument = command_line_find(line, name);
    if (!argument)
        return true;
    if (argument->number < range.least || argument->number > range.most)
        return fail_usage(error, "--%s takes a number from %g to %.0f, not '%s'", name, range.least,
                          range.most, argument->text);
    *value = llround(argument->number * unit);
    return true;
}
