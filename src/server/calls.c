#include "server/calls.h"

bool call_unpack(const struct call *call, GError **error, const char *format, ...)
{
    va_list places;
    va_start(places, format);
    json_error_t problem;
    int status = json_vunpack_ex(call->request, &problem, 0, format, places);
    va_end(places);
    return status == 0 || fail_usage(error, "malformed request: %s", problem.text);
}

bool call_file(const struct call *call, struct served_file **file, GError **error)
{
    double index = 0;
    return call_unpack(call, error, "{s:F}", "file", &index) &&
           call_file_at(call, index, file, error);
}

bool call_file_at(const struct call *call, double index, struct served_file **file, GError **error)
{
    if (index < 0 || index >= (double)call->files->count || index != floor(index))
        return fail_usage(error, "there is no file number %g", index);
    *file = call->files->items[(size_t)index];
    return true;
}
