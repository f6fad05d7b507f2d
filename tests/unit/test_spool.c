#include <stdlib.h>

#include "record/remote/spool.h"
#include "support/property.h"

static uint8_t byte_at(uint64_t position) { return (uint8_t)(position % 251); }

static void take_some(dice *luck, spool *queue, uint64_t *taken) {
    jd_reader front = spool_peek(queue);
    assert_true(jd_left(&front) >= LESSER(spool_size(queue), SPOOL_PIECE));
    size_t size = one_in(luck, 2) ? jd_left(&front) : roll(luck, jd_left(&front) + 1), sound = 0;
    while (sound < size && front.at[sound] == byte_at(*taken + sound)) sound++;
    assert_int_equal(sound, size);
    spool_take(queue, size);
    *taken += size;
}

// Returns the most that was waiting.
static uint64_t pass_bytes(dice *luck) {
    static uint8_t pattern[SPOOL_PIECE + 251];
    for (size_t i = 0; i < sizeof pattern; i++) pattern[i] = byte_at(i);
    spool queue = {0};
    uint64_t added = 0, taken = 0, most = 0;
    for (int burst = 0; burst < 4; burst++) {
        for (int pieces = 60; pieces && spool_has_room(&queue); pieces--) {
            size_t size = one_in(luck, 2) ? SPOOL_PIECE : 1 + roll(luck, SPOOL_PIECE);
            spool_add(&queue, pattern + added % 251, size);
            added += size;
        }
        assert_int_equal(spool_size(&queue), added - taken);
        most = GREATER(most, added - taken);
        for (uint32_t turns = roll(luck, 80); turns; turns--) take_some(luck, &queue, &taken);
    }
    while (spool_size(&queue)) take_some(luck, &queue, &taken);
    assert_int_equal(taken, added);
    spool_free(&queue);
    return most;
}

static void bytes_come_out_as_they_went_in(dice *luck) { assert_true(pass_bytes(luck) > 8 << 20); }

static void without_a_file_it_holds_less_and_loses_nothing(dice *luck) {
    setenv("TMPDIR", "/no/such/directory", 1);
    assert_true(pass_bytes(luck) < 5 << 20);
    unsetenv("TMPDIR");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        PROPERTY(bytes_come_out_as_they_went_in, 4),
        PROPERTY(without_a_file_it_holds_less_and_loses_nothing, 4),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
