// Puts millions of ids in order, and has the first pages ready at once. The rest are sorted when
// one of them is first read. Any thread may read a ranking.
#pragma once

#include <stddef.h>
#include <stdint.h>

// Lower keys come first, and equal ones as they were given.
typedef uint64_t ranking_key(const void *state, uint32_t id);

// Takes over `ids`. The state must outlive it.
struct ranking *ranking_new(uint32_t *ids, size_t count, ranking_key *key, const void *state);
void ranking_free(struct ranking *ranking);

uint32_t ranking_at(struct ranking *ranking, size_t rank);
