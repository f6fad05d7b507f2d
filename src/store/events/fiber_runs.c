#include "store/events/fiber_runs.h"

static const typed_column columns[] = {
    {"start_ns", COLUMN_TIME, FIELD(fiber_run, start), "when the thread switched to the fiber",
     .key = KEY_START},
    {"end_ns", COLUMN_TIME, FIELD(fiber_run, end), "when it switched away", .key = KEY_END},
    {"track_id", COLUMN_TRACK, FIELD(fiber_run, thread), "the thread", .key = KEY_TRACK},
    {"fiber_track_id", COLUMN_TRACK, FIELD(fiber_run, fiber),
     .help = "the track that has the fiber's zones at that time"},
    {"name", COLUMN_STRING, FIELD(fiber_run, name), .help = "the fiber's name"},
    {"marks_frame", COLUMN_BOOLEAN, FIELD(fiber_run, marks_frame),
     .help = "whether it marked a frame meanwhile"},
    {0},
};

const event_kind fiber_runs = {"fiber_run", "Each time that a thread ran a fiber", columns,
                               sizeof(fiber_run), .cut = CUT_CLIPS};
