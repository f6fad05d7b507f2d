// The hash table, and numbers as bytes.
#include "base/bytes.h"
#include "base/map.h"
#include "support/property.h"

static void a_map_behaves_like_an_array(dice *luck) {
    enum { KEYS = 300 };
    uint64_t values[KEYS] = {0};
    size_t keys = 1 + roll(luck, KEYS), count = 0;
    jd_map map = {0};
    for (int step = 0; step < 5000; step++) {
        uint32_t key = roll(luck, keys), other = roll(luck, keys);
        count -= values[key] != 0;
        if (one_in(luck, 3)) {
            assert_int_equal(jd_map_take(&map, jd_pair(key, key)), values[key]);
            values[key] = 0;
        } else {
            jd_map_put(&map, jd_pair(key, key), values[key] = roll_bits(luck) | 1);
            count++;
        }
        assert_int_equal(map.count, count);
        assert_int_equal(jd_map_get(&map, jd_pair(other, other)), values[other]);
    }
    jd_map_free(&map);
}

static void numbers_read_back_as_written(dice *luck) {
    for (unsigned shift = 0; shift < 64; shift++) {
        uint64_t bits = (one_in(luck, 3) ? UINT64_MAX : roll_bits(luck)) >> shift;
        jd_buffer out = {0};
        jd_put_varint(&out, bits);
        jd_put_signed(&out, (int64_t)bits);
        jd_put_signed(&out, (int64_t)~bits);
        jd_put_fixed(&out, bits, 3);
        jd_put_double(&out, (double)bits / 7);

        jd_reader in = jd_read(out.items, out.count);
        assert_int_equal(jd_get_varint(&in), bits);
        assert_int_equal(jd_get_signed(&in), bits);
        assert_int_equal(jd_get_signed(&in), ~bits);
        assert_int_equal(jd_get_fixed(&in, 3), bits & 0xffffff);
        assert_true(jd_get_double(&in) == (double)bits / 7);
        assert_false(in.failed || jd_left(&in));
        ARRAY_FREE(out);
    }
}

TEST(the_bytes_are_leb128_zigzag_and_little_endian) {
    jd_buffer out = {0};
    jd_put_varint(&out, 300);
    jd_put_signed(&out, -2);
    jd_put_fixed(&out, 0x0102, 2);
    jd_put_sized(&out, "hi", 2);
    assert_int_equal(out.count, 8);
    assert_memory_equal(out.items, "\xac\x02\x03\x02\x01\x02hi", 8);
    ARRAY_FREE(out);
}

TEST(a_failed_read_gives_zero_and_so_do_all_after_it) {
    jd_reader cut = jd_read("\x81\x81", 2);
    assert_true(jd_get_varint(&cut) == 0 && cut.failed);

    jd_reader endless = jd_read("\x81\x81\x81\x81\x81\x81\x81\x81\x81\x81\x01", 11);
    assert_true(jd_get_varint(&endless) == 0 && endless.failed);

    jd_reader too_great = jd_read("\x05\x06\x01", 3);
    assert_int_equal(jd_get_upto(&too_great, 5), 5);
    assert_int_equal(jd_get_upto(&too_great, 5), 0);
    assert_true(jd_get_varint(&too_great) == 0 && too_great.failed);

    jd_reader too_long = jd_read("\x03hi", 3), part = jd_get_sized(&too_long);
    assert_true(too_long.failed && part.failed && !jd_left(&part));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        PROPERTY(a_map_behaves_like_an_array, 30),
        PROPERTY(numbers_read_back_as_written, 10),
        cmocka_unit_test(the_bytes_are_leb128_zigzag_and_little_endian),
        cmocka_unit_test(a_failed_read_gives_zero_and_so_do_all_after_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
