// Where the zones of a name lie that are too short for a pixel, and so for a tile.
#include "analysis/short_zones.h"
#include "answers/columns.h"
#include "answers/tiles.h"

typedef struct {
    const char *name, *text;
    optional_number width;
} highlight_options;

static const flag parameters[] = {
    {"--name", FLAG_TEXT, .field = offsetof(highlight_options, name)},
    {"--text", FLAG_TEXT, .field = offsetof(highlight_options, text)},
    {"--width", FLAG_COUNT, offsetof(highlight_options, width), .least = 1,
     .most = TILE_WIDTH_LIMIT, .is_required = true},
    {0},
};

static bool check_highlight(const void *given, jd_error *error) {
    const highlight_options *options = given;
    return (options->name == NULL) != (options->text == NULL) ||
           jd_fail(error, "give either 'name' or 'text'");
}

static const typed_column columns[] = {
    {"track_id", COLUMN_TRACK, FIELD(zone_stretch, track), "its track"},
    {"depth", COLUMN_INTEGER, FIELD(zone_stretch, depth), "its depth"},
    {"from_ns", COLUMN_TIME, FIELD(zone_stretch, start), "the start of its first zone"},
    {"to_ns", COLUMN_TIME, FIELD(zone_stretch, end), "the end of its last"},
    {"max_ns", COLUMN_DURATION, FIELD(zone_stretch, longest), "the longest of them"},
    {"color", COLUMN_INTEGER, OF_SITE(zone_stretch, site, color), "the colour of that one"},
    {"name", COLUMN_SITE_NAME, FIELD(zone_stretch, site), "its name"},
    {"system", COLUMN_STRING, OF_SITE(zone_stretch, site, system), "its system"},
    {0},
};

static bool give_highlight(const question *asked, jd_error *error) {
    (void)error;
    static const table_view view = {columns, .never_null = "system"};
    const highlight_options *options = asked->options;
    site_set sites = options->name ? sites_named(asked->all, options->name, NULL)
                                   : sites_containing(asked->all, options->text);
    tile_grid grid = tile_grid_for(asked->range, (uint32_t)options->width.value);
    stretch_array found = {0};
    bool is_whole =
        find_short_zones(asked->asking, &asked->tracks, &sites, grid, REPLY_ROW_LIMIT, &found);
    table_writer writer;
    jd_begin_object(asked->out, NULL);
    begin_table(&writer, asked->asking, asked->out, "runs", &view);
    size_t listed = 0;
    for (; listed < found.count && has_room(asked); listed++)
        put_row(&writer, &found.items[listed], sizeof *found.items);
    end_table(&writer);
    jd_put_value(asked->out, "more", boolean_cell(!is_whole || listed < found.count));
    jd_end(asked->out);
    ARRAY_FREE(found);
    ARRAY_FREE(sites);
    return true;
}

static const answer highlight_route = {
    "highlight",
    give_highlight,
    PARAMETERS(parameters, highlight_options, 0),
    .check = check_highlight,
    .takes_range = true,
    .suits = is_zone_kind,
    .suits_by_default = is_marked_kind,
    .is_slow = true,
};

const feature highlight_feature = {.routes = {&highlight_route}};
