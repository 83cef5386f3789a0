// Puts the kernel's samples on the timeline with whole stacks.
//
// A runtime reports a new method up to about 100 ms after it first runs. A sample that meets code
// not yet reported is kept as it came, and unwound again later.
#pragma once

#include "formats/perfdata/record.h"
#include "record/output/timeline.h"

struct unwinder {
    struct timeline *timeline;
    size_t chain_limit;
    address_list frames;
    GQueue deferred; // oldest first
    size_t deferred_bytes;
};

void unwinder_init(struct unwinder *unwinder, struct timeline *timeline);
void unwinder_deinit(struct unwinder *unwinder);

// The same sample, for which unwinder_add leaves out the kernel's frames.
struct perf_record unwinder_user_side(const struct perf_record *sample);

// The entry gets the sample's stack.
void unwinder_add(struct unwinder *unwinder, struct timeline_entry entry,
                  const struct perf_record *sample);

// The same for a probe's sample, of which fewer are kept for a later try: they can come in floods.
void unwinder_add_probed(struct unwinder *unwinder, struct timeline_entry entry,
                         const struct perf_record *sample);

// Tries the deferred samples again, and waits no longer for those up to `until_ns`.
void unwinder_settle(struct unwinder *unwinder, int64_t until_ns);
