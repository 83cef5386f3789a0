// Sharing a machine's CPUs among samples that overlap in time.
#pragma once

#include "model/stack_source.h"

// Each metric is a span in ms from its sample's time. While more spans overlap than there are CPUs,
// they get equal parts.
void cpu_share_by_time(struct stack_source *source, uint32_t cpu_count);
