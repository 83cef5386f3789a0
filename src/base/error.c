#include "base/error.h"

#include <errno.h>

GQuark perfglass_error_quark(void)
{
    return g_quark_from_static_string("perfglass");
}

void error_set(GError **error, enum error_code code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_set_error_literal(error, PERFGLASS_ERROR, (int)code, message);
}

void error_set_from_errno(GError **error, const char *format, ...)
{
    int cause = errno;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    error_set(error, ERROR_FAILED, "%s: %s", message, g_strerror(cause));
    errno = cause;
}
