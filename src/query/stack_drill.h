// `--drill`: keeps only the samples of a row of an earlier view. See docs/stacks.md.
#pragma once

#include "query/stack_supply.h"

bool query_check_drills(const struct query *query, GError **error);

// Narrows the supply's samples by each drill of its query in turn.
bool stack_supply_drill(struct stack_supply *supply, GError **error);
