// Puts questions about a trace of collections, and reads its answers.
#pragma once

#include "builders/gc_builder.h"
#include "query/query.h"

// `arguments` is "name=value" for each, with spaces between them.
struct result *view_answer(struct gc_builder *builder, const char *view, const char *arguments);
#define gc_answer(builder, arguments) view_answer(builder, "gc", arguments)

struct value cell(const struct result *table, size_t row, const char *column);
struct value fact(const struct result *result, const char *name);
const struct result *part(const struct result *result, const char *name);

// The value must be a number.
double number(struct value value);

bool has_note(const struct result *result, const char *words);

#define assert_number(value, expected) assert_true(is_close(number(value), expected))
#define assert_not_recorded(value) assert_int_equal((value).kind, VALUE_NOT_RECORDED)

// Prints both if they differ.
bool is_close(double found, double expected);
