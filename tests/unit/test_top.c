// The selection of the first few, against sorting everything.
#include "base/top.h"
#include "support/property.h"

static int ascending(const void *a, const void *b) {
    return ORDER(*(const uint32_t *)a, *(const uint32_t *)b);
}

static void the_top_is_the_start_of_the_sorted_whole(dice *luck) {
    ARRAY(uint32_t) all = {0}, top = {0};
    size_t most = roll(luck, 20);
    for (uint32_t i = roll(luck, 100); i > 0; i--) {
        ARRAY_PUSH(all, roll(luck, 50));
        TOP_OFFER(top, most, ascending, ARRAY_LAST(all));
    }
    ARRAY_SORT(all, ascending);
    ARRAY_SORT(top, ascending);
    assert_int_equal(top.count, LESSER(most, all.count));
    for (size_t i = 0; i < top.count && i < all.count; i++)
        assert_int_equal(top.items[i], all.items[i]);
    ARRAY_FREE(all);
    ARRAY_FREE(top);
}

int main(void) {
    const struct CMUnitTest tests[] = {PROPERTY(the_top_is_the_start_of_the_sorted_whole, 300)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
