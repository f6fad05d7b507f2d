#include "texts.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

// Returns room for so many bytes and a zero, and lowers `size` if memory has run out.
static char *room_for(made_text *made, size_t *size) {
    int saved_errno = errno;
    made->on_heap = *size >= sizeof made->on_stack ? malloc(*size + 1) : NULL;
    errno = saved_errno;
    if (made->on_heap) return made->on_heap;
    if (*size >= sizeof made->on_stack) *size = sizeof made->on_stack - 1;
    return made->on_stack;
}

const char *jd_tracy_format(made_text *made, const char *format, va_list arguments) {
    int saved_errno = errno;
    va_list again;
    va_copy(again, arguments);
    int length = vsnprintf(made->on_stack, sizeof made->on_stack, format, arguments);
    errno = saved_errno;
    size_t size = length > 0 ? (size_t)length : 0;
    char *text = room_for(made, &size);
    if (made->on_heap) vsnprintf(text, size + 1, format, again);
    va_end(again);
    errno = saved_errno;
    text[size] = 0;
    return text;
}

const char *jd_tracy_terminate(made_text *made, const char *text, size_t size) {
    enum { MOST_BYTES = 1 << 16 };
    if (!text) size = 0;
    if (size > MOST_BYTES) size = MOST_BYTES;
    char *copy = room_for(made, &size);
    if (size) memcpy(copy, text, size);
    copy[size] = 0;
    return copy;
}

void jd_tracy_free_text(made_text *made) {
    if (made->on_heap) free(made->on_heap);
}
