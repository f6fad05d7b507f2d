// Quantities as people read and type them.
#include "base/units.h"
#include "support/property.h"

TEST(durations_keep_three_digits_across_each_boundary) {
    static const struct {
        double ns;
        const char *text;
    } cases[] = {{0, "0 ns"},         {999.4, "999 ns"},     {999.5, "1.00 us"},
                 {9994, "9.99 us"},   {9996, "10.0 us"},     {99960, "100 us"},
                 {999600, "1.00 ms"}, {16666667, "16.7 ms"}, {3.6e12, "3600 s"}};
    char text[UNIT_TEXT_SIZE];
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(jd_format_duration(text, cases[i].ns), cases[i].text);
}

TEST(counts_sizes_and_decimals_are_formatted) {
    char text[UNIT_TEXT_SIZE];
    assert_string_equal(jd_format_count(text, 999), "999");
    assert_string_equal(jd_format_count(text, 1000), "1,000");
    assert_string_equal(jd_format_count(text, UINT64_MAX), "18,446,744,073,709,551,615");
    assert_string_equal(jd_format_bytes(text, 256 << 20), "256 MB");
    assert_string_equal(jd_format_bytes(text, 1000), "0.98 kB");
    assert_string_equal(jd_format_decimal(text, 0.049, 2), "0.05");
    assert_string_equal(jd_format_decimal(text, 9.999, 2), "10.00");
    assert_string_equal(jd_format_decimal(text, 2e18, 2), "2000000000000000000");
}

TEST(durations_are_parsed_exactly) {
    static const struct {
        const char *text;
        int64_t ns;
    } cases[] = {{"0", 0},
                 {"1500ns", 1500},
                 {"16.6ms", 16600000},
                 {"2 s", 2000000000},
                 {".5us", 500},
                 {"3\xc2\xb5s", 3000},
                 {"1.5min", 90000000000},
                 {"0.9999ns", 0},
                 {"9007199.254740993s", 9007199254740993}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        int64_t ns = -1;
        assert_true(jd_parse_duration(cases[i].text, &ns));
        assert_int_equal(ns, cases[i].ns);
    }
}

TEST(what_is_no_duration_is_refused) {
    static const char *const cases[] = {
        "", "5", "ms", ".s", "-1s", "1e3s", "1.2.s", "1ms ", "9999999h", "99999999999999999999ns"};
    int64_t ns;
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        if (jd_parse_duration(cases[i], &ns)) fail_msg("'%s' was accepted", cases[i]);
}

TEST(counts_are_digits_alone_up_to_a_bound) {
    uint64_t count;
    assert_true(jd_parse_count("18446744073709551615", UINT64_MAX, &count) && count == UINT64_MAX);
    assert_false(jd_parse_count("18446744073709551616", UINT64_MAX, &count));
    assert_false(jd_parse_count("7", 6, &count));
    assert_false(jd_parse_count("", 9, &count));
    assert_false(jd_parse_count("+1", 9, &count));
    assert_false(jd_parse_count("1 ", 9, &count));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(durations_keep_three_digits_across_each_boundary),
        cmocka_unit_test(counts_sizes_and_decimals_are_formatted),
        cmocka_unit_test(durations_are_parsed_exactly),
        cmocka_unit_test(what_is_no_duration_is_refused),
        cmocka_unit_test(counts_are_digits_alone_up_to_a_bound),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
