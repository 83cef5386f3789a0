// Puts millions of ids in order, and has the first pages ready at once. The rest are sorted when
// one of them is first read. Any thread may read a ranking.
#pragma once

#include <stddef.h>
#include <stdint.h>

// Lower keys come first, and equal ones as they were given. Keys are asked for many at a time, so
// that their waits for memory overlap.
typedef void ranking_keys(const void *state, const uint32_t *ids, size_t count, uint64_t *keys);

// Takes over `ids`. The state must outlive it.
struct ranking *ranking_new(uint32_t *ids, size_t count, ranking_keys *keys, const void *state);
void ranking_free(struct ranking *ranking);

uint32_t ranking_at(struct ranking *ranking, size_t rank);
