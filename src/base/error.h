// Errors are values: one sentence that names the thing, the cause and any way out.
#ifndef JUDDER_BASE_ERROR_H
#define JUDDER_BASE_ERROR_H

#include <stdbool.h>

#include <judder/judder_base.h>
#include <stdarg.h>

typedef struct {
    char message[1024];
} jd_error;

// Fills `error` and returns false, so that a function can `return jd_fail(...)`.
bool jd_fail(jd_error *error, const char *format, ...) JUDDER_PRINTF_(2, 3);
bool jd_fail_va(jd_error *error, const char *format, va_list arguments) JUDDER_PRINTF_(2, 0);

#endif
