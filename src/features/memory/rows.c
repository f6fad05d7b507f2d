#include "features/memory/rows.h"

// clang-format off
#define BEGUN_COLUMNS                                                                              \
    {"start_ns", COLUMN_TIME, FIELD(allocation, start), "when it was made", .key = KEY_START},     \
    {"track_id", COLUMN_TRACK, FIELD(allocation, thread), "by which thread", .key = KEY_TRACK},    \
    {"address", COLUMN_UNSIGNED, FIELD(allocation, address), .help = "where"},                     \
    {"size_bytes", COLUMN_COUNT, FIELD(allocation, size), .help = "its size"},                     \
    {"pool_track_id", COLUMN_TRACK, FIELD(allocation, pool), .help = "the counter of its pool"},   \
    {"origin", COLUMN_COUNT, FIELD(allocation, origin), .help = "its number in the pool"}
// clang-format on

static const typed_column begun_columns[] = {BEGUN_COLUMNS, {0}};

static const typed_column whole_columns[] = {
    BEGUN_COLUMNS,
    {"end_ns", COLUMN_TIME, FIELD(allocation, end), "when it was freed", .key = KEY_END},
    {"outcome", COLUMN_CHOICE, FIELD(allocation, is_unfreed), "'freed' or 'unfreed'",
     .choices = CHOICES("freed", "unfreed"), .in_cut = IN_CUT_MARKS_END},
    {0},
};

#define ALLOCATIONS(columns, rule)                                                                 \
    columns, sizeof(allocation), .cut = (rule), .is_internal = true, .is_dense = true

const event_kind brief_allocations = {"brief_allocation", "Allocations that were soon freed",
                                      ALLOCATIONS(whole_columns, CUT_CLIPS)};
const event_kind lasting_allocations = {"lasting_allocation", "Allocations that were freed later",
                                        ALLOCATIONS(whole_columns, CUT_CLIPS)};
const event_kind begun_allocations = {"begun_allocation", "Allocations that were not soon freed",
                                      ALLOCATIONS(begun_columns, CUT_KEEPS_WHOLE)};
const event_kind unfreed_allocations = {"unfreed_allocation", "Allocations that were never freed",
                                        ALLOCATIONS(whole_columns, CUT_DERIVES)};

static const typed_column origin_columns[] = {
    {"time_ns", COLUMN_TIME, FIELD(allocation_origin, time), "always 0", .key = KEY_START},
    {"pool_track_id", COLUMN_TRACK, FIELD(allocation_origin, pool), "the counter of its pool",
     .in_cut = IN_CUT_IDENTIFIES},
    {"origin", COLUMN_COUNT, FIELD(allocation_origin, number), "its number in the pool",
     .in_cut = IN_CUT_IDENTIFIES},
    {"stack", COLUMN_STACK, FIELD(allocation_origin, stack), .help = "the functions"},
    {"zones", COLUMN_STACK, FIELD(allocation_origin, zones), .help = "the open zones"},
    {0},
};

const event_kind allocation_origins = {"allocation_origin", "Where allocations were made",
                                       origin_columns,      sizeof(allocation_origin),
                                       .cut = CUT_CARRIES,  .is_internal = true};

const char *const bad_free_names[BAD_FREE_KINDS + 1] = {"unknown", "double"};

static const typed_column bad_free_columns[] = {
    {"time_ns", COLUMN_TIME, FIELD(bad_free, time), "when it was made", .key = KEY_START},
    {"track_id", COLUMN_TRACK, FIELD(bad_free, thread), "by which thread", .key = KEY_TRACK},
    {"kind", COLUMN_CHOICE, FIELD(bad_free, kind),
     "'double', or 'unknown' if no allocation is known", .choices = bad_free_names},
    {"address", COLUMN_UNSIGNED, FIELD(bad_free, address), .help = "what was freed"},
    {"pool_track_id", COLUMN_TRACK, FIELD(bad_free, pool), .help = "the counter of its pool"},
    {"origin", COLUMN_COUNT, FIELD(bad_free, origin), .help = "of what was freed twice"},
    {"zones", COLUMN_STACK, FIELD(bad_free, zones), .help = "the zones that were open"},
    {0},
};

const event_kind bad_frees = {"bad_free", "Frees of memory that was not allocated",
                              bad_free_columns, sizeof(bad_free), .is_dense = true};
