// A path through a heap, as a value for scripts and as a table for people.
#pragma once

#include "analysis/heap/path_shapes.h"
#include "query/heap_view.h"

// A list of {name, id, repeats, is_mixed}.
struct value path_steps_value(const step_list *steps, const struct type_names *names,
                              struct arena *arena);

// A list of the names alone.
struct value path_names_value(const step_list *steps, const struct type_names *names,
                              struct arena *arena);

// "[static var Head] → Node ×1,000"
const char *path_text(const step_list *steps, const struct type_names *names, struct arena *arena);

// Adds a part for people, and gives it. Of a longer path it has the root and the end.
struct result *path_show(struct result *result, const char *title, const step_list *steps,
                         const struct type_names *names, size_t most_steps);

// "1,000", of a number that is rounded to a whole one.
const char *count_text(double count, struct arena *arena);
