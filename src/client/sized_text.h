// Makes a C string of a text that has a size, for the runtime, which takes no other.
#ifndef JUDDER_CLIENT_SIZED_TEXT_H
#define JUDDER_CLIENT_SIZED_TEXT_H

#include <string.h>

#include "base/macros.h"
#include "client/host.h"
#include "event/word.h"

// One byte too many shows the runtime that the text is to be cut.
static inline size_t jd_bytes_to_copy(judder_text_ text) {
    return text.at && text.size != SIZE_MAX ? LESSER(text.size, TEXT_LIMIT + 1) : 0;
}

static inline const char *jd_terminate(char *room, judder_text_ text) {
    if (!text.at || text.size == SIZE_MAX) return or_empty(text.at);
    size_t size = jd_bytes_to_copy(text);
    memcpy(room, text.at, size);
    room[size] = 0;
    return room;
}

// The string lasts to the end of the calling function's body. It takes no more of the stack than it
// has to, since a fiber may have only a page.
#ifdef __GNUC__
#define TERMINATED(text) jd_terminate(__builtin_alloca(jd_bytes_to_copy(text) + 1), text)
#else
#define TERMINATED(text) jd_terminate((char[TEXT_LIMIT + 2]){0}, text)
#endif

#endif
