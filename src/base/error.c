#include "base/error.h"

#include <stdio.h>

bool jd_fail_va(jd_error *error, const char *format, va_list arguments) {
    vsnprintf(error->message, sizeof error->message, format, arguments);
    return false;
}

bool jd_fail(jd_error *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    jd_fail_va(error, format, arguments);
    va_end(arguments);
    return false;
}
