// <windows.h>, and the way from UTF-8 to its strings.
#ifndef JUDDER_BASE_OS_WINDOWS_H
#define JUDDER_BASE_OS_WINDOWS_H

#ifndef WIN32_LEAN_AND_MEAN
#define WIN32_LEAN_AND_MEAN
#endif
#include <windows.h>

enum { WIDE_PATH_SIZE = 1024 };

// Both give an empty string for one that does not fit.
const wchar_t *jd_widen(const char *text, wchar_t out[WIDE_PATH_SIZE]);
const char *jd_narrow(const wchar_t *text, char *out, size_t size);

#endif
