// Text from a trace stays text: valid UTF-8, and harmless in a terminal, JSON and a spreadsheet.
#include "base/utf8.h"
#include "support/page.h"
#include "support/property.h"

#define BAD "\xef\xbf\xbd"

TEST(invalid_bytes_are_mended_one_by_one) {
    static const char *const cases[][2] = {
        {"aé漢🎮", "aé漢🎮"},
        {"\xc0\xaf", BAD BAD},                 // overlong
        {"\xed\xa0\x80", BAD BAD BAD},         // a surrogate
        {"\xf4\x90\x80\x80", BAD BAD BAD BAD}, // past U+10FFFF
        {"\xe6\xbcx", BAD BAD "x"},
        {"x\xe6\xbc", "x" BAD BAD},
    };
    char mended[32];
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_int_equal(jd_utf8_mend(mended, cases[i][0], strlen(cases[i][0])),
                         strlen(cases[i][1]));
        assert_string_equal(mended, cases[i][1]);
    }
    jd_utf8_mend(mended, "a\0b", 3);
    assert_string_equal(mended, "a" BAD "b");
}

TEST(control_characters_are_spelt_out_for_a_terminal) {
    static const char text[] = "a\x1b[2J\n\xc2\x9b\xe2\x80\xa8\xff";
    jd_print_plain(page(), text);
    assert_string_equal(turn_page(), "a\\x1b[2J\\x0a\\x9b\\u2028" BAD);
    assert_int_equal(jd_plain_width(text), 23);
}

TEST(wide_characters_take_two_cells_and_marks_none) {
    assert_int_equal(jd_plain_width("漢字"), 4);
    assert_int_equal(jd_plain_width("🎮"), 2);
    assert_int_equal(jd_plain_width("e\xcc\x81"), 1);
}

TEST(text_is_cut_between_characters) {
    assert_int_equal(jd_print_fitted(page(), "漢字漢字", 6, false), 5);
    assert_string_equal(turn_page(), "漢字…");
    assert_int_equal(jd_print_fitted(page(), "a::b::c", 5, true), 5);
    assert_string_equal(turn_page(), "…b::c");
}

static void fitted_text_takes_the_cells_that_it_claims(dice *luck) {
    static const char *const pieces[] = {"a", "漢", "\xcc\x81", "\t", "\xff", "🎮", "\xe6"};
    char text[64] = "";
    for (uint32_t left = roll(luck, 12); left > 0; left--)
        strcat(text, pieces[roll(luck, COUNT_OF(pieces))]); // NOLINT: there is room
    for (size_t width = 0; width < 20; width++) {
        size_t cells = jd_print_fitted(page(), text, width, one_in(luck, 2));
        assert_int_equal(jd_plain_width(turn_page()), cells);
        assert_true(cells <= width && cells + 4 > LESSER(width, jd_plain_width(text)));
    }
}

TEST(json_strings_and_numbers_are_valid) {
    jd_print_json(page(), "\"\\\n\xe2\x80\xa8\xff é");
    assert_string_equal(turn_page(), "\"\\\"\\\\\\u000a\\u2028" BAD " é\"");
    static const double numbers[] = {0.1, 0.1 + 0.2, -1e300, NAN, INFINITY};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        jd_print_number(page(), numbers[i]);
        jd_print(page(), " ");
    }
    assert_string_equal(turn_page(), "0.1 0.30000000000000004 -1e+300 null null ");
}

TEST(csv_fields_are_quoted_and_are_never_formulas) {
    static const char *const cases[][2] = {
        {"", ""},
        {"a b", "a b"},
        {"a,b", "\"a,b\""},
        {"a\"b", "\"a\"\"b\""},
        {"a\nb", "\"a\nb\""},
        {"=1+1", "'=1+1"},
        {" =1+1", "' =1+1"},
        {"  \t-2+3", "\"'  \t-2+3\""},
        {"\r@a", "\"'\r@a\""},
        {"\n+a", "\"'\n+a\""},
        {"\u00a0\u3000\ufeff=a", "'\u00a0\u3000\ufeff=a"},
        {"\uff1da", "'\uff1da"},
        {"a;=1+1", "\"a;=1+1\""},
        {" a=1", " a=1"},
        {"  ", "  "},
        {"@a,b", "\"'@a,b\""},
        {"\x1b[2J", "\\x1b[2J"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        jd_print_csv(page(), cases[i][0]);
        assert_string_equal(turn_page(), cases[i][1]);
    }
}

static void note_length(void *lengths, const char *line) {
    *(size_t *)lengths = *(size_t *)lengths * 1000 + strlen(line);
}

TEST(lines_of_any_length_are_handed_on_whole) {
    size_t lengths = 0;
    jd_printer out = {.on_line = note_length, .context = &lengths};
    jd_print(&out, "ab");
    jd_print(&out, "c\n%900s\n\nunfinished", "");
    assert_int_equal(lengths, 3900000);
    jd_printer_free(&out);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(invalid_bytes_are_mended_one_by_one),
        cmocka_unit_test(control_characters_are_spelt_out_for_a_terminal),
        cmocka_unit_test(wide_characters_take_two_cells_and_marks_none),
        cmocka_unit_test(text_is_cut_between_characters),
        PROPERTY(fitted_text_takes_the_cells_that_it_claims, 200),
        cmocka_unit_test(json_strings_and_numbers_are_valid),
        cmocka_unit_test(csv_fields_are_quoted_and_are_never_formulas),
        cmocka_unit_test(lines_of_any_length_are_handed_on_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
