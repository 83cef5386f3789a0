#include "record/output/file_header.h"

#include "model/ids.h"
#include "model/recorded.h"
#include "record/clock.h"

#include <inttypes.h>
#include <time.h>
#include <unistd.h>

enum {
    KEY_LIMIT = 6
};

struct moment moment_at(int64_t time_ns)
{
    return (struct moment){time_ns, g_get_real_time() - (clock_now_ns() - time_ns) / 1000};
}

static void start_set(struct nettrace_header *header, struct moment start)
{
    struct tm utc = {0};
    gmtime_r(&(time_t){start.utc_us / G_USEC_PER_SEC}, &utc);
    header->start_ticks = start.time_ns;
    header->start_utc = (__typeof__(header->start_utc)){
        utc.tm_year + 1900, utc.tm_mon + 1, utc.tm_wday, utc.tm_mday,
        utc.tm_hour,        utc.tm_min,     utc.tm_sec,  start.utc_us / 1000 % 1000,
    };
}

struct nettrace_header file_header_describe(const struct file_header *header,
                                            const struct ring_layout *layout, struct arena *arena)
{
    g_autofree char *recorded = recorded_spell(header->recorded);
    struct nettrace_key *keys = arena_new(arena, struct nettrace_key, KEY_LIMIT), *next = keys;
    if (layout)
        *next++ = (struct nettrace_key){NETTRACE_KEY_RING,
                                        ring_layout_spell(*layout, header->start.time_ns, arena)};
    *next++ = (struct nettrace_key){"SystemPageSize", arena_printf(arena, "%d", getpagesize())};
    *next++ = (struct nettrace_key){RECORDING_KEY_VERSION, PERFGLASS_VERSION};
    *next++ = (struct nettrace_key){RECORDING_KEY_RECORDED, arena_text(arena, recorded)};
    if (header->cpu_interval_ns > 0)
        *next++ = (struct nettrace_key){RECORDING_KEY_INTERVAL,
                                        arena_printf(arena, "%" PRId64, header->cpu_interval_ns)};
    if (layout || header->dropped_bytes > 0)
        *next++ = (struct nettrace_key){RECORDING_KEY_DROPPED,
                                        arena_printf(arena, "%020" PRIu64 " %020" PRId64,
                                                     header->dropped_bytes, header->dropped_ns)};
    struct nettrace_header described = {
        .ticks_per_second = NS_PER_SECOND,
        .pointer_size = sizeof(uint64_t),
        .cpu_count = header->cpu_count,
        .keys = keys,
        .key_count = next - keys,
    };
    start_set(&described, header->start);
    return described;
}
