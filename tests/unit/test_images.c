// Pieces of pictures that are lost, mixed up or malformed.
#include "features/images/images.h"
#include "features/images/jpeg.h"
#include "ingest/ingest_private.h"
#include "store/events/cursor.h"
#include "support/property.h"
#include "support/written.h"

enum { STREAMS = 2, WIDTH = IMAGE_PIECE, HEIGHT = 3 }; // so that a piece is a row

typedef struct {
    written_trace made;
    timebase time;
    ingest *into;
    ingest_stream *streams[STREAMS];
    uint64_t ticks;
} image_stage;

static bool give_site(void *context, uint32_t id, site_key *out) {
    (void)context;
    *out = (site_key){.name = id};
    return true;
}

static bool give_string(void *context, uint32_t id, char out[TEXT_LIMIT], uint32_t *size) {
    (void)context;
    out[0] = (char)('a' + id % 26);
    *size = 1;
    return true;
}

static uint32_t give_site_end(void *context) {
    (void)context;
    return 0;
}

static void take(image_stage *stage, int stream, record_type type, const uint64_t *payload,
                 uint32_t length) {
    assert_true(ingest_take_record(stage->streams[stream], type, ++stage->ticks, payload, length));
}

static void begin_stage(image_stage *stage) {
    *stage = (image_stage){.made = start_writing((writer_options){0}), .ticks = 100};
    timebase_start_given(&stage->time, JD_CLOCK_MONOTONIC, 0);
    timebase_give(&stage->time, (clock_pair){1, 1});
    timebase_give(&stage->time, (clock_pair){1000000, 1000000});
    stage->into = ingest_create(stage->made.writer, &stage->time, NULL, &(ingest_facts){0},
                                (ingest_dictionary){give_site, give_string, give_site_end, NULL});
    for (uint32_t i = 0; i < STREAMS; i++)
        stage->streams[i] = ingest_open_stream(stage->into, &(stream_facts){1, .thread = 1 + i});
    take(stage, 0, RECORD_FRAME, &(uint64_t){1}, 1);
}

// `picture` tells it from others. It is a moment of the frame.
static void give_row(image_stage *stage, int stream, uint64_t picture, uint64_t row) {
    uint64_t payload[IMAGE_HEAD + IMAGE_PIECE] = {200 + picture, UINT64_C(1) << 32,
                                                  (uint64_t)WIDTH << 48 | (uint64_t)HEIGHT << 32 |
                                                      row * WIDTH};
    take(stage, stream, RECORD_IMAGE, payload, jd_image_piece_words(WIDTH));
}

// Returns how many pictures there are. Each has to be sound.
static size_t end_stage(image_stage *stage) {
    for (int i = 0; i < STREAMS; i++)
        ingest_close_stream(stage->streams[i], &(stream_ending){.ticks = stage->ticks});
    assert_false(ingest_is_broken(stage->into));
    ingest_finish(stage->into, (int64_t)stage->ticks);
    timebase_free(&stage->time);
    trace *file = finish_writing(&stage->made, (int64_t)stage->ticks);
    query asking = query_start(file, NULL);
    size_t count = 0;
    event_cursor cursor;
    event_cursor_start(&cursor, &asking, &frame_image_events, ALL_TIME, WALK_FORWARD);
    for (const frame_image *image; (image = event_cursor_next(&cursor)); count++)
        assert_true(is_small_jpeg(image->jpeg, (image_size){WIDTH, HEIGHT}));
    event_cursor_end(&cursor);
    query_end(&asking);
    trace_close(file);
    return count;
}

static void only_whole_pictures_are_kept_of_threads_that_take_turns(dice *luck) {
    image_stage stage;
    begin_stage(&stage);
    size_t whole = 0;
    for (uint64_t picture = 0; picture < 20; picture++) {
        bool has_loss[STREAMS] = {false};
        for (uint64_t row = 0; row < HEIGHT; row++) {
            for (int stream = 0; stream < STREAMS; stream++) {
                if (one_in(luck, 4)) has_loss[stream] = true;
                else give_row(&stage, stream, picture, row);
            }
        }
        for (int stream = 0; stream < STREAMS; stream++) whole += has_loss[stream] ? 0 : 1;
    }
    assert_int_equal(end_stage(&stage), whole);
}

static void malformed_pieces_make_no_picture(void **state) {
    (void)state;
    static const struct {
        uint64_t width, height, first;
        uint32_t length;
    } pieces[] = {{0, 1, 0, 4},    {1, 0, 0, 4},   {1, 1, 1, 4},          {65535, 65535, 0, 51},
                  {321, 1, 0, 51}, {16, 8, 0, 50}, {1, 1, UINT32_MAX, 4}, {1, 1, 0, 3}};
    image_stage stage;
    begin_stage(&stage);
    for (size_t i = 0; i < COUNT_OF(pieces); i++) {
        uint64_t *payload = jd_alloc(pieces[i].length, sizeof *payload);
        payload[0] = 200;
        payload[1] = UINT64_C(1) << 32;
        payload[2] = pieces[i].width << 48 | pieces[i].height << 32 | pieces[i].first;
        take(&stage, 0, RECORD_IMAGE, payload, pieces[i].length);
        free(payload);
    }
    take(&stage, 0, RECORD_IMAGE, &(uint64_t){UINT64_MAX}, 1);
    for (uint64_t row = 0; row < HEIGHT; row++) give_row(&stage, 0, 0, row);
    assert_int_equal(end_stage(&stage), 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        PROPERTY(only_whole_pictures_are_kept_of_threads_that_take_turns, 10),
        cmocka_unit_test(malformed_pieces_make_no_picture),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
