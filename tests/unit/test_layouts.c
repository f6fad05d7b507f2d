// A program that was linked with one release is recorded by the `judder` of later ones, so what the
// two share must stay where it is. Files are held to the same by the samples in tests/data/release.
#include "event/attach_area.h"
#include "event/handover.h"
#include "support/property.h"

#define AT(type, field, offset) assert_int_equal(offsetof(type, field), offset)

_Static_assert(SEGMENT_VERSION == 1,
               "a new version needs the old one's reader, and its own layout");

TEST(the_segment_is_as_released) {
    AT(segment, header.process.clock, 0);
    AT(segment, header.process.pid, 4);
    AT(segment, header.process.inner_cost, 8);
    AT(segment, header.process.outer_cost, 12);
    AT(segment, header.process.first_span, 16);
    AT(segment, header.process.first_thread, 24);
    AT(segment, header.process.program, 28);
    AT(segment, header.opened, 128);
    AT(segment, header.heartbeat, 192);
    AT(segment, header.sleepers, 196);
    AT(segment, header.trouble, 200);
    AT(segment, header.lost, 208);
    AT(segment, header.site_count, 256);
    AT(segment, header.string_bytes, 260);
    AT(segment, header.free, 320);
    AT(segment, free_links, 512);
    AT(segment, streams, 143360);
    AT(segment, small_blocks, 2240512);
    AT(segment, large_blocks, 11677696);
    AT(segment, sites, 23212032);
    AT(segment, strings, 90320896);
    assert_int_equal(sizeof(segment), 157429760);
}

TEST(a_stream_is_as_released) {
    AT(segment_stream, first_block, 24);
    AT(segment_stream, opened_before, 28);
    AT(segment_stream, thread, 32);
    AT(segment_stream, tid, 36);
    AT(segment_stream, flags, 40);
    AT(segment_stream, name, 44);
    AT(segment_stream, group, 48);
    AT(segment_stream, os_name, 52);
    AT(segment_stream, closed_in, 56);
    AT(segment_stream, dropping_since, 64);
    AT(segment_stream, lost, 72);
    AT(segment_stream, opened_at, 88);
    AT(segment_stream, closed_at, 96);
    AT(segment_stream, stack_kib, 112);
    AT(segment_stream, cpu, 116);
    AT(segment_stream, nice, 118);
    AT(segment_stream, realtime_priority, 119);
}

TEST(the_attach_area_and_the_handover_are_as_released) {
    AT(attach_area, reader, 4);
    AT(attach_area, asked, 8);
    AT(attach_area, answered, 12);
    AT(attach_area, recorder_pid, 16);
    AT(attach_area, clock, 20);
    AT(attach_area, is_withdrawn, 24);
    AT(attach_area, answer, 28);
    AT(attach_area, gates, 64);
    AT(handover, version, 8);
    AT(handover, image, 12);
    AT(handover, error, 16);
    AT(handover, shm_id, 20);
    assert_int_equal(ATTACH_AREA_BYTES, 65536);
    assert_string_equal(ATTACH_AREA_NAME, "judder-door");
    assert_string_equal(HANDOVER_VARIABLE, "JUDDER_RECORDER");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_segment_is_as_released),
        cmocka_unit_test(a_stream_is_as_released),
        cmocka_unit_test(the_attach_area_and_the_handover_are_as_released),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
