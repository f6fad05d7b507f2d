// Command lines, and what is said about bad ones.
#include <stdio.h>

#include "base/flags.h"
#include "support/page.h"
#include "support/property.h"

typedef struct {
    bool quiet;
    const char *output;
    text_list threads, base;
    int by;
    optional_number depth, from;
} settings;

static const flag flags[] = {
    {"--quiet", FLAG_SWITCH, offsetof(settings, quiet), NULL, .help = "say less"},
    {"--output", FLAG_TEXT, offsetof(settings, output), "FILE", .help = "where to", .alias = "-o"},
    {"--thread", FLAG_TEXTS, offsetof(settings, threads), "NAME", .help = "whose", .alias = "-t"},
    {"--base", FLAG_WORDS, offsetof(settings, base), "FILE...", .help = "which"},
    {"--by", FLAG_CHOICE, offsetof(settings, by), "zone|path|hierarchy", .help = "what a row is"},
    {"--depth", FLAG_COUNT, offsetof(settings, depth), "N", .help = "how deep"},
    {"--from", FLAG_DURATION, offsetof(settings, from), "TIME", .help = "since when"},
    {0},
};

typedef struct {
    char text[512], *words[80];
    int count;
    settings set;
    jd_error error;
} parsed;

static void parse(parsed *out, const char *line, bool first_word_ends_flags) {
    *out = (parsed){0};
    snprintf(out->text, sizeof out->text, "%s", line);
    for (char *word = strtok(out->text, " "); word; word = strtok(NULL, " "))
        out->words[out->count++] = word;
    out->count = jd_parse_flags((flag_group[]){{flags, &out->set}, {0}}, out->words, out->count,
                                first_word_ends_flags, &out->error);
}

TEST(flags_are_taken_out_and_other_words_keep_their_order) {
    parsed line;
    parse(&line, "a --by=path -o --odd - --thread x -t y=z --depth 0 --from 2ms -- --quiet", false);
    assert_int_equal(line.count, 3);
    assert_string_equal(line.words[0], "a");
    assert_string_equal(line.words[1], "-");
    assert_string_equal(line.words[2], "--quiet");
    assert_false(line.set.quiet);
    assert_int_equal(line.set.by, 1);
    assert_string_equal(line.set.output, "--odd");
    assert_int_equal(line.set.threads.count, 2);
    assert_string_equal(line.set.threads.items[1], "y=z");
    assert_true(line.set.depth.given && line.set.depth.value == 0);
    assert_int_equal(line.set.from.value, 2000000);
}

TEST(a_value_that_is_named_like_a_flag_follows_an_equals_sign) {
    parsed line;
    parse(&line, "--output=--quiet --thread=--", false);
    assert_int_equal(line.count, 0);
    assert_string_equal(line.set.output, "--quiet");
    assert_string_equal(line.set.threads.items[0], "--");
}

TEST(a_flag_of_words_takes_them_up_to_the_next_flag) {
    parsed line;
    parse(&line, "a --base b - --quiet c --base=d e -- f", false);
    assert_int_equal(line.count, 3);
    assert_string_equal(line.words[1], "c");
    assert_int_equal(line.set.base.count, 4);
    assert_string_equal(line.set.base.items[1], "-");
    assert_string_equal(line.set.base.items[3], "e");
}

TEST(a_program_keeps_its_own_flags) {
    parsed line;
    parse(&line, "--quiet game --depth -- x", true);
    assert_int_equal(line.count, 4);
    assert_true(line.set.quiet && !line.set.depth.given);
}

TEST(a_mistake_is_named_along_with_the_way_out) {
    static const char *const cases[][2] = {
        {"--dept 3", "unknown option '--dept'; did you mean --depth?"},
        {"--dept=300", "unknown option '--dept'; did you mean --depth?"},
        {"--frobnicate", "unknown option '--frobnicate'"},
        {"-o", "-o needs a value: FILE"},
        {"--base --quiet", "--base needs a value: FILE..."},
        {"--depth -- game", "--depth needs a value: N"},
        {"-o -- game", "-o needs a value: FILE"},
        {"-o --quiet", "-o needs a value: FILE"},
        {"--thread --by=path", "--thread needs a value: NAME"},
        {"-b", "unknown option '-b'"},
        {"--quiet=yes", "--quiet takes no value"},
        {"--by pat", "--by takes zone|path|hierarchy, not 'pat'; did you mean path?"},
        {"--depth -1", "--depth takes a whole number, not '-1'"},
        {"--from 5", "--from takes a time with a unit, such as 1500ns, 16.6ms or 2s, not '5'"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        parsed line;
        parse(&line, cases[i][0], false);
        assert_int_equal(line.count, -1);
        assert_string_equal(line.error.message, cases[i][1]);
    }
}

TEST(a_list_has_a_limit) {
    parsed line;
    for (int i = 0; i <= TEXT_LIST_LIMIT; i++) jd_print(page(), "-t=x ");
    parse(&line, turn_page(), false);
    assert_int_equal(line.count, -1);
    assert_contains(line.error.message, "64 times at most");
}

TEST(help_lines_up_and_a_long_flag_gets_its_own_line) {
    jd_print_flags(page(), flags);
    const char *help = turn_page();
    assert_contains(help, "\n  -o, --output FILE     where to\n");
    assert_contains(help, "\n  --by zone|path|hierarchy\n                        what a row is\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(flags_are_taken_out_and_other_words_keep_their_order),
        cmocka_unit_test(a_value_that_is_named_like_a_flag_follows_an_equals_sign),
        cmocka_unit_test(a_flag_of_words_takes_them_up_to_the_next_flag),
        cmocka_unit_test(a_program_keeps_its_own_flags),
        cmocka_unit_test(a_mistake_is_named_along_with_the_way_out),
        cmocka_unit_test(a_list_has_a_limit),
        cmocka_unit_test(help_lines_up_and_a_long_flag_gets_its_own_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
