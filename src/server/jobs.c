#include "server/jobs.h"

#include "server/reply.h"

enum {
    // Far more than a page has requests, so that a quick answer never queues behind slow scans.
    THREAD_LIMIT = 64,
    ADOPTION_US = 150000,
};

struct job {
    struct jobs *jobs;
    struct evhttp_request *request; // NULL once it is answered
    char *slot;                     // or NULL
    struct event *finished;

    // These belong to the pool's thread until it has finished, but for the call's watch.
    call_handler *handler;
    struct call call;
    byte_buffer answer;
    GError *error;
};

struct jobs {
    struct event_base *loop;
    const served_files *files;
    GThreadPool *first_scans, *calls;
    GQueue unfinished;
};

static void job_free(void *pointer)
{
    struct job *job = pointer;
    event_free(job->finished);
    json_decref(job->call.request);
    buffer_deinit(&job->answer);
    g_clear_error(&job->error);
    g_free(job->slot);
    g_free(job);
}

static void job_run(void *pointer, G_GNUC_UNUSED void *unused)
{
    struct job *job = pointer;
    if (watch_check(&job->call.watch, &job->error))
        job->handler(&job->call, &job->answer, &job->error);
    event_active(job->finished, 0, 0);
}

static void on_finished(G_GNUC_UNUSED evutil_socket_t fd, G_GNUC_UNUSED short what, void *pointer)
{
    struct job *job = pointer;
    if (job->request && job->error)
        reply_failure(job->request, job->error->message, false);
    else if (job->request)
        reply_json(job->request, &job->answer);
    g_queue_remove(&job->jobs->unfinished, job);
    job_free(job);
}

static void job_cancel(struct job *job, int64_t delay_us)
{
    job->call.watch.stop_us = g_get_monotonic_time() + delay_us;
    if (job->request)
        reply_failure(g_steal_pointer(&job->request), "cancelled", true);
}

static struct job *job_in_slot(const struct jobs *jobs, const char *slot)
{
    for (GList *link = jobs->unfinished.head; slot && link; link = link->next) {
        struct job *job = link->data;
        if (job->request && g_strcmp0(job->slot, slot) == 0)
            return job;
    }
    return NULL;
}

static void first_scan_run(void *file, G_GNUC_UNUSED void *unused)
{
    served_file_scan(file);
}

struct jobs *jobs_new(struct event_base *loop, const served_files *files)
{
    struct jobs *jobs = g_new(struct jobs, 1);
    *jobs = (struct jobs){
        .loop = loop,
        .files = files,
        .first_scans =
            g_thread_pool_new(first_scan_run, NULL, (int)g_get_num_processors(), false, NULL),
        .calls = g_thread_pool_new(job_run, NULL, THREAD_LIMIT, false, NULL),
    };
    for (size_t i = 0; i < files->count; i++)
        g_thread_pool_push(jobs->first_scans, files->items[i], NULL);
    return jobs;
}

void jobs_free(struct jobs *jobs)
{
    for (GList *link = jobs->unfinished.head; link; link = link->next)
        job_cancel(link->data, 0);
    for (size_t i = 0; i < jobs->files->count; i++)
        served_file_stop_scan(jobs->files->items[i]);
    g_thread_pool_free(jobs->first_scans, false, true);
    g_thread_pool_free(jobs->calls, false, true);
    g_queue_clear_full(&jobs->unfinished, job_free);
    g_free(jobs);
}

void jobs_start(struct jobs *jobs, struct evhttp_request *request, call_handler *handler,
                json_t *body, const char *slot)
{
    jobs_cancel(jobs, slot);
    struct job *job = g_new(struct job, 1);
    *job = (struct job){
        .jobs = jobs,
        .request = request,
        .slot = g_strdup(slot),
        .finished = event_new(jobs->loop, -1, 0, on_finished, job),
        .handler = handler,
        .call = {json_incref(body), jobs->files, g_get_monotonic_time()},
    };
    g_queue_push_head(&jobs->unfinished, job);
    g_thread_pool_push(jobs->calls, job, NULL);
}

void jobs_cancel(struct jobs *jobs, const char *slot)
{
    struct job *job = job_in_slot(jobs, slot);
    if (job)
        job_cancel(job, ADOPTION_US);
}

double jobs_progress(const struct jobs *jobs, const char *slot)
{
    const struct job *job = job_in_slot(jobs, slot);
    return job ? job->call.watch.progress : NAN;
}
