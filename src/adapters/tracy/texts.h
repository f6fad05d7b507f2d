// Makes C strings of what Tracy's interface gives as a format, or with a size.
#ifndef JUDDER_ADAPTERS_TRACY_TEXTS_H
#define JUDDER_ADAPTERS_TRACY_TEXTS_H

#include "interface.h"

// Most are short, and a fiber's stack may be too, so only long ones take memory from the heap.
typedef struct {
    char *on_heap;
    char on_stack[256];
} made_text;

// These return the string, which lasts until jd_tracy_free_text().
const char *jd_tracy_format(made_text *made, const char *format, va_list arguments)
    JUDDER_PRINTF_(2, 0);
const char *jd_tracy_terminate(made_text *made, const char *text, size_t size);
void jd_tracy_free_text(made_text *made);

#endif
