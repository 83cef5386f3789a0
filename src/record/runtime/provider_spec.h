// The providers that a user asks for: see docs/events.md.
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "formats/diagnostics_ipc/ipc.h"

typedef VECTOR(uint32_t) event_id_list;

// Which of a provider's events something applies to. Zeroed, it applies to all.
struct event_choice {
    bool has_only;
    event_id_list only, except;
};

struct provider_argument {
    const char *key, *value;
};

// All that was said about one provider.
struct provider_spec {
    struct ipc_provider provider;
    bool wants_events; // as opposed to counters alone
    // A runtime writes them all; the recorder leaves out what these do not choose.
    struct event_choice events, stacks;
    bool refuses_stacks; // but for those of `stacks.only`
    VECTOR(struct provider_argument) arguments;
};

// Zeroed, it is empty.
typedef struct provider_specs {
    VECTOR(struct provider_spec) specs;
    struct arena arena;
} provider_specs;

void provider_specs_deinit(struct provider_specs *specs);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(provider_specs, provider_specs_deinit)

// Takes the values of --providers and of --counters. Each list ends with NULL, or is NULL. An error
// is ERROR_USAGE.
bool provider_specs_parse(struct provider_specs *specs, const char *const *providers,
                          const char *const *counters, GError **error);

// NULL if the provider was not asked for.
const struct provider_spec *provider_specs_find(const struct provider_specs *specs,
                                                const char *name);

bool provider_spec_sets(const struct provider_spec *spec, const char *key);

static inline bool provider_spec_drops_events(const struct provider_spec *spec)
{
    return spec->events.has_only || spec->events.except.count > 0;
}

static inline bool provider_spec_drops_stacks(const struct provider_spec *spec)
{
    return spec->refuses_stacks || spec->stacks.has_only || spec->stacks.except.count > 0;
}

bool provider_spec_keeps_event(const struct provider_spec *spec, uint32_t id);
bool provider_spec_keeps_stack(const struct provider_spec *spec, uint32_t id);
