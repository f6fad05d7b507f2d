// Writes Chrome's Trace Event JSON, an event to a line. Every track is a thread to other tools.
#include <inttypes.h>
#include <math.h>

#include <judder/judder.h>

#include "formats/export/walk.h"
#include "formats/import/chrome/events.h"

typedef struct {
    jd_printer out;
    const catalog *all;
    ARRAY(uint32_t) tids; // by track
    uint64_t flows;
    jd_buffer text;
} chrome_writer;

// ---- Fields

static void put_text(chrome_writer *self, const char *opening, const char *text) {
    jd_print_raw(&self->out, opening);
    jd_print_json(&self->out, text);
}

static void put_view(chrome_writer *self, const char *opening, text_view text) {
    self->text.count = 0;
    jd_put_bytes(&self->text, text.at, text.size);
    ARRAY_PUSH(self->text, 0);
    put_text(self, opening, (const char *)self->text.items);
}

static void put_integer(chrome_writer *self, const char *opening, int64_t value) {
    jd_print_raw(&self->out, opening);
    jd_print_integer(&self->out, value);
}

static void put_time(chrome_writer *self, const char *opening, int64_t ns) {
    put_integer(self, opening, ns / 1000);
    int rest = (int)(ns % 1000);
    char fraction[] = {'.', (char)('0' + rest / 100), (char)('0' + rest / 10 % 10),
                       (char)('0' + rest % 10), 0};
    if (rest) jd_print_raw(&self->out, fraction);
}

// JSON has no NaN and no infinities, so those are strings, as JavaScript spells them.
static void put_double(chrome_writer *self, double value) {
    jd_printer *out = &self->out;
    size_t start = out->length;
    if (isnan(value)) jd_print_raw(out, "\"NaN\"");
    else if (isinf(value)) jd_print_raw(out, value > 0 ? "\"Infinity\"" : "\"-Infinity\"");
    else jd_print_number(out, value);
    text_view written = text_between(out->line + start, out->line + out->length);
    if (isfinite(value) && !text_find(written, ".") && !text_find(written, "e"))
        jd_print_raw(out, ".0");
}

static void put_arguments(chrome_writer *self, jd_reader list) {
    const char *opening = ",\"args\":{";
    for (argument next; argument_next(&list, &next); opening = ",") {
        put_text(self, opening, catalog_string(self->all, next.key));
        jd_print_raw(&self->out, ":");
        if (next.type == ARGUMENT_INT) jd_print_integer(&self->out, next.integer);
        else if (next.type == ARGUMENT_DOUBLE) put_double(self, next.real);
        else put_view(self, "", next.text);
        if (!jd_left(&list)) jd_print_raw(&self->out, "}");
    }
}

// Ends the line before, which is never the last then.
static void open_event(chrome_writer *self, const char *phase, uint32_t pid, uint32_t tid,
                       int64_t time) {
    jd_print(&self->out, "},\n");
    put_text(self, "{\"ph\":", phase);
    put_integer(self, ",\"pid\":", pid);
    put_integer(self, ",\"tid\":", tid);
    put_time(self, ",\"ts\":", time);
}

static void open_metadata(chrome_writer *self, const char *name, uint32_t pid, uint32_t tid) {
    open_event(self, "M", pid, tid, 0);
    jd_print(&self->out, ",\"cat\":\"__metadata\",\"name\":\"%s\",\"args\":{", name);
}

// ---- The walk

static void put_process(void *context, uint32_t pid, const char *name) {
    chrome_writer *self = context;
    if (!*name) return;
    open_metadata(self, "process_name", pid, 0);
    put_text(self, "\"name\":", name);
    jd_print_raw(&self->out, "}");
}

static void declare_track(chrome_writer *self, const export_track *track) {
    const catalog_track *facts = track->facts;
    open_metadata(self, TRACK_METADATA, track->pid, track->tid);
    put_text(self, "\"kind\":", track_kinds[facts->kind].name);
    if (facts->name) put_text(self, ",\"name\":", track->name);
    if (facts->group) put_text(self, ",\"group\":", catalog_string(self->all, facts->group));
    if (facts->system) put_text(self, ",\"system\":", catalog_string(self->all, facts->system));
    if (facts->unit) put_text(self, ",\"unit\":", catalog_string(self->all, facts->unit));
    if (facts->label) put_text(self, ",\"label\":", catalog_string(self->all, facts->label));
    if (facts->process)
        put_integer(self, ",\"pid\":", catalog_get_process(self->all, facts->process)->pid);
    if (facts->tid) put_integer(self, ",\"tid\":", facts->tid);
    if (track->parent)
        jd_print(&self->out, ",\"parent\":\"%" PRIu32 "\"", self->tids.items[track->parent]);
    jd_print_raw(&self->out, "}");
}

// A frame is an instant with a duration, so that no tool adds it to the time in zones.
static const char *phase_of(const export_track *track) {
    switch (track->facts->kind) {
    case TRACK_ASYNC: return "b";
    case TRACK_FRAMES: return "i";
    default: return "X";
    }
}

static void put_track(void *context, const export_track *track) {
    chrome_writer *self = context;
    ARRAY_COVER(self->tids, track->id);
    self->tids.items[track->id] = track->tid;
    declare_track(self, track);
    if (!holds_zones(track->facts) || *phase_of(track) != 'X') return;
    open_metadata(self, "thread_name", track->pid, track->tid);
    put_text(self, "\"name\":", track->name);
    jd_print_raw(&self->out, "}");
    open_metadata(self, "thread_sort_index", track->pid, track->tid);
    jd_print(&self->out, "\"sort_index\":%" PRIu32 "}", track->id);
}

static void open_zone_event(chrome_writer *self, const char *phase, const export_track *track,
                            uint32_t site, int64_t time) {
    const char *system = catalog_site_system(self->all, site);
    open_event(self, phase, track->pid, track->tid, time);
    put_text(self, ",\"name\":", catalog_site_name(self->all, site));
    put_text(self, ",\"cat\":", *system ? system : "default");
    if (*phase_of(track) == 'b') jd_print(&self->out, ",\"id\":\"0x%" PRIx32 "\"", track->id);
}

static void put_begin(void *context, const export_track *track, const export_zone *zone) {
    chrome_writer *self = context;
    const char *phase = phase_of(track);
    if (*phase == 'X' && zone->is_left_open) phase = "B";
    open_zone_event(self, phase, track, zone->site, zone->start);
    if (*phase == 'i') jd_print_raw(&self->out, ",\"s\":\"p\"");
    if (*phase == 'X' || *phase == 'i') {
        put_time(self, ",\"dur\":", zone->end - zone->start);
        if (zone->is_unfinished) jd_print_raw(&self->out, ",\"unfinished\":true");
    }
    put_arguments(self, zone->arguments);
}

static void put_end(void *context, const export_track *track, const export_zone *zone) {
    chrome_writer *self = context;
    if (*phase_of(track) != 'b' || zone->is_left_open) return;
    open_zone_event(self, "e", track, zone->site, zone->end);
    if (zone->is_unfinished) jd_print_raw(&self->out, ",\"unfinished\":true");
}

static void put_sample(void *context, const export_track *track, trace_sample sample) {
    chrome_writer *self = context;
    open_event(self, "C", track->pid, track->tid, sample.time);
    put_text(self, ",\"name\":", track->name);
    jd_print_raw(&self->out, ",\"cat\":\"counter\"");
    // Counters go by process and name, and each thread may have a register of that name.
    if (track->parent) put_integer(self, ",\"id\":", self->tids.items[track->parent]);
    jd_print_raw(&self->out, ",\"args\":{\"value\":");
    if (track_kinds[track->facts->kind].of_integers) jd_print_integer(&self->out, sample.integer);
    else put_double(self, sample.value);
    jd_print_raw(&self->out, "}");
}

static void put_flow_end(chrome_writer *self, const char *phase, const export_track *track,
                         int64_t time, uint32_t name) {
    open_event(self, phase, track->pid, track->tid, time);
    put_text(self, ",\"name\":", catalog_string(self->all, name));
    put_integer(self, ",\"cat\":\"flow\",\"bp\":\"e\",\"id\":", (int64_t)self->flows);
}

static void put_flow(void *context, const trace_flow *flow, const export_track *from,
                     const export_track *to) {
    chrome_writer *self = context;
    self->flows++;
    put_flow_end(self, "s", from, flow->start, flow->name);
    put_flow_end(self, "f", to, flow->end, flow->name);
}

static void put_instant(void *context, const export_track *track, const export_instant *instant) {
    chrome_writer *self = context;
    open_event(self, "i", track->pid, track->tid, instant->time);
    put_text(self, ",\"name\":", instant->name);
    put_text(self, ",\"cat\":", instant->category ? instant->category : "bookmark");
    // An event that is about no track, such as a tag, would otherwise make up a thread.
    put_text(self, ",\"s\":", instant->category && track->id ? "t" : "g");
    for (size_t i = 0; i < instant->field_count; i++) {
        table_cell value = instant->values[i];
        put_text(self, i ? "," : ",\"args\":{", instant->keys[i]);
        jd_print_raw(&self->out, ":");
        if (value.type == CELL_TEXT) put_text(self, "", value.text);
        else if (value.type == CELL_REAL) put_double(self, value.real);
        else jd_print_cell(&self->out, value, false);
    }
    if (instant->field_count) jd_print_raw(&self->out, "}");
}

bool export_chrome(const export_job *job, jd_error *error) {
    static const export_visitor visitor = {put_process, put_track,   put_begin, put_end,
                                           put_sample,  put_instant, put_flow};
    chrome_writer self = {.out = {.on_line = destination_line, .context = job->out},
                          .all = trace_catalog(job->asking->file)};
    jd_print(&self.out,
             "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n"
             "{\"ph\":\"M\",\"pid\":0,\"tid\":0,\"ts\":0,\"cat\":\"__metadata\",\"name\":"
             "\"" TRACE_METADATA "\",\"args\":{\"duration_ns\":%" PRId64 "%s}",
             trace_get_facts(job->asking->file).duration,
             is_partial(job) ? ",\"is_partial\":1" : "");
    bool is_written = walk_for_export(job, &visitor, &self, error);
    jd_print(&self.out, "}\n]}\n");
    if (self.out.incomplete) is_written = jd_fail(error, "out of memory");
    jd_printer_free(&self.out);
    ARRAY_FREE(self.tids);
    ARRAY_FREE(self.text);
    return is_written;
}
