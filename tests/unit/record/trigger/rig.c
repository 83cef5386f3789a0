#include "rig.h"

#include "model/ids.h"
#include "record/clock.h"
#include "unit.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

struct rig *rig_new_with(const char *text, struct trigger_wish wish, const struct scope *scope)
{
    struct rig *rig = g_new0(struct rig, 1);
    if ((rig->child = fork()) == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        for (;;)
            pause();
    }
    rig->process = live_process_new((uint32_t)rig->child, "child");
    scope_init_command(&rig->scope, LIST("child"), (uint32_t)rig->child, (uint32_t)rig->child);
    rig->texts[0] = arena_text(&rig->arena, text);
    rig->wish = (struct trigger_wish){rig->texts, wish.process, wish.decay_ns};
    g_autoptr(GError) error = NULL;
    if (!triggers_parse(&rig->wish, &rig->triggers, &error) ||
        !triggers_start(rig->triggers, scope ?: &rig->scope, &error))
        fail_msg("%s", error->message);
    rig->start_ns = clock_now_ns();
    return rig;
}

void rig_free(struct rig *rig)
{
    if (waitpid(rig->child, NULL, WNOHANG) == 0 && kill(rig->child, SIGKILL) == 0)
        waitpid(rig->child, NULL, 0);
    triggers_free(rig->triggers);
    live_process_unref(rig->process);
    scope_deinit(&rig->scope);
    vector_deinit(&rig->unsent);
    arena_deinit(&rig->arena);
    g_free(rig);
}

struct recorded_type *rig_type(struct rig *rig, struct nettrace_metadata metadata,
                               const char *fields)
{
    g_auto(GStrv) words = g_strsplit(fields, " ", 0);
    struct nettrace_field declared[16];
    size_t count = 0;
    for (; words[count]; count++) {
        char *kind = words[count], *name = strsep(&kind, ":");
        declared[count] = (struct nettrace_field){name, *kind == 's'   ? NETTRACE_UTF16_STRING
                                                        : *kind == 'f' ? NETTRACE_DOUBLE
                                                                       : NETTRACE_INT64};
    }
    g_auto(byte_buffer) encoded = {0};
    if (count > 0)
        nettrace_fields_write(&encoded, declared, count);
    metadata.fields = arena_copy(&rig->arena, buffer_bytes(&encoded));
    struct recorded_type *type = arena_new(&rig->arena, struct recorded_type, 1);
    type->metadata = metadata;
    type->identity =
        schema_identify(metadata.provider, metadata.event_id, metadata.version, metadata.name);
    return type;
}

static int64_t time_of(const struct rig *rig, double ms)
{
    return rig->start_ns + (int64_t)(ms * NS_PER_MS);
}

struct timeline_entry *rig_log_bytes(struct rig *rig, struct recorded_type *type, double ms,
                                     uint32_t tid, struct bytes payload)
{
    vector_push(&rig->unsent, (struct timeline_entry){{rig->process, tid, 0, time_of(rig, ms)},
                                                      type,
                                                      .payload = arena_copy(&rig->arena, payload)});
    return &rig->unsent.items[rig->unsent.count - 1];
}

struct timeline_entry *rig_log(struct rig *rig, struct recorded_type *type, double ms, uint32_t tid,
                               const char *kinds, ...)
{
    g_auto(byte_buffer) payload = {0};
    va_list values;
    va_start(values, kinds);
    // NOLINTBEGIN(clang-analyzer-valist.Uninitialized): it misses va_start in a second file
    for (; *kinds; kinds++) {
        if (*kinds == 's')
            buffer_put_utf16z(&payload, va_arg(values, const char *));
        else if (*kinds == 'f')
            buffer_put(&payload, BYTES_OF((double){va_arg(values, double)}));
        else
            buffer_put_unsigned(&payload, (uint64_t)va_arg(values, int), sizeof(uint64_t));
    }
    va_end(values);
    // NOLINTEND(clang-analyzer-valist.Uninitialized)
    return rig_log_bytes(rig, type, ms, tid, buffer_bytes(&payload));
}

void rig_set_activity(struct timeline_entry *entry, uint32_t number)
{
    const uint32_t words[] = {number, 0, 0, number + 0x599D99AD};
    memcpy(entry->activity.id, words, sizeof words);
}

static void batch_send(struct rig *rig, int64_t until_ns)
{
    struct timeline_entry *all = rig->unsent.items;
    for (size_t first = 0; first < rig->unsent.count; first++) {
        if (!all[first].type || all[first].place.time_ns > until_ns)
            continue;
        for (size_t i = first; i < rig->unsent.count; i++) {
            if (all[i].type && all[i].place.tid == all[first].place.tid &&
                all[i].place.time_ns <= until_ns) {
                triggers_take(rig->triggers, &all[i]);
                all[i].type = NULL;
            }
        }
    }
    size_t kept = 0;
    for (size_t i = 0; i < rig->unsent.count; i++) {
        if (all[i].type)
            all[kept++] = all[i];
    }
    rig->unsent.count = kept;
}

bool rig_run(struct rig *rig, double until_ms)
{
    while (!rig->firing && rig->now_ms < until_ms) {
        int64_t read_ns = time_of(rig, rig->now_ms - rig->backlog_ms);
        batch_send(rig, read_ns);
        rig->noticed_ms = rig->now_ms += 100;
        triggers_reach(rig->triggers, rig->backlog_ms > 0 ? read_ns : time_of(rig, rig->now_ms));
        rig->firing = triggers_check(rig->triggers, time_of(rig, rig->now_ms));
    }
    return rig->firing != NULL;
}

void assert_has(const char *text, const char *words)
{
    if (!text || !strstr(text, words))
        fail_msg("'%s' lacks '%s'", text ?: "", words);
}

void rig_assert_fires(struct rig *rig, double ms, const char *words)
{
    assert_true(rig_run(rig, ms + 900));
    assert_has(rig->firing->reason, words);
    assert_true(g_str_has_prefix(rig->firing->reason, rig->texts[0]));
    assert_float_equal((double)(rig->firing->time_ns - rig->start_ns) / NS_PER_MS, ms, 0.5);
}

void rig_assert_warns(struct rig *rig, const char *words)
{
    struct warnings warnings = {0};
    triggers_warn(rig->triggers, &warnings);
    if (words)
        assert_has(warnings.sentences.values.count == 1 ? interned_text(&warnings.sentences, 0)
                                                        : NULL,
                   words);
    else
        assert_int_equal(warnings.sentences.values.count, 0);
    intern_table_deinit(&warnings.sentences);
}
