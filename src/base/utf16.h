// Tells UTF-16, which Windows' tools write, from other text.
#ifndef JUDDER_BASE_UTF16_H
#define JUDDER_BASE_UTF16_H

#include "base/bytes.h"

enum { UTF16_TELLING_BYTES = 16 };

// Returns iconv's name for the encoding of the text that starts with these bytes, or NULL if it is
// not UTF-16. Without a byte order mark it has to start with ASCII, as all that judder reads does.
const char *utf16_encoding(jd_reader head);

#endif
