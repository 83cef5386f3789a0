// A runtime takes any provider's name without complaint, so a wrong one shows only at the end.
#pragma once

#include "record/output/recording.h"
#include "record/runtime/provider_spec.h"

void silent_providers_warn(const struct provider_specs *specs, struct recording *recording);
