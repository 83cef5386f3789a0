#include "record/probes/probes.h"

#include "record/probes/probe_list.h"

struct probes {
    struct probe_list list;
};

bool probes_parse(const char *const *texts, enum scope_kind scope G_GNUC_UNUSED,
                  struct probes **parsed, GError **error)
{
    g_autoptr(probes) probes = g_new0(struct probes, 1);
    if (!probe_list_parse(&probes->list, texts, error))
        return false;
    *parsed = g_steal_pointer(&probes);
    return true;
}

void probes_free(struct probes *probes)
{
    probe_list_deinit(&probes->list);
    g_free(probes);
}

const struct probe *probes_get(const struct probes *probes, size_t index)
{
    return index < probes->list.probes.count ? &probes->list.probes.items[index].probe : NULL;
}

uint32_t probes_recorded(const struct probes *probes)
{
    return probes->list.recorded;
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

#define U G_GNUC_UNUSED
void probes_advance(struct probes *probes U, int64_t until_ns U)
{
}
void probes_adopt(struct probes *probes U, uint32_t pid U)
{
}
void probes_fork(struct probes *probes U, uint32_t parent_pid U, uint32_t child_pid U)
{
}
void probes_exec(struct probes *probes U, uint32_t pid U, int64_t time_ns U)
{
}
void probes_end_process(struct probes *probes U, uint32_t pid U)
{
}
