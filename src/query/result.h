// The answer to a query: its quality, a summary, and typed columns and rows. It holds no layout
// beyond hints, so that every interface shows the same figures in its own way.
#pragma once

#include "query/memo.h"

#include <math.h>

enum value_kind {
    VALUE_NOT_RECORDED,
    VALUE_UNDEFINED, // such as a share of nothing
    VALUE_INTEGER,
    VALUE_NUMBER, // a computed figure, which scripts get to six decimals
    VALUE_SIGNED,
    VALUE_REAL,    // a number as the trace has it: every digit counts, and it may not be finite
    VALUE_HEX,     // an `integer` that is an address or flags; scripts get it as text
    VALUE_BOOLEAN, // an `integer` that is 0 or 1
    VALUE_TEXT,
    VALUE_LIST,
    VALUE_RECORD,
};

struct value {
    enum value_kind kind;
    union {
        uint64_t integer;
        int64_t signed_integer;
        double number;    // finite in a VALUE_NUMBER
        const char *text; // may hold control characters, and a path may not be UTF-8
        const struct value_group *group;
    };
};

// The items of a list, or the members of a record.
struct value_group {
    struct value *items;
    const char **names; // of a record
    size_t count;
};

#define NOT_RECORDED ((struct value){VALUE_NOT_RECORDED})
#define UNDEFINED ((struct value){VALUE_UNDEFINED})

static inline struct value integer_value(uint64_t integer)
{
    return (struct value){VALUE_INTEGER, .integer = integer};
}

static inline struct value number_value(double number)
{
    return isfinite(number) ? (struct value){VALUE_NUMBER, .number = number} : UNDEFINED;
}

static inline struct value real_value(double number)
{
    return (struct value){VALUE_REAL, .number = number};
}

static inline struct value text_value(const char *text)
{
    return text ? (struct value){VALUE_TEXT, .text = text} : NOT_RECORDED;
}

static inline struct value ms_value(int64_t ns)
{
    return number_value((double)ns / NS_PER_MS);
}

// These have `count` items for the caller to fill, and a record as many names.
struct value list_value(struct arena *arena, size_t count);
struct value record_value(struct arena *arena, size_t count);

// A copy that points only into the arena.
struct value value_copy(struct arena *arena, struct value value);

// Whether it is text, or a number of any kind but NaN.
bool value_has_order(struct value value);

// Of a number of any kind. A long double holds every 64-bit integer exactly.
long double value_magnitude(struct value value);

// Of two values that have an order, as qsort wants it. Numbers come before text.
int value_compare(struct value a, struct value b);

enum column_type {
    COLUMN_TEXT,
    COLUMN_FRAME,   // a frame's name, which may be shortened for reading
    COLUMN_SECTION, // text that is the same for a run of rows, and heads them
    COLUMN_CHART,   // a character for each bucket of time
    COLUMN_FIELD,   // any value from an event, shown exactly; as the main column it is never cut
    COLUMN_ID,
    COLUMN_COUNT,
    COLUMN_MEASURE, // of any magnitude, in a unit that the row names
    COLUMN_TIME,    // a moment, in ms from the start of the trace
    COLUMN_MS,
    COLUMN_BYTES,
    COLUMN_MEGABYTES, // the value is in bytes, and people are shown MB
    COLUMN_PERCENT,
};

struct column {
    const char *name;  // for scripts
    const char *title; // for people; NULL if it is only for scripts
    enum column_type type;
    unsigned rank; // where room is short, higher ranks go first; 0 always stays
};

struct fact {
    struct column column;
    struct value value;
};

struct quality {
    struct trace_damage damage; // a view sets only the lost events that are its own
    struct value broken_percent, unnamed_percent; // undefined where no stacks were read
    // Of the events that were decoded, those shown as raw bytes, and those with bytes to spare.
    struct value undecoded_events, partly_decoded_events;
    bool is_estimated;
    const char *partial_cause;  // why a heap snapshot lacks objects or references; or NULL
    const char *clock;          // what the figures measure, or NULL
    const char *not_recorded;   // why figures are missing, and what records them; or NULL
    VECTOR(const char *) notes; // other sentences that are needed to read the figures rightly
};

enum result_shape {
    SHAPE_LIST,
    SHAPE_TREE,    // depth first, with the columns depth, hidden_children and hidden_percent
    SHAPE_DETAILS, // the summary is the main thing
};

#define NO_COLUMN SIZE_MAX

// A further table that belongs to a summary. Only its title, columns and rows count.
struct result_part {
    const char *name; // of the summary's member that scripts find it in; NULL if only for people
    struct result *table;
};

// Takes a value for each column, which lasts only for the call. False means that it has had enough.
struct row_sink {
    bool (*take)(void *state, const struct value *values);
    void *state;
};

struct result {
    const char *title; // NULL in a part that is only for scripts
    struct quality quality;
    bool is_of_heap; // and not of events
    VECTOR(struct fact) summary;
    VECTOR(struct result_part) parts;
    const char *rows_title; // heads the rows, for people; or NULL
    const char *closing;    // a line after the rows, for people, that is never cut; or NULL

    enum result_shape shape;
    VECTOR(struct column) columns;
    size_t main_column; // the text that comes last and takes the room that is left; or NO_COLUMN
    size_t row_count;
    size_t hidden_count; // rows that `top` left out

    // Rows are either added, or made when they are read by this. It fills a value for each column,
    // whose text lasts as long as the result, the query and the trace.
    void (*read_row)(const void *state, size_t row, struct value *values);

    // Or they are streamed by this, once, because there may be more than memory holds. Until that
    // has ended `row_count` is 0, and the summary and the quality are incomplete. A reader of any
    // view's result therefore uses result_each_row, or calls result_collect first.
    bool (*stream_rows)(struct result *result, struct row_sink sink, GError **error);
    void *state;
    void (*free_state)(void *state); // may be NULL

    VECTOR(struct value) added;
    size_t *order;      // of the rows, or NULL
    memo_entries held;  // what it was made from
    size_t state_bytes; // roughly, if the state is large and no memo counts it
    struct arena arena;
};

typedef struct result result;

struct result *result_new(void);
void result_free(struct result *result);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(result, result_free)

void result_add_fact(struct result *result, const char *name, const char *title,
                     enum column_type type, struct value value);
void result_add_columns(struct result *result, const struct column *columns, size_t count);

// The result owns the table that this gives.
struct result *result_add_part(struct result *result, const char *name, const char *title);

// Copies a value for each column. A missing value is NOT_RECORDED.
void result_add_values(struct result *result, const struct value *values, size_t count);
#define result_add_row(result, ...)                                                                \
    result_add_values(result, (const struct value[]){__VA_ARGS__},                                 \
                      sizeof((const struct value[]){__VA_ARGS__}) / sizeof(struct value))

void result_read_row(const struct result *result, size_t row, struct value *values);

// Hands on every row, however the result makes them.
bool result_each_row(struct result *result, struct row_sink sink, GError **error);

// Turns streamed rows into added ones. Any other result stays as it is.
bool result_collect(struct result *result, GError **error);

// Adds a row with copies of a value for each column.
void result_copy_row(struct result *result, const struct value *values);

// Orders the rows by a column, and equal ones as they were made: ids, times and text ascending,
// amounts descending, and missing values last. It comes before any cut of `row_count`.
void result_sort(struct result *result, size_t column, bool is_reversed);

// Ignores NULL.
void result_add_note(struct result *result, const char *sentence);

// Shows the first `top` of `count` rows, or all if `top` is 0.
void result_set_row_count(struct result *result, size_t count, size_t top);

// NOT_RECORDED if the summary has no such fact.
struct value result_fact(const struct result *result, const char *name);

// The index of a column that the result is known to have.
size_t result_column(const struct result *result, const char *name);
