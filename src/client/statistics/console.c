#include "client/statistics/console.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/macros.h"
#include "base/strings.h"
#include "base/units.h"
#include "client/gates.h"
#include "client/output.h"
#include "client/process.h"
#include "client/readers.h"
#include "client/statistics/collectors.h"
#include "client/statistics/statistics.h"
#include "client/thread.h"

enum { LINE_LIMIT = 4096, WORD_LIMIT = 256 };

typedef enum { REPORT, START, RESTART, STOP, CLEAR, HELP } verb;

static const struct {
    const char *name, *help;
} verbs[] = {
    [REPORT] = {"report", "print the statistics; the word may be left out"},
    [START] = {"start", "start, and keep earlier laps"},
    [RESTART] = {"restart", "start afresh"},
    [STOP] = {"stop", "stop, which ends a lap"},
    [CLEAR] = {"clear", "forget all so far"},
    [HELP] = {"help", "show this help"},
};

// The options point into `text`.
typedef struct {
    verb action;
    report_options options;
    char text[LINE_LIMIT + 1];
} request;

static _Atomic(request *) request_at_exit;

// ---- Reading a line

// Splits at blanks, in place. Quotes keep a name with blanks together. Returns the count, or -1.
static int split_words(char *text, char **words, jd_error *error) {
    static const char blanks[] = " \t\r\n";
    int count = 0;
    for (char *in = text + strspn(text, blanks); *in; in += strspn(in, blanks)) {
        if (count == WORD_LIMIT) {
            jd_fail(error, "the line has more than %d words", WORD_LIMIT);
            return -1;
        }
        char *out = words[count++] = in, quote = 0;
        for (; *in && (quote || !strchr(blanks, *in)); in++) {
            if (*in == quote) quote = 0;
            else if (!quote && (*in == '"' || *in == '\'')) quote = *in;
            else *out++ = *in;
        }
        if (quote) {
            jd_fail(error, "a quotation mark is not closed");
            return -1;
        }
        if (*in) in++;
        *out = 0;
    }
    return count;
}

static bool refuse_verb(const char *word, jd_error *error) {
    suggestion nearest = {.typed = word};
    for (size_t i = 0; i < COUNT_OF(verbs); i++)
        jd_consider(&nearest, verbs[i].name, strlen(verbs[i].name));
    return jd_fail(error, "unexpected word '%s'%s", word, nearest.hint);
}

static bool parse(request *asked, const char *line, jd_error *error) {
    static const flag help_flags[] = {{"--help", FLAG_SWITCH, 0, NULL, .help = "", .alias = "-h"},
                                      {0}};
    size_t length = jd_length_upto(line, LINE_LIMIT + 1);
    if (length > LINE_LIMIT) return jd_fail(error, "the line is longer than %d bytes", LINE_LIMIT);
    memcpy(asked->text, line, length + 1);

    char *words[WORD_LIMIT];
    bool wants_help = false;
    flag_group groups[] = {{jd_report_flags, &asked->options},
                           {jd_format_flags, &asked->options.format},
                           {help_flags, &wants_help},
                           {0}};
    int all = split_words(asked->text, words, error);
    int plain = all < 0 ? -1 : jd_parse_flags(groups, words, all, false, error);
    if (plain < 0) return false;

    size_t found = 0;
    while (plain && found < COUNT_OF(verbs) && strcmp(words[0], verbs[found].name) != 0) found++;
    if (found == COUNT_OF(verbs)) return refuse_verb(words[0], error);
    if (plain > 1) return jd_fail(error, "unexpected word '%s'", words[1]);
    asked->action = wants_help ? HELP : (verb)found;
    if (asked->action != REPORT && asked->action != HELP && all > 1)
        return jd_fail(error, "%s takes no options", words[0]);
    return jd_check_report_options(&asked->options, error);
}

// ---- Answering

static void print_usage(jd_printer *out, bool in_full) {
    jd_print(out, "usage: [report] [OPTIONS] | start | restart | stop | clear | help\n");
    if (!in_full) {
        jd_print(out, "For example: --by tree --sort self --depth 3\n");
        return;
    }
    for (size_t i = 0; i < COUNT_OF(verbs); i++)
        jd_print(out, "  %-22s%s\n", verbs[i].name, verbs[i].help);
    jd_print(out, "Options:\n");
    jd_print_flags(out, jd_report_flags);
    jd_print_flags(out, jd_format_flags);
}

static bool complain(jd_printer *out, const jd_error *error) {
    jd_print(out, "judder: ");
    jd_print_plain(out, error->message);
    jd_print(out, "\n");
    return false;
}

static void visit_rows(const report *rows, judder_stats_visitor *visit, void *context) {
    for (size_t i = 0; i < rows->shown_count; i++) {
        const report_row *row = &rows->rows[rows->shown[i]];
        visit(context, &(judder_stats_row){row->label.name, row->label.system, row->thread,
                                           row->depth, row->count, (int64_t)row->total,
                                           (int64_t)row->self, (int64_t)row->min, (int64_t)row->max,
                                           (int64_t)row->worst_lap, row->mean, row->deviation,
                                           row->total_percent, row->self_percent});
    }
}

// Where an answer goes.
typedef struct {
    jd_printer out;
    size_t width;
    judder_stats_visitor *visit;
    void *context;
    bool skip_if_empty;
} reply;

static bool answer(const report_options *options, reply *to) {
    jd_error error;
    statistics found = {0};
    bool is_text = jd_chosen_format(options->format) == FORMAT_TEXT;
    bool answered = jd_statistics_gather(&found, options, &error) || complain(&to->out, &error);

    if (answered && to->visit) visit_rows(&found.rows, to->visit, to->context);
    else if (answered && !found.has_ever_run && is_text)
        jd_print(&to->out, "No statistics yet; 'start' begins them.\n");
    else if (answered && (found.rows.row_count || !to->skip_if_empty))
        jd_report_put(&(jd_sink){&to->out, jd_chosen_format(options->format), .width = to->width},
                      &found.rows, options);
    jd_report_free(&found.rows);
    return answered;
}

static bool start_statistics(jd_printer *out) {
    jd_error error;
    if (!jd_process_ensure_segment()) {
        jd_fail(&error, "cannot reserve %zu MB of address space for statistics",
                sizeof(segment) >> 20);
        return complain(out, &error);
    }
    jd_collectors_start();
    jd_gates_refresh();
    return true;
}

static bool carry_out(const request *asked, reply *to) {
    if (asked->action == HELP) print_usage(&to->out, true);
    if (asked->action == CLEAR || asked->action == RESTART) jd_collectors_clear();
    if (asked->action == STOP) {
        jd_collectors_stop();
        jd_gates_refresh();
    }
    if (asked->action == START || asked->action == RESTART) return start_statistics(&to->out);
    return asked->action != REPORT || answer(&asked->options, to);
}

static request *read_request(const char *line, jd_printer *out) {
    jd_error error;
    request *asked = calloc(1, sizeof *asked);
    if (asked ? parse(asked, line, &error) : jd_fail(&error, "out of memory")) return asked;
    complain(out, &error);
    print_usage(out, false);
    free(asked);
    return NULL;
}

static reply reply_to_output(void) {
    return (reply){.out.on_line = jd_output_line, .width = jd_output_width()};
}

typedef struct {
    const char *line;
    judder_printer *print;
    judder_stats_visitor *visit;
    void *context;
    bool is_done;
} console_call;

static void run_line(void *argument) {
    console_call *call = argument;
    reply to = call->print ? (reply){.out = {.on_line = call->print, .context = call->context}}
                           : reply_to_output();
    to.visit = call->visit;
    to.context = call->context;
    request *asked = read_request(call->line, &to.out);
    call->is_done = asked && carry_out(asked, &to) && !to.out.incomplete;
    free(asked);
    jd_printer_free(&to.out);
}

bool jd_console_run(const char *line, judder_printer *print, judder_stats_visitor *visit,
                    void *context) {
    int saved_errno = errno;
    console_call call = {line, print, visit, context, false};
    jd_thread_run_muted(run_line, &call);
    errno = saved_errno;
    return call.is_done;
}

// JUDDER_STATS=1 is what people type for a report with no options.
void jd_console_print_at_exit(const char *options) {
    int saved_errno = errno;
    reply to = reply_to_output();
    request *asked = read_request(strcmp(options, "1") == 0 ? "" : options, &to.out);
    if (asked && asked->action != REPORT) print_usage(&to.out, true);
    else if (asked && start_statistics(&to.out)) asked = atomic_exchange(&request_at_exit, asked);
    free(asked);
    jd_printer_free(&to.out);
    errno = saved_errno;
}

void jd_console_exit(bool is_forked) {
    request *asked = atomic_exchange(&request_at_exit, NULL);
    if (!asked) return;
    reply to = reply_to_output();
    to.skip_if_empty = is_forked;
    answer(&asked->options, &to);
    jd_printer_free(&to.out);
    free(asked);
}

bool jd_console_prints_data_at_exit(void) {
    const request *asked = request_at_exit;
    return asked && jd_chosen_format(asked->options.format) != FORMAT_TEXT;
}
