#include "cli/recording_options.h"

#include "record/clock.h"

static struct choice profile_choice(size_t index)
{
    return (struct choice){profiles[index].name, profiles[index].summary};
}

static struct choice sampler_choice(size_t index)
{
    static const struct choice choices[] = {
        [SAMPLER_AUTO] = {"auto", "the kernel's, or the runtime's where that is denied"},
        [SAMPLER_KERNEL] = {"kernel", "perf_event: true CPU time in all code, or an error"},
        [SAMPLER_RUNTIME] = {"runtime", ".NET's own: wall-clock time of managed threads"},
        [SAMPLER_NONE] = {"none", "no CPU samples"},
        {NULL},
    };
    return choices[index];
}

const struct parameter recording_parameters[] = {
    {"output", PARAMETER_TEXT, "FILE", "Where to record; " DEFAULT_RECORDING_PATH " by default",
     .letter = 'o'},
    {"profile", PARAMETER_CHOICE, "PROFILE", "What to record", profile_choice},
    {"thread-time", PARAMETER_FLAG, NULL, "Also waits, wake-ups and tasks; slower"},
    {"providers", PARAMETER_TEXT, "SPEC", "Also these: NAME:KEYWORDS:LEVEL:Key=Value", NULL, true},
    {"counters", PARAMETER_TEXT, "NAMES", "Also these EventSources' or meters' counters", NULL,
     true},
    {"kernel-events", PARAMETER_TEXT, "NAMES", "Also these of the kernel: see below", NULL, true},
    {"duration", PARAMETER_NUMBER, "SECONDS", "Stop recording then"},
    {"ring-mb", PARAMETER_NUMBER, "N", "Keep only the newest N MB; 0 keeps all"},
    {"interval", PARAMETER_NUMBER, "MS", "CPU time between samples; 1 by default"},
    {"sampler", PARAMETER_CHOICE, "SAMPLER", "Whose samples to take", sampler_choice},
    {"buffer-mb", PARAMETER_COUNT, "N", "What a runtime may buffer; 128 by default"},
    {"segment-mb", PARAMETER_NUMBER, "N", "Repeat the names every N MB; 64 by default"},
    {"session", PARAMETER_TEXT, "NAME", "What mark, stop and abort know it by"},
    {NULL},
};

const struct parameter trigger_parameters[] = {
    {"stop-on", PARAMETER_TEXT, "TRIGGER", "Stop when any of these holds: see below", NULL, true},
    {"delay-after-trigger", PARAMETER_NUMBER, "SECONDS", "Go on for this long first; 5 by default"},
    {"trigger-process", PARAMETER_TEXT, "NAME|PID", "Only this process can fire a trigger"},
    {"decay-hours", PARAMETER_NUMBER, "H", "Lower the thresholds to 0 over this time"},
    {NULL},
};

bool recording_options_fill(struct record_options *options, struct command_line *line,
                            GError **error)
{
    *options = (struct record_options){
        .profile = &profiles[command_line_choice(line, "profile")],
        .providers = command_line_texts(line, "providers"),
        .counters = command_line_texts(line, "counters"),
        .kernel_events = command_line_texts(line, "kernel-events"),
        .has_thread_time = command_line_find(line, "thread-time"),
        .sampler = command_line_choice(line, "sampler"),
        .interval_ns = NS_PER_MS,
        .segment_bytes = 64000000,
        .triggers = command_line_texts(line, "stop-on"),
        .trigger_process = command_line_text(line, "trigger-process"),
        .delay_ns = 5 * NS_PER_SECOND,
    };
    if (options->has_thread_time && !options->profile->has_stacks)
        return fail_usage(error, "--profile %s has no stacks for --thread-time",
                          options->profile->name);
    if (options->has_thread_time && options->sampler == SAMPLER_NONE)
        return fail_usage(error,
                          "--thread-time needs CPU samples, which --sampler none leaves out");
    if (options->sampler == SAMPLER_RUNTIME && command_line_find(line, "interval"))
        return fail_usage(error, "--interval does not apply to the runtime's sampler");
    const struct argument *ring = command_line_find(line, "ring-mb");
    return command_line_number(line, "interval", (struct range){0.1, 1000}, NS_PER_MS,
                               &options->interval_ns, error) &&
           command_line_number(line, "duration", (struct range){0.001, 4e6}, 1e9,
                               &options->duration_ns, error) &&
           (!ring || ring->number == 0 ||
            command_line_number(line, "ring-mb", (struct range){0.1, 64000}, 1e6,
                                &options->ring_bytes, error)) &&
           command_line_number(line, "buffer-mb", (struct range){1, 4096}, 1, &options->buffer_mb,
                               error) &&
           command_line_number(line, "segment-mb", (struct range){0.001, 1e6}, 1e6,
                               &options->segment_bytes, error) &&
           command_line_number(line, "delay-after-trigger", (struct range){0, 4e6}, 1e9,
                               &options->delay_ns, error) &&
           command_line_number(line, "decay-hours", (struct range){0, 1e5}, 3600e9,
                               &options->decay_ns, error);
}
