// What the header of a recording says.
#pragma once

#include "formats/nettrace/ring_layout.h"

// A moment, on the events' clock and by the calendar.
struct moment {
    int64_t time_ns, utc_us;
};

// The calendar is read now, so that it holds even if the clock was set during a long recording.
struct moment moment_at(int64_t time_ns);

struct file_header {
    struct moment start;
    uint32_t cpu_count;
    uint32_t recorded;       // RECORDED_ flags
    int64_t cpu_interval_ns; // 0 unless the kernel samples
    uint64_t dropped_bytes;  // from a ring, before `start`
    int64_t dropped_ns;
};

// With a layout it is a ring's header, whose size does not depend on where the ring stands.
struct nettrace_header file_header_describe(const struct file_header *header,
                                            const struct ring_layout *layout, struct arena *arena);
