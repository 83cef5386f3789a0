#include "record/runtime/session_script.h"

#include "record/runtime/keywords.h"

// A rundown is sent only when it is whole. A runtime allocates no more than it needs.
enum {
    BRIEF_BUFFER_MB = 1024
};

struct step {
    enum runtime_command command;
    size_t session;
};

bool session_plan_has_names(const struct session_plan *plan)
{
    return plan->session_count > 0 && plan->sessions[0].rundown_keywords != 0;
}

size_t session_plan_main(const struct session_plan *plan)
{
    return session_plan_has_names(plan) && plan->session_count - plan->is_last_for_requests > 1;
}

static bool is_wished(struct brief_wish wish)
{
    return wish.rundown || wish.look;
}

// The plan's sessions in the order of their start. Requests cannot be paired without activity ids,
// so the session for those covers the other events, as the one for names does.
static size_t session_at(const struct session_plan *plan, size_t rank)
{
    size_t first_events = session_plan_has_names(plan);
    if (!plan->is_last_for_requests || rank < first_events)
        return rank;
    return rank == first_events ? plan->session_count - 1 : rank - 1;
}

static struct step events_step(const struct session_script *script)
{
    const struct session_plan *plan = script->plan;
    struct step step = {COMMAND_NONE};
    for (size_t rank = session_plan_has_names(plan); rank < plan->session_count; rank++) {
        size_t session = session_at(plan, rank);
        bool is_for_requests = plan->is_last_for_requests && session == plan->session_count - 1;
        if (script->is_stopping && script->ids[session])
            step = (struct step){COMMAND_STOP, session};
        else if (!script->is_stopping && !script->is_begun[session] &&
                 (script->wants_requests || !is_for_requests))
            return (struct step){COMMAND_START, session};
    }
    return step;
}

// Names start first and stop last, so that they cover every other event. The brief session comes
// before and after those other events, among which its suspension of the runtime would show.
static struct step step_of(const struct session_script *script)
{
    if (!script->plan)
        return (struct step){script->is_resumed ? COMMAND_NONE : COMMAND_RESUME};
    if (script->ids[SESSION_BRIEF])
        return (struct step){COMMAND_STOP, SESSION_BRIEF};
    if (session_plan_has_names(script->plan) && !script->is_begun[0] &&
        (!script->is_stopping || script->wanted.rundown))
        return (struct step){COMMAND_START, 0};
    struct step events = events_step(script);
    if (events.command == COMMAND_STOP)
        return events;
    if (is_wished(script->brief))
        return (struct step){COMMAND_NONE};
    if (is_wished(script->wanted))
        return (struct step){COMMAND_START, SESSION_BRIEF};
    if (events.command == COMMAND_START)
        return events;
    if (!script->is_resumed)
        return (struct step){COMMAND_RESUME};
    return (struct step){script->is_stopping && script->ids[0] ? COMMAND_STOP : COMMAND_NONE, 0};
}

bool session_script_is_idle(const struct session_script *script)
{
    return script->awaited == COMMAND_NONE && !is_wished(script->brief) &&
           step_of(script).command == COMMAND_NONE;
}

static struct ipc_session session_of(const struct session_script *script, size_t index)
{
    static const struct ipc_provider sampler = {RUNTIME_SAMPLER, 0, INFORMATIONAL};
    static const struct ipc_provider nothing = {"Perfglass", 0, ERROR}; // one must be named
    const struct ipc_session *sessions = script->plan->sessions;
    if (index == SESSION_BRIEF) {
        return (struct ipc_session){
            .buffer_mb = BRIEF_BUFFER_MB,
            .rundown_keywords = script->brief.rundown ? sessions[0].rundown_keywords : 0,
            .wants_stacks = script->brief.look,
            .providers = script->brief.look ? &sampler : &nothing,
            .provider_count = 1,
        };
    }
    struct ipc_session session = sessions[index];
    if (!script->has_last_rundown)
        session.rundown_keywords = 0;
    return session;
}

enum runtime_command session_script_next(struct session_script *script, byte_buffer *message)
{
    if (script->awaited != COMMAND_NONE)
        return COMMAND_NONE;
    struct step step = step_of(script);
    if (step.command == COMMAND_START && step.session == SESSION_BRIEF) {
        script->brief = script->wanted;
        script->wanted = (struct brief_wish){0};
    }
    if (step.command == COMMAND_START) {
        struct ipc_session session = session_of(script, step.session);
        ipc_start_session_write(message, &session, script->is_basic);
    } else if (step.command == COMMAND_STOP) {
        ipc_stop_session_write(message, script->ids[step.session]);
        script->ids[step.session] = 0;
    } else if (step.command == COMMAND_RESUME) {
        ipc_resume_write(message);
    }
    script->subject = step.session;
    return script->awaited = step.command;
}

static enum reply_outcome start_settle(struct session_script *script, uint64_t id)
{
    bool is_brief = script->subject == SESSION_BRIEF, tries_again = id == 0 && !script->is_basic;
    script->ids[script->subject] = id;
    script->is_basic |= tries_again;
    script->is_begun[script->subject] = !tries_again;
    if (is_brief && tries_again) {
        script->wanted.rundown |= script->brief.rundown;
        script->wanted.look |= script->brief.look;
    }
    if (id == 0)
        session_script_note_end(script, script->subject);
    return id != 0 ? REPLY_STARTED : tries_again ? REPLY_DONE : REPLY_REFUSED;
}

enum reply_outcome session_script_take_reply(struct session_script *script, struct bytes reply,
                                             uint32_t *hresult)
{
    uint64_t value;
    bool has_succeeded = ipc_reply_read(reply, &value);
    *hresult = (uint32_t)value;
    enum runtime_command command = script->awaited;
    script->awaited = COMMAND_NONE;
    script->is_resumed |= command == COMMAND_RESUME;
    return command == COMMAND_START ? start_settle(script, has_succeeded ? value : 0) : REPLY_DONE;
}

void session_script_note_end(struct session_script *script, size_t session)
{
    script->ids[session] = 0;
    if (session == SESSION_BRIEF)
        script->brief = (struct brief_wish){0};
}
