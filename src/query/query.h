// The table of views, and questions put to them. Every interface goes through here: it names a
// view, sets parameters from text, and runs the query on a trace. A new view is a file that defines
// a `struct view`, and a row in views.c.
#pragma once

#include "query/result.h"

enum parameter_type {
    PARAMETER_FLAG,
    PARAMETER_TEXT,
    PARAMETER_CHOICE,
    PARAMETER_COUNT,   // a whole number, 0 or more
    PARAMETER_NUMBER,  // any finite number
    PARAMETER_PERCENT, // 0 to 100
};

struct choice {
    const char *name;    // NULL past the last
    const char *summary; // NULL if the name says it all
};

// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): tables give the fields in this order
struct parameter {
    const char *name;
    enum parameter_type type;
    const char *placeholder; // stands for the value in help: "MS"
    const char *summary;
    struct choice (*choice)(size_t index);
    bool repeats; // its values add up; otherwise a later number or choice replaces an earlier one
    char letter;  // of a short option, or 0
};

struct query;

struct view {
    const char *name;
    const char *summary;
    const char *details;                // more help, or NULL
    const struct parameter *parameters; // ends with a NULL name; the common ones apply too

    // Refuses what is wrong whatever the trace. May be NULL.
    bool (*check)(const struct query *query, GError **error);
    bool (*run)(const struct query *query, struct trace *trace, struct result *result,
                GError **error);
    bool is_of_heaps; // so it has no use for a thread or a time
    bool compares;    // it takes `earlier` traces, and runs on the last
};

// top and process, and but for heaps thread, from and to. Ends with a NULL name.
const struct parameter *view_common_parameters(const struct view *view);

// Ends with NULL.
extern const struct view *const views[];

// NULL if there is none.
const struct view *view_find(const char *name);

struct argument {
    const struct parameter *parameter;
    const char *text;
    double number; // of a number, or the index of a choice
};

struct earlier_trace {
    struct trace *trace;
    struct memo *memo; // or NULL
};

struct query {
    const struct view *view;
    VECTOR(struct argument) arguments;
    VECTOR(struct earlier_trace) earlier;
    bool is_brief; // a person will read it: unless `top` says otherwise, give about a screenful
    // Rows will be read by their index, a few at a time, so none are streamed. A row's values then
    // last only until the next is read.
    bool is_paged;
    bool needs_all_paths; // a heap's tree may not sum its smallest paths as one
    struct memo *memo;    // of the trace that it will run on, or NULL
    struct arena arena;
};

typedef struct query query;

struct query *query_new(const struct view *view);
struct query *query_copy(const struct query *query);
void query_free(struct query *query);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(query, query_free)

// Keeps a reference to the handle, which nobody else may scan through.
void query_add_earlier(struct query *query, struct trace *handle, struct memo *memo);

// A flag ignores `text`. Every error of these is ERROR_USAGE.
bool argument_parse(const struct parameter *parameter, const char *text, double *number,
                    GError **error);
bool query_set(struct query *query, const char *name, const char *text, GError **error);
// The same without copying the text, so that a result that points to it may outlive this query.
bool query_set_lasting(struct query *query, const char *name, const char *text, GError **error);
bool query_check(const struct query *query, GError **error);
bool query_check_file_count(const struct query *query, size_t count, GError **error);

// Runs a query that passed both checks. It and the trace must outlive the result.
bool query_run(const struct query *query, struct trace *trace, struct result **result,
               GError **error);

// The parameter's last value; NULL or `fallback` if it was not set.
const char *query_text(const struct query *query, const char *name);
double query_number(const struct query *query, const char *name, double fallback);
