#include "base/units.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/macros.h"

const char *jd_format_decimal(char out[UNIT_TEXT_SIZE], double value, int places) {
    uint64_t scale = 1;
    for (int i = 0; i < places; i++) scale *= 10;
    double scaled = value * (double)scale + 0.5;
    if (!places || !(scaled < 1e18)) {
        snprintf(out, UNIT_TEXT_SIZE, "%.0f", value);
    } else {
        uint64_t digits = (uint64_t)scaled;
        snprintf(out, UNIT_TEXT_SIZE, "%" PRIu64 ".%0*" PRIu64, digits / scale, places,
                 digits % scale);
    }
    return out;
}

// The first unit is the smallest that there is, so it shows no fraction.
static const char *format_scaled(char out[UNIT_TEXT_SIZE], double value, double step,
                                 const char *const units[4]) {
    int unit = 0;
    for (; value >= 999.5 && unit < 3; unit++) value /= step;
    int places = !unit || value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2;
    size_t length = strlen(jd_format_decimal(out, value, places));
    snprintf(out + length, UNIT_TEXT_SIZE - length, " %s", units[unit]);
    return out;
}

const char *jd_format_duration(char out[UNIT_TEXT_SIZE], double ns) {
    return format_scaled(out, ns, 1000, (const char *[]){"ns", "us", "ms", "s"});
}

const char *jd_format_bytes(char out[UNIT_TEXT_SIZE], uint64_t bytes) {
    return format_scaled(out, (double)bytes, 1024, (const char *[]){"B", "kB", "MB", "GB"});
}

const char *jd_format_count(char out[UNIT_TEXT_SIZE], uint64_t count) {
    char digits[21], *at = out;
    int length = snprintf(digits, sizeof digits, "%" PRIu64, count);
    for (int i = 0; i < length; i++) {
        if (i && (length - i) % 3 == 0) *at++ = ',';
        *at++ = digits[i];
    }
    *at = 0;
    return out;
}

static bool is_digit(char c) { return c >= '0' && c <= '9'; }

// Returns the end of the digits, or NULL if they come to more than `most`.
static const char *read_digits(const char *text, uint64_t most, uint64_t *value) {
    for (*value = 0; is_digit(*text); text++) {
        uint64_t digit = (uint64_t)(*text - '0');
        if (digit > most || *value > (most - digit) / 10) return NULL;
        *value = *value * 10 + digit;
    }
    return text;
}

bool jd_parse_count(const char *text, uint64_t most, uint64_t *count) {
    const char *end = read_digits(text, most, count);
    return end && end > text && !*end;
}

bool jd_parse_duration(const char *text, int64_t *ns) {
    static const struct {
        const char *name;
        uint64_t ns;
    } units[] = {{"ns", 1},         {"us", 1000},         {"\xc2\xb5s", 1000}, {"ms", 1000000},
                 {"s", 1000000000}, {"min", 60000000000}, {"h", 3600000000000}};
    const uint64_t most = INT64_MAX / 2;

    uint64_t whole;
    const char *point = read_digits(text, most, &whole);
    if (!point) return false;
    const char *fraction = *point == '.' ? point + 1 : point, *unit = fraction;
    while (is_digit(*unit)) unit++;
    if (point == text && unit == fraction) return false;

    *ns = 0;
    if (strcmp(text, "0") == 0) return true;
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        if (strcmp(*unit == ' ' ? unit + 1 : unit, units[i].name) != 0 ||
            whole > most / units[i].ns)
            continue;
        // From the last digit to the first, so that only the final result is rounded down.
        uint64_t part = 0;
        for (const char *digit = unit; digit > fraction; digit--)
            part = (part + (uint64_t)(digit[-1] - '0') * units[i].ns) / 10;
        *ns = (int64_t)(whole * units[i].ns + part);
        return true;
    }
    return false;
}

bool jd_parse_size(const char *text, uint64_t *bytes) {
    static const char units[] = "kKmMgGtT";
    char digits[16] = "";
    size_t length = strspn(text, "0123456789");
    uint64_t count;
    if (length < sizeof digits) memcpy(digits, text, length);
    text += length + strspn(text + length, " ");
    const char *unit = *text ? strchr(units, *text) : NULL;
    int shift = unit ? 10 * (1 + (int)(unit - units) / 2) : 0;
    if (unit) text += text[1] == 'i' ? 2 : 1;
    if (*text == 'B' || *text == 'b') text++;
    if (*text || !jd_parse_count(digits, UINT64_MAX >> shift, &count)) return false;
    *bytes = count << shift;
    return true;
}
