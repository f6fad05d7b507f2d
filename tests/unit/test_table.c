// One table, as text, JSON and CSV.
#include <math.h>

#include "base/sink.h"
#include "support/page.h"
#include "support/property.h"

static table_cell sample_cell(void *context, size_t row, size_t column) {
    (void)context;
    static const char *const path[] = {"a,b", "c"};
    static const table_cell cells[][4] = {
        {{CELL_TEXT, .text = "update_all_the_things"},
         {CELL_COUNT, .integer = 1234},
         {CELL_DURATION, .integer = 16666667},
         {CELL_PATH, .names = path, .name_count = 2}},
        {{CELL_TEXT, .text = "物理演算の更新処理", .indent = 2},
         {CELL_COUNT, .integer = 7},
         {.type = CELL_NULL},
         {CELL_PATH, .names = path + 1, .name_count = 1}},
    };
    return cells[row][column];
}

static const table_column columns[] = {
    {"name", "zone"}, {"count", "calls"}, {"total_ns", "total"}, {"path", NULL}};
static const table sample = {columns, COUNT_OF(columns), 2, sample_cell, NULL};

TEST(columns_line_up_with_wide_characters) {
    jd_table_text(page(), &sample, (table_layout){0});
    assert_string_equal(turn_page(), "zone                   calls    total\n"
                                     "update_all_the_things  1,234  16.7 ms\n"
                                     "  物理演算の更新処理       7        -\n");
}

TEST(text_gives_way_to_fit_the_width_and_numbers_do_not) {
    jd_table_text(page(), &sample, (table_layout){.width = 30});
    assert_string_equal(turn_page(), "zone            calls    total\n"
                                     "update_all_th…  1,234  16.7 ms\n"
                                     "  物理演算の…       7        -\n");
    jd_table_text(page(), &sample, (table_layout){.width = 1});
    assert_contains(turn_page(), "update_all_…  1,234  16.7 ms\n");
}

TEST(every_line_is_as_wide_as_the_label_width_makes_it) {
    for (size_t label_width = 1; label_width < 30; label_width++) {
        jd_table_text(page(), &sample, (table_layout){.width = 20, .label_width = label_width});
        char text[512];
        strcpy(text, turn_page()); // NOLINT: there is room
        size_t lines = 0;
        for (char *line = strtok(text, "\n"); line; line = strtok(NULL, "\n"), lines++)
            assert_int_equal(jd_plain_width(line), label_width + 16);
        assert_int_equal(lines, 3);
    }
}

TEST(blocks_have_a_line_for_each_column) {
    jd_table_blocks(page(), &sample);
    assert_string_equal(turn_page(), "update_all_the_things\n  calls  1,234\n  total  16.7 ms\n\n"
                                     "  物理演算の更新処理\n    calls  7\n    total  -\n");
}

TEST(machines_get_plain_numbers) {
    jd_put_table(&(jd_sink){page(), .format = FORMAT_JSON}, NULL, &sample);
    assert_string_equal(turn_page(), "[\n  {\"name\": \"update_all_the_things\", \"count\": 1234, "
                                     "\"total_ns\": 16666667, \"path\": [\"a,b\", \"c\"]},\n"
                                     "  {\"name\": \"物理演算の更新処理\", \"count\": 7, "
                                     "\"total_ns\": null, \"path\": [\"c\"]}\n]\n");
    jd_put_table(&(jd_sink){page(), .format = FORMAT_CSV}, NULL, &sample);
    assert_string_equal(turn_page(), "name,count,total_ns,path\n"
                                     "update_all_the_things,1234,16666667,\"a,b::c\"\n"
                                     "物理演算の更新処理,7,,c\n");
}

static void put_document(output_format format) {
    jd_sink out = {page(), .format = format};
    jd_put_words(&out, "%d of ", 1);
    jd_put_name(&out, "a\033b");
    jd_put_words(&out, "\n");
    jd_begin_object(&out, NULL);
    jd_put_value(&out, "most", jd_number_cell(CELL_UNSIGNED, UINT64_MAX));
    jd_begin_list(&out, "none");
    jd_end(&out);
    jd_begin_object(&out, "inner");
    jd_begin_list(&out, "reals");
    jd_put_value(&out, NULL, (table_cell){CELL_REAL, .real = -INFINITY});
    jd_put_value(&out, NULL, (table_cell){CELL_REAL, .real = NAN});
    jd_end(&out);
    jd_end(&out);
    jd_put_value(&out, "a\"key", jd_text_cell("\n"));
    jd_end(&out);
}

TEST(each_format_takes_its_part_of_a_document) {
    put_document(FORMAT_JSON);
    assert_string_equal(turn_page(), "{\"most\": 18446744073709551615, \"none\": [], \"inner\": "
                                     "{\"reals\": [-1e999, null]}, \"a\\\"key\": \"\\u000a\"}\n");
    put_document(FORMAT_TEXT);
    assert_string_equal(turn_page(), "1 of a\\x1bb\n");
    put_document(FORMAT_CSV);
    assert_string_equal(turn_page(), "");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(columns_line_up_with_wide_characters),
        cmocka_unit_test(text_gives_way_to_fit_the_width_and_numbers_do_not),
        cmocka_unit_test(every_line_is_as_wide_as_the_label_width_makes_it),
        cmocka_unit_test(blocks_have_a_line_for_each_column),
        cmocka_unit_test(machines_get_plain_numbers),
        cmocka_unit_test(each_format_takes_its_part_of_a_document),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
