// Reads Chrome's Trace Event JSON: an array of events, an object with one as its traceEvents, bare
// events one after the other, or any number of these in a row.
//
// The scanner works on memory, so a piece that crosses the end of the window is scanned again in a
// larger one. Nothing is taken from a piece until it has been scanned whole.
//
// An E with a name closes the innermost B of that name, and one without closes the innermost. An X
// with no duration, or -1, is unfinished. Async events pair by category, scope, id and name, and an
// id belongs to its process unless it is id2.global. An f without "bp": "e" arrives at the start of
// the next zone. A pid or tid that is no 32-bit number becomes a name. Times are read as decimals,
// and rounded once.
#include <inttypes.h>

#include "formats/import/chrome/arguments.h"
#include "formats/import/chrome/events.h"
#include "formats/import/ftrace/import.h"
#include "os/text.h"

enum { LOOK_AHEAD = 16 }; // bytes that are enough for an escape, or for a word between events

typedef struct {
    chrome_event event;
    text_view phase, pid, tid, time, duration;
    const char *arguments; // where they start
    bool has_members;
} event_fields;

typedef struct {
    input_stream *input;
    draft *into;
    json_scanner in;
    const char *window;
    jd_buffer room;
    argument_maker arguments;

    uint64_t thread_key; // of the event before
    uint32_t thread;
    uint64_t events, strangers; // strangers are other values in their place
    uint64_t searched;          // bytes that were looked at ahead, in vain
    bool has_list;
    bool is_lost;          // it is looking for the next event, after damage
    uint64_t first_damage; // plus 1
} chrome_reader;

// ---- The window

static void open_window(chrome_reader *self, size_t least) {
    jd_reader bytes = bytes_peek(self->input, least);
    ARRAY_RESERVE(self->room, jd_left(&bytes) + 1);
    self->window = (const char *)bytes.at;
    self->in = (json_scanner){.at = self->window,
                              .end = (const char *)bytes.end,
                              .room = (char *)self->room.items,
                              .expects_raw_paths = self->in.expects_raw_paths};
}

static uint64_t offset_of(const chrome_reader *self, const char *at) {
    return bytes_offset(self->input) + (uint64_t)(at - self->window);
}

// After damage each brace and each quote starts a look ahead, and all may cover the same bytes.
static void count_search(chrome_reader *self, const char *reach) {
    enum { GRACE = 128 << 20, TIMES = 4 };
    self->searched += (size_t)(reach - self->window);
    if (self->searched > GRACE + TIMES * bytes_offset(self->input))
        draft_refuse(self->into, "is too broken at byte %" PRIu64 " to search it for more events",
                     bytes_offset(self->input));
}

// Lets go of what has been scanned, and starts on the next piece.
static void move_on(chrome_reader *self, const char *at) {
    if (UNLIKELY(self->in.unclosed)) count_search(self, self->in.unclosed);
    bytes_skip(self->input, (size_t)(at - self->window));
    open_window(self, LOOK_AHEAD);
}

// Whether the piece should be scanned again, since it was short of bytes that have come now.
static bool widens(chrome_reader *self) {
    size_t size = (size_t)(self->in.end - self->window);
    // Damage may be the fault of a look ahead that met the end.
    bool is_near_end = self->in.fault && self->in.end - self->in.at < BYTES_PADDING;
    if (self->in.fault != JSON_SHORT && !is_near_end) return false;
    if (size >= IMPORT_EVENT_LIMIT)
        return draft_refuse(self->into,
                            "has an event or a string of more than %d MB at byte %" PRIu64,
                            IMPORT_EVENT_LIMIT >> 20, bytes_offset(self->input));
    json_scanner before = self->in;
    size_t scanned = (size_t)(before.at - self->window);
    open_window(self, LESSER(2 * size + 1, IMPORT_EVENT_LIMIT));
    if ((size_t)(self->in.end - self->window) > size) return true;
    self->in.at += scanned;
    self->in.fault = before.fault;
    return false;
}

// Moves on to the next byte that is no space or comma, and returns it. Returns 0 at the end.
static char next_mark(chrome_reader *self) {
    for (move_on(self, self->in.at); !draft_is_refused(self->into);) {
        char next = json_peek(&self->in);
        bool is_short = self->in.fault;
        bool is_mark = text_starts(text_between(self->in.at, self->in.end), UTF8_MARK);
        const char *at = self->in.at;
        if (!is_short && is_mark) at += strlen(UTF8_MARK);
        else if (!is_short && (next == ',' || !next)) at++;
        if (at > self->window) move_on(self, at);
        else if (!is_short) return next;
        else if (!widens(self)) break;
    }
    return 0;
}

// ---- Faults

static void refuse_comma(chrome_reader *self, uint64_t offset) {
    draft_refuse(self->into,
                 "has a number with a decimal comma at byte %" PRIu64 ", which is not JSON and can "
                 "be read in two ways; run the program that wrote it with LC_NUMERIC=C",
                 offset);
}

static void note_damage(chrome_reader *self) {
    if (self->is_lost) return;
    draft_repair(self->into, REPAIR_DAMAGE);
    if (!self->first_damage) self->first_damage = bytes_offset(self->input) + 1;
    self->is_lost = true;
}

// Returns whether the piece is sound. If not, the scanner is left where it is worth going on.
static bool judge(chrome_reader *self) {
    json_scanner *in = &self->in;
    switch (in->fault) {
    case JSON_SOUND:
        if (in->has_raw_backslash) draft_repair(self->into, REPAIR_BACKSLASH);
        if (in->has_raw_quote) draft_repair(self->into, REPAIR_QUOTE);
        in->expects_raw_paths |= in->has_raw_backslash;
        return true;
    case JSON_SHORT:
        draft_cut_short(self->into, offset_of(self, in->end));
        in->at = in->end;
        break;
    case JSON_SYNTAX: {
        // An event that was torn off takes the start of the next with it.
        const char *line = find_last_byte(self->window, (size_t)(in->at - self->window), '\n');
        if (line && line[1] == '{') in->at = line + 1;
        else if (in->at - self->window > 2 && memcmp(in->at - 2, "{\"", 2) == 0) in->at -= 2;
        if (in->at == self->window) in->at++;
        note_damage(self);
        break;
    }
    case JSON_DECIMAL_COMMA: refuse_comma(self, offset_of(self, in->at) - 1); break;
    case JSON_TOO_DEEP:
        draft_refuse(self->into, "nests values more than %d deep at byte %" PRIu64,
                     IMPORT_NESTING_LIMIT, offset_of(self, in->at));
        break;
    }
    return false;
}

// ---- Events

static bool is_true(text_view value) { return text_is(value, "true") || text_is(value, "1"); }

static void scan_scoped_id(json_scanner *in, chrome_event *event) {
    json_enter(in);
    for (text_view key; json_member(in, &key);) {
        event->id = json_value(in);
        event->is_id_global = text_is(key, "global");
        event->is_id_local = text_is(key, "local");
    }
}

static void keep_field(event_fields *fields, text_view key, text_view value) {
    chrome_event *event = &fields->event;
    if (text_is(key, "name")) event->name = value;
    else if (text_is(key, "ph")) fields->phase = value;
    else if (text_is(key, "ts")) fields->time = value;
    else if (text_is(key, "pid")) fields->pid = value;
    else if (text_is(key, "tid")) fields->tid = value;
    else if (text_is(key, "dur")) fields->duration = value;
    else if (text_is(key, "cat")) event->category = value;
    else if (text_is(key, "id")) event->id = event->id.at ? event->id : value;
    else if (text_is(key, "s")) event->is_global = text_is(value, "g");
    else if (text_is(key, "bp")) event->binds_to_enclosing = text_is(value, "e");
    else if (text_is(key, "scope")) event->id_scope = value;
    else if (text_is(key, "bind_id")) event->bind_id = value;
    else if (text_is(key, "flow_in")) event->flows_in = is_true(value);
    else if (text_is(key, "flow_out")) event->flows_out = is_true(value);
    else if (text_is(key, "unfinished")) event->is_unfinished = is_true(value);
}

static void scan_event(json_scanner *in, event_fields *fields) {
    *fields = (event_fields){0};
    json_enter(in);
    for (text_view key; json_member(in, &key);) {
        fields->has_members = true;
        if (text_is(key, "id2") && json_peek(in) == '{') {
            scan_scoped_id(in, &fields->event);
            continue;
        }
        const char *start = in->at;
        text_view value = json_value(in);
        if (text_is(key, "args")) fields->arguments = text_is(value, "{}") ? NULL : start;
        else if (!text_is(value, "null") || in->at[-1] == '"') keep_field(fields, key, value);
    }
}

static bool read_time(chrome_reader *self, text_view text, int64_t *time) {
    if (LIKELY(text_to_scaled(text, 3, time)) || text_to_scaled(text_trimmed(text), 3, time))
        return true;
    const char *comma = text_find(text, ",");
    if (comma && is_digit(text.at[0]) && is_digit(comma[1]))
        refuse_comma(self, bytes_offset(self->input));
    return false;
}

static uint32_t find_thread(chrome_reader *self, text_view pid, text_view tid) {
    uint64_t key = hash_both(text_hash(pid), text_hash(tid));
    if (key != self->thread_key || !self->thread)
        self->thread = draft_thread(self->into, draft_process_of(self->into, pid), tid);
    self->thread_key = key;
    return self->thread;
}

static void take_event(chrome_reader *self, event_fields *fields) {
    chrome_event *event = &fields->event;
    self->events++;
    self->is_lost = false;
    event->phase = *(fields->phase.size == 1 ? fields->phase.at : "?");
    if (!fields->pid.at) fields->pid = text_of("0");
    event->thread = find_thread(self, fields->pid, fields->tid.at ? fields->tid : fields->pid);
    event->has_time = read_time(self, fields->time, &event->time);
    if (fields->duration.at)
        event->duration_state = read_time(self, fields->duration, &event->duration)
                                    ? DURATION_GIVEN
                                    : DURATION_UNREADABLE;
    jd_buffer *list = &self->arguments.list;
    list->count = 0;
    if (fields->arguments && chrome_wants_arguments(event->phase)) {
        json_scanner again = self->in;
        again.at = fields->arguments;
        again.unclosed = NULL;
        make_arguments(&self->arguments, &again);
    }
    event->arguments = jd_read(list->items, list->count);
    chrome_take_event(self->into, event);
}

static void read_event(chrome_reader *self) {
    event_fields fields;
    do scan_event(&self->in, &fields);
    while (widens(self));
    if (!judge(self)) return;
    if (fields.phase.size) {
        take_event(self, &fields);
    } else if (fields.has_members && !self->is_lost) {
        draft_skip(self->into, text_of("objects with no phase"));
        self->strangers++;
    }
}

// Returns whether the list is closed. The format lets a bare one stay open.
static bool read_list(chrome_reader *self) {
    self->has_list = true;
    self->in.at++;
    for (char next; (next = next_mark(self));) {
        if (next == '{') {
            read_event(self);
        } else if (self->is_lost) {
            const char *brace = memchr(self->in.at, '{', (size_t)(self->in.end - self->in.at));
            self->in.at = brace ? brace : self->in.end;
        } else if (next == ']') {
            self->in.at++;
            return true;
        } else if (next == '[') { // a second run has appended to a list that was left open
            self->in.at++;
            if (json_peek(&self->in) == '[') note_damage(self);
        } else if (text_starts(text_between(self->in.at, self->in.end), "null")) {
            self->in.at += strlen("null");
        } else {
            note_damage(self);
        }
    }
    return self->is_lost;
}

// ---- The object around them

// It may be of any size, so this goes a token at a time. Returns false if the input ends in it.
static bool skip_value(chrome_reader *self) {
    int depth = 0;
    for (char next; (next = next_mark(self));) {
        if (strchr("{[]}:", next)) {
            if (next == '{' || next == '[') depth++;
            if (next == '}' || next == ']') depth--;
            if (depth >= 0) self->in.at++;
            if (depth > IMPORT_NESTING_LIMIT) json_fail(&self->in, JSON_TOO_DEEP);
        } else {
            do json_value(&self->in);
            while (widens(self));
        }
        if (self->in.fault == JSON_SYNTAX && self->in.at == self->window) self->in.at++;
        if (self->in.fault && self->in.fault != JSON_SYNTAX) judge(self);
        if (depth <= 0) return true;
    }
    return false;
}

static void take_system_line(chrome_reader *self, kernel *events, jd_buffer *line) {
    if (!ftrace_take_line(self->into, events, text_in(line))) draft_repair(self->into, REPAIR_LINE);
    line->count = 0;
}

// Chrome puts the kernel's events into one string, of any length.
static void read_system_trace(chrome_reader *self) {
    kernel *events = kernel_start(self->into);
    jd_buffer line = {0};
    for (self->in.at++; *self->in.at != '"' && !draft_is_refused(self->into);) {
        if (self->in.end - self->in.at < LOOK_AHEAD) {
            move_on(self, self->in.at);
            if (self->in.at == self->in.end || *self->in.at == '"') break;
        }
        char decoded[4] = {*self->in.at}, *end = decoded;
        size_t size = *self->in.at == '\\' ? json_unescape(self->in.at, &end) : 0;
        self->in.at += GREATER(size, 1);
        if (decoded[0] == '\n') {
            take_system_line(self, events, &line);
        } else if (line.count < IMPORT_TEXT_LIMIT) {
            jd_put_bytes(&line, decoded, size ? (size_t)(end - decoded) : 1);
        }
    }
    if (*self->in.at == '"') take_system_line(self, events, &line);
    if (*self->in.at == '"') self->in.at++;
    self->has_list = true;
    kernel_finish(events);
    ARRAY_FREE(line);
}

static bool read_member(chrome_reader *self) {
    text_view key = {0};
    do json_member(&self->in, &key);
    while (widens(self));
    if (!judge(self)) return false;
    bool has_events = text_is(key, "traceEvents"), has_system = text_is(key, "systemTraceEvents");
    bool has_samples = text_is(key, "samples");
    char next = next_mark(self);
    if (has_events && next == '[') return read_list(self);
    if (has_system && next == '"') {
        read_system_trace(self);
        return true;
    }
    json_scanner inside = {.at = self->in.at, .end = self->in.end};
    if (next == '[') inside.at++;
    if (has_samples && json_peek(&inside) == '{') draft_skip(self->into, text_of("samples"));
    return skip_value(self);
}

static void read_wrapper(chrome_reader *self) {
    self->in.at++;
    char next;
    while ((next = next_mark(self)) == '"' && read_member(self)) {
    }
    if (next == '}') self->in.at++;
    else if (is_digit(next)) refuse_comma(self, bytes_offset(self->input) - 1);
    else if (next && next_mark(self)) note_damage(self);
    else if (!self->is_lost) draft_cut_short(self->into, bytes_offset(self->input));
}

// Whether the object that comes next is an event, as far as the start of it tells.
static bool is_event_next(chrome_reader *self) {
    open_window(self, HEAD_BYTES);
    json_scanner in = self->in;
    json_enter(&in);
    for (text_view key; json_member(&in, &key) && !text_is(key, "traceEvents"); json_value(&in))
        if (text_is(key, "ph")) return true;
    count_search(self, in.fault == JSON_SHORT ? in.end : in.at);
    return self->events && in.fault && !self->has_list;
}

static void read_file(chrome_reader *self) {
    for (char next; (next = next_mark(self));) {
        if (next == '{' && is_event_next(self)) {
            read_event(self);
        } else if (next == '{' && !self->is_lost) {
            read_wrapper(self);
        } else if (next == '[' && !self->is_lost) {
            read_list(self);
        } else {
            // Closers are left over when a writer adds its footer twice, or has no header.
            if (next != ']' && next != '}') note_damage(self);
            self->in.at++;
        }
    }
}

// What follows the opening is within the head, unless `may_end`.
static bool opens_json(text_view text, bool may_end) {
    json_scanner in = {.at = text.at, .end = text.at + text.size};
    char first = json_peek(&in);
    if (first != '[' && first != '{') return false;
    in.at++;
    char second = json_peek(&in);
    return in.fault ? may_end : second && strchr(first == '[' ? "{[],n" : "\"},", second);
}

// A program that prints its trace may print a few lines first. Returns SIZE_MAX if there is no
// JSON.
static size_t find_start(jd_reader bytes) {
    enum { LINES_BEFORE = 100 };
    text_view rest = text_between(bytes.at, bytes.end);
    text_take(&rest, UTF8_MARK);
    if (opens_json(rest, true)) return 0;
    // The kernel's text starts with a comment, and a page with a tag.
    if (text_starts(rest, "# tracer") || text_starts(rest, "<")) return SIZE_MAX;
    for (int lines = 0; lines < LINES_BEFORE && (text_split(&rest, "\n"), rest.size); lines++)
        if (opens_json(rest, false) && text_find(rest, "\"ph\""))
            return text_between(bytes.at, rest.at).size;
    return SIZE_MAX;
}

static bool import_chrome(import_job *job, jd_error *error) {
    chrome_reader self = {.input = job->input, .into = draft_start(job)};
    self.arguments.into = self.into;
    size_t start = find_start(bytes_peek(job->input, HEAD_BYTES));
    if (start) draft_repair(self.into, REPAIR_LINE);
    bytes_skip(job->input, start);
    open_window(&self, 1);
    read_file(&self);
    if (!self.events && self.first_damage)
        draft_refuse(self.into,
                     "has no trace events, and is not JSON or holds something else at "
                     "byte %" PRIu64,
                     self.first_damage - 1);
    if (!self.events && (self.strangers || !self.has_list))
        draft_refuse(self.into,
                     "is JSON but no trace: up to byte %" PRIu64 " it has no list of events with a "
                     "\"ph\", at its top or as its \"traceEvents\"",
                     bytes_offset(job->input));
    chrome_finish(self.into);
    ARRAY_FREE(self.room);
    argument_maker_free(&self.arguments);
    return draft_finish(self.into, error);
}

static bool is_chrome(jd_reader head) { return find_start(head) != SIZE_MAX; }

const input_format chrome_format = {"Chrome JSON", is_chrome, import_chrome};
