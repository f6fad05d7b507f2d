#include "analysis/locks.h"

#include "analysis/tracks.h"
#include "cli/cells.h"
#include "cli/command.h"
#include "cli/input.h"

typedef struct {
    text_list threads;
    optional_number worst;
} locks_options;

static locks_options given = {.worst.value = 5};

typedef struct {
    query *asking;
    const catalog *all;
    lock_ranking ranking;
    char text[THREAD_LABEL_SIZE];
} lock_listing;

static table_cell thread_cell(lock_listing *list, uint32_t track) {
    return track ? jd_text_cell(catalog_thread_label(list->all, track, list->text))
                 : (table_cell){0};
}

static table_cell tid_cell(const lock_listing *list, uint32_t track) {
    return cell_if(track, CELL_INTEGER, catalog_get_track(list->all, track)->tid);
}

static const table_column lock_columns[] = {
    {"name", "lock"},           {"waited_ns", "waited"},    {"waits", "waits"},
    {"max_wait_ns", "longest"}, {"waiters", "threads"},     {"held_ns", "held"},
    {"holds", "holds"},         {"max_hold_ns", "longest"}, {"holder", "most waited for"},
    {"holder_tid", NULL},
};

static table_cell lock_cell(void *context, size_t row, size_t column) {
    lock_listing *list = context;
    const lock_summary *lock = &list->ranking.locks.items[row];
    const table_cell cells[COUNT_OF(lock_columns)] = {
        jd_text_cell(catalog_string(list->all, lock->name)),
        jd_number_cell(CELL_DURATION, (uint64_t)lock->waited),
        jd_number_cell(CELL_COUNT, lock->waits),
        cell_if(lock->waits, CELL_DURATION, lock->longest_wait),
        jd_number_cell(CELL_COUNT, lock->waiters),
        jd_number_cell(CELL_DURATION, (uint64_t)lock->held),
        jd_number_cell(CELL_COUNT, lock->holds),
        cell_if(lock->holds, CELL_DURATION, lock->longest_hold),
        thread_cell(list, lock->holder),
        tid_cell(list, lock->holder),
    };
    return cells[column];
}

enum { LOCK, START, DURATION, WAITER, WAITER_TID, HOLDER, HOLDER_TID, HOLDER_ZONE, OUTCOME };

static const table_column wait_columns[] = {
    [LOCK] = {"lock", "lock"},           [START] = {"start_ns", "start"},
    [DURATION] = {"dur_ns", "duration"}, [WAITER] = {"waiter", "waiter"},
    [WAITER_TID] = {"waiter_tid", NULL}, [HOLDER] = {"holder", "holder"},
    [HOLDER_TID] = {"holder_tid", NULL}, [HOLDER_ZONE] = {"holder_zone", "holder was in"},
    [OUTCOME] = {"outcome", "outcome"},
};

static table_cell wait_cell(void *context, size_t row, size_t column) {
    lock_listing *list = context;
    const lock_wait *wait = &list->ranking.worst.items[row];
    trace_zone zone;
    switch (column) {
    case LOCK: return jd_text_cell(catalog_string(list->all, wait->name));
    case START: return jd_number_cell(CELL_DURATION, (uint64_t)wait->start);
    case DURATION: return jd_number_cell(CELL_DURATION, (uint64_t)(wait->end - wait->start));
    case WAITER: return thread_cell(list, wait->thread);
    case WAITER_TID: return tid_cell(list, wait->thread);
    case HOLDER: return thread_cell(list, wait->holder);
    case HOLDER_TID: return tid_cell(list, wait->holder);
    case HOLDER_ZONE:
        return find_holders_zone(list->asking, wait, &zone)
                   ? jd_text_cell(catalog_site_name(list->all, zone.site))
                   : (table_cell){0};
    default: return jd_text_cell(wait_outcome_name(wait->outcome));
    }
}

static void print_locks(lock_listing *list, output_format format) {
    jd_printer *out = standard_output();
    const lock_ranking *ranking = &list->ranking;
    table locks = {lock_columns, COUNT_OF(lock_columns), ranking->locks.count, lock_cell, list};
    table worst = {wait_columns, COUNT_OF(wait_columns), ranking->worst.count, wait_cell, list};
    if (format == FORMAT_CSV) {
        jd_table_csv(out, &locks);
    } else if (format == FORMAT_JSON) {
        jd_print(out, "{\"locks\": ");
        jd_table_json(out, &locks);
        jd_print(out, ",\n\"worst\": ");
        jd_table_json(out, &worst);
        jd_print(out, "}\n");
    } else if (trace_find_track(list->asking->file, TRACK_LOCKS) == 0) {
        jd_print(out, "No locks. A program marks them with judder_mutex, judder::lockable or "
                      "judder_lock_acquired().\n");
    } else if (!locks.row_count) {
        jd_print(out, "No lock was held or waited for there.\n");
    } else {
        print_fitted(&locks);
        if (!worst.row_count) return;
        jd_print(out, "\nWorst waits:\n");
        print_fitted(&worst);
    }
}

static bool answer(const question *asked, jd_error *error) {
    query *asking = asked->asking;
    track_list threads = {0};
    if (!select_tracks(asking->file, &(text_list){0}, &given.threads, &threads, error))
        return false;
    lock_listing list = {asking, trace_catalog(asking->file),
                         .ranking =
                             rank_locks(asking, &threads, asked->range, (size_t)given.worst.value)};
    print_locks(&list, asked->format);
    lock_ranking_free(&list.ranking);
    ARRAY_FREE(threads);
    return true;
}

static const flag flags[] = {
    {"--thread", FLAG_TEXTS, offsetof(locks_options, threads), "NAME",
     "only threads of this name, group or id; repeatable", NULL},
    {"--worst", FLAG_COUNT, offsetof(locks_options, worst), "N",
     "list N waits: those that never ended, then the longest (default: 5)", NULL},
    {0},
};

static int run_locks(const command *self, char **words, int count) {
    (void)self, (void)count;
    return answer_question(words[0], false, answer);
}

const command locks_command = {
    .name = "locks",
    .purpose = "Rank locks by the time waited for them, and show who held them",
    .usage = "TRACE [OPTIONS]",
    .details = "It covers the locks that the program marks. After the ranking come the worst "
               "waits, each with the thread that held the lock and the zone that it was in.",
    .examples = {{"All locks", "run.judder"},
                 {"What one thread waited for in one frame",
                  "run.judder --thread Main --frame 12"}},
    .groups = {{flags, &given}, RANGE_FLAGS, INPUT_FLAGS, FORMAT_FLAGS},
    .least_words = 1,
    .most_words = 1,
    .run = run_locks,
};
