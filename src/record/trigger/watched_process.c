#include "record/trigger/watched_process.h"

#include "model/ids.h"
#include "record/attach/dotnet_process.h"
#include "record/target/proc_files.h"
#include "record/target/scope.h"

// A thread of this name sends what its session has, and sleeps for 100 ms: see streaming_thread in
// the runtime's ep-session.c.
#define SENDER_NAME ".NET EventPipe"
#define SENDER_SLEEP_NS (110 * (int64_t)NS_PER_MS)

struct process_names process_names_read(uint32_t pid, const struct live_process *known)
{
    g_auto(GStrv) words = proc_arguments(pid);
    if (!words[0] && known && known->command_line) {
        g_strfreev(words);
        words = g_strsplit(known->command_line, " ", 0);
    }
    char *name = words[0] && *words[0] ? dotnet_application_name((const char *const *)words)
                 : known               ? g_strdup(known->name)
                                       : proc_name(pid);
    return (struct process_names){pid, name ?: g_strdup("a process")};
}

void process_names_deinit(struct process_names *names)
{
    g_clear_pointer(&names->application, g_free);
}

bool process_names_match(const struct process_names *names, const char *wanted)
{
    if (!wanted || proc_id_parse(wanted) != 0)
        return !wanted || proc_id_parse(wanted) == names->pid;
    // Its events can come after it has gone.
    g_autofree char *stem = dotnet_application_name((const char *const[]){wanted, NULL});
    return g_ascii_strcasecmp(stem, names->application) == 0 ||
           scope_is_name_of(names->pid, wanted);
}

void watched_process_init(struct watched_process *process, struct live_process *live)
{
    *process = (struct watched_process){
        .names = process_names_read(live->pid, live),
        .live = live_process_ref(live),
        .start_ticks = proc_stat_read(live->pid).start_ticks,
    };
}

void watched_process_deinit(struct watched_process *process)
{
    process_names_deinit(&process->names);
    live_process_unref(process->live);
}

bool watched_process_follow(struct watched_process *process, struct live_process *live)
{
    struct proc_stat stat = proc_stat_read(live->pid);
    if (stat.state && stat.start_ticks != process->start_ticks)
        return false;
    watched_process_deinit(process);
    process->names = process_names_read(live->pid, live);
    process->live = live_process_ref(live);
    return true;
}

void watched_process_note_losses(struct watched_process *process, int64_t now_ns)
{
    if (process->live->managed.lost_events > process->lost_events)
        process->lost_until_ns = now_ns;
    process->lost_events = process->live->managed.lost_events;
}

// A sender that is starved of CPU can be seconds late. Two signs show that it is not: it is asleep,
// or an event has come that is newer than the sign before. After the first, the batch that would
// hold an event has begun or is due; after the second it is complete; and by the next check we have
// read it.
static void sign_look_for(struct watched_process *process, int64_t now_ns)
{
    uint32_t pid = process->names.pid;
    struct proc_stat stat = proc_stat_read(pid);
    bool is_alive = !proc_stat_has_exited(stat) && stat.start_ticks == process->start_ticks;
    if (!is_alive || strchr("Tt", stat.state)) {
        process->signs = 0;
    } else if (process->signs == 2) {
        process->sent_ns = process->asked_ns;
    } else if (process->newest_ns > process->sign_ns ||
               (now_ns >= process->sign_ns + SENDER_SLEEP_NS &&
                !proc_has_running_thread(pid, SENDER_NAME))) {
        process->signs++;
        process->sign_ns = now_ns;
    }
}

bool watched_process_has_sent(struct watched_process *process, int64_t time_ns,
                              struct check_time check)
{
    if (time_ns > check.settled_ns)
        return false;
    if (time_ns > process->asked_ns) {
        process->asked_ns = process->sign_ns = check.settled_ns;
        process->signs = 0;
    }
    if (time_ns > process->sent_ns && check.now_ns > process->looked_ns) {
        process->looked_ns = check.now_ns;
        sign_look_for(process, check.now_ns);
    }
    return time_ns <= process->sent_ns;
}
