#include "record/runtime/silent_providers.h"

void silent_providers_warn(const struct provider_specs *specs, struct recording *recording)
{
    const struct segment *segment = &recording->segment;
    for (size_t i = 0; i < specs->specs.count; i++) {
        const char *name = specs->specs.items[i].provider.name;
        bool is_silent = specs->specs.items[i].wants_events;
        for (size_t k = 0; is_silent && k < segment->types.count; k++)
            is_silent = strcmp(segment->types.items[k]->metadata.provider, name) != 0;
        if (is_silent)
            warnings_add(&recording->warnings,
                         "The provider %s gave no events. If it should have, check its name, in "
                         "which letter case counts, its keywords and its level.",
                         name);
    }
}
