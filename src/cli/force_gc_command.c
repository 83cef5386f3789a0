// `perfglass force-gc`: a full collection in a running process, and what it freed.
#include "cli/commands.h"
#include "cli/process_command.h"
#include "record/attach/forced_collection.h"

static bool collect(struct process_job *job, GError **error)
{
    struct forced_collection gc;
    if (!forced_collection_run(job->client, &gc, error))
        return false;
    job->result->title = "Full collection";
    result_add_fact(job->result, "heap_before_bytes", "Heap before", COLUMN_MEGABYTES,
                    isnan(gc.before_bytes) ? NOT_RECORDED
                                           : integer_value((uint64_t)gc.before_bytes));
    result_add_fact(job->result, "heap_after_bytes", "Heap after", COLUMN_MEGABYTES,
                    integer_value(gc.after_bytes));
    result_add_fact(job->result, "live_bytes", "Live objects", COLUMN_MEGABYTES,
                    integer_value(gc.live_bytes));
    process_job_add_pause(job, gc.pause_ns);
    return true;
}

int force_gc_command(int argc, char **argv)
{
    static const struct process_command command = {
        .summary = "Have a running .NET process collect its whole heap",
        .details = "The process stands still meanwhile. The size of the heap includes the free\n"
                   "space between its objects.",
        .run = collect,
    };
    return process_command_run(&command, argc, argv);
}
