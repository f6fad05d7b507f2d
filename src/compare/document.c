#include "compare/document.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/macros.h"

// ---- Foreign text

static bool is_word_byte(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c & 0x80;
}

// Between backticks, parsers of Markdown disagree on bars, backslashes and spaces at the ends.
static void print_markdown(jd_printer *out, const char *text) {
    size_t length = strlen(text);
    if (length && !text[strcspn(text, "`|\\<")] && text[0] != ' ' && text[length - 1] != ' ') {
        jd_print(out, "`%s`", text);
        return;
    }
    jd_print_raw(out, "<code>");
    for (; *text; text++)
        jd_print(out, is_word_byte(*text) || *text == ' ' ? "%c" : "&#%d;", *text);
    jd_print_raw(out, "</code>");
}

// XML has no way at all to hold U+FFFE and U+FFFF.
static void print_xml(jd_printer *out, const char *text) {
    static const char *const spellings[][2] = {{"&", "&amp;"},
                                               {"<", "&lt;"},
                                               {">", "&gt;"},
                                               {"\"", "&quot;"},
                                               {"\xef\xbf\xbe", "\\ufffe"},
                                               {"\xef\xbf\xbf", "\\uffff"}};
    while (*text) {
        size_t i = 0;
        while (i < COUNT_OF(spellings) &&
               strncmp(text, spellings[i][0], strlen(spellings[i][0])) != 0)
            i++;
        if (i < COUNT_OF(spellings)) jd_print_raw(out, spellings[i][1]);
        else jd_print(out, "%c", *text);
        text += i < COUNT_OF(spellings) ? strlen(spellings[i][0]) : 1;
    }
}

void print_foreign_path(const document *to, const char *const *names, size_t count) {
    jd_printer plain = {0};
    table_cell path = {CELL_PATH, .names = names, .name_count = count};
    const char *text = jd_cell_text(&plain, path, true);
    if (to->format == AS_MARKDOWN) print_markdown(to->out, text);
    else if (to->format == AS_JUNIT) print_xml(to->out, text);
    else jd_print_raw(to->out, text);
    to->out->incomplete |= plain.incomplete;
    jd_printer_free(&plain);
}

void print_foreign(const document *to, const char *text) { print_foreign_path(to, &text, 1); }

// ---- Tables

static void print_markdown_cell(const document *to, table_cell cell) {
    if (cell.type == CELL_PATH) print_foreign_path(to, cell.names, cell.name_count);
    else if (cell.type == CELL_TEXT) print_foreign(to, cell.text);
    // Two tildes on a line would strike out what is between them.
    else jd_print(to->out, "%s%s", *cell.text == '~' ? "\\" : "", cell.text);
}

static void print_markdown_table(const document *to, const table *data) {
    enum { HEADINGS, ALIGNMENTS, FIRST_ROW };
    for (size_t line = 0; line < FIRST_ROW + data->row_count; line++) {
        for (size_t column = 0; column < data->column_count; column++) {
            if (!data->columns[column].heading) continue;
            table_cell cell =
                data->cell(data->context, GREATER(line, FIRST_ROW) - FIRST_ROW, column);
            jd_print_raw(to->out, "| ");
            if (line == HEADINGS) jd_print_raw(to->out, data->columns[column].heading);
            else if (line == ALIGNMENTS)
                jd_print_raw(to->out, cell.type == CELL_FIGURE ? "---:" : "---");
            else print_markdown_cell(to, cell);
            jd_print_raw(to->out, " ");
        }
        jd_print(to->out, "|\n");
    }
}

void print_table(const document *to, const char *key, const table *data) {
    bool is_for_people = to->format == AS_TEXT || to->format == AS_MARKDOWN;
    if (is_for_people && !data->row_count) return;
    if (to->format == AS_MARKDOWN) print_markdown_table(to, data);
    else jd_put_table(to->sink, key, data);
}

// ---- Figures

static const char *with_sign(char out[UNIT_TEXT_SIZE], double value, sign_style sign,
                             const char *size, const char *unit) {
    const char *mark = value < 0 ? "-" : value > 0 && sign == SIGNED ? "+" : "";
    if (isnan(value)) snprintf(out, UNIT_TEXT_SIZE, "-");
    else snprintf(out, UNIT_TEXT_SIZE, "%s%.28s%s", mark, isinf(value) ? "inf" : size, unit);
    return out;
}

const char *format_time(char out[UNIT_TEXT_SIZE], double ns, sign_style sign) {
    char size[UNIT_TEXT_SIZE];
    return with_sign(out, round(ns), sign, jd_format_duration(size, fabs(ns)), "");
}

const char *format_number(char out[UNIT_TEXT_SIZE], double value, sign_style sign) {
    char size[UNIT_TEXT_SIZE];
    if (fabs(value) >= 1000 && fabs(value) < 1e15)
        jd_format_count(size, (uint64_t)llround(fabs(value)));
    else snprintf(size, sizeof size, "%.4g", fabs(value));
    return with_sign(out, value, sign, size, "");
}

const char *format_size(char out[UNIT_TEXT_SIZE], double bytes, sign_style sign) {
    char size[UNIT_TEXT_SIZE];
    if (!(fabs(bytes) < 1e18)) return format_number(out, bytes, sign);
    jd_format_bytes(size, (uint64_t)llround(fabs(bytes)));
    return with_sign(out, round(bytes), sign, size, "");
}

const char *format_percent(char out[UNIT_TEXT_SIZE], double percent) {
    char size[UNIT_TEXT_SIZE];
    if (fabs(percent) >= 999.95) format_number(size, fabs(percent), UNSIGNED);
    else jd_format_decimal(size, fabs(percent), 1);
    return with_sign(out, fabs(percent) < 0.05 ? 0 : percent, SIGNED, size, "%");
}

// Small values, such as those of a counter, keep all their digits. Adding 0 clears the sign of -0.
table_cell rounded_cell(double value) {
    if (!isfinite(value)) return (table_cell){.type = CELL_NULL};
    bool is_rounded = fabs(value) >= 1 && fabs(value) < 1e12;
    return (table_cell){CELL_REAL, .real = is_rounded ? round(value * 1000) / 1000 : value + 0.0};
}
