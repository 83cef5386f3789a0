// The error domain of every layer. A message is one line that says what failed and why.
#pragma once

#include <glib.h>
#include <stdbool.h>

#define PERFGLASS_ERROR (perfglass_error_quark())

enum error_code {
    ERROR_FAILED, // the input or the system is at fault
    ERROR_USAGE,  // the request is at fault: an option, a pattern
};

GQuark perfglass_error_quark(void);

void error_set(GError **error, enum error_code code, const char *format, ...) G_GNUC_PRINTF(3, 4);

// Appends ": " and the text of errno, and leaves errno as it was.
void error_set_from_errno(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

// These are false, so that a fallible function can end with `return fail_with(...)`.
#define fail_with(error, ...) (error_set(error, ERROR_FAILED, __VA_ARGS__), false)
#define fail_usage(error, ...) (error_set(error, ERROR_USAGE, __VA_ARGS__), false)
#define fail_errno(error, ...) (error_set_from_errno(error, __VA_ARGS__), false)
