// A file that is cut or damaged says so, and gives all that is left of it and nothing else.
#include "analysis/zones.h"
#include "sql/statement.h"
#include "support/chunks.h"
#include "support/digest.h"
#include "support/naive.h"

enum { LARGEST_SPECIMEN = 4000 }; // bytes

// A trace small enough to spoil at every byte, and where its items lie.
typedef struct {
    random_trace *known;
    chunk_list chunks;
    ARRAY(chunk_place) *homes; // by track and then by number
} specimen;

static size_t items_of(const known_track *track) {
    return track->zones.count + track->samples.count + track->messages.count;
}

static specimen make_specimen(dice *luck) {
    writer_options writing = {14, {.epoch_items = 16, .fan_out = 2, .zones_per_row = 8}};
    specimen made = {0};
    while ((made.known = random_trace_make(luck, (trace_recipe){70, .writing = writing}))
               ->bytes.count > LARGEST_SPECIMEN)
        random_trace_free(made.known);
    made.chunks = list_chunks(&made.known->bytes);
    made.homes = jd_alloc(made.known->tracks.count, sizeof *made.homes);
    // A block takes all items from its first on, until a later block takes them over.
    for (size_t i = 0; i < made.chunks.count; i++) {
        if (made.chunks.items[i].kind != CHUNK_BLOCK) continue;
        jd_buffer payload = chunk_payload(&made.known->bytes, made.chunks.items[i]);
        jd_reader in = jd_read(payload.items, payload.count);
        uint32_t track = jd_get_u32(&in);
        assert_int_equal(jd_get_varint(&in), made.known->tracks.items[track].kind);
        made.homes[track].count = jd_get_varint(&in);
        while (made.homes[track].count < items_of(&made.known->tracks.items[track]))
            ARRAY_PUSH(made.homes[track], made.chunks.items[i]);
        ARRAY_FREE(payload);
    }
    return made;
}

static void free_specimen(specimen *made) {
    for (size_t i = 0; i < made->known->tracks.count; i++) ARRAY_FREE(made->homes[i]);
    free(made->homes);
    ARRAY_FREE(made->chunks);
    random_trace_free(made->known);
}

typedef struct {
    size_t from, to;
} byte_range;

static bool survives(chunk_place home, byte_range spoilt) {
    return home.end <= spoilt.from || home.offset >= spoilt.to;
}

// A zone whose end was lost is shown as unfinished, but the rest of it is true.
static void assert_really_began(const trace_zone *zone, const known_track *track, size_t from) {
    assert_true(zone->unfinished);
    for (size_t i = from; i < track->zones.count; i++) {
        const trace_zone *real = &track->zones.items[i].is;
        if (real->start == zone->start && real->depth == zone->depth &&
            site_of(real->site).name == site_of(zone->site).name)
            return;
    }
    fail_msg("a zone at %lld was made up", (long long)zone->start);
}

// Returns how many zones the track has left.
static size_t check_zones(query *asking, const specimen *made, uint32_t id, byte_range spoilt) {
    const known_track *track = &made->known->tracks.items[id];
    track_list tracks = {&id, 1, 1};
    zone_cursor cursor;
    zone_cursor_start(&cursor, asking, &tracks, ANY_ZONE, WALK_FORWARD);
    size_t count = 0, first_unseen = 0;
    for (size_t i = 0; i < track->zones.count; i++) {
        if (!survives(made->homes[id].items[i], spoilt)) continue;
        const trace_zone *zone = zone_cursor_next(&cursor);
        assert_same_zone(zone, &track->zones.items[i].is);
        assert_string_equal(catalog_site_name(trace_catalog(asking->file), zone->site),
                            site_of(zone->site).name);
        first_unseen = i + 1;
        count++;
    }
    for (const trace_zone *zone; (zone = zone_cursor_next(&cursor)); count++)
        assert_really_began(zone, track, first_unseen);
    zone_cursor_end(&cursor);
    return count;
}

static void check_samples_or_events(query *asking, const specimen *made, uint32_t id,
                                    byte_range spoilt) {
    size_t expected = 0, found = 0;
    for (size_t i = 0; i < made->homes[id].count; i++)
        expected += survives(made->homes[id].items[i], spoilt);
    track_walk walk;
    walk_start(&walk, asking, id, ALL_TIME, WALK_FORWARD);
    while (walk_read_block(&walk, &asking->content))
        found += asking->content.samples.count + asking->content.events.count;
    walk_end(&walk);
    assert_int_equal(found, expected);
}

static void check_remains(trace *file, const specimen *made, byte_range spoilt) {
    const random_trace *known = made->known;
    query asking = query_start(file, NULL);
    uint64_t listed = 0, counted = 0;
    for (size_t i = 0; i < known->zone_tracks.count; i++)
        listed += check_zones(&asking, made, known->zone_tracks.items[i], spoilt);
    check_samples_or_events(&asking, made, known->counter, spoilt);
    check_samples_or_events(&asking, made, known->log, spoilt);

    path_tree paths = {0};
    range_paths(&asking, &known->zone_tracks, ALL_TIME, &paths);
    for (uint32_t i = 1; i < paths.count; i++) counted += paths.nodes[i].stats.count;
    assert_int_equal(counted, listed);
    assert_false(trace_get_facts(file).complete);
    jd_paths_free(&paths);
    query_end(&asking);
}

static void a_file_cut_at_any_byte_keeps_its_whole_chunks(dice *luck) {
    specimen made = make_specimen(luck);
    const jd_buffer *bytes = &made.known->bytes;
    for (size_t size = 0; size < bytes->count; size++) {
        jd_error error;
        trace *file = open_bytes(bytes->items, size, (trace_options){0}, &error);
        assert_int_equal(file != NULL, size >= FILE_HEADER_SIZE);
        if (!file) {
            assert_contains(error.message, size ? "ends inside its header" : "is empty");
            continue;
        }
        check_remains(file, &made, (byte_range){size, SIZE_MAX});
        assert_true(is_diagnosed(file, "cut_short"));
        assert_false(is_diagnosed(file, "damaged"));
        trace_close(file);
    }
    free_specimen(&made);
}

static void a_flipped_bit_at_any_byte_costs_one_chunk(dice *luck) {
    specimen made = make_specimen(luck);
    jd_buffer *bytes = &made.known->bytes;
    for (size_t at = 0; at < bytes->count; at++) {
        uint8_t bit = (uint8_t)(1 << roll(luck, 8));
        jd_error error;
        bytes->items[at] ^= bit;
        trace *file = open_bytes(bytes->items, bytes->count, (trace_options){0}, &error);
        bytes->items[at] ^= bit;
        if (!file) fail_msg("at byte %zu: %s", at, error.message);
        check_remains(file, &made, (byte_range){at, at + 1});
        assert_true(is_diagnosed(file, "damaged"));
        trace_close(file);
    }
    free_specimen(&made);
}

static void the_zones_of_a_damaged_block_are_counted_as_lost(dice *luck) {
    specimen made = make_specimen(luck);
    jd_buffer *bytes = &made.known->bytes;
    uint32_t thread = made.known->threads.items[0];
    const chunk_place *homes = made.homes[thread].items;
    size_t lost = 0;
    while (lost < made.homes[thread].count && homes[lost].offset == homes[0].offset) lost++;

    bytes->items[homes[0].end - 1] ^= 1;
    jd_error error;
    trace *file = open_bytes(bytes->items, bytes->count, (trace_options){0}, &error);
    assert_int_equal(trace_get_facts(file).lost_zones, lost);
    trace_close(file);
    free_specimen(&made);
}

static void mutate(jd_buffer *payload, dice *luck) {
    size_t at = roll(luck, payload->count);
    switch (roll(luck, 5)) {
    case 0: payload->items[at] ^= (uint8_t)(1 << roll(luck, 8)); break;
    case 1: payload->items[at] = (uint8_t)roll_magnitude(luck, 8); break;
    case 2: payload->items[at] = (uint8_t)(payload->items[at] + roll(luck, 3) - 1); break;
    case 3: payload->count = at + 1; break;
    default: { // a large number in place of a small one
        jd_buffer longer = {0};
        jd_put_bytes(&longer, payload->items, at);
        jd_put_varint(&longer, (UINT64_MAX >> roll(luck, 64)) - roll(luck, 2));
        jd_put_bytes(&longer, payload->items + at + 1, payload->count - at - 1);
        ARRAY_FREE(*payload);
        *payload = longer;
    }
    }
}

// No answer is right or wrong here. What is tested is that there is one, under the sanitizers too.
static void nonsense_with_sound_checksums_is_survived(dice *luck) {
    random_trace *known = random_trace_make(luck, (trace_recipe){.steps = 200});
    chunk_list chunks = list_chunks(&known->bytes);
    size_t noticed = 0;
    for (int round = 0; round < 100; round++) {
        jd_buffer bytes = copy_bytes(&known->bytes);
        chunk_place victim = chunks.items[roll(luck, chunks.count)];
        if (one_in(luck, 10)) victim = chunks.items[one_in(luck, 2) ? 1 : chunks.count - 1];
        jd_buffer payload = chunk_payload(&bytes, victim);
        for (uint32_t left = 1 + roll(luck, 3); left > 0; left--) mutate(&payload, luck);
        put_chunk(&bytes, victim, &payload);

        jd_error error;
        trace *file =
            open_bytes(bytes.items, bytes.count, (trace_options){.lazy = !one_in(luck, 4)}, &error);
        if (!file) fail_msg("%s", error.message);
        digest_answers(file, known, (dice){roll_bits(luck)}, 3);
        noticed += !trace_get_facts(file).complete;
        trace_close(file);
        ARRAY_FREE(payload);
        ARRAY_FREE(bytes);
    }
    // Were the checksums not mended well, every mutation would be noticed and no decoder reached.
    assert_in_range(noticed, 1, 99);
    ARRAY_FREE(chunks);
    random_trace_free(known);
}

static int64_t count_damage_in_sql(const jd_buffer *bytes) {
    jd_error error;
    trace *file = open_bytes(bytes->items, bytes->count, (trace_options){.lazy = true}, &error);
    assert_non_null(file);
    const char *text = "SELECT coalesce(sum(count), 0) FROM diagnostic WHERE kind = 'damaged'";
    sql_statement *statement = sql_prepare(file, text, NULL, &error);
    assert_non_null(statement);
    assert_int_equal(sql_step(statement, &error), SQL_ROW);
    int64_t count = sql_column_value(statement, 0).integer;
    sql_finish(statement);
    trace_close(file);
    return count;
}

static void sql_knows_of_damage_that_no_query_has_read(dice *luck) {
    specimen made = make_specimen(luck);
    jd_buffer *bytes = &made.known->bytes;
    assert_int_equal(count_damage_in_sql(bytes), 0);
    for (size_t i = 0; i < made.chunks.count; i++) {
        if (made.chunks.items[i].kind != CHUNK_BLOCK) continue;
        bytes->items[made.chunks.items[i].end - 1] ^= 1;
        assert_int_equal(count_damage_in_sql(bytes), 1);
        bytes->items[made.chunks.items[i].end - 1] ^= 1;
    }
    free_specimen(&made);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        PROPERTY(a_file_cut_at_any_byte_keeps_its_whole_chunks, 1),
        PROPERTY(a_flipped_bit_at_any_byte_costs_one_chunk, 1),
        PROPERTY(the_zones_of_a_damaged_block_are_counted_as_lost, 3),
        PROPERTY(sql_knows_of_damage_that_no_query_has_read, 2),
        PROPERTY(nonsense_with_sound_checksums_is_survived, 10),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
