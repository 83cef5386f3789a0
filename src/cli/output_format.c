#include "cli/output_format.h"

#include "cli/commands.h"
#include "cli/output.h"
#include "export/data_output.h"
#include "export/remarks.h"

static struct choice format_choice(size_t index)
{
    static const char *const names[] = {"text", "json", "csv", NULL};
    return (struct choice){names[index]};
}

const struct parameter format_parameters[] = {
    {"format", PARAMETER_CHOICE, "FORMAT", "How to print; text by default", format_choice},
    {NULL},
};

bool print_result(struct result *answer, const char *path, enum output_format format, FILE *out,
                  GError **error)
{
    if (format == FORMAT_TEXT)
        return print_text(answer, path, terminal_of(out), error);
    if (format == FORMAT_JSON)
        return print_json(answer, out, error);
    if (!print_csv(answer, out, error))
        return false;
    g_autoptr(GPtrArray) remarks = quality_remarks(&answer->quality, NULL);
    for (unsigned i = 0; i < remarks->len; i++)
        report_message("%s", (const char *)remarks->pdata[i]);
    return true;
}
