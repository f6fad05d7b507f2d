// Files of rules: what they mean, however they were saved, and what is said about bad ones.
#include <stdio.h>

#include "base/utf8.h"
#include "compare/rules.h"
#include "support/property.h"

static const char sample[] =
    "# A comment, and then nothing.\n"
    "\n"
    "frame p99.9 budget 20ms allow +10%  # two limits\n"
    "\tFRAME Median allow 0.5 ms\n"
    "hitches over 33ms budget 0\n"
    "hitches allow +1\n"
    "zone \"\xc3\xa9t\xc3\xa9 \\\"#1\\\" \xf0\x9f\x8e\xae\" in ai calls allow -5 %\n"
    "system render self budget 250us\n"
    "counter heap max budget 1.5 MiB floor -2e3\n"
    "frames floor 600\n"
    "duration allow 1%";

static const struct {
    size_t line;
    const char *text;
    measure how;
    bool is_change, is_floor;
    shift_scale scale;
    double limit;
} meanings[] = {
    {3, "frame p99.9 budget 20ms", {FRAME_PERCENTILE, .millionths = 999000}, .limit = 20e6},
    {3,
     "frame p99.9 allow +10%",
     {FRAME_PERCENTILE, .millionths = 999000},
     true,
     false,
     IN_PERCENT,
     10},
    {4, "FRAME Median allow 0.5 ms", {FRAME_PERCENTILE, .millionths = 500000}, true, .limit = 5e5},
    {5, "hitches over 33ms budget 0", {FRAME_HITCHES, .hitch = 33000000}, .limit = 0},
    {6, "hitches allow +1", {.what = FRAME_HITCHES}, true, .limit = 1},
    {7,
     "zone \"\xc3\xa9t\xc3\xa9 \\\"#1\\\" \xf0\x9f\x8e\xae\" in ai calls allow -5 %",
     {ZONE_CALLS, .name = "\xc3\xa9t\xc3\xa9 \"#1\" \xf0\x9f\x8e\xae", .system = "ai"},
     true,
     true,
     IN_PERCENT,
     -5},
    {8, "system render self budget 250us", {ZONE_SELF, .system = "render"}, .limit = 25e4},
    {9, "counter heap max budget 1.5 MiB", {COUNTER_MAX, .name = "heap"}, .limit = 1572864},
    {9, "counter heap max floor -2e3", {COUNTER_MAX, .name = "heap"}, false, true, .limit = -2000},
    {10, "frames floor 600", {.what = FRAME_COUNT}, false, true, .limit = 600},
    {11, "duration allow 1%", {.what = RUN_DURATION}, true, false, IN_PERCENT, 1},
};

static const char *or_none(const char *text) { return text ? text : "(none)"; }

static void assert_reads_as_sample(const void *bytes, size_t size) {
    rule_array rules = {0};
    jd_error error;
    if (!parse_rules(bytes, size, "f", &rules, &error)) fail_msg("%s", error.message);
    assert_int_equal(rules.count, COUNT_OF(meanings));
    for (size_t i = 0; i < rules.count; i++) {
        const rule *found = &rules.items[i];
        const measure *how = &meanings[i].how;
        assert_string_equal(found->text, meanings[i].text);
        assert_int_equal(found->line, meanings[i].line);
        assert_int_equal(found->how.what, how->what);
        assert_int_equal(found->how.millionths, how->millionths);
        assert_int_equal(found->how.hitch, how->hitch);
        assert_string_equal(or_none(found->how.name), or_none(how->name));
        assert_string_equal(or_none(found->how.system), or_none(how->system));
        assert_int_equal(found->is_change, meanings[i].is_change);
        assert_int_equal(found->is_floor, meanings[i].is_floor);
        assert_int_equal(found->scale, meanings[i].scale);
        assert_close(found->limit, meanings[i].limit, 0);
    }
    rules_free(&rules);
}

typedef enum { UTF8, UTF8_MARKED, UTF16_LITTLE, UTF16_BIG, ENCODINGS } encoding;

static void put_unit(jd_buffer *out, uint32_t unit, encoding as) {
    jd_put_fixed(out, as == UTF16_BIG ? __builtin_bswap16((uint16_t)unit) : unit, 2);
}

static jd_buffer save(const char *text, encoding as, const char *line_end) {
    jd_buffer plain = {0}, wide_text = {0};
    if (as != UTF8) jd_put_format(&plain, "\xef\xbb\xbf");
    for (; *text; text++)
        if (*text == '\n') jd_put_format(&plain, "%s", line_end);
        else ARRAY_PUSH(plain, (uint8_t)*text);
    if (as < UTF16_LITTLE) return plain;
    for (size_t at = 0; at < plain.count;) {
        uint32_t c;
        at += jd_utf8_decode((const char *)plain.items + at, plain.count - at, &c);
        if (c > 0xffff) put_unit(&wide_text, 0xd800 + ((c - 0x10000) >> 10), as);
        put_unit(&wide_text, c > 0xffff ? 0xdc00 + (c & 0x3ff) : c, as);
    }
    ARRAY_FREE(plain);
    return wide_text;
}

TEST(a_file_means_the_same_however_it_was_saved) {
    static const char *const line_ends[] = {"\n", "\r\n", "\r", " \xc2\xa0\r\n"};
    for (encoding as = UTF8; as < ENCODINGS; as++)
        for (size_t i = 0; i < COUNT_OF(line_ends); i++) {
            jd_buffer file = save(sample, as, line_ends[i]);
            assert_reads_as_sample(file.items, file.count);
            if (as >= UTF16_LITTLE) assert_reads_as_sample(file.items + 2, file.count - 2);
            ARRAY_FREE(file);
        }
}

static const char *refusal_of(const void *bytes, size_t size) {
    static jd_error error;
    rule_array rules = {0};
    assert_false(parse_rules(bytes, size, "f", &rules, &error));
    rules_free(&rules);
    return error.message;
}

TEST(a_mistake_is_named_with_its_line) {
    static const char *const cases[][2] = {
        {"fram p50 allow 5%",
         "expected frame, frames, hitches, duration, zone, system, counter or memory, not 'fram'"},
        {"frame budget 5ms", "expected a percentile such as p50"},
        {"frame p0 budget 5ms", "not 'p0'"},
        {"frame p101 budget 5ms", "not 'p101'"},
        {"frame pnan budget 5ms", "not 'pnan'"},
        {"frame p50", "expected budget, floor or allow at the end of the line"},
        {"frame p50 budget 16", "expected a time with its unit, such as 16.6ms, not '16'"},
        {"frame p50 budget 16,6ms", "not '16,6ms'"},
        {"frame p50 budget 5%", "not '5%'"},
        {"frame p50 budget -1ms", "not '-1ms'"},
        {"frame p50 budget 1MB", "not '1MB'"},
        {"frame p50 allow 0.05", "expected a change with its unit"},
        {"frame p50 allow -5%", "a time may always fall"},
        {"frame p50 allow +-5%", "not '+-5%'"},
        {"frame p50 allow 5% or so", "not 'or'"},
        {"hitches over 2 budget 1", "expected a time with its unit, such as 33ms, not '2'"},
        {"hitches budget 3ms", "expected a number such as 250, not '3ms'"},
        {"counter heap budget 1e999", "not '1e999'"},
        {"zone", "expected the name of a zone at the end of the line"},
        {"zone find path budget 1ms", "(a name with spaces needs quotes), not 'path'"},
        {"zone \"find path budget 1ms", "a quote is never closed"},
        {"zone caf\xe9 budget 1ms", "this is not UTF-8 text; save the file as UTF-8"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char file[128];
        snprintf(file, sizeof file, "frames floor 1 # caf\xe9\r\n\r\n%s\r\nzone", cases[i][0]);
        const char *message = refusal_of(file, strlen(file));
        assert_memory_equal(message, "f:3: ", 5);
        assert_contains(message, cases[i][1]);
    }
}

TEST(a_file_that_would_check_nothing_or_less_than_it_seems_is_refused) {
    assert_contains(refusal_of(NULL, 0), "f has no rules");
    assert_contains(refusal_of("# frames floor 1\n", 17), "f has no rules");
    assert_contains(refusal_of("fr\0ames", 7), "f:1: this is not UTF-8");

    jd_buffer file = save("frames floor 1\nframes floor 23", UTF16_LITTLE, "\n");
    assert_contains(refusal_of(file.items, file.count - 1), "f:2: this is not UTF-16");
    file.count = 0;
    for (int i = 0; i <= RULE_LIMIT; i++) jd_put_format(&file, "frames floor 1\n");
    assert_contains(refusal_of(file.items, file.count), "f:1001: there may be 1000 rules");
    ARRAY_COVER(file, RULES_SIZE_LIMIT);
    assert_contains(refusal_of(file.items, file.count), "over 1 MB");
    ARRAY_FREE(file);
}

// A rule's text is shown to the user as that rule, so it has to be one.
static void a_mangled_file_is_refused_or_its_rules_read_back(dice *luck) {
    jd_buffer file = save(sample, (encoding)roll(luck, ENCODINGS), "\n");
    for (uint32_t left = 1 + roll(luck, 3); left--;)
        file.items[roll(luck, file.count)] =
            one_in(luck, 2) ? (uint8_t)roll(luck, 256) : file.items[roll(luck, file.count)];
    rule_array rules = {0}, again = {0};
    jd_error error;
    if (!parse_rules(file.items, 1 + roll(luck, file.count), "f", &rules, &error))
        assert_true(error.message[1] == ':' || strstr(error.message, "no rules"));
    for (size_t i = 0; i < rules.count; i++) {
        const rule *one = &rules.items[i];
        assert_true(parse_rules(one->text, strlen(one->text), "f", &again, &error));
        assert_int_equal(again.count, i + 1);
        assert_true(again.items[i].limit == one->limit && isfinite(one->limit));
        assert_int_equal(again.items[i].how.what, one->how.what);
    }
    rules_free(&rules);
    rules_free(&again);
    ARRAY_FREE(file);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_file_means_the_same_however_it_was_saved),
        cmocka_unit_test(a_mistake_is_named_with_its_line),
        cmocka_unit_test(a_file_that_would_check_nothing_or_less_than_it_seems_is_refused),
        PROPERTY(a_mangled_file_is_refused_or_its_rules_read_back, 3000),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
