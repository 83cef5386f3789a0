#include "cli/recording_summary.h"

#include "cli/commands.h"

enum {
    SUMMARY_ROWS = 10
};

bool recording_summary_print(const struct record_options *options, const char *path, GError **error)
{
    bool is_about_gc = g_str_has_prefix(options->profile->name, "gc");
    bool has_samples = options->profile->has_stacks && options->sampler != SAMPLER_NONE;
    const char *view = is_about_gc ? "gc" : has_samples ? "stacks" : "info";
    if (!print_top_rows(view, path, SUMMARY_ROWS, stderr, error))
        return false;
    g_autofree char *word = path_as_word(path);
    const char *source = options->has_thread_time ? " --source thread-time"
                         : is_about_gc            ? " --source alloc"
                                                  : "";
    if (has_samples)
        report_message("next: perfglass stacks %s%s --view tree --preset my-code", word, source);
    if (options->profile->has_requests)
        report_message(
            "for .NET also: perfglass locks, requests, gc, jit; stacks --source alloc, exceptions");
    return true;
}
