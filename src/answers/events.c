// `judder events` and the viewer's panel: any kind of event as a plain table, from its schema.
#include "answers/events.h"

#include <stdio.h>
#include <string.h>

#include "store/events/derived.h"

typedef struct {
    const char *kind, *text;
    optional_number limit, skip;
} event_options;

// Whether a file holds these depends on how it was written, so they are found through their tables.
static bool is_worked_out(const event_kind *kind) {
    return kind->cut == CUT_DERIVES && kind->is_internal;
}

// An internal kind is shown as SQL shows it, and any other with all the columns of the trace. A
// kind of this release's own that the trace lacks is an empty table, and no mistake.
static const event_kind *find_chosen(const question *asked, table_view *view, jd_error *error) {
    const event_options *options = asked->options;
    const event_kind *found = NULL;
    table_list tables = list_tables(NULL);
    for (size_t i = 0; i < tables.all.count; i++) {
        const trace_table *each = tables.all.items[i];
        if (!each->events || strcmp(each->events->name, options->kind) != 0) continue;
        found = each->events;
        *view = each->view;
    }
    table_list_free(&tables);
    if (found && found->is_internal) return found;

    const event_schema *schema = catalog_find_schema(asked->all, options->kind);
    if (schema && !is_worked_out(&schema->kind)) {
        found = &schema->kind;
        *view = (table_view){.columns = found->columns};
    }
    if (!found)
        jd_fail(error,
                "%s has no events of the kind '%s'; 'judder events' without --kind lists its kinds",
                trace_path(asked->asking->file), options->kind);
    return found;
}

// ---- The kinds

typedef struct {
    const char *name, *purpose;
    uint64_t count;
} kind_row;

static const typed_column kind_columns[] = {
    {"kind", COLUMN_TEXT, FIELD(kind_row, name), "its name", .heading = "kind"},
    {"count", COLUMN_COUNT, FIELD(kind_row, count), "its events in the range", .heading = "events"},
    {"purpose", COLUMN_TEXT, FIELD(kind_row, purpose), "what they are", .heading = "purpose"},
    {0},
};

typedef struct {
    const char *kind, *column;
    table_cell sum;
} sum_row;

static table_cell cell_itself(cell_reader *reader, const void *cell) {
    (void)reader;
    return *(const table_cell *)cell;
}

static const typed_column sum_columns[] = {
    {"kind", COLUMN_TEXT, FIELD(sum_row, kind), "the name of a kind", .heading = "kind"},
    {"column", COLUMN_TEXT, FIELD(sum_row, column), "one of its columns", .heading = "column"},
    {"sum", COLUMN_ANY, FIELD(sum_row, sum), "over the range", "sum", .compute = cell_itself},
    {0},
};

typedef ARRAY(const event_kind *) kind_list;

static kind_list list_kinds(const catalog *all) {
    kind_list kinds = {0};
    for (size_t i = 0; i < all->schemas.count; i++)
        if (!is_worked_out(&all->schemas.items[i]->kind))
            ARRAY_PUSH(kinds, &all->schemas.items[i]->kind);
    if (!has_events_to_derive(all)) return kinds;
    table_list tables = list_tables(NULL);
    for (size_t i = 0; i < tables.all.count; i++) {
        const event_kind *kind = tables.all.items[i]->events;
        if (kind && is_worked_out(kind)) ARRAY_PUSH(kinds, kind);
    }
    table_list_free(&tables);
    return kinds;
}

static bool give_kinds(const question *asked, jd_error *error) {
    (void)error;
    ARRAY(kind_row) kinds = {0};
    ARRAY(sum_row) sums = {0};
    cell_reader reader = start_reading_cells(asked->asking, false);
    kind_list listed = list_kinds(asked->all);
    for (size_t i = 0; i < listed.count; i++) {
        const event_kind *kind = listed.items[i];
        event_row totals;
        uint64_t count = sum_events(asked->asking, kind, asked->range, &totals);
        ARRAY_PUSH(kinds, (kind_row){kind->name, kind->purpose, count});
        for (const typed_column *column = kind->columns; column->name; column++)
            if (column->is_summed)
                ARRAY_PUSH(
                    sums, (sum_row){kind->name, column->name, read_cell(&reader, column, &totals)});
    }
    static const table_view kind_view = {kind_columns, .is_main = true};
    static const table_view sum_view = {sum_columns, .title = "Sums:"};
    if (!kinds.count) jd_put_words(asked->out, "No events.\n");
    jd_begin_object(asked->out, NULL);
    PUT_ARRAY(asked, "kinds", &kind_view, kinds);
    PUT_ARRAY(asked, "sums", &sum_view, sums);
    jd_end(asked->out);
    ARRAY_FREE(listed);
    ARRAY_FREE(kinds);
    ARRAY_FREE(sums);
    return true;
}

// ---- The command

typedef struct {
    typed_column columns[EVENT_COLUMN_LIMIT + 1];
    char headings[EVENT_COLUMN_LIMIT][EVENT_NAME_LIMIT + 1];
} readable_columns;

static bool ends_with(const char *name, const char *ending) {
    size_t length = strlen(name);
    return length > strlen(ending) && strcmp(name + length - strlen(ending), ending) == 0;
}

// Text has a track's name in place of its id, and a time with its unit.
static table_view make_readable(const table_view *view, readable_columns *out) {
    column_choice chosen = choose_columns(view);
    for (size_t i = 0; i < chosen.count; i++) {
        typed_column *column = &out->columns[i];
        *column = *chosen.items[i];
        bool is_track = column->type == COLUMN_TRACK;
        size_t length = strlen(column->name);
        if (ends_with(column->name, is_track ? "_id" : "_ns")) length -= strlen("_ns");
        snprintf(out->headings[i], sizeof out->headings[i], "%.*s", (int)length, column->name);
        column->heading = out->headings[i];
        if (is_track) column->type = COLUMN_THREAD_NAME;
    }
    return (table_view){.columns = out->columns};
}

// A page at a time, so that its memory does not grow with the trace.
static void put_events(const question *asked, const event_kind *kind, const table_view *view) {
    const event_options *options = asked->options;
    event_filter filter = {asked->range, .text = options->text};
    size_t left = options->limit.given ? (size_t)options->limit.value : SIZE_MAX;
    table_writer writer;
    jd_begin_object(asked->out, NULL);
    begin_table(&writer, asked->asking, asked->out, "events", view);
    bool has_more;
    do {
        event_page page =
            search_events(asked->asking, kind, filter, LESSER(left, EVENT_PAGE_LIMIT));
        for (size_t i = 0; i < page.events.count; i++)
            put_row(&writer, page.events.items[i].row, kind->row_size);
        flush_table(&writer);
        filter = filter_after(filter, &page);
        left -= page.events.count;
        has_more = page.has_more;
        event_page_free(&page);
    } while (has_more && left);
    end_table(&writer);
    jd_put_value(asked->out, "more", boolean_cell(has_more));
    jd_end(asked->out);
    if (has_more) jd_put_words(asked->out, "and more, past --limit\n");
    if (!has_more && !filter.skip) jd_put_words(asked->out, "No such event there.\n");
}

static bool give_events(const question *asked, jd_error *error) {
    const event_options *options = asked->options;
    if (!options->kind) return give_kinds(asked, error);
    table_view view;
    const event_kind *kind = find_chosen(asked, &view, error);
    if (!kind) return false;
    readable_columns readable = {0};
    if (asked->out->format == FORMAT_TEXT) view = make_readable(&view, &readable);
    view.is_main = true;
    put_events(asked, kind, &view);
    return true;
}

static bool check_options(const void *given, jd_error *error) {
    const event_options *options = given;
    if (options->kind || (!options->text && !options->limit.given)) return true;
    return jd_fail(error, "--text and --limit need --kind");
}

static const flag command_parameters[] = {
    {"--kind", FLAG_TEXT, offsetof(event_options, kind), "NAME",
     .help = "list the events of this kind"},
    {"--text", FLAG_TEXT, offsetof(event_options, text), "TEXT",
     .help = "only those that contain this, in any case"},
    {"--limit", FLAG_COUNT, offsetof(event_options, limit), "N", .help = "only the first N"},
    {0},
};

static const answer events_command = {
    "events",
    give_events,
    PARAMETERS(command_parameters, event_options, 0),
    .check = check_options,
    .takes_range = true,
    .purpose = "Count the kinds of event in a trace, or list the events of one",
    .details =
        "Events are all that is neither a zone nor a counter, such as messages and flows. A "
        "trace describes their columns, so this also lists the kinds that a later release has "
        "recorded. An event is in a range if it starts there.",
    .examples = {{"The kinds, with their counts", "run.judder"},
                 {"The messages of one frame", "run.judder --kind message --frame 12"}},
};

// ---- The panel

void put_event_page(const question *asked, const char *key, const event_kind *kind,
                    const table_view *view, event_filter filter) {
    event_page page = search_events(asked->asking, kind, filter, EVENT_PAGE_LIMIT);
    table_writer writer;
    begin_table(&writer, asked->asking, asked->out, key, view);
    size_t count = 0;
    for (; count < page.events.count && has_room(asked); count++)
        put_row(&writer, page.events.items[count].row, kind->row_size);
    end_table(&writer);
    jd_put_value(asked->out, "more", boolean_cell(page.has_more || count < page.events.count));
    event_page_free(&page);
}

static const char *form_of(const typed_column *column) {
    if (column->key == KEY_START) return "start";
    if (column->key == KEY_TRACK) return "actor";
    switch (column->type) {
    case COLUMN_TIME: return "time";
    case COLUMN_DURATION: return "duration";
    case COLUMN_TRACK: return "track";
    case COLUMN_COUNT: return "count";
    default: return cell_type_of(column) == CELL_TEXT ? "text" : "number";
    }
}

static bool give_page(const question *asked, jd_error *error) {
    const event_options *options = asked->options;
    table_view view;
    const event_kind *kind = find_chosen(asked, &view, error);
    if (!kind) return false;
    jd_begin_object(asked->out, NULL);
    jd_begin_list(asked->out, "columns");
    column_choice chosen = choose_columns(&view);
    for (size_t i = 0; i < chosen.count; i++) {
        const typed_column *column = chosen.items[i];
        jd_begin_object(asked->out, NULL);
        jd_put_value(asked->out, "name", jd_text_cell(column->name));
        jd_put_value(asked->out, "form", jd_text_cell(form_of(column)));
        jd_end(asked->out);
    }
    jd_end(asked->out);
    event_filter filter = {asked->range, .text = options->text,
                           .skip = (uint64_t)options->skip.value};
    put_event_page(asked, "events", kind, &view, filter);
    jd_end(asked->out);
    return true;
}

static const flag route_parameters[] = {
    {"--kind", FLAG_TEXT, offsetof(event_options, kind), .is_required = true},
    {"--text", FLAG_TEXT, .field = offsetof(event_options, text)},
    {"--skip", FLAG_COUNT, offsetof(event_options, skip), .most = UINT32_MAX},
    {0},
};

static const answer kinds_route = {"event_kinds", give_kinds, .takes_range = true, .is_slow = true};
static const answer page_route = {"events", give_page,
                                  PARAMETERS(route_parameters, event_options, 0),
                                  .takes_range = true, .is_slow = true};

const feature event_feature = {.commands = {&events_command},
                               .routes = {&kinds_route, &page_route}};
