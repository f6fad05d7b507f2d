// The parts of an import, and what holds for any input.
#include <inttypes.h>
#include <stdio.h>

#include "formats/import/draft/sorter.h"
#include "formats/text.h"
#include "support/digest.h"
#include "support/foreign.h"

// ---- Numbers

static int64_t as_ns(const char *microseconds) {
    int64_t ns = 0;
    assert_true(text_to_scaled(text_of(microseconds), 3, &ns));
    return ns;
}

TEST(times_are_read_exactly_and_rounded_away_from_zero) {
    assert_int_equal(as_ns("1798200000123456.047"), INT64_C(1798200000123456047));
    assert_int_equal(as_ns("1798200000123456.04750001"), INT64_C(1798200000123456048));
    assert_int_equal(as_ns("1.7982000001234560474E+15"), INT64_C(1798200000123456047));
    assert_int_equal(as_ns("0.0005"), 1);
    assert_int_equal(as_ns("-0.0005"), -1);
    assert_int_equal(as_ns("0.00049999999999999999999999"), 0);
    assert_int_equal(as_ns("+.5"), 500);
    assert_int_equal(as_ns("5."), 5000);
    assert_int_equal(as_ns("1e-999999999"), 0);
    assert_int_equal(as_ns("0e999999999"), 0);
    static const char *const refused[] = {"",    "-",    ".",   "1e",   "1e--1",      "1.2.3",
                                          "1,5", "0x10", "nan", "5e15", "1e999999999"};
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        assert_false(text_to_scaled(text_of(refused[i]), 3, &(int64_t){0}));
}

static void doubles_are_read_as_strtod_does(dice *luck) {
    for (int round = 0; round < 200; round++) {
        char text[64];
        snprintf(text, sizeof text, one_in(luck, 2) ? "%.*f" : "%.*e", (int)roll(luck, 19),
                 (double)(int64_t)roll_bits(luck) / (double)(1 + roll_magnitude(luck, 62)));
        double value = 0, expected = strtod(text, NULL);
        assert_true(text_to_double(text_of(text), &value));
        assert_memory_equal(&value, &expected, sizeof value);
    }
}

// ---- Sorting

static void the_sorter_gives_every_record_in_order(dice *luck) {
    sorter *sorting = sorter_create(one_in(luck, 4) ? 0 : 100 + (size_t)roll_magnitude(luck, 16));
    size_t count = roll(luck, 2000);
    bool is_nearly_sorted = one_in(luck, 2);
    uint8_t filler[3000];
    for (size_t i = 0; i < count; i++) {
        sort_key key = {is_nearly_sorted ? (int64_t)(i + roll(luck, 9))
                                         : (int64_t)(roll_bits(luck) >> 62 << 62),
                        (int64_t)roll_bits(luck), (int64_t)i};
        size_t size = i % 97 ? i % 7 : i;
        sorter_add(sorting, key, view_of(&key, sizeof key),
                   view_of(memset(filler, (int)i, size), size));
    }
    bool *seen = jd_alloc(count, sizeof *seen);
    sort_key key, before = {INT64_MIN, INT64_MIN, 0};
    for (text_view record; sorter_next(sorting, &key, &record); before = key, count--) {
        assert_true(before.first != key.first ? before.first < key.first
                                              : before.second <= key.second);
        size_t i = (size_t)key.third, size = i % 97 ? i % 7 : i;
        assert_int_equal(record.size, sizeof key + size);
        assert_memory_equal(record.at, &key, sizeof key);
        assert_memory_equal(record.at + sizeof key, memset(filler, (int)i, size), size);
        assert_false(seen[i]);
        seen[i] = true;
    }
    assert_int_equal(count, 0);
    assert_int_equal(sorter_close(sorting), 0);
    free(seen);
}

// ---- Whole files

static line_list contents_of(jd_buffer *text, size_t sort_memory) {
    trace *file = must_import(text, sort_memory);
    assert_true(trace_get_facts(file).complete);
    assert_false(is_diagnosed(file, "surplus_end") || is_diagnosed(file, "unmatched_flow"));
    line_list lines = list_contents(file, true);
    trace_close(file);
    ARRAY_FREE(*text);
    return lines;
}

static void order_and_memory_change_nothing(dice *luck) {
    jd_buffer sorted = random_json(*luck, false), shuffled = random_json(*luck, true);
    assert_same_lines(contents_of(&shuffled, 300 + roll(luck, 3000)), contents_of(&sorted, 0));
}

// The source reads 256 KiB at a time, and the padding puts each byte of the text at that edge.
TEST(the_edge_of_the_window_may_fall_anywhere) {
    enum { WINDOW = 256 << 10 };
    static const char text[] =
        "\"k\":[1,\"]\"],/*c*/"
        "\"traceEvents\":[{\"name\":\"D:\\g\\\",\"ph\":\"X\",\"ts\":1.5,\"dur\":22},"
        "null,{\"name\":\"a \"b\" "
        "\\ud83d\\ude00\",\"ph\":\"X\",\"ts\":2,\"dur\":3,\"args\":{\"n\":10}}],"
        "\"systemTraceEvents\":\"a-1 [0] 0.1: 0: I|1|\\u00e4\\n\"}";
    jd_buffer whole = {0};
    for (size_t at = 0; at < sizeof text; at++) {
        jd_put_format(&whole, "{%s", text);
        line_list expected = contents_of(&whole, 0);
        assert_int_equal(expected.count, 7);
        ARRAY_COVER(whole, WINDOW - at - 1);
        memset(whole.items, ' ', whole.count);
        whole.items[0] = '{';
        jd_put_format(&whole, "%s", text);
        assert_same_lines(contents_of(&whole, 0), expected);
    }
}

static void a_cut_file_keeps_what_came_before(dice *luck) {
    jd_buffer text = random_json(*luck, false);
    text.count = 20 + roll(luck, text.count - 22);
    ARRAY_PUSH(text, 0);
    size_t whole = 0;
    for (const char *line = (const char *)text.items; (line = strstr(line, "\n{\"ph\":\"X\""));
         line++) {
        int depth = 0;
        const char *at = line + 1;
        do depth += (*at == '{') - (*at == '}');
        while (depth && *++at);
        whole += !depth;
    }
    text.count--;
    trace *file = must_import(&text, 0);
    assert_false(trace_get_facts(file).complete);
    assert_true(is_diagnosed(file, "cut_short") && !is_diagnosed(file, "damaged"));
    line_list lines = list_contents(file, true);
    size_t zones = 0;
    for (size_t i = 0; i < lines.count; i++) {
        zones += strncmp(lines.items[i], "[thread", 7) == 0 && strstr(lines.items[i], "] zone ");
        free(lines.items[i]);
    }
    size_t begins = 0;
    for (const char *line = (const char *)text.items; (line = strstr(line, "\n{\"ph\":\"B\""));
         line++)
        begins++;
    assert_in_range(zones - whole, GREATER(begins, 1) - 1, begins);
    ARRAY_FREE(lines);
    ARRAY_FREE(text);
    trace_close(file);
}

static jd_buffer sample_of_some_format(dice *luck) {
    static const char kernel[] =
        "# tracer: nop\n"
        " app-12 (  10) [001] ...1 5.000100: tracing_mark_write: B|10|H:draw|M62\n"
        " app-12 (  10) [001] ...1 5.000200: tracing_mark_write: S|10|load|7\n"
        " app-12 (  10) [001] ...1 5.000250: tracing_mark_write: C|10|queue|3\n"
        " app-12 [001] 5.000300: sched_switch: app:12 [120] S ==> io:13 [120]\n"
        " io-13 [001] d..3 5.000400: gpu_frequency: gpu_freq=260000Khz gpu_id=0\n"
        " io-13 [001] d..3 5.000500: clock_set_rate: gfx3d_clk state=100 cpu_id=0\n"
        " app-12 (  10) [000] ...1 5.000600: tracing_mark_write: E\n";
    static const char *const names[] = {"a.json", "a.json.gz", "a.pftrace", "a.pftrace"};
    jd_buffer text = {0};
    if (one_in(luck, 4)) {
        jd_put_format(&text, "%s", kernel);
        return text;
    }
    text = random_json(*luck, false);
    trace *file = must_import(&text, 0);
    ARRAY_FREE(text);
    text = export_as(file, names[roll(luck, COUNT_OF(names))]);
    trace_close(file);
    return text;
}

// Whatever is taken has to be a sound file, which can be exported again.
static void any_damage_is_mended_or_refused(dice *luck) {
    static const char telling[] = "{}[]\",:\\-.09eE\n|\x80\xff";
    jd_buffer text = sample_of_some_format(luck);
    for (int round = 0; round < 6; round++) {
        for (uint32_t left = 1 + roll(luck, 6); left > 0; left--) {
            size_t at = roll(luck, text.count), from = roll(luck, text.count);
            size_t size = roll(luck, LESSER(40, text.count - GREATER(at, from)));
            if (one_in(luck, 3)) text.items[at] = (uint8_t)telling[roll(luck, sizeof telling)];
            else if (one_in(luck, 2)) text.items[at] = (uint8_t)roll(luck, 256);
            else memmove(text.items + at, text.items + from, size);
        }
        jd_error error;
        trace *file = try_import(&text, 0, &error);
        if (!file) {
            assert_contains(error.message, "byte");
            continue;
        }
        jd_buffer again = export_as(file, one_in(luck, 2) ? "a.json" : "a.pftrace");
        diagnostic_array found = {0};
        size_t recorded = trace_diagnostics(file, &found);
        assert_int_equal(recorded, found.count);
        ARRAY_FREE(found);
        ARRAY_FREE(again);
        trace_close(file);
    }
    ARRAY_FREE(text);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(times_are_read_exactly_and_rounded_away_from_zero),
        PROPERTY(doubles_are_read_as_strtod_does, 20),
        PROPERTY(the_sorter_gives_every_record_in_order, 40),
        PROPERTY(order_and_memory_change_nothing, 40),
        cmocka_unit_test(the_edge_of_the_window_may_fall_anywhere),
        PROPERTY(a_cut_file_keeps_what_came_before, 40),
        PROPERTY(any_damage_is_mended_or_refused, 40),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
