#include "os/text.h"

#include <iconv.h>
#include <locale.h>
#include <pthread.h>
#include <string.h>
#include <strings.h>
#include <wctype.h>

const void *find_bytes(const void *bytes, size_t size, const void *part, size_t part_size) {
    return size ? memmem(bytes, size, part, part_size) : NULL;
}

const void *find_last_byte(const void *bytes, size_t size, char byte) {
    return size ? memrchr(bytes, byte, size) : NULL;
}

const char *find_in_any_ascii_case(const char *text, const char *part) {
    return strcasestr(text, part);
}

bool equal_in_any_ascii_case(const char *a, const char *b, size_t most) {
    return strncasecmp(a, b, most) == 0;
}

static locale_t unicode; // the process itself stays in the C locale

static void load_locale(void) { unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0); }

// By way of the capital, Greek's two small sigmas are the same.
uint32_t fold_case(uint32_t character) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_locale);
    return unicode ? towlower_l(towupper_l(character, unicode), unicode) : towlower(character);
}

utf8_converter *converter_open(const char *encoding) {
    iconv_t opened = iconv_open("UTF-8", encoding);
    return (intptr_t)opened == -1 ? NULL : opened;
}

void converter_run(utf8_converter *self, const uint8_t **in, const uint8_t *in_end, uint8_t **out,
                   const uint8_t *out_end) {
    char *from = (char *)*in, *to = (char *)*out;
    size_t left = (size_t)(in_end - *in), room = (size_t)(out_end - *out);
    iconv(self, &from, &left, &to, &room);
    *in = (const uint8_t *)from;
    *out = (uint8_t *)to;
}

void converter_close(utf8_converter *self) { iconv_close(self); }
