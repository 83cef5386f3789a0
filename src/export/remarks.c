#include "export/remarks.h"

#include "base/text.h"

#include <inttypes.h>

enum {
    WARNING_PERCENT = 10
};

static void add_count_warning(GPtrArray *remarks, uint64_t count, const char *noun,
                              const char *rest)
{
    if (count == 0)
        return;
    g_autoptr(GString) number = g_string_new(NULL);
    g_string_printf(number, "%" PRIu64, count);
    text_group_thousands(number);
    g_ptr_array_add(remarks, g_strdup_printf("Warning: %s %s%s %s", number->str, noun,
                                             count == 1 ? " was" : "s were", rest));
}

static bool is_alarming(struct value percent)
{
    return percent.kind == VALUE_NUMBER && percent.number > WARNING_PERCENT;
}

GPtrArray *quality_remarks(const struct quality *quality, unsigned *warning_count)
{
    const struct trace_damage *damage = &quality->damage;
    GPtrArray *remarks = g_ptr_array_new_with_free_func(g_free);
    if (quality->partial_cause)
        g_ptr_array_add(remarks, g_strdup_printf("Warning: this snapshot is PARTIAL (%s), so "
                                                 "totals may be wrong and paths incomplete.",
                                                 quality->partial_cause));
    if (damage->is_being_recorded)
        g_ptr_array_add(
            remarks,
            g_strdup("Warning: the file is still being recorded; this is the part so far."));
    else if (damage->is_truncated)
        g_ptr_array_add(remarks,
                        g_strdup("Warning: the file is truncated; this is the part that is left."));
    add_count_warning(remarks, damage->damaged_blocks, "block", "damaged and skipped.");
    add_count_warning(remarks, damage->damaged_events, "event", "damaged.");
    if (damage->first_cause)
        g_ptr_array_add(remarks, g_strdup_printf("The first fault: %s.", damage->first_cause));
    add_count_warning(remarks, damage->lost_events, "event",
                      "lost while recording, so totals may be too low.");
    add_count_warning(remarks, quality->undecoded_events.integer, "event",
                      "not decoded: the payload has no known layout, or does not fit it.");
    add_count_warning(remarks, quality->partly_decoded_events.integer, "event",
                      "decoded only in part: bytes follow the known fields.");
    if (is_alarming(quality->broken_percent))
        g_ptr_array_add(remarks, g_strdup_printf("Warning: %.1f%% of the total has broken stacks, "
                                                 "so the inclusive cost of callers is too low.",
                                                 quality->broken_percent.number));
    if (quality->not_recorded)
        g_ptr_array_add(remarks, g_strdup(quality->not_recorded));
    if (warning_count)
        *warning_count = remarks->len;
    for (size_t i = 0; i < quality->notes.count; i++)
        g_ptr_array_add(remarks, g_strdup(quality->notes.items[i]));
    return remarks;
}
