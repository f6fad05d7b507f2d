#include "store/diagnostics.h"

#include <string.h>

const diagnostic_definition diagnostic_kinds[DIAGNOSTIC_KINDS] = {
    // Mistakes of instrumentation
    [DIAGNOSTIC_MISSING_END] =
        {"missing_end",
         "A zone was never ended, as on a path that skips its `JUDDER_END`, or after a jump that "
         "the client could not see. It has no duration. The message gives its line.",
         LOSES_NOTHING},
    [DIAGNOSTIC_SURPLUS_END] = {"surplus_end",
                                "A zone or a span was ended twice, or an imported trace has an end "
                                "with no begin. That end is ignored.",
                                LOSES_NOTHING},
    [DIAGNOSTIC_UNFINISHED] =
        {"unfinished", "A zone or a span was still open when its thread or the recording ended.",
         LOSES_NOTHING},
    [DIAGNOSTIC_STRAY_ARGUMENT] =
        {"stray_argument",
         "An argument or a colour came after the end of its zone, or on another thread.",
         LOSES_NOTHING},
    [DIAGNOSTIC_DOUBLE_FREE] = {"double_free",
                                "Memory was freed twice. `judder memory` says where.",
                                LOSES_NOTHING},
    [DIAGNOSTIC_MISSING_FREE] =
        {"missing_free",
         "A pool gave out an address that was in use. The earlier allocation ends there.",
         LOSES_NOTHING},
    [DIAGNOSTIC_MISSING_IMAGE] = {"missing_image",
                                  "A frame image could not be taken or used. The message says why.",
                                  LOSES_NOTHING},
    [DIAGNOSTIC_UNKNOWN_SYSTEM] =
        {"unknown_system",
         "A system was switched by name, but nothing used it. The name is probably misspelt.",
         LOSES_NOTHING},
    [DIAGNOSTIC_DEADLOCK] = {"deadlock",
                             "Threads were waiting for each other's locks when the "
                             "program died or the recording ended.",
                             LOSES_NOTHING},

    // Losses while recording
    [DIAGNOSTIC_LOST_ZONES] = {"lost_zones",
                               "Zones were dropped, because the recorder stalled or a limit was "
                               "passed. The trace has a gap there.",
                               LOSES_EVENTS},
    [DIAGNOSTIC_LOST_EVENTS] =
        {"lost_events",
         "Events other than zones were dropped, or the producer of an imported trace lost some.",
         LOSES_EVENTS},
    [DIAGNOSTIC_PROCESS_NOT_RECORDED] = {"process_not_recorded",
                                         "A process could not share its memory with the recorder.",
                                         LOSES_EVENTS},
    [DIAGNOSTIC_CORRUPT_SEGMENT] =
        {"corrupt_segment",
         "The program overwrote the profiler's memory. It is recorded up to there.", LOSES_EVENTS},
    [DIAGNOSTIC_CUT_SHORT] = {"cut_short",
                              "A file, a stream or a ring was not closed, or an import ends in the "
                              "middle of an event. The trace is not `complete`.",
                              LOSES_EVENTS},
    [DIAGNOSTIC_DAMAGED] = {"damaged",
                            "A part of the input fails its checksum or cannot be read. The rest is "
                            "shown, and the trace is not `complete`.",
                            LOSES_EVENTS},
    [DIAGNOSTIC_CONNECTION_REFUSED] =
        {"connection_refused", "A connection was not a Judder stream, or had the wrong token.",
         LOSES_NOTHING},
    [DIAGNOSTIC_STARTED_EARLIER] =
        {"started_earlier",
         "A remote program began before the trace did. Its earlier events are left out.",
         LOSES_NOTHING},

    // Limits
    [DIAGNOSTIC_TOO_DEEP] = {"too_deep",
                             "Zones nested too deep. The inner ones are unfinished or lost.",
                             LOSES_EVENTS},
    [DIAGNOSTIC_TOO_MANY_THREADS] =
        {"too_many_threads", "Too many threads ran at once. Further ones lost their events.",
         LOSES_EVENTS},
    [DIAGNOSTIC_TOO_MANY_SPANS] = {"too_many_spans",
                                   "Too many spans were open on one track. Further ones were lost.",
                                   LOSES_EVENTS},
    [DIAGNOSTIC_TOO_MANY_LANES] =
        {"too_many_lanes",
         "More zones overlapped on one track than it has lanes for. Further ones were lost.",
         LOSES_EVENTS},
    [DIAGNOSTIC_TOO_MANY_NAMES] = {"too_many_names",
                                   "An import has too many distinct names. Further zones are "
                                   "called `(other)`, with their name as an argument.",
                                   LOSES_EVENTS},
    [DIAGNOSTIC_TOO_MANY_COLORS] = {"too_many_colors",
                                    "There were too many pairs of call site and colour. Further "
                                    "zones keep their site's colour.",
                                    LOSES_NOTHING},
    [DIAGNOSTIC_TOO_MANY_SYSTEMS] = {"too_many_systems",
                                     "There were too many systems. Further ones are always on.",
                                     LOSES_NOTHING},
    [DIAGNOSTIC_TOO_MANY_LOCKS] =
        {"too_many_locks", "A thread held too many locks at once. Further holds are left out.",
         LOSES_NOTHING},
    [DIAGNOSTIC_TOO_MANY_LEVELS] =
        {"too_many_levels",
         "A GPU ran at too many frequencies. Time at further ones counts toward the nearest.",
         LOSES_NOTHING},
    [DIAGNOSTIC_TOO_MANY_GPUS] =
        {"too_many_gpus",
         "A program reported the clocks of too many GPUs. Further ones are left out.",
         LOSES_NOTHING},
    [DIAGNOSTIC_DICTIONARY_FULL] = {"dictionary_full",
                                    "A process had too many call sites and run-time names. Events "
                                    "with further ones were lost.",
                                    LOSES_EVENTS},
    [DIAGNOSTIC_RING_DICTIONARY_FULL] =
        {"ring_dictionary_full", "A ring had no room for some names. They read `(name not kept)`.",
         LOSES_EVENTS},
    [DIAGNOSTIC_CATALOG_FULL] =
        {"catalog_full", "The file had no room for more call sites, strings, tracks or processes.",
         LOSES_EVENTS},
    [DIAGNOSTIC_TEXT_CUT] = {"text_cut",
                             "A name, an argument or a message was too long, and was cut.",
                             LOSES_NOTHING},

    // GPU results
    [DIAGNOSTIC_GPU_UNTIMED] =
        {"gpu_untimed",
         "Zones or batches were not timed, because an adapter ran out of queries or "
         "the driver gave impossible timestamps. They count as lost zones.",
         LOSES_NOTHING},
    [DIAGNOSTIC_GPU_BAD_CLOCK] =
        {"gpu_bad_clock",
         "The driver's clock is faulty. The queue's results are kept, with a wider error bound.",
         LOSES_NOTHING},
    [DIAGNOSTIC_GPU_BAD_TIME] =
        {"gpu_bad_time",
         "A result ends before it begins, or lies far from where it can have run. It is left out.",
         LOSES_NOTHING},
    [DIAGNOSTIC_GPU_UNCALIBRATED] =
        {"gpu_uncalibrated",
         "`judder_gpu_clock_ns` was called before the first calibration, and gave 0.",
         LOSES_NOTHING},
    [DIAGNOSTIC_GPU_NOT_A_QUEUE] =
        {"gpu_not_a_queue",
         "Zones or work were reported for `JUDDER_GPU_HOST`, which stands for a thread.",
         LOSES_NOTHING},

    // Native stacks
    [DIAGNOSTIC_SAMPLING_REFUSED] =
        {"sampling_refused",
         "The kernel refused samples or the stacks of waits. The message "
         "gives the remedy.",
         LOSES_NOTHING},
    [DIAGNOSTIC_NO_FRAME_POINTERS] = {"no_frame_pointers",
                                      "A twentieth of the stacks end early in a module that lacks "
                                      "unwind tables or frame pointers.",
                                      LOSES_NOTHING},
    [DIAGNOSTIC_LOST_SAMPLES] = {"lost_samples",
                                 "The kernel's buffers filled before the recorder read them.",
                                 LOSES_SAMPLES},
    [DIAGNOSTIC_MISSING_SYMBOLS] =
        {"missing_symbols",
         "A file was replaced, was out of reach, or has debug information that "
         "cannot be read, or a map of generated code was refused. Its samples have coarser names. "
         "`judder symbolize` can add those of a file.",
         LOSES_NOTHING},

    // What an import mends or leaves out
    [DIAGNOSTIC_OVERLAP] = {"overlap", "Zones cross each other. They go to lanes, unchanged.",
                            LOSES_NOTHING},
    [DIAGNOSTIC_UNMATCHED_FLOW] = {"unmatched_flow", "A flow has only one end, and is left out.",
                                   LOSES_NOTHING},
    [DIAGNOSTIC_RAW_BACKSLASH] =
        {"raw_backslash", "A string has a backslash that is not escaped. It is taken as it stands.",
         LOSES_NOTHING},
    [DIAGNOSTIC_RAW_QUOTE] = {"raw_quote",
                              "A string has a quote that is not escaped. It is taken as it stands.",
                              LOSES_NOTHING},
    [DIAGNOSTIC_NOT_UTF8] = {"not_utf8",
                             "A name is in another encoding. Its stray bytes show as U+FFFD.",
                             LOSES_NOTHING},
    [DIAGNOSTIC_BAD_TIME] = {"bad_time", "An event has no usable time, and is left out.",
                             LOSES_EVENTS},
    [DIAGNOSTIC_BAD_DURATION] =
        {"bad_duration", "A zone's duration is negative or no number. The zone is left out.",
         LOSES_EVENTS},
    [DIAGNOSTIC_BAD_VALUE] = {"bad_value", "A counter's value is no number, and is left out.",
                              LOSES_NOTHING},
    [DIAGNOSTIC_BAD_LINE] = {"bad_line", "A line of text is no event, and is left out.",
                             LOSES_NOTHING},
    [DIAGNOSTIC_WRONG_TRACK] = {"wrong_track",
                                "An event is on a track that cannot hold it, and is left out.",
                                LOSES_EVENTS},
    [DIAGNOSTIC_LOST_STATE] =
        {"lost_state",
         "Packets depend on names or a clock that their producer lost. They are left out.",
         LOSES_EVENTS},
    [DIAGNOSTIC_UNKNOWN_CLOCK] = {"unknown_clock",
                                  "Times are on a clock that no snapshot relates "
                                  "to the others. They are taken as they are.",
                                  LOSES_NOTHING},
    [DIAGNOSTIC_SKIPPED_EVENTS] =
        {"skipped_events",
         "The input has events of a sort that Judder does not show. There is a row for each sort.",
         LOSES_NOTHING},
};

diagnostic_loss loss_of_diagnostic(const char *name) {
    for (size_t i = 0; i < DIAGNOSTIC_KINDS; i++)
        if (strcmp(name, diagnostic_kinds[i].name) == 0) return diagnostic_kinds[i].loss;
    return strncmp(name, "lost_", strlen("lost_")) == 0 ? LOSES_EVENTS : LOSES_NOTHING;
}
