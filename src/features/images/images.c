#include "features/images/images.h"

#include "answers/columns.h"

const typed_column image_columns[] = {
    {"frame_set", COLUMN_STRING, OF_TRACK(frame_image, set, name), .help = "the set of its frame"},
    {"pid", COLUMN_ID, OF_PROCESS(frame_image, set, pid), .help = "the id of its process"},
    {"start_ns", COLUMN_TIME, FIELD(frame_image, start), "the start of its frame",
     .key = KEY_START},
    {"track_id", COLUMN_TRACK, FIELD(frame_image, set), "the track of the set", .key = KEY_TRACK},
    {"width", COLUMN_INTEGER, FIELD(frame_image, width), .help = "in pixels"},
    {"height", COLUMN_INTEGER, FIELD(frame_image, height), .help = "in pixels"},
    {"bytes", COLUMN_COUNT, FIELD(frame_image, bytes), .help = "the size of the JPEG file"},
    {"jpeg_base64", COLUMN_TEXT, FIELD(frame_image, jpeg), .help = "that file"},
    {0},
};

// It is internal, since it would only swamp an export.
const event_kind frame_image_events = {"frame_image", "Pictures of frames", image_columns,
                                       sizeof(frame_image), .is_internal = true};
