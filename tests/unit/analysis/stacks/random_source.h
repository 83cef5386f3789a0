// Small random sources and filters, full of recursion and of names that collide.
#pragma once

#include "stack_builder.h"

#define pick(random, choices) (choices)[g_rand_int_range(random, 0, G_N_ELEMENTS(choices))]

bool one_in(GRand *random, int count);

// Only one that `is_signed` has negative samples.
struct stack_source *random_source(GRand *random, bool *is_signed);

struct settings random_settings(GRand *random, struct arena *arena);
