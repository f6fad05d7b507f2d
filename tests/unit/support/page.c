#include "support/page.h"

#include "base/bytes.h"

static jd_buffer written, turned;

static void keep_line(void *context, const char *line) { jd_put_format(context, "%s\n", line); }

static jd_printer printer = {.on_line = keep_line, .context = &written};

jd_printer *page(void) { return &printer; }

const char *turn_page(void) {
    jd_put_bytes(&written, printer.line, printer.length);
    ARRAY_PUSH(written, 0);
    jd_printer_free(&printer);
    ARRAY_FREE(turned);
    turned = written;
    written = (jd_buffer){0};
    return (const char *)turned.items;
}
