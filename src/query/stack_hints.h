// Tells a person how to narrow an answer that mixes what they probably want apart.
#pragma once

#include "analysis/stacks/profile.h"
#include "query/common.h"

void stack_hints_add(const struct query *query, const struct trace *trace,
                     const struct stack_profile *profile, struct result *result);
