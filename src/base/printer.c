#include "base/printer.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/macros.h"
#include "base/strings.h"
#include "base/utf8.h"

void jd_line_to_file(void *file, const char *line) { fprintf(file, "%s\n", line); }

// Makes room for `size` more bytes and a zero.
static bool make_room(jd_printer *out, size_t size) {
    if (out->length + size < out->capacity) return true;
    size_t capacity = 2 * (out->length + size) + 128;
    char *line = realloc(out->line, capacity);
    out->incomplete |= !line;
    if (!line) return false;
    out->line = line;
    out->capacity = capacity;
    return true;
}

static void append(jd_printer *out, const char *bytes, size_t size) {
    if (!make_room(out, size)) return;
    memcpy(out->line + out->length, bytes, size);
    out->length += size;
}

// Hands on each finished line among the bytes from `from` on.
static void deliver_lines(jd_printer *out, size_t from) {
    for (char *end; (end = memchr(out->line + from, '\n', out->length - from)); from = 0) {
        *end = 0;
        out->on_line(out->context, out->line);
        out->delivered += (size_t)(end + 1 - out->line);
        out->length -= (size_t)(end + 1 - out->line);
        memmove(out->line, end + 1, out->length);
    }
}

void jd_print_list(jd_printer *out, const char *format, va_list given) {
    size_t size = 64;
    for (int attempt = 0; attempt < 2 && make_room(out, size); attempt++) {
        va_list arguments;
        va_copy(arguments, given);
        int length =
            vsnprintf(out->line + out->length, out->capacity - out->length, format, arguments);
        va_end(arguments);
        size = (size_t)GREATER(length, 0);
        if (out->length + size >= out->capacity) continue;
        out->length += size;
        deliver_lines(out, out->length - size);
        return;
    }
}

void jd_print(jd_printer *out, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    jd_print_list(out, format, arguments);
    va_end(arguments);
}

void jd_print_raw(jd_printer *out, const char *text) { append(out, text, strlen(text)); }

void jd_print_integer(jd_printer *out, int64_t value) {
    char text[20], *end = text + sizeof text, *at = end;
    uint64_t left = value < 0 ? 0 - (uint64_t)value : (uint64_t)value;
    do *--at = (char)('0' + left % 10);
    while ((left /= 10));
    if (value < 0) *--at = '-';
    append(out, at, (size_t)(end - at));
}

void jd_print_spaces(jd_printer *out, size_t count) {
    if (!make_room(out, count)) return;
    memset(out->line + out->length, ' ', count);
    out->length += count;
}

void jd_printer_free(jd_printer *out) {
    free(out->line);
    *out = (jd_printer){.on_line = out->on_line, .context = out->context};
}

// ---- Escaping

// How one character is written.
typedef struct {
    char text[8];
    size_t size, cells;
} spelling;

// Besides the control codes, the characters that break lines or turn the direction of text round.
static bool is_control(uint32_t c) {
    return c < 0x20 || (c >= 0x7f && c < 0xa0) || (c >= 0x2028 && c <= 0x202e) ||
           (c >= 0x2066 && c <= 0x2069);
}

// Spells the character at `*text` and moves past it.
static spelling spell(const char **text, bool for_json) {
    uint32_t c;
    size_t size = jd_utf8_decode(*text, jd_length_upto(*text, 4), &c);
    spelling spelt = {.size = size, .cells = (size_t)jd_utf8_cells(c)};
    if (is_control(c))
        spelt.size = spelt.cells =
            (size_t)snprintf(spelt.text, sizeof spelt.text,
                             for_json || c > 0xff ? "\\u%04x" : "\\x%02x", c & 0xffff);
    else if (for_json && (c == '"' || c == '\\')) spelt = (spelling){{'\\', (char)c}, 2, 2};
    else if (c == UTF8_REPLACEMENT) spelt = (spelling){"\xef\xbf\xbd", 3, 1};
    else memcpy(spelt.text, *text, size);
    *text += size;
    return spelt;
}

// How many bytes at the start are written as they are in every form, a cell each.
static size_t plain_prefix(const char *text) {
    const char *at = text;
    while (*at >= ' ' && *at <= '~' && *at != '"' && *at != '\\') at++;
    return (size_t)(at - text);
}

// Prints those, and gives the rest.
static const char *print_plain_prefix(jd_printer *out, const char *text) {
    size_t size = plain_prefix(text);
    append(out, text, size);
    return text + size;
}

static void print_spelt(jd_printer *out, const char *text, bool for_json) {
    while (*(text = print_plain_prefix(out, text))) {
        spelling next = spell(&text, for_json);
        append(out, next.text, next.size);
    }
}

void jd_print_plain(jd_printer *out, const char *text) { print_spelt(out, text, false); }

size_t jd_plain_width(const char *text) {
    size_t width = plain_prefix(text);
    for (text += width; *text;) width += spell(&text, false).cells;
    return width;
}

size_t jd_print_fitted(jd_printer *out, const char *text, size_t width, bool keep_end) {
    static const char ellipsis[] = "\xe2\x80\xa6";
    size_t cells = jd_plain_width(text);
    if (cells <= width) {
        jd_print_plain(out, text);
        return cells;
    }
    if (!width) return 0;
    if (keep_end) {
        while (cells >= width) cells -= spell(&text, false).cells;
        append(out, ellipsis, sizeof ellipsis - 1);
        jd_print_plain(out, text);
        return cells + 1;
    }
    cells = 0;
    for (spelling next = spell(&text, false); cells + next.cells < width;
         next = spell(&text, false)) {
        append(out, next.text, next.size);
        cells += next.cells;
    }
    append(out, ellipsis, sizeof ellipsis - 1);
    return cells + 1;
}

void jd_print_json(jd_printer *out, const char *text) {
    append(out, "\"", 1);
    print_spelt(out, text, true);
    append(out, "\"", 1);
}

void jd_print_number(jd_printer *out, double value) {
    char text[40] = "null";
    for (int digits = 15; isfinite(value) && digits <= 17; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, value);
        if (strtod(text, NULL) == value) break;
    }
    // The host may have set a locale with a decimal comma.
    char *comma = strchr(text, ',');
    if (comma) *comma = '.';
    append(out, text, strlen(text));
}

// White space, and characters of no width, which a spreadsheet may trim from a field.
static bool is_blank(uint32_t c) {
    return c == ' ' || (c >= '\t' && c <= '\r') || c == 0x85 || c == 0xa0 || c == 0x1680 ||
           c == 0x180e || (c >= 0x2000 && c <= 0x200f) || (c >= 0x2028 && c <= 0x202f) ||
           (c >= 0x205f && c <= 0x2064) || c == 0x3000 || c == 0xfeff;
}

// viewer/panels/csv.ts has the same rule. In East Asian locales the full-width signs count too.
static bool may_be_formula(const char *text) {
    enum { FULL_WIDTH_FIRST = 0xff01, FULL_WIDTH_LAST = 0xff5e };
    if (*text && strchr("\t\r\n", *text)) return true;
    uint32_t c = ' ';
    while (*text && is_blank(c)) text += jd_utf8_decode(text, jd_length_upto(text, 4), &c);
    if (c >= FULL_WIDTH_FIRST && c <= FULL_WIDTH_LAST) c = c - FULL_WIDTH_FIRST + '!';
    return c == '=' || c == '+' || c == '-' || c == '@';
}

// Some spreadsheets also start a new cell at a semicolon or a tab, unless it is within quotes.
void jd_print_csv(jd_printer *out, const char *text) {
    bool quoted = text[strcspn(text, ",;\t\"\n\r")] != 0;
    if (quoted) append(out, "\"", 1);
    if (may_be_formula(text)) append(out, "'", 1);
    while (*(text = print_plain_prefix(out, text))) {
        // CSV has a way to hold these, so they are kept as they are.
        bool verbatim = strchr("\"\n\r\t", *text) != NULL;
        if (*text == '"') append(out, "\"", 1);
        spelling next = verbatim ? (spelling){{*text++}, 1, 1} : spell(&text, false);
        append(out, next.text, next.size);
    }
    if (quoted) append(out, "\"", 1);
}
