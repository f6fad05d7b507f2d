// `judder locks`, and the table of waits.
#include "features/locks/locks.h"
#include "table/feature.h"

static table_cell wait_duration(cell_reader *reader, const void *row) {
    (void)reader;
    const lock_wait *wait = row;
    return time_cell(wait->end - wait->start);
}

static table_cell holders_zone(cell_reader *reader, const void *wait) {
    trace_zone zone;
    if (!find_holders_zone(reader->asking, wait, &zone)) return NULL_CELL;
    return jd_text_cell(catalog_site_name(reader->all, zone.site));
}

static const typed_column wait_columns[] = {
    {"lock", COLUMN_STRING, FIELD(lock_wait, name), "the name of the lock", "lock"},
    {"start_ns", COLUMN_TIME, FIELD(lock_wait, start), "when the wait began", "start", KEY_START},
    {"dur_ns", COLUMN_DURATION, WHOLE_ROW, "how long it lasted", "duration",
     .compute = wait_duration},
    {"end_ns", COLUMN_TIME, FIELD(lock_wait, end), "start_ns + dur_ns", .key = KEY_END},
    {"waiter_track_id", COLUMN_TRACK, FIELD(lock_wait, thread), "the thread that waited",
     .key = KEY_TRACK},
    {"waiter", COLUMN_THREAD_NAME, FIELD(lock_wait, thread), "its name", "waiter"},
    {"waiter_tid", COLUMN_ID, OF_TRACK(lock_wait, thread, tid), "its id"},
    {"holder_track_id", COLUMN_TRACK, FIELD(lock_wait, holder),
     "the thread with the longest hold in that time"},
    {"holder", COLUMN_THREAD_NAME, FIELD(lock_wait, holder), "its name", "holder"},
    {"holder_tid", COLUMN_ID, OF_TRACK(lock_wait, holder, tid), "its id"},
    {"holder_zone", COLUMN_TEXT, WHOLE_ROW, "the zone that it was in when it let go",
     "holder was in", .compute = holders_zone},
    {"released_ns", COLUMN_TIME, FIELD(lock_wait, released),
     "when that hold ended, or the wait if that was earlier", ONLY_WITH(lock_wait, holder)},
    {"outcome", COLUMN_CHOICE, FIELD(lock_wait, outcome), "'acquired', 'gave_up' or 'unfinished'",
     "outcome", .choices = wait_outcomes},
    {0},
};

// ---- The table

static const trace_table lock_wait_table = {
    .name = "lock_wait",
    .purpose = "Waits for locks, each with its holder",
    .view = {wait_columns, .names = "lock waiter_track_id start_ns dur_ns end_ns holder_track_id "
                                    "released_ns outcome"},
    .source = &stored_rows,
    .events = &lock_wait_events,
};

// ---- The command

static const typed_column lock_columns[] = {
    {"name", COLUMN_STRING, FIELD(lock_summary, name), "the name of the lock", "lock"},
    {"waited_ns", COLUMN_DURATION, FIELD(lock_summary, waited), "the time waited for it", "waited"},
    {"waits", COLUMN_COUNT, FIELD(lock_summary, waits), "how often", "waits"},
    {"max_wait_ns", COLUMN_DURATION, FIELD(lock_summary, longest_wait), "the longest wait",
     "longest", ONLY_WITH(lock_summary, waits)},
    {"waiters", COLUMN_COUNT, FIELD(lock_summary, waiters), "by how many threads", "threads"},
    {"held_ns", COLUMN_DURATION, FIELD(lock_summary, held), "the time that it was held", "held"},
    {"holds", COLUMN_COUNT, FIELD(lock_summary, holds), "how often", "holds"},
    {"max_hold_ns", COLUMN_DURATION, FIELD(lock_summary, longest_hold), "the longest hold",
     "longest", ONLY_WITH(lock_summary, holds)},
    {"holder", COLUMN_THREAD_NAME, FIELD(lock_summary, holder), "the thread most waited for",
     "most waited for"},
    {"holder_tid", COLUMN_ID, OF_TRACK(lock_summary, holder, tid), "its id"},
    {0},
};

static bool give_locks(const question *asked, jd_error *error) {
    (void)error;
    static const table_view lock_view = {lock_columns, .never_null = "name", .is_main = true};
    static const table_view wait_view = {
        wait_columns,
        "lock start_ns dur_ns waiter waiter_tid holder holder_tid holder_zone outcome",
        .never_null = "lock", .title = "Worst waits:"};
    const optional_number *worst = asked->options;
    lock_ranking found =
        rank_locks(asked->asking, &asked->tracks, asked->range, (size_t)worst->value);
    if (!trace_find_track(asked->asking->file, TRACK_LOCKS))
        jd_put_words(asked->out, "No locks. A program marks them with judder_mutex, "
                                 "judder::lockable or judder_lock_acquired().\n");
    else if (!found.locks.count)
        jd_put_words(asked->out, "No lock was held or waited for there.\n");
    jd_begin_object(asked->out, NULL);
    PUT_ARRAY(asked, "locks", &lock_view, found.locks);
    PUT_ARRAY(asked, "worst", &wait_view, found.worst);
    jd_end(asked->out);
    lock_ranking_free(&found);
    return true;
}

static const flag parameters[] = {
    {"--worst", FLAG_COUNT, 0, "N",
     .help = "list N waits: those that never ended, then the longest (default: 5)"},
    {0},
};

static const answer locks_command = {
    "locks",
    give_locks,
    PARAMETERS(parameters, optional_number, .value = 5),
    .takes_range = true,
    .suits = is_marked_kind,
    .purpose = "Rank locks by the time waited for them, and show who held them",
    .details = "It covers the locks that the program marks. After the ranking come the worst "
               "waits, each with the thread that held the lock and the zone that it was in.",
    .examples = {{"All locks", "run.judder"},
                 {"What one thread waited for in one frame",
                  "run.judder --thread Main --frame 12"}},
};

extern const struct record_reader lock_reader;
extern const struct clue_finder lock_clues;

const feature lock_feature = {
    .records = &lock_reader,
    .clues = &lock_clues,
    .tables = {&lock_wait_table},
    .commands = {&locks_command},
};
