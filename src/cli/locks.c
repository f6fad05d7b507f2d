#include "analysis/locks.h"

#include <stdio.h>
#include <unistd.h>

#include "analysis/trace_report.h"
#include "cli/command.h"
#include "cli/input.h"

typedef struct {
    text_list threads;
    optional_number worst;
    format_options format;
} locks_options;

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
    return track ? jd_number_cell(CELL_INTEGER, catalog_get_track(list->all, track)->tid)
                 : (table_cell){0};
}

static table_cell duration_cell(bool is_known, int64_t duration) {
    return (table_cell){is_known ? CELL_DURATION : CELL_NULL, .integer = duration};
}

static const table_column lock_columns[] = {
    {"name", "lock"},           {"wait_ns", "waited"},      {"waits", "waits"},
    {"max_wait_ns", "longest"}, {"waiters", "threads"},     {"hold_ns", "held"},
    {"holds", "holds"},         {"max_hold_ns", "longest"}, {"holder", "most waited for"},
    {"holder_tid", NULL},
};

static table_cell lock_cell(void *context, size_t row, size_t column) {
    lock_listing *list = context;
    const lock_summary *lock = &list->ranking.locks.items[row];
    const table_cell cells[COUNT_OF(lock_columns)] = {
        jd_text_cell(catalog_string(list->all, lock->name)),
        duration_cell(true, lock->waited),
        jd_number_cell(CELL_COUNT, lock->waits),
        duration_cell(lock->waits, lock->longest_wait),
        jd_number_cell(CELL_COUNT, lock->waiters),
        duration_cell(true, lock->held),
        jd_number_cell(CELL_COUNT, lock->holds),
        duration_cell(lock->holds, lock->longest_hold),
        thread_cell(list, lock->holder),
        tid_cell(list, lock->holder),
    };
    return cells[column];
}

enum { LOCK, START, DURATION, THREAD, TID, HOLDER, HOLDER_TID, HOLDER_ZONE, OUTCOME };

static const table_column wait_columns[] = {
    [LOCK] = {"name", "lock"},
    [START] = {"start_ns", "start"},
    [DURATION] = {"dur_ns", "duration"},
    [THREAD] = {"thread", "thread"},
    [TID] = {"tid", NULL},
    [HOLDER] = {"holder", "holder"},
    [HOLDER_TID] = {"holder_tid", NULL},
    [HOLDER_ZONE] = {"holder_zone", "holder was in"},
    [OUTCOME] = {"outcome", "outcome"},
};

static table_cell wait_cell(void *context, size_t row, size_t column) {
    lock_listing *list = context;
    const lock_wait *wait = &list->ranking.worst.items[row];
    trace_zone zone;
    switch (column) {
    case LOCK: return jd_text_cell(catalog_string(list->all, wait->name));
    case START: return duration_cell(true, wait->start);
    case DURATION: return duration_cell(true, wait->end - wait->start);
    case THREAD: return thread_cell(list, wait->thread);
    case TID: return tid_cell(list, wait->thread);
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
    table_layout layout = {jd_terminal_width(STDOUT_FILENO), 0};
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
        jd_table_text(out, &locks, layout);
        if (!worst.row_count) return;
        jd_print(out, "\nWorst waits:\n");
        jd_table_text(out, &worst, layout);
    }
}

static int run_locks(const command *self, char **words, int count) {
    static const flag flags[] = {
        {"--thread", FLAG_TEXTS, offsetof(locks_options, threads), "NAME",
         "only threads of this name, group or id; repeatable", NULL},
        {"--worst", FLAG_COUNT, offsetof(locks_options, worst), "N",
         "list N waits: those that never ended, then the longest (default: 5)", NULL},
        {0},
    };
    locks_options options = {.worst.value = 5};
    range_options stretch = {0};
    flag_group groups[] = {
        {flags, &options}, {range_flags, &stretch}, {jd_format_flags, &options.format}, {0}};
    parse_command_line(self, groups, words, count, 1, 1);
    trace *file = open_trace(words[0], false);
    if (!file) return EXIT_UNUSABLE;

    jd_error error;
    query asking = query_start(file, NULL);
    track_list threads = {0};
    time_range range;
    uint32_t frame_set;
    bool chosen = select_tracks(file, &(text_list){0}, &options.threads, &threads, &error) &&
                  choose_range(&asking, &stretch, &range, &frame_set, &error);
    if (chosen) {
        lock_listing list = {&asking, trace_catalog(file),
                             .ranking =
                                 rank_locks(&asking, &threads, range, (size_t)options.worst.value)};
        print_locks(&list, jd_chosen_format(options.format));
        lock_ranking_free(&list.ranking);
    }
    ARRAY_FREE(threads);
    query_end(&asking);
    close_trace(file);
    return chosen ? EXIT_OK : refuse(&error);
}

const command locks_command = {
    "locks",           "Rank locks by the time waited for them, and show who held them",
    "TRACE [OPTIONS]", "run.judder --thread Main --frame 120",
    run_locks,
};
