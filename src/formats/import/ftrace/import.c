#include "formats/import/ftrace/import.h"

#include <inttypes.h>

#include "os/text.h"

// NAME-TID (PID) [CPU] FLAGS SECONDS: EVENT: BODY, where the pid and the flags may be missing.
typedef struct {
    kernel_moment at;
    uint32_t pid;
    text_view task, event, body;
} ftrace_line;

// ---- The columns

static bool to_id(text_view text, uint32_t *id) {
    int64_t value;
    if (!text_to_integer(text_trimmed(text), &value) || value < 0 || value > UINT32_MAX)
        return false;
    *id = (uint32_t)value;
    return true;
}

static text_view take_word(text_view *text) {
    *text = text_trimmed(*text);
    size_t size = 0;
    while (size < text->size && (unsigned char)text->at[size] > ' ') size++;
    text_view word = {text->at, size};
    *text = text_trimmed(text_after(*text, size));
    return word;
}

// Takes the digits off the end, and the byte before them, which it returns.
static char take_last_id(text_view *text, uint32_t *id) {
    size_t size = text->size;
    while (size && is_digit(text->at[size - 1])) size--;
    if (!size || !to_id(text_after(*text, size), id)) return 0;
    text->size = size - 1;
    return text->at[size - 1];
}

// A name may have any letters, so this goes from the right. perf has "NAME TID" or "NAME PID/TID".
static bool parse_task(text_view text, ftrace_line *line) {
    text = text_trimmed(text);
    line->pid = 0;
    const char *bracket = find_last_byte(text.at, text.size, '(');
    if (bracket && text.at[text.size - 1] == ')') {
        to_id(text_between(bracket + 1, text.at + text.size - 1), &line->pid);
        text = text_trimmed(text_between(text.at, bracket));
    }
    char before = take_last_id(&text, &line->at.tid);
    if (before == '/') before = take_last_id(&text, &line->pid);
    line->task = text_trimmed(text);
    return before == '-' || before == ' ';
}

static bool take_label(text_view *text, text_view *label) {
    *label = take_word(text);
    return label->size > 1 && label->at[--label->size] == ':';
}

static bool parse_after_cpu(text_view text, ftrace_line *line) {
    text_view seconds;
    bool has_flags = !take_label(&text, &seconds);
    if (has_flags && !take_label(&text, &seconds)) return false;
    // Without a point, it counts the ticks of a clock such as x86-tsc; they pass for nanoseconds.
    if (!text_to_scaled(seconds, text_find(seconds, ".") ? 9 : 0, &line->at.time)) return false;
    if (!take_label(&text, &line->event)) line->event = text_of("function calls");
    // perf writes sched:sched_switch.
    const char *colon = find_last_byte(line->event.at, line->event.size, ':');
    if (colon) line->event = text_between(colon + 1, line->event.at + line->event.size);
    line->body = text;
    return true;
}

static bool parse_line(text_view text, ftrace_line *line) {
    enum { CPU_REACH = 200 };
    for (size_t at = 0; at < LESSER(text.size, CPU_REACH); at++) {
        if (text.at[at] != '[') continue;
        size_t end = at + 1;
        while (end < text.size && is_digit(text.at[end])) end++;
        if (end < text.size && text.at[end] == ']' &&
            to_id(text_between(text.at + at + 1, text.at + end), &line->at.cpu) &&
            parse_task((text_view){text.at, at}, line) &&
            parse_after_cpu(text_after(text, end + 1), line))
            return true;
    }
    return false;
}

// ---- Events

// What lies between `key` and the next space, or `next_key` if it may have spaces.
static text_view field(text_view body, const char *key, const char *next_key) {
    if (!text_find(body, key)) return (text_view){0};
    text_split(&body, key);
    return text_split(&body, next_key ? next_key : " ");
}

// trace-cmd and perf have "NAME:TID [PRIORITY] STATE".
static bool parse_short_task(text_view text, kernel_task *task, text_view *state) {
    const char *bracket = find_last_byte(text.at, text.size, '[');
    if (!bracket) return false;
    *state = text_between(bracket, text.at + text.size);
    take_word(state);
    task->name = text_trimmed(text_between(text.at, bracket));
    return take_last_id(&task->name, &task->tid) == ':';
}

static bool take_switch(kernel *events, const ftrace_line *line) {
    text_view body = line->body, state = field(body, "prev_state=", NULL), unused;
    kernel_task previous = {field(body, "prev_comm=", " prev_pid="), 0};
    kernel_task next = {field(body, "next_comm=", " next_pid="), 0};
    bool is_read = to_id(field(body, " prev_pid=", NULL), &previous.tid) &&
                   to_id(field(body, " next_pid=", NULL), &next.tid);
    if (!is_read && !(parse_short_task(text_split(&body, " ==> "), &previous, &state) &&
                      parse_short_task(body, &next, &unused)))
        return false;
    bool has_exited = state.size && strchr("XZx", state.at[0]);
    thread_state left_as = text_starts(state, "R") ? STATE_PREEMPTED
                           : has_exited            ? THREAD_STATES
                                                   : STATE_SLEEPING;
    kernel_take_switch(events, line->at, previous, left_as, next);
    return true;
}

static bool take_frequency(kernel *events, const ftrace_line *line, bool is_gpu) {
    text_view rate = field(line->body, "state=", NULL);
    if (!rate.size) rate = field(line->body, "gpu_freq=", NULL);
    while (rate.size && !is_digit(rate.at[rate.size - 1])) rate.size--; // "Khz"
    double khz;
    uint32_t number = 0;
    bool has_number = to_id(field(line->body, is_gpu ? "gpu_id=" : "cpu_id=", NULL), &number);
    if (!text_to_double(rate, &khz) || !(has_number || is_gpu)) return false;
    kernel_take_frequency(events, line->at.time, is_gpu, number, khz);
    return true;
}

// "NAME state=HZ cpu_id=N", or of clk_set_rate "NAME HZ".
static bool take_clock_rate(draft *into, kernel *events, const ftrace_line *line) {
    text_view body = line->body, name = take_word(&body), rate = take_word(&body);
    double hertz;
    text_take(&rate, "state=");
    if (!text_to_double(rate, &hertz)) return false;
    if (!kernel_take_clock_rate(events, line->at.time, name, hertz)) draft_skip(into, line->event);
    return true;
}

static bool take_event(draft *into, kernel *events, ftrace_line *line) {
    text_view event = line->event;
    if (text_is(event, "sched_switch")) return take_switch(events, line);
    if (text_is(event, "cpu_frequency")) return take_frequency(events, line, false);
    if (text_is(event, "gpu_frequency")) return take_frequency(events, line, true);
    if (text_is(event, "clock_set_rate") || text_is(event, "clk_set_rate"))
        return take_clock_rate(into, events, line);
    // Old kernels have "0" for the name, and trace-cmd puts "print" before it.
    if (text_is(event, "print")) text_take(&line->body, "tracing_mark_write:");
    if (text_is(event, "tracing_mark_write") || text_is(event, "0") || text_is(event, "print"))
        kernel_take_mark(events, line->at, line->body);
    else draft_skip(into, event);
    return true;
}

static bool is_remark(text_view text) {
    static const char *const starts[] = {"#", "TRACE:", "capturing trace", "cpus=", "version = "};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (text_starts(text, starts[i])) return true;
    return !text.size || (text_starts(text, "CPU ") && text_find(text, " is empty"));
}

bool ftrace_take_line(draft *into, kernel *events, text_view text) {
    ftrace_line line;
    text = text_trimmed(text);
    text_take(&text, UTF8_MARK);
    if (parse_line(text, &line)) {
        draft_cover(into, line.at.time);
        kernel_describe_thread(events, (kernel_task){line.task, line.at.tid}, line.pid);
        return take_event(into, events, &line);
    }
    bool is_loss = text_starts(text, "CPU:") && text_find(text, "EVENTS");
    if (is_loss) draft_repair(into, REPAIR_LOSS);
    return is_loss || is_remark(text);
}

// ---- The file

// systrace writes a page, with the text in it after megabytes of script.
static bool is_page(text_view head) {
    text_take(&head, UTF8_MARK);
    return text_starts(text_trimmed(head), "<") &&
           (text_find(head, "Android System Trace") || text_find(head, "class=\"trace-data\""));
}

// atrace -z writes "TRACE:" and then a zlib stream. Returns where that starts, or 0.
static size_t find_compressed(text_view head) {
    text_view rest = {head.at, LESSER(head.size, 100)};
    text_split(&rest, "TRACE:");
    text_take(&rest, "\r");
    if (!text_take(&rest, "\n") || rest.size < 2 || rest.at[0] != 0x78) return 0;
    return (0x7800 + (unsigned char)rest.at[1]) % 31 ? 0 : (size_t)(rest.at - head.at);
}

static const char *line_ending(text_view head) {
    return !text_find(head, "\n") && text_find(head, "\r") ? "\r" : "\n";
}

static bool is_ftrace(jd_reader bytes) {
    text_view head = text_between(bytes.at, bytes.end);
    if (is_page(head) || find_compressed(head)) return true;
    text_take(&head, UTF8_MARK);
    const char *ending = line_ending(head);
    ftrace_line unused;
    for (int lines = 0; lines < 200 && head.size; lines++) {
        text_view line = text_trimmed(text_split(&head, ending));
        if (line.size && memchr(line.at, 0, line.size)) return false;
        if (text_starts(line, "# tracer:") || parse_line(line, &unused)) return true;
    }
    return false;
}

// The next line, without its end. Returns false if there is none.
static bool peek_line(input_stream *input, draft *into, char ending, text_view *line,
                      bool *is_ended) {
    for (size_t searched = 0;;) {
        jd_reader bytes = bytes_peek(input, 2 * searched + 1);
        const uint8_t *end = memchr(bytes.at + searched, ending, jd_left(&bytes) - searched);
        *line = text_between(bytes.at, end ? end : bytes.end);
        *is_ended = end != NULL;
        if (end || line->size == searched) return end || line->size;
        if ((searched = line->size) > IMPORT_EVENT_LIMIT)
            return draft_refuse(into, "has a line of more than %d MB at byte %" PRIu64,
                                IMPORT_EVENT_LIMIT >> 20, bytes_offset(input));
    }
}

static bool import_ftrace(import_job *job, jd_error *error) {
    jd_reader bytes = bytes_peek(job->input, HEAD_BYTES);
    text_view line = text_between(bytes.at, bytes.end);
    bool in_page = is_page(line), in_text = !in_page, is_ended;
    size_t compressed = find_compressed(line);
    char ending = *(compressed ? "\n" : line_ending(line));
    bytes_skip(job->input, compressed);
    if (compressed) bytes_inflate(job->input);

    draft *into = draft_start(job);
    kernel *events = kernel_start(into);
    bool has_text = in_text;
    while (!draft_is_refused(into) && peek_line(job->input, into, ending, &line, &is_ended)) {
        if (in_page && text_starts(text_trimmed(line), "</script>")) in_text = false;
        if (in_page && text_starts(text_trimmed(line), "# tracer:")) has_text = in_text = true;
        bool is_taken = !in_text || ftrace_take_line(into, events, line);
        if (!is_taken && is_ended) draft_repair(into, REPAIR_LINE);
        bytes_skip(job->input, is_ended ? line.size + 1 : line.size);
        if (!is_taken && !is_ended) draft_cut_short(into, bytes_offset(job->input));
    }
    if (!has_text)
        draft_refuse(into, "is a page with no kernel trace in its %" PRIu64 " bytes",
                     bytes_offset(job->input));
    if (!draft_covers_any(into))
        draft_refuse(into,
                     "is ftrace text with no event in its %" PRIu64 " bytes; was tracing on, with "
                     "the tracer 'nop'?",
                     bytes_offset(job->input));
    kernel_finish(events);
    return draft_finish(into, error);
}

const input_format ftrace_format = {"ftrace text", is_ftrace, import_ftrace};
