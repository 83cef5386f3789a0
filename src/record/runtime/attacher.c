#include "record/runtime/attacher.h"

#include "model/ids.h"
#include "record/runtime/attachment.h"
#include "record/runtime/runtime_finder.h"

// What is held back is lost if we are killed. Samples that cannot wait get their names afterwards.
#define LONGEST_HOLD_NS (1400 * (int64_t)NS_PER_MS)

struct attacher {
    struct attach_site site;
    GPtrArray *runtimes, *attachments;
    struct runtime_finder finder;
    bool has_begun, is_stopping;
};

static void attachment_release(void *attachment)
{
    attachment_free(attachment);
}

static bool is_known(void *state, uint32_t pid)
{
    const GPtrArray *attachments = ((const struct attacher *)state)->attachments;
    for (unsigned i = 0; i < attachments->len; i++) {
        if (((const struct attachment *)attachments->pdata[i])->target->pid == pid)
            return true;
    }
    return false;
}

static void on_found(void *state, uint32_t pid, bool is_new)
{
    struct attacher *attacher = state;
    struct kernel_source *kernel = attacher->site.settings->kernel;
    // The process table must have heard of its exec. At the start, samples must wait for us.
    if (kernel && attacher->has_begun)
        kernel_source_read(kernel, true);
    struct attachment *attachment = attachment_new(&attacher->site, pid, is_new);
    if (!attachment)
        return;
    attachment->is_initial = !attacher->has_begun;
    g_ptr_array_add(attacher->runtimes, attachment->runtime);
    g_ptr_array_add(attacher->attachments, attachment);
}

void attacher_tick(struct attacher *attacher)
{
    for (unsigned i = attacher->attachments->len; i-- > 0;) {
        struct attachment *attachment = attacher->attachments->pdata[i];
        if (attachment_follow(attachment))
            continue;
        if (attachment->has_left) // it may be back
            id_map_remove(&attacher->finder.listed, attachment->target->pid);
        g_ptr_array_remove_fast(attacher->runtimes, attachment->runtime);
        g_ptr_array_remove_index_fast(attacher->attachments, i);
    }
    if (!attacher->is_stopping)
        runtime_finder_look(&attacher->finder);
}

bool attacher_new(const struct runtime_source_settings *settings, GPtrArray *runtimes,
                  struct attacher **made, GError **error)
{
    struct guard guard;
    if (!session_guard_start(&guard, error))
        return false;
    struct attacher *attacher = *made = g_new0(struct attacher, 1);
    *attacher = (struct attacher){
        .site = {settings, guard},
        .runtimes = runtimes,
        .attachments = g_ptr_array_new_with_free_func(attachment_release),
        .finder = {settings->scope, on_found, is_known, attacher},
    };
    attacher_tick(attacher);
    attacher->has_begun = true;
    if (settings->kernel && settings->scope->kind == SCOPE_PROCESSES)
        attacher->finder.family = settings->processes;
    return true;
}

void attacher_free(struct attacher *attacher)
{
    guard_finish(&attacher->site.guard);
    g_ptr_array_unref(attacher->attachments);
    runtime_finder_deinit(&attacher->finder);
    g_free(attacher);
}

bool attacher_is_ready(const struct attacher *attacher)
{
    for (unsigned i = 0; i < attacher->attachments->len; i++) {
        const struct attachment *attachment = attacher->attachments->pdata[i];
        if (attachment->is_initial && attachment_is_under_way(attachment))
            return false;
    }
    return true;
}

int64_t attacher_horizon_ns(const struct attacher *attacher)
{
    for (unsigned i = 0; i < attacher->attachments->len; i++) {
        const struct attachment *attachment = attacher->attachments->pdata[i];
        if (attachment->runtime->process->managed.is_awaited && attachment_is_under_way(attachment))
            return clock_now_ns() - LONGEST_HOLD_NS;
    }
    return INT64_MAX;
}

void attacher_stop(struct attacher *attacher)
{
    attacher->is_stopping = true;
    for (unsigned i = 0; i < attacher->attachments->len; i++)
        attachment_stop(attacher->attachments->pdata[i]);
}

void attacher_finish(struct attacher *attacher)
{
    for (unsigned i = 0; i < attacher->attachments->len; i++)
        attachment_finish(attacher->attachments->pdata[i]);
}
