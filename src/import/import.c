#include "import/import.h"

#include "formats/nettrace/framing.h"
#include "import/gcdump_importer.h"
#include "import/nettrace_importer.h"

static const struct importer {
    bool (*recognise)(struct bytes start);
    // Takes over the input, and gives the trace its event source.
    void (*attach)(struct trace *trace, struct input *input);
} importers[] = {
    {nettrace_recognise, nettrace_importer_attach},
    {gcdump_importer_recognise, gcdump_importer_attach},
};

static const struct importer *importer_for(struct bytes start)
{
    for (size_t i = 0; i < G_N_ELEMENTS(importers); i++) {
        if (importers[i].recognise(start))
            return &importers[i];
    }
    return NULL;
}

static bool is_trace(struct bytes start)
{
    return importer_for(start) != NULL;
}

bool import_open(const char *path, struct trace **trace, GError **error)
{
    g_autoptr(input) file = NULL;
    if (!input_open(strcmp(path, "-") == 0 ? "/dev/stdin" : path, is_trace, &file, error)) {
        g_prefix_error(error, "%s: ", path);
        return false;
    }
    if (input_start(file).size == 0)
        return fail_with(error, "%s: the file is empty", path);
    const struct importer *importer = importer_for(input_start(file));
    if (!importer)
        return fail_with(error,
                         "%s: not a trace or heap snapshot that perfglass reads (.nettrace, "
                         ".netperf or .gcdump, plain or zipped)",
                         path);
    *trace = trace_new(path);
    importer->attach(*trace, g_steal_pointer(&file));
    return true;
}
