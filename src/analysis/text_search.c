#include "analysis/text_search.h"

#include <string.h>

#include "base/strings.h"
#include "base/utf8.h"
#include "os/text.h"

static bool is_ascii(const char *text) {
    while (*text && (unsigned char)*text < 0x80) text++;
    return !*text;
}

// Moves past one character.
static uint32_t take_folded(const char **text) {
    uint32_t character;
    *text += jd_utf8_decode(*text, jd_length_upto(*text, 4), &character);
    return fold_case(character);
}

static bool starts_with(const char *text, const char *part) {
    while (*part)
        if (!*text || take_folded(&text) != take_folded(&part)) return false;
    return true;
}

bool contains_in_any_case(const char *text, const char *part) {
    if (is_ascii(part)) return find_in_any_ascii_case(text, part) != NULL;
    for (; *text; take_folded(&text))
        if (starts_with(text, part)) return true;
    return false;
}
