#include "record/probes/probes.h"

bool probes_parse(const char *const *texts, enum scope_kind scope G_GNUC_UNUSED,
                  struct probes **probes, GError **error)
{
    *probes = NULL;
    return !texts[0] || fail_usage(error, "'%s' is not a kernel event", texts[0]);
}

void probes_free(struct probes *probes G_GNUC_UNUSED)
{
}

const struct probe *probes_get(const struct probes *probes G_GNUC_UNUSED,
                               size_t index G_GNUC_UNUSED)
{
    return NULL;
}

uint32_t probes_recorded(const struct probes *probes G_GNUC_UNUSED)
{
    return 0;
}

void probes_start(struct probes *probes G_GNUC_UNUSED, struct unwinder *unwinder G_GNUC_UNUSED,
                  struct recording *recording G_GNUC_UNUSED)
{
}
void probes_take(struct probes *probes G_GNUC_UNUSED, size_t index G_GNUC_UNUSED,
                 struct place place G_GNUC_UNUSED, const struct perf_record *sample G_GNUC_UNUSED)
{
}
void probes_lose(struct probes *probes G_GNUC_UNUSED, size_t index G_GNUC_UNUSED,
                 uint64_t count G_GNUC_UNUSED)
{
}
void probes_end_thread(struct probes *probes G_GNUC_UNUSED, struct place place G_GNUC_UNUSED)
{
}
void probes_stop(struct probes *probes G_GNUC_UNUSED)
{
}
