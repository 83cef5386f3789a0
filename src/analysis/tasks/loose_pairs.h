// Pairs the starts and stops that have no activity id, for each kind whose events leave no doubt:
// they take turns within each process, or within each thread. Any others are only counted.
#pragma once

#include "analysis/tasks/activity_log.h"

void loose_pairs_make(struct activity_log *log);
