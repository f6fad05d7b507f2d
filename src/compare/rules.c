#include "compare/rules.h"

#include <math.h>
#include <string.h>

#include "analysis/frames.h"
#include "base/units.h"
#include "base/utf16.h"
#include "base/utf8.h"
#include "os/text.h"

enum { WORD_LIMIT = 32, BYTE_ORDER_MARK = 0xfeff };

typedef struct {
    char *text;
    const char *source; // as it was written, quotes included
    size_t source_size;
} word;

// The words of one line, and how far they have been read.
typedef struct {
    word words[WORD_LIMIT];
    size_t count, next;
    jd_error *error;
} parser;

// ---- Words

// The length of the space at `at`, or 0. Text that was pasted from a page has the unusual ones.
static size_t space_at(const char *at, const char *end) {
    uint32_t c;
    size_t size = jd_utf8_decode(at, (size_t)(end - at), &c);
    return c == ' ' || c == '\t' || c == 0xa0 || c == 0x202f || c == BYTE_ORDER_MARK ? size : 0;
}

static bool check_text(const char *at, const char *end, jd_error *error) {
    for (size_t size; at < end; at += size) {
        uint32_t c;
        size = jd_utf8_decode(at, (size_t)(end - at), &c);
        if (!c || (c == UTF8_REPLACEMENT && size == 1))
            return jd_fail(error, "this is not UTF-8 text; save the file as UTF-8");
    }
    return true;
}

// Reads the word at `*at`, and moves past it.
static bool add_word(parser *in, const char **at, const char *end) {
    if (in->count == WORD_LIMIT) return jd_fail(in->error, "this line has too many words");
    const char *start = *at, *next = start;
    bool is_quoted = *start == '"';
    jd_buffer text = {0};
    for (next += is_quoted; next < end && (is_quoted ? *next != '"' : !space_at(next, end));
         next++) {
        next += is_quoted && *next == '\\' && next + 1 < end && (next[1] == '"' || next[1] == '\\');
        ARRAY_PUSH(text, (uint8_t)*next);
    }
    ARRAY_PUSH(text, 0);
    bool is_closed = is_quoted && next < end;
    *at = is_closed ? next + 1 : next;
    in->words[in->count++] = (word){(char *)text.items, start, (size_t)(*at - start)};
    return check_text(start, *at, in->error) &&
           (is_closed == is_quoted || jd_fail(in->error, "a quote is never closed"));
}

static bool split_line(parser *in, const char *at, const char *end) {
    while (at < end && *at != '#') {
        size_t space = space_at(at, end);
        at += space;
        if (!space && !add_word(in, &at, end)) return false;
    }
    return true;
}

// The next word, or "" at the end of the line.
static const char *peek(const parser *in) {
    return in->next < in->count ? in->words[in->next].text : "";
}

static bool accept_word(parser *in, const char *keyword) {
    bool matches =
        in->next < in->count && equal_in_any_ascii_case(peek(in), keyword, strlen(keyword) + 1);
    if (matches) in->next++;
    return matches;
}

static bool expected(const parser *in, const char *what) {
    if (in->next == in->count)
        return jd_fail(in->error, "expected %s at the end of the line", what);
    return jd_fail(in->error, "expected %s, not '%.100s'", what, peek(in));
}

static void put_words(const parser *in, size_t from, size_t to, jd_buffer *out) {
    for (size_t i = from; i < to; i++)
        jd_put_format(out, "%s%.*s", out->count ? " " : "", (int)in->words[i].source_size,
                      in->words[i].source);
}

// ---- Amounts

typedef enum { AMOUNT_PLAIN, AMOUNT_TIME, AMOUNT_PERCENT, AMOUNT_BYTES } amount_kind;

typedef struct {
    amount_kind kind;
    bool has_minus;
    double value;
} amount;

static bool apply_unit(const char *digits, size_t length, const char *unit, amount *out) {
    static const struct {
        const char *name;
        amount_kind kind;
        double factor;
    } units[] = {{"", AMOUNT_PLAIN, 1},         {"%", AMOUNT_PERCENT, 1},
                 {"B", AMOUNT_BYTES, 1},        {"kB", AMOUNT_BYTES, 0x1p10},
                 {"MB", AMOUNT_BYTES, 0x1p20},  {"GB", AMOUNT_BYTES, 0x1p30},
                 {"KiB", AMOUNT_BYTES, 0x1p10}, {"MiB", AMOUNT_BYTES, 0x1p20},
                 {"GiB", AMOUNT_BYTES, 0x1p30}};
    char text[2 * UNIT_TEXT_SIZE], *end;
    if (length >= UNIT_TEXT_SIZE || strlen(unit) >= UNIT_TEXT_SIZE) return false;
    memcpy(text, digits, length);
    text[length] = 0;
    double number = strtod(text, &end);
    if (end == text || *end) return false;
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (strcmp(unit, units[i].name) == 0) {
            *out = (amount){units[i].kind, .value = number * units[i].factor};
            return isfinite(out->value);
        }
    int64_t ns;
    memcpy(text + length, unit, strlen(unit) + 1);
    if (!jd_parse_duration(text, &ns)) return false;
    *out = (amount){AMOUNT_TIME, .value = (double)ns};
    return true;
}

// A number with its sign and its unit, which may be the next word. Returns the words that it takes.
static size_t peek_amount(const parser *in, amount *out) {
    const char *text = peek(in), *digits = *text == '+' || *text == '-' ? text + 1 : text;
    size_t length = strspn(digits, "0123456789.e+-"), taken = 0;
    if (*digits == '+' || *digits == '-') return 0;
    if (!digits[length] && in->next + 1 < in->count &&
        apply_unit(digits, length, in->words[in->next + 1].text, out))
        taken = 2;
    else if (apply_unit(digits, length, digits + length, out)) taken = 1;
    out->has_minus = *text == '-';
    if (out->has_minus) out->value = 0 - out->value;
    return taken;
}

// ---- Subjects

typedef struct {
    const char *name;
    quantity what;
} statistic;

// The list ends with a zeroed one, and its first is the default.
static quantity accept_statistic(parser *in, const statistic *choices) {
    for (const statistic *one = choices; one->name; one++)
        if (accept_word(in, one->name)) return one->what;
    return choices[0].what;
}

static bool parse_frame(parser *in, measure *how) {
    *how = (measure){FRAME_PERCENTILE, .millionths = 50 * PERCENT};
    const char *text = peek(in);
    amount point;
    if (accept_word(in, "max")) how->millionths = 100 * PERCENT;
    else if (accept_word(in, "mean")) how->what = FRAME_MEAN;
    else if (!accept_word(in, "median")) {
        if ((*text != 'p' && *text != 'P') || !apply_unit(text + 1, strlen(text + 1), "", &point) ||
            point.value * PERCENT < 1 || point.value > 100)
            return expected(in, "a percentile such as p50 or p99.9, or median, mean or max");
        how->millionths = (uint32_t)lround(point.value * PERCENT);
        in->next++;
    }
    return true;
}

static bool parse_hitches(parser *in, measure *how) {
    how->what = FRAME_HITCHES;
    if (!accept_word(in, "over")) return true;
    amount over = {0};
    size_t taken = peek_amount(in, &over);
    if (!taken || over.kind != AMOUNT_TIME || over.value <= 0)
        return expected(in, "a time with its unit, such as 33ms");
    in->next += taken;
    how->hitch = (int64_t)over.value;
    return true;
}

static bool parse_name(parser *in, const char *what, const char **name) {
    if (in->next == in->count) return expected(in, what);
    *name = in->words[in->next++].text;
    return true;
}

static bool parse_name_in_system(parser *in, const char *what, measure *how) {
    return parse_name(in, what, &how->name) &&
           (!accept_word(in, "in") || parse_name(in, "the name of a system", &how->system));
}

static bool parse_subject(parser *in, measure *how) {
    static const statistic of_zones[] = {{"total", ZONE_TOTAL},
                                         {"self", ZONE_SELF},
                                         {"calls", ZONE_CALLS},
                                         {"max", ZONE_LONGEST},
                                         {"allocations", ZONE_ALLOCATIONS},
                                         {"growth", ZONE_GROWTH},
                                         {0}};
    static const statistic of_counters[] = {{"mean", COUNTER_MEAN},
                                            {"min", COUNTER_MIN},
                                            {"max", COUNTER_MAX},
                                            {"last", COUNTER_LAST},
                                            {0}};
    static const statistic of_pools[] = {
        {"peak", POOL_PEAK}, {"growth", POOL_GROWTH}, {"allocations", POOL_ALLOCATIONS}, {0}};
    if (accept_word(in, "frame")) return parse_frame(in, how);
    if (accept_word(in, "hitches")) return parse_hitches(in, how);
    if (accept_word(in, "frames")) {
        how->what = FRAME_COUNT;
    } else if (accept_word(in, "added")) {
        if (!accept_word(in, "hitch") || !accept_word(in, "time"))
            return expected(in, "'added hitch time'");
        how->what = ADDED_HITCH_TIME;
    } else if (accept_word(in, "duration")) {
        how->what = RUN_DURATION;
    } else if (accept_word(in, "zone")) {
        if (!parse_name_in_system(in, "the name of a zone", how)) return false;
        how->what = accept_statistic(in, of_zones);
    } else if (accept_word(in, "system")) {
        if (!parse_name(in, "the name of a system", &how->system)) return false;
        how->what = accept_statistic(in, of_zones);
    } else if (accept_word(in, "counter")) {
        if (!parse_name_in_system(in, "the name of a counter", how)) return false;
        how->what = accept_statistic(in, of_counters);
    } else if (accept_word(in, "memory")) {
        if (accept_word(in, "in") && !parse_name(in, "the name of a pool", &how->name))
            return false;
        how->what = accept_statistic(in, of_pools);
    } else {
        return expected(in, "frame, frames, hitches, duration, zone, system, counter or memory");
    }
    return true;
}

// ---- Limits

static bool suits(const rule *made, amount given) {
    quantity what = made->how.what;
    if (given.kind == AMOUNT_PERCENT) return made->is_change;
    if (given.has_minus && !made->is_change && !is_of_counter(what)) return false;
    if (given.kind == AMOUNT_BYTES) return is_of_counter(what) || is_bytes(what);
    if (given.kind == AMOUNT_TIME) return is_time(what);
    return given.kind == AMOUNT_PLAIN && (!is_time(what) || given.value == 0);
}

static bool parse_bound(parser *in, rule *made) {
    static const char *const examples[2][2] = {
        {"a number such as 250", "a change such as +5% or +2"},
        {"a time with its unit, such as 16.6ms", "a change with its unit, such as +5% or +0.5ms"}};
    amount given = {0};
    size_t taken = peek_amount(in, &given);
    if (!taken || !suits(made, given))
        return expected(in, examples[is_time(made->how.what)][made->is_change]);
    in->next += taken;
    made->limit = given.value;
    made->scale = given.kind == AMOUNT_PERCENT ? IN_PERCENT : IN_UNITS;
    if (made->is_change) made->is_floor = given.has_minus;
    // It would be read as a demand to get faster, and would pass any slowdown.
    if (made->is_change && made->is_floor && is_time(made->how.what))
        return jd_fail(in->error,
                       "a time may always fall; allow the rise that is bearable, as +5%%");
    return true;
}

static bool parse_limit(parser *in, rule *made) {
    if (accept_word(in, "allow")) made->is_change = true;
    else if (accept_word(in, "floor")) made->is_floor = true;
    else if (!accept_word(in, "budget"))
        return expected(in, made->how.name || made->how.system
                                ? "budget, floor or allow (a name with spaces needs quotes)"
                                : "budget, floor or allow");
    if (!parse_bound(in, made)) return false;
    // It is reckoned from the base, where it is about 0.
    if (made->how.what == ADDED_HITCH_TIME && (!made->is_change || made->scale == IN_PERCENT))
        return jd_fail(in->error, "the added hitch time takes a limit such as 'allow +100ms'");
    return true;
}

static void add_rule(rule made, rule_array *rules) {
    if (made.how.name) made.how.name = jd_copy_text(made.how.name);
    if (made.how.system) made.how.system = jd_copy_text(made.how.system);
    ARRAY_PUSH(*rules, made);
}

static bool parse_words(parser *in, size_t line, rule_array *rules) {
    measure how = {0};
    if (!parse_subject(in, &how)) return false;
    size_t subject_end = in->next;
    do {
        size_t start = in->next;
        rule made = {.line = line, .how = how};
        if (!parse_limit(in, &made)) return false;
        if (rules->count == RULE_LIMIT)
            return jd_fail(in->error, "there may be %d rules at most", RULE_LIMIT);
        jd_buffer text = {0};
        put_words(in, 0, subject_end, &text);
        put_words(in, start, in->next, &text);
        made.text = (char *)text.items;
        add_rule(made, rules);
    } while (in->next < in->count);
    return true;
}

// ---- Files

static bool parse_line(const char *at, const char *end, size_t line, rule_array *rules,
                       jd_error *error) {
    parser in = {.error = error};
    bool is_sound = split_line(&in, at, end) && (!in.count || parse_words(&in, line, rules));
    for (size_t i = 0; i < in.count; i++) free(in.words[i].text);
    return is_sound;
}

// Returns false if the bytes stop being UTF-16, and leaves in `out` what came before.
static bool convert_utf16(const void *bytes, size_t size, const char *encoding, jd_buffer *out) {
    utf8_converter *converter = converter_open(encoding);
    if (!converter) return false;
    ARRAY_RESERVE(*out, 2 * size);
    const uint8_t *from = bytes, *end = from + size;
    uint8_t *to = out->items;
    converter_run(converter, &from, end, &to, to + 2 * size);
    converter_close(converter);
    out->count = (size_t)(to - out->items);
    return from == end;
}

bool parse_rules(const void *bytes, size_t size, const char *name, rule_array *rules,
                 jd_error *error) {
    if (size > RULES_SIZE_LIMIT)
        return jd_fail(error, "%s is over 1 MB, which no file of rules is", name);
    jd_buffer text = {0};
    bool is_whole = true;
    const char *utf16 = utf16_encoding(jd_read(bytes, size));
    if (utf16) is_whole = convert_utf16(bytes, size, utf16, &text);
    else jd_put_bytes(&text, bytes, size);
    jd_put_bytes(&text, "\n", 1);

    size_t before = rules->count, line = 0;
    jd_error cause;
    bool is_sound = true;
    const char *at = (const char *)text.items, *end = at + text.count;
    while (is_sound && at < end) {
        const char *stop = at;
        while (*stop != '\n' && *stop != '\r') stop++;
        line++;
        is_sound = is_whole || stop + 1 < end
                       ? parse_line(at, stop, line, rules, &cause)
                       : jd_fail(&cause, "this is not UTF-16 text; save the file as UTF-8");
        at = stop + 1;
        if (stop[0] == '\r' && stop[1] == '\n' && stop + 2 < end) at++;
    }
    ARRAY_FREE(text);
    if (!is_sound) return jd_fail(error, "%s:%zu: %s", name, line, cause.message);
    return rules->count > before ||
           jd_fail(error, "%s has no rules; one reads like 'frame p99 budget 20ms'", name);
}

bool add_slowdown_rules(const char *bound, rule_array *rules) {
    jd_error ignored;
    parser in = {.words = {{.text = (char *)bound}}, .count = 1, .error = &ignored};
    rule made = {.how = {FRAME_PERCENTILE, .millionths = 50 * PERCENT}, .is_change = true};
    if (!parse_bound(&in, &made)) return false;
    if (*bound == '+') bound++;
    made.text = jd_make_text("frame p50 allow +%s", bound);
    add_rule(made, rules);

    made.text = jd_make_text("frame mean allow +%s", bound);
    made.how = (measure){.what = FRAME_MEAN};
    made.guard = MEAN_GUARD;
    add_rule(made, rules);

    add_rule((rule){.text = jd_copy_text("hitches allow +50%"),
                    .how.what = FRAME_HITCHES,
                    .is_change = true,
                    .guard = HITCH_GUARD},
             rules);
    add_rule((rule){.text = jd_copy_text("added hitch time allow +100ms"),
                    .how.what = ADDED_HITCH_TIME,
                    .is_change = true,
                    .guard = HITCH_TIME_GUARD,
                    .limit = 100e6},
             rules);
    return true;
}

void rules_free(rule_array *rules) {
    for (size_t i = 0; i < rules->count; i++) {
        free(rules->items[i].text);
        free((char *)rules->items[i].how.name);
        free((char *)rules->items[i].how.system);
    }
    ARRAY_FREE(*rules);
}
