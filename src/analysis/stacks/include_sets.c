#include "analysis/stacks/include_sets.h"

void include_sets_init(struct include_sets *sets, size_t pattern_count)
{
    *sets = (struct include_sets){.pattern_count = pattern_count};
    g_autofree bool *is_member = g_new0(bool, pattern_count + 1);
    include_set_of(sets, is_member);
    memset(is_member, true, pattern_count);
    sets->full = include_set_of(sets, is_member);
}

void include_sets_init_copy(struct include_sets *sets, const struct include_sets *original)
{
    *sets = (struct include_sets){original->pattern_count, original->full};
    for (size_t i = 0; i < original->members.values.count; i++)
        intern_bytes(&sets->members, original->members.values.items[i]);
}

void include_sets_deinit(struct include_sets *sets)
{
    intern_table_deinit(&sets->members);
    id_map_deinit(&sets->unions);
}

include_set include_set_of(struct include_sets *sets, const bool *is_member)
{
    return intern_bytes(&sets->members,
                        (struct bytes){(const uint8_t *)is_member, sets->pattern_count});
}

include_set include_set_union(struct include_sets *sets, include_set a, include_set b)
{
    if (a == b || b == EMPTY_INCLUDE_SET)
        return a;
    include_set *both = id_map_place(&sets->unions, id_pair(a, b));
    if (*both == NO_ID) {
        const struct bytes *members = sets->members.values.items;
        g_autofree bool *is_member = g_new(bool, sets->pattern_count);
        for (size_t i = 0; i < sets->pattern_count; i++)
            is_member[i] = members[a].data[i] || members[b].data[i];
        *both = include_set_of(sets, is_member);
    }
    return *both;
}
