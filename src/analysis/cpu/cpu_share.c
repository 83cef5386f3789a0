#include "analysis/cpu/cpu_share.h"

#include <math.h>

struct edge {
    int64_t time_ns;
    size_t sample : 63;
    bool is_end : 1;
};

static int compare_edges(const void *left, const void *right)
{
    const struct edge *a = left, *b = right;
    return compare_values(a->time_ns, b->time_ns);
}

void cpu_share_by_time(struct stack_source *source, uint32_t cpu_count)
{
    struct sample *samples = source->samples.items;
    VECTOR(struct edge) edges = {0};
    for (size_t i = 0; i < source->samples.count; i++) {
        int64_t span_ns = llround(samples[i].metric * NS_PER_MS);
        if (span_ns > 0) {
            vector_push(&edges, (struct edge){samples[i].time_ns, i, false});
            vector_push(&edges, (struct edge){samples[i].time_ns + span_ns, i, true});
        }
    }
    vector_sort(&edges, compare_edges);

    double served_ms = 0; // to a thread that had been running from the start
    size_t running = 0;
    for (size_t i = 0; i < edges.count; i++) {
        const struct edge *edge = &edges.items[i];
        if (running > 0) {
            double elapsed_ms = (double)(edge->time_ns - edge[-1].time_ns) / NS_PER_MS;
            served_ms += elapsed_ms * MIN(1, (double)cpu_count / (double)running);
        }
        double *metric = &samples[edge->sample].metric;
        *metric = edge->is_end ? served_ms - *metric : served_ms;
        running = edge->is_end ? running - 1 : running + 1;
    }
    vector_deinit(&edges);
}
