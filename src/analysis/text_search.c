#include "analysis/text_search.h"

#include <locale.h>
#include <pthread.h>
#include <string.h>
#include <wctype.h>

#include "base/utf8.h"

static locale_t unicode; // the process itself stays in the C locale

static void load_locale(void) { unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0); }

static bool is_ascii(const char *text) {
    while (*text && (unsigned char)*text < 0x80) text++;
    return !*text;
}

// Moves past one character. By way of the capital, Greek's two small sigmas are the same.
static wint_t take_folded(const char **text) {
    uint32_t character;
    *text += jd_utf8_decode(*text, strnlen(*text, 4), &character);
    return towlower_l(towupper_l(character, unicode), unicode);
}

static bool starts_with(const char *text, const char *part) {
    while (*part)
        if (!*text || take_folded(&text) != take_folded(&part)) return false;
    return true;
}

bool contains_in_any_case(const char *text, const char *part) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_locale);
    if (!unicode || is_ascii(part)) return strcasestr(text, part) != NULL;
    for (; *text; take_folded(&text))
        if (starts_with(text, part)) return true;
    return false;
}
