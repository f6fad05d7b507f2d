// Hitches and their causes, on random traces.
#include "analysis/explain/inquiry.h"
#include "analysis/frames.h"
#include "support/random_trace.h"

static int by_value(const void *a, const void *b) {
    return ORDER(*(const int64_t *)a, *(const int64_t *)b);
}

static int64_t naive_median(int64_t *values, size_t count) {
    jd_sort(values, count, sizeof *values, by_value);
    return count % 2 ? values[count / 2] : (values[count / 2 - 1] + values[count / 2]) / 2;
}

static bool is_naively_common(const known_track *frames, size_t number, int64_t excess) {
    const known_zone *all = frames->zones.items;
    size_t count = LESSER(frames->zones.count, 201), jumps = 0;
    size_t first = LESSER(number > 100 ? number - 100 : 0, frames->zones.count - count);
    for (size_t i = first + 1; i < first + count; i++) {
        int64_t jump =
            (all[i].is.end - all[i].is.start) - (all[i - 1].is.end - all[i - 1].is.start);
        if (i != number && jump >= excess / 3) jumps++;
    }
    return jumps > 2 && jumps > count / 7;
}

static bool is_naively_glaring(int64_t excess, int64_t typical, int64_t scatter) {
    return excess >= 10 * scatter &&
           (excess >= 6500000 || (typical >= 2000000 && 4 * excess >= 3 * typical));
}

// The median of so many frames around one, and the deviations that half and three fifths of them
// keep within. False if there are none.
static bool find_naive_level(const known_track *frames, size_t number, size_t others,
                             int64_t *typical, int64_t *scatter, int64_t *third_fifth) {
    const known_zone *all = frames->zones.items;
    size_t first = number > others / 2 ? number - others / 2 : 0, count = 0;
    while (first && first + others >= frames->zones.count) first--;
    int64_t lengths[200];
    for (size_t i = first; i < frames->zones.count && count < others; i++)
        if (i != number) lengths[count++] = all[i].is.end - all[i].is.start;
    if (!count) return false;
    *typical = naive_median(lengths, count);
    for (size_t i = 0; i < count; i++) lengths[i] = llabs(lengths[i] - *typical);
    *scatter = naive_median(lengths, count);
    *third_fifth = lengths[(3 * count + 4) / 5 - 1];
    return true;
}

// The rule of docs/reference/explain.md, for one frame.
static rated_frame naive_rating(const known_track *frames, size_t number) {
    const known_zone *all = frames->zones.items;
    int64_t length = all[number].is.end - all[number].is.start, typical, scatter, third_fifth;
    if (!find_naive_level(frames, number, NEIGHBOURS, &typical, &scatter, &third_fifth))
        return (rated_frame){.typical = length};
    int64_t excess = length - typical;
    bool is_noticeable =
        (excess >= typical && excess >= 500000) || (excess >= typical / 5 && excess >= 1000000);
    bool is_glaring = is_naively_glaring(excess, typical, third_fifth);
    bool is_hitch = is_noticeable && excess >= 5 * scatter &&
                    (is_glaring || !is_naively_common(frames, number, excess));
    int64_t wider;
    if (!is_hitch && find_naive_level(frames, number, 200, &wider, &scatter, &third_fifth) &&
        4 * (length - wider) >= 3 * wider && is_naively_glaring(length - wider, wider, scatter) &&
        !is_naively_common(frames, number, length - wider))
        return (rated_frame){.typical = wider, .is_hitch = true};
    return (rated_frame){.typical = typical, .is_hitch = is_hitch};
}

static void hitches_are_those_of_the_rule(dice *luck) {
    random_trace *known = random_trace_make(luck, (trace_recipe){.steps = 3000});
    const known_track *frames = &known->tracks.items[known->frames];
    time_range range = one_in(luck, 2) ? ALL_TIME : random_range(known, luck);
    hitch_survey survey = find_hitches(&known->asking, known->frames, range);
    size_t hitches = 0, in_range = 0;
    for (size_t i = 0; i < frames->zones.count; i++) {
        const trace_zone *frame = &frames->zones.items[i].is;
        if (!jd_overlaps(range, frame->start, frame->end)) continue;
        in_range++;
        rated_frame expected = naive_rating(frames, i);
        neighbourhood around;
        assert_true(find_neighbourhood(&known->asking, known->frames, i, &around));
        assert_int_equal(around.frame.typical, expected.typical);
        assert_int_equal(around.frame.is_hitch, expected.is_hitch);
        if (!expected.is_hitch) continue;
        assert_true(hitches < survey.hitches.count);
        assert_int_equal(survey.hitches.items[hitches].number, i);
        assert_int_equal(survey.hitches.items[hitches++].typical, expected.typical);
    }
    assert_int_equal(survey.hitches.count, hitches);
    assert_int_equal(survey.frames, in_range);
    ARRAY_FREE(survey.hitches);
    random_trace_free(known);
}

// The ranking comes from the fold and the evidence from stretches, so the two have to agree.
static void stretches_add_up_to_the_fold(dice *luck) {
    random_trace *known = random_trace_make(luck, (trace_recipe){.steps = 1500, .modest = true});
    inquiry self = {.asking = &known->asking, .catalog = trace_catalog(known->file)};
    self.thread = known->threads.items[roll(luck, known->threads.count)];
    time_range range = random_range(known, luck);
    range = (time_range){GREATER(range.from, 0), LESSER(range.to, known->duration)};
    self.around.frame.time = range = range.from < range.to ? range : (time_range){0, 1};
    contrast compared = compare_with_neighbours(&self, &(track_list){&self.thread, 1, 1});
    for (uint32_t path = 0; path < LESSER(compared.rows.count, 20); path++) {
        stretch_array own = stretches_of_path(&self, self.thread, range, &compared.paths, path);
        assert_int_equal(overlap_with(&own, range), compared.rows.items[path].usage.self);
        ARRAY_FREE(own);
    }
    contrast_free(&compared);
    jd_map_free(&self.namesakes);
    random_trace_free(known);
}

static void count_line(void *lines, const char *line) { *(size_t *)lines += *line != 0; }

static void any_trace_gets_an_ordered_answer(dice *luck) {
    random_trace *known = random_trace_make(luck, (trace_recipe){.steps = 1000});
    explanations found = explain_hitches(&known->asking, known->frames, ALL_TIME, 4);
    assert_int_equal(found.answers.count > 0, frame_count(known->file, known->frames) > 0);
    for (size_t i = 0; i < found.answers.count; i++) {
        const explanation *answer = &found.answers.items[i];
        int64_t most = length_of_range(answer->frame.time);
        assert_true(!i || most <= length_of_range(answer[-1].frame.time));
        assert_true(answer->group <= i &&
                    found.answers.items[answer->group].group == answer->group);
        for (size_t k = 0; k < answer->causes.count; k++) {
            assert_in_range(answer->causes.items[k].excess, 1, most);
            most = answer->causes.items[k].excess;
        }
    }
    for (output_format format = FORMAT_TEXT; format <= FORMAT_CSV; format++) {
        size_t lines = 0;
        jd_printer out = {.on_line = count_line, .context = &lines};
        jd_sink sink = {&out, format, .width = roll(luck, 80)};
        put_explanations(&sink, trace_catalog(known->file), &found);
        assert_true(lines > 0);
        jd_printer_free(&out);
    }
    explanations_free(&found);
    random_trace_free(known);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        PROPERTY(hitches_are_those_of_the_rule, 25),
        PROPERTY(stretches_add_up_to_the_fold, 40),
        PROPERTY(any_trace_gets_an_ordered_answer, 30),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
