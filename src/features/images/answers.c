// The table of frame images, and the route that finds the one to show for a frame.
#include "analysis/frames.h"
#include "features/images/images.h"
#include "features/images/jpeg.h"
#include "store/events/cursor.h"
#include "table/feature.h"

static const trace_table image_table = {
    .name = "frame_image",
    .purpose = "Pictures of frames",
    .view = {image_columns, .names = "frame_set pid start_ns width height bytes jpeg_base64"},
    .source = &stored_rows,
    .events = &frame_image_events,
};

// ---- The picture to show

#define LOOK_BACK_NS INT64_C(10000000000)

static void keep_if_later(frame_image **kept, const frame_image *image) {
    if (*kept && (*kept)->start >= image->start) return;
    free(*kept);
    *kept = event_copy(&frame_image_events, image);
}

// The frame's own picture, or else the last one before it. Failing those it is that of another set
// of the process: the hooks have a set for each window, beside those that the program marks. Its
// frames begin at other moments, so the one that counts is under way in the middle of this one.
// The caller frees it.
static frame_image *find_image(query *asking, const trace_zone *frame) {
    const catalog *all = trace_catalog(asking->file);
    uint32_t process = catalog_get_track(all, frame->track)->process;
    int64_t middle = frame->start + (frame->end - frame->start) / 2;
    frame_image *own = NULL, *other = NULL;
    event_cursor cursor;
    event_cursor_start(&cursor, asking, &frame_image_events,
                       (time_range){frame->start - LOOK_BACK_NS, middle + 1}, WALK_BACKWARD);
    for (const frame_image *image; (image = event_cursor_next(&cursor));) {
        const catalog_track *set = catalog_get_track(all, image->set);
        if (image->set == frame->track) keep_if_later(&own, image);
        else if (set->kind == TRACK_FRAMES && set->process == process) keep_if_later(&other, image);
        if (own) cursor.walk.range.from = own->start;
    }
    event_cursor_end(&cursor);
    if (!own) return other;
    free(other);
    return own;
}

// Of the frame that begins at that time. The last mark begins one that has no end.
static uint64_t number_of_frame(query *asking, uint32_t set, int64_t start) {
    zone_filter filter = ANY_ZONE;
    filter.starts = (time_range){start, start + 1};
    trace_zone frame;
    if (find_zone(asking, ONE_TRACK(set), filter, &frame)) return frame.number;
    return frame_count(asking->file, set);
}

static void put_image(const question *asked, const frame_image *image) {
    static const table_view view = {
        image_columns, .names = "frame_set track_id start_ns width height jpeg_base64"};
    jd_begin_object(asked->out, NULL);
    jd_put_value(asked->out, "number",
                 count_cell(number_of_frame(asked->asking, image->set, image->start)));
    put_record(asked->asking, asked->out, &view, image);
    jd_end(asked->out);
}

static bool give_image(const question *asked, jd_error *error) {
    const optional_number *number = asked->options;
    trace_zone frame;
    frame_image *image = NULL;
    if (asked->frame_set &&
        find_frame(asked->asking, asked->frame_set, (uint64_t)number->value, &frame))
        image = find_image(asked->asking, &frame);
    bool is_sound = !image || is_small_jpeg(image->jpeg, (image_size){image->width, image->height});
    if (!image) jd_put_value(asked->out, NULL, NULL_CELL);
    else if (is_sound) put_image(asked, image);
    free(image);
    return is_sound || jd_fail(error, "the picture of this frame is damaged");
}

static const flag image_parameters[] = {
    {"--frame", FLAG_COUNT, .most = TIME_LIMIT - 1, .is_required = true},
    {0},
};

static const answer image_route = {"frame_image", give_image,
                                   PARAMETERS(image_parameters, optional_number, .given = false)};

static void describe_images(const question *asked) {
    jd_put_value(asked->out, "has_images",
                 boolean_cell(trace_event_count(asked->asking->file, &frame_image_events) > 0));
}

const feature image_feature = {
    .tables = {&image_table},
    .routes = {&image_route},
    .records = &image_reader,
    .describe_trace = describe_images,
};
