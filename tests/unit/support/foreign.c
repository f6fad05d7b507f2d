#include "support/foreign.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "analysis/zones.h"
#include "formats/export/export.h"

trace *try_import(const jd_buffer *bytes, size_t sort_memory, jd_error *error) {
    input_stream *source = bytes_from_memory("input", bytes->items, bytes->count);
    trace *file = import_bytes(source, &(import_options){.sort_memory = sort_memory}, error);
    bytes_close(source);
    return file;
}

trace *must_import(const jd_buffer *bytes, size_t sort_memory) {
    jd_error error;
    trace *file = try_import(bytes, sort_memory, &error);
    if (!file) fail_msg("%s", error.message);
    return file;
}

// It goes through stdout, since a file of its own would be synced to the disk.
jd_buffer export_as(trace *file, const char *name) {
    jd_error error;
    int memory = memfd_create("export", 0), saved = dup(STDOUT_FILENO);
    fflush(stdout);
    dup2(memory, STDOUT_FILENO);
    destination *out = destination_open("-", is_gzip_path(name), &error);
    dup2(saved, STDOUT_FILENO);
    close(saved);
    assert_non_null(out);

    query asking = query_start(file, NULL);
    assert_true(format_for_path(name)->write(&(export_job){.asking = &asking, .out = out}, &error));
    assert_true(destination_commit(out, &error));
    query_end(&asking);
    jd_buffer bytes = {0};
    ARRAY_COVER(bytes, lseek(memory, 0, SEEK_END) - 1);
    assert_int_equal(pread(memory, bytes.items, bytes.count, 0), bytes.count);
    close(memory);
    return bytes;
}

// ---- Random JSON

typedef struct {
    dice *luck;
    line_list events;
    int64_t clock; // every event has a time of its own
    uint32_t ids;
} author;

static void add_event(author *self, char phase, uint32_t thread, int64_t ns, const char *rest) {
    jd_buffer line = {0};
    jd_put_format(&line, "{\"ph\":\"%c\",\"pid\":%u,\"tid\":%u,\"ts\":%" PRId64 ".%03d%s}", phase,
                  1 + thread % 2, 10 + thread, ns / 1000, (int)(ns % 1000), rest);
    ARRAY_PUSH(self->events, (char *)line.items);
}

static int64_t tick(author *self) { return self->clock += 1 + roll_magnitude(self->luck, 14); }

static void add_other(author *self, uint32_t thread) {
    char rest[200];
    uint32_t id = ++self->ids, sort = roll(self->luck, 5), other = roll(self->luck, 4);
    int64_t now = tick(self), later = now + 1 + roll_magnitude(self->luck, 17);
    if (sort == 0) {
        snprintf(rest, sizeof rest, ",\"name\":\"load\",\"args\":{\"a\":%u,\"b\":%.17g}", id,
                 (double)roll_bits(self->luck) / 7e11);
        add_event(self, 'C', thread, now, rest);
    } else if (sort == 1) {
        snprintf(rest, sizeof rest, ",\"name\":\"hop %u\",\"id\":%u,\"bp\":\"e\"", id % 3, id);
        add_event(self, 's', thread, now, rest);
        add_event(self, 'f', other, one_in(self->luck, 8) ? now - 1 : later, rest);
    } else if (sort == 2) {
        snprintf(rest, sizeof rest, ",\"name\":\"fetch %u\",\"cat\":\"net\",\"id\":\"%x\"", id % 2,
                 id);
        add_event(self, 'b', thread, now, rest);
        add_event(self, 'e', thread, later, rest);
    } else if (sort == 3) {
        snprintf(rest, sizeof rest, ",\"name\":\"crossing\",\"dur\":%" PRId64 "e-3", later - now);
        add_event(self, 'X', thread, now, rest);
    } else {
        snprintf(rest, sizeof rest,
                 ",\"name\":\"say \\\"%u\\\"\",\"s\":\"%c\",\"args\":{\"n\":[1]}", id,
                 one_in(self->luck, 4) ? 'g' : 't');
        add_event(self, 'i', thread, now, rest);
    }
}

static void add_zone(author *self, uint32_t thread, int depth) {
    static const char *const names[] = {"update", "dr\\u00e4w", "a\\\\b", "\\ud83d\\ude00",
                                        "x;y\\n"};
    char rest[300];
    int64_t start = tick(self);
    for (uint32_t left = roll(self->luck, depth < 4 ? 4 : 1); left > 0; left--) {
        if (one_in(self->luck, 3)) add_other(self, thread);
        else add_zone(self, thread, depth + 1);
    }
    int64_t end = tick(self);
    bool is_pair = one_in(self->luck, 2);
    snprintf(rest, sizeof rest,
             ",\"name\":\"%s\",\"cat\":\"c%u\",\"dur\":%" PRId64 "e-3,"
             "\"args\":{\"n\":%" PRId64 ",\"deep\":{\"real\":%u.0,\"text\":\"t\\t\"}}",
             names[roll(self->luck, COUNT_OF(names))], thread, end - start,
             (int64_t)roll_bits(self->luck), roll(self->luck, 9));
    add_event(self, is_pair ? 'B' : 'X', thread, start, rest);
    if (is_pair) add_event(self, 'E', thread, end, "");
}

jd_buffer random_json(dice luck, bool is_shuffled) {
    author self = {&luck, .clock = roll_magnitude(&luck, 60)};
    add_event(&self, 'M', 0, 0, ",\"name\":\"thread_name\",\"args\":{\"name\":\"Main\"}");
    for (uint32_t left = 1 + roll(&luck, 40); left > 0; left--) add_zone(&self, roll(&luck, 4), 0);
    if (one_in(&luck, 2)) add_event(&self, 'B', 0, tick(&self), ",\"name\":\"open\"");

    jd_buffer text = {0};
    jd_put_format(&text, "{\"traceEvents\":[");
    for (size_t i = 0; i < self.events.count; i++) {
        char **next =
            &self.events.items[i + (is_shuffled ? roll(&luck, self.events.count - i) : 0)];
        jd_put_format(&text, "%s\n%s", i ? "," : "", *next);
        free(*next);
        *next = self.events.items[i];
    }
    jd_put_format(&text, "]}\n");
    ARRAY_FREE(self.events);
    return text;
}

// ---- Contents

static void name_track(jd_buffer *line, const catalog *all, uint32_t id) {
    const catalog_track *track = catalog_get_track(all, id);
    if (!is_exported(track->kind)) track = catalog_get_track(all, 0);
    jd_put_format(line, "[%s %u/%u %s%s] ", track->exists ? track_kinds[track->kind].name : "none",
                  catalog_get_process(all, track->process)->pid, track->tid,
                  catalog_string(all, track->name),
                  catalog_lane_owner(all, id) == id ? "" : " lane");
}

static void add_line(line_list *lines, const catalog *all, uint32_t track, const char *format,
                     ...) {
    char text[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    jd_buffer line = {0};
    name_track(&line, all, track);
    jd_put_format(&line, "%s", text);
    ARRAY_PUSH(*lines, (char *)line.items);
}

static void list_event(line_list *lines, const catalog *all, const event_kind *kind,
                       const void *row) {
    if (kind == &flow_events) {
        const trace_flow *flow = row;
        jd_buffer end = {0};
        name_track(&end, all, flow->to_track);
        add_line(lines, all, flow->from_track, "flow %s %" PRId64 " to %s%" PRId64,
                 catalog_string(all, flow->name), flow->start, end.items, flow->end);
        ARRAY_FREE(end);
    } else if (kind == &argument_events) {
        const trace_argument *one = row;
        uint64_t bits = (uint64_t)one->integer;
        if (one->type == ARGUMENT_DOUBLE) memcpy(&bits, &one->real, sizeof bits);
        add_line(lines, all, one->track, "argument %" PRId64 " %u %s %u %" PRIu64 " %s", one->start,
                 one->depth, catalog_string(all, one->key), one->type, bits, one->text);
    } else if (kind == &message_events || kind == &bookmark_events) {
        const trace_message *said = row;
        add_line(lines, all, said->thread, "%s %" PRId64 " %u %s",
                 track_kinds[kind->track_kind].name, said->time, said->level, said->text);
    }
}

static void list_events(line_list *lines, const catalog *all, const block *content) {
    event_binding binding;
    bind_events(&binding, builtin_events(content->kind), content->events.schema);
    for (size_t i = 0; i < content->events.count; i++) {
        event_row row;
        values_to_struct(&binding, event_at(&content->events, i), &row);
        list_event(lines, all, binding.kind, &row);
    }
}

static void list_block(line_list *lines, const catalog *all, const block *content,
                       bool with_depths_of_instants) {
    zone_array zones = {0};
    if (content->edges.count) block_zones(content, &zones);
    for (const trace_zone *zone = zones.items; zone && zone < zones.items + zones.count; zone++) {
        const char *system = catalog_string(all, catalog_get_site(all, zone->site)->system);
        bool has_depth = with_depths_of_instants || zone->start < zone->end;
        add_line(lines, all, zone->track,
                 "zone %s in %s %" PRId64 "-%" PRId64 " self %" PRId64 " depth %d%s",
                 catalog_site_name(all, zone->site), *system ? system : "default", zone->start,
                 zone->end, zone->self, has_depth ? (int)zone->depth : -1,
                 zone->unfinished ? " unfinished" : "");
    }
    ARRAY_FREE(zones);
    for (size_t i = 0; i < content->samples.count; i++)
        add_line(lines, all, content->track, "sample %" PRId64 " %a",
                 content->samples.items[i].time, content->samples.items[i].value);
    if (content->events.count) list_events(lines, all, content);
}

static int by_text(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

line_list list_contents(trace *file, bool with_depths_of_instants) {
    const catalog *all = trace_catalog(file);
    line_list lines = {0};
    query asking = query_start(file, NULL);
    add_line(&lines, all, 0, "duration %" PRId64, trace_get_facts(file).duration);
    for (uint32_t id = 1; id < catalog_end(all, TABLE_TRACKS); id++) {
        if (is_exported(catalog_get_track(all, id)->kind)) add_line(&lines, all, id, "exists");
        track_walk walk;
        walk_start(&walk, &asking, id, ALL_TIME, WALK_FORWARD);
        while (walk_read_block(&walk, &asking.content))
            list_block(&lines, all, &asking.content, with_depths_of_instants);
        walk_end(&walk);
    }
    query_end(&asking);
    ARRAY_SORT(lines, by_text);
    return lines;
}

void assert_same_lines(line_list actual, line_list expected) {
    for (size_t i = 0; i < LESSER(actual.count, expected.count); i++) {
        assert_string_equal(actual.items[i], expected.items[i]);
        free(actual.items[i]);
        free(expected.items[i]);
    }
    assert_int_equal(actual.count, expected.count);
    ARRAY_FREE(actual);
    ARRAY_FREE(expected);
}
