#include "base/status.h"

#include <stdarg.h>
#include <stdio.h>

void error_write(Error *err, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(err->message, sizeof err->message, format, arguments);
    va_end(arguments);
}

void error_prepend(Error *err, const char *format, ...)
{
    const Error cause = *err;
    char place[sizeof err->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(place, sizeof place, format, arguments);
    va_end(arguments);
    error_write(err, "%s: %s", place, cause.message);
}
