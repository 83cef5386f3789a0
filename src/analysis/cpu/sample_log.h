// A trace's samples of the CPU and of threads. It keeps both kinds, since only the end of the scan
// tells which the trace has.
#pragma once

#include "analysis/cpu/runtime_sampler.h"
#include "model/scan.h"

// Zeroed, it is ready. The samples hold the scan's stack ids.
typedef struct sample_log {
    struct scan *scan;
    struct stack_source *kernel, *runtime;
    struct runtime_sampler sampler;
} sample_log;

void sample_log_add_to(struct sample_log *log, struct scan *scan);
void sample_log_finish(struct sample_log *log);
void sample_log_deinit(struct sample_log *log);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(sample_log, sample_log_deinit)

bool sample_log_uses_kernel(const struct sample_log *log);

// Each can be taken once, with its stacks named. The caller frees it.
struct stack_source *sample_log_take_cpu(struct sample_log *log);
struct stack_source *sample_log_take_wall_clock(struct sample_log *log);

// The CPU time that a `cpu` event stands for.
double cpu_sample_ms(const struct trace *trace, const struct event *event);

extern const char *const NO_CPU_SAMPLES;
