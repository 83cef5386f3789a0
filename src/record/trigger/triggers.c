#include "record/trigger/triggers.h"

bool triggers_parse(const struct trigger_wish *wish, struct triggers **triggers, GError **error)
{
    *triggers = NULL;
    return !wish->texts[0] || fail_usage(error, "'%s' is not a trigger", wish->texts[0]);
}

void triggers_free(struct triggers *triggers G_GNUC_UNUSED)
{
}

struct trigger_needs triggers_needs(const struct triggers *triggers G_GNUC_UNUSED)
{
    static const struct ipc_provider no_providers[] = {{0}};
    static const char *const none[] = {NULL};
    return (struct trigger_needs){no_providers, none, none, none};
}

bool triggers_start(struct triggers *triggers G_GNUC_UNUSED,
                    const struct scope *scope G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
    return true;
}

void triggers_take(struct triggers *triggers G_GNUC_UNUSED,
                   const struct timeline_entry *entry G_GNUC_UNUSED)
{
}

const struct firing *triggers_check(struct triggers *triggers G_GNUC_UNUSED,
                                    int64_t now_ns G_GNUC_UNUSED)
{
    return NULL;
}

char *triggers_describe(const struct triggers *triggers G_GNUC_UNUSED)
{
    return g_strdup("");
}

void triggers_warn(const struct triggers *triggers G_GNUC_UNUSED,
                   struct warnings *warnings G_GNUC_UNUSED)
{
}
