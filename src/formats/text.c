#include "formats/text.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "base/strings.h"
#include "os/text.h"

const char *text_find(text_view text, const char *part) {
    return find_bytes(text.at, text.size, part, strlen(part));
}

text_view text_split(text_view *text, const char *separator) {
    const char *found = text_find(*text, separator);
    text_view before = found ? text_between(text->at, found) : *text;
    *text = text_after(*text, before.size + (found ? strlen(separator) : 0));
    return before;
}

text_view text_trimmed(text_view text) {
    while (text.size && (unsigned char)text.at[0] <= ' ') text = text_after(text, 1);
    while (text.size && (unsigned char)text.at[text.size - 1] <= ' ') text.size--;
    return text;
}

// ---- Numbers

// Its value is digits * 10^exponent.
typedef struct {
    uint64_t digits; // the first 19 that count
    int64_t exponent;
    bool is_negative;
    bool rounds_up; // the digit after those is 5 or more
} decimal;

static bool take_sign(text_view *text) { return !text_take(text, "+") && text_take(text, "-"); }

static bool parse_decimal(text_view text, decimal *out) {
    const uint64_t full = 1000000000000000000;
    decimal number = {.is_negative = take_sign(&text)};
    size_t at = 0, count = 0, dropped = 0;
    for (bool in_fraction = false; at < text.size; at++) {
        char letter = text.at[at];
        if (is_digit(letter)) {
            count++;
            if (in_fraction) number.exponent--;
            if (number.digits < full) number.digits = number.digits * 10 + (uint64_t)(letter - '0');
            else if (!dropped++) number.rounds_up = letter >= '5';
        } else if (letter == '.' && !in_fraction) {
            in_fraction = true;
        } else {
            break;
        }
    }
    number.exponent += (int64_t)dropped;
    text = text_after(text, at);
    if (text_take(&text, "e") || text_take(&text, "E")) {
        bool is_negative = take_sign(&text);
        int64_t power;
        if (text.size > 9 || !text_to_integer(text, &power) || text.at[0] == '-') return false;
        number.exponent += is_negative ? -power : power;
    } else if (text.size) {
        return false;
    }
    *out = number;
    return count > 0;
}

bool text_to_scaled(text_view text, int shift, int64_t *result) {
    decimal number;
    if (!parse_decimal(text, &number)) return false;
    uint64_t size = number.digits;
    int64_t exponent = size ? number.exponent + shift : 0;
    for (; exponent > 0; exponent--) {
        if (size > TIME_RANGE / 10) return false;
        size *= 10;
    }
    for (exponent = GREATER(exponent, -21); exponent < 0; exponent++) {
        number.rounds_up = size % 10 >= 5;
        size /= 10;
    }
    if (number.rounds_up) size++;
    if (size > TIME_RANGE) return false;
    *result = number.is_negative ? -(int64_t)size : (int64_t)size;
    return true;
}

bool text_to_integer(text_view text, int64_t *result) {
    bool is_negative = text_take(&text, "-");
    if (!text.size || text.size > 19) return false;
    uint64_t size = 0;
    for (size_t i = 0; i < text.size; i++) {
        if (!is_digit(text.at[i])) return false;
        size = size * 10 + (uint64_t)(text.at[i] - '0');
    }
    uint64_t largest = is_negative ? (uint64_t)INT64_MAX + 1 : INT64_MAX;
    if (size > largest) return false;
    *result = (int64_t)(is_negative ? 0 - size : size);
    return true;
}

text_view id_text(char room[ID_TEXT_SIZE], int64_t id) {
    return (text_view){room, (size_t)snprintf(room, ID_TEXT_SIZE, "%" PRId64, id)};
}

static bool parse_special(text_view text, double *result) {
    static const struct {
        const char *spelling;
        double value;
    } specials[] = {
        {"nan", NAN},     {"nan(ind)", NAN}, {"nan(snan)", NAN},     {"1.#IND", NAN},
        {"1.#QNAN", NAN}, {"inf", INFINITY}, {"infinity", INFINITY}, {"1.#INF", INFINITY},
    };
    bool is_negative = take_sign(&text);
    while (text.size && text.at[text.size - 1] == '0') text.size--; // 1.#INF00
    for (size_t i = 0; i < COUNT_OF(specials); i++) {
        if (text.size != strlen(specials[i].spelling) ||
            !equal_in_any_ascii_case(text.at, specials[i].spelling, text.size))
            continue;
        *result = is_negative && !isnan(specials[i].value) ? -INFINITY : specials[i].value;
        return true;
    }
    return false;
}

bool text_to_double(text_view text, double *result) {
    static const double powers[] = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                    1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    decimal number;
    if (!parse_decimal(text, &number)) return parse_special(text, result);
    // Both operands are exact here, so the quotient is the nearest double.
    if (number.digits >> 53 == 0 && number.exponent <= 0 &&
        -number.exponent < (int64_t)COUNT_OF(powers)) {
        double size = (double)number.digits / powers[-number.exponent];
        *result = number.is_negative ? -size : size;
        return true;
    }
    // The executable never leaves the C locale.
    char copy[512];
    if (text.size >= sizeof copy) return false;
    *(char *)jd_append(copy, text.at, text.size) = 0;
    *result = strtod(copy, NULL);
    return true;
}
