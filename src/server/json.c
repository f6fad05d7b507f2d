#include "server/json.h"

#include <math.h>
#include <string.h>

#include "base/utf8.h"

static void put_line(void *body, const char *line) {
    jd_put_bytes(body, line, strlen(line));
    jd_put_bytes(body, "\n", 1);
}

jd_printer json_printer(jd_buffer *body) {
    return (jd_printer){.on_line = put_line, .context = body};
}

void json_text_field(jd_printer *out, const char *key, const char *text) {
    jd_print_raw(out, ", \"");
    jd_print_raw(out, key);
    jd_print_raw(out, "\": ");
    jd_print_json(out, text);
}

void json_number(jd_printer *out, double value) {
    if (isinf(value)) jd_print_raw(out, jd_json_infinity(value));
    else jd_print_number(out, value);
}

void json_number_field(jd_printer *out, const char *key, double value) {
    jd_print(out, ", \"%s\": ", key);
    json_number(out, value);
}

void json_bytes(jd_printer *out, const char *text, size_t size) {
    char *mended = jd_alloc_uncleared(UTF8_MENDED_SIZE(size));
    jd_utf8_mend(mended, text, size);
    jd_print_json(out, mended);
    free(mended);
}
