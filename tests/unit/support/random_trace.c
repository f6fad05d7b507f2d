#include "support/random_trace.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

known_site site_of(uint32_t id) {
    // Sites 2 and 5 differ only in their line, and sites 3 and 6 in their system.
    static const known_site sites[PLAIN_SITES] = {
        {"(unknown)", ""},   {"tick", "game"},   {"step", "physics"},
        {"sort", "physics"}, {"draw", "render"}, {"step", "physics"},
        {"sort", "render"},  {"think", "game"},  {"rare", "game"}};
    return sites[id < PLAIN_SITES ? id : id - RARE_SITE];
}

// ---- Generating

// What a track is in the middle of.
typedef struct {
    uint32_t id;
    int64_t clock, last_edge;
    unsigned pace; // bits in a step of its clock
    size_t deepest;
    ARRAY(known_zone) open; // `self` holds minus the time in children
} performer;

typedef struct {
    dice *luck;
    trace_recipe recipe;
    random_trace *known;
    trace_writer *writer;
    ARRAY(performer) cast;
    jd_map path_ids;
} stage;

static known_track *track_of(stage *play, const performer *who) {
    return &play->known->tracks.items[who->id];
}

static void write_edge(stage *play, performer *who, edge_kind kind, uint32_t site) {
    writer_edges(play->writer, who->id, &(edge){who->clock, site, kind}, 1);
    ARRAY_PUSH(play->known->moments, who->clock);
    who->last_edge = who->clock;
}

static uint32_t open_path(const performer *who) {
    return who->open.count ? ARRAY_LAST(who->open).path : 0;
}

static void begin_zone(stage *play, performer *who, uint32_t site) {
    uint64_t key = jd_pair(open_path(who), site);
    if (!jd_map_get(&play->path_ids, key)) {
        jd_map_put(&play->path_ids, key, play->known->paths.count);
        ARRAY_PUSH(play->known->paths, (known_path){open_path(who), site});
    }
    trace_zone zone = {
        .start = who->clock, .track = who->id, .site = site, .depth = (uint32_t)who->open.count};
    ARRAY_PUSH(who->open, (known_zone){zone, (uint32_t)jd_map_get(&play->path_ids, key)});
    write_edge(play, who, EDGE_BEGIN, site);
}

static void end_zone(stage *play, performer *who, edge_kind kind) {
    known_zone zone = who->open.items[--who->open.count];
    zone.is.end = who->clock;
    zone.is.self += zone.is.end - zone.is.start;
    zone.is.number = track_of(play, who)->zones.count;
    zone.is.unfinished = kind == EDGE_CUT;
    if (one_in(play->luck, 20)) zone.is.site += RARE_SITE;
    if (who->open.count) ARRAY_LAST(who->open).is.self -= zone.is.end - zone.is.start;
    ARRAY_PUSH(track_of(play, who)->zones, zone);
    write_edge(play, who, kind, zone.is.site);
}

// A pause may claim to reach back past the edge before it, where it does not count.
static void end_pause(stage *play, performer *who) {
    int64_t length = roll_magnitude(play->luck, LESSER(who->pace + 1, 31));
    time_range during = {GREATER(who->clock - length, who->last_edge), who->clock};
    ARRAY_PUSH(track_of(play, who)->pauses, (known_pause){during, open_path(who)});
    write_edge(play, who, EDGE_PAUSE, (uint32_t)length);
}

static void pass_time(stage *play, int64_t length) {
    for (size_t i = 0; i < play->cast.count; i++) play->cast.items[i].clock += length;
}

// Series of equal leaves take faster paths, which have to mind squares that pass 2^64.
static void run_loop(stage *play, performer *who, uint32_t site) {
    bool is_slow = one_in(play->luck, 8);
    for (uint32_t left = 2 + roll(play->luck, 10); left > 0; left--) {
        begin_zone(play, who, site);
        if (is_slow) pass_time(play, roll_between(play->luck, 0, INT64_C(5) << 30));
        who->clock += roll_magnitude(play->luck, who->pace);
        end_zone(play, who, EDGE_END);
        who->clock += roll(play->luck, 3);
    }
}

static void step_zones(stage *play, performer *who) {
    dice *luck = play->luck;
    size_t depth = who->open.count;
    // Outer zones end less readily, so that they cross many blocks.
    size_t reluctance = depth == 1 && who->deepest > 2 && !play->recipe.steady ? 12 : 2;
    if (track_of(play, who)->kind == TRACK_THREAD && one_in(luck, 25)) {
        end_pause(play, who);
    } else if (depth == who->deepest || (depth && one_in(luck, reluctance))) {
        end_zone(play, who, one_in(luck, 40) ? EDGE_CUT : EDGE_END);
    } else {
        uint32_t parent = depth ? ARRAY_LAST(who->open).is.site : 1 + roll(luck, 2);
        uint32_t stride = depth > 5 ? 0 : roll(luck, play->recipe.steady ? 2 : 3);
        uint32_t site = 1 + (parent - 1 + stride * stride) % (RARE_SITE - 1);
        if (!play->recipe.steady && one_in(luck, 30)) run_loop(play, who, site);
        else begin_zone(play, who, site);
    }
}

static void step_frames(stage *play, performer *who) {
    if (who->open.count) end_zone(play, who, EDGE_END);
    begin_zone(play, who, 1);
}

static void write_sample(stage *play, performer *who, trace_sample sample) {
    ARRAY_PUSH(track_of(play, who)->samples, sample);
    ARRAY_PUSH(play->known->moments, sample.time);
    writer_sample(play->writer, who->id, sample);
}

static int64_t perhaps_late(stage *play, const performer *who) {
    int64_t delay = one_in(play->luck, 10) ? roll_magnitude(play->luck, who->pace + 4) : 0;
    return GREATER(who->clock - delay, 0);
}

static void step_counter(stage *play, performer *who) {
    static const double odd[] = {NAN, INFINITY, -INFINITY, 5e-324};
    trace_sample sample = {.time = perhaps_late(play, who)};
    sample.value = (double)roll_between(play->luck, -4000, 4000) / 8;
    if (!play->recipe.steady && one_in(play->luck, 8))
        sample.value = odd[roll(play->luck, COUNT_OF(odd))];
    write_sample(play, who, sample);
}

static void step_log(stage *play, performer *who) {
    static const char *const texts[] = {"", "level loaded", "h\xc3\xa9llo\nworld"};
    trace_message message = {perhaps_late(play, who), .thread = 1};
    message.level = roll(play->luck, 4);
    message.text = texts[roll(play->luck, COUNT_OF(texts))];
    ARRAY_PUSH(track_of(play, who)->messages, message);
    writer_event(play->writer, &message_events, &message);
}

static void step(stage *play, performer *who) {
    if (!one_in(play->luck, 6)) who->clock += roll_magnitude(play->luck, who->pace);
    switch (track_of(play, who)->kind) {
    case TRACK_FRAMES: step_frames(play, who); break;
    case TRACK_COUNTER: step_counter(play, who); break;
    case TRACK_LOG: step_log(play, who); break;
    default: step_zones(play, who);
    }
}

static void do_rare_things(stage *play) {
    performer *thread = &play->cast.items[0],
              *counter = &play->cast.items[play->known->counter - 1];
    while (thread->open.count) end_zone(play, thread, EDGE_END);
    begin_zone(play, thread, RARE_SITE);
    thread->clock += 1 << 16;
    end_zone(play, thread, EDGE_END);
    write_sample(play, counter, (trace_sample){counter->clock, .value = SPIKE});
}

static performer *furthest_behind(stage *play) {
    performer *last = play->cast.items;
    for (performer *who = last; who < play->cast.items + play->cast.count; who++)
        if (who->clock < last->clock) last = who;
    return last;
}

static int64_t latest_clock(const stage *play) {
    int64_t latest = 0;
    for (size_t i = 0; i < play->cast.count; i++)
        latest = GREATER(latest, play->cast.items[i].clock);
    return latest;
}

static void perform(stage *play) {
    dice *luck = play->luck;
    trace_recipe recipe = play->recipe;
    for (size_t done = 0; done < recipe.steps; done++) {
        step(play, one_in(luck, 200) && !recipe.steady
                       ? &play->cast.items[roll(luck, play->cast.count)]
                       : furthest_behind(play));
        if (recipe.steady) {
            if (done == recipe.steps / 3 * 2) do_rare_things(play);
        } else if (one_in(luck, recipe.steps / (recipe.flushes ? recipe.flushes : 3))) {
            writer_flush(play->writer, latest_clock(play));
        } else if (one_in(luck, recipe.steps / 3)) {
            pass_time(play, roll_magnitude(luck, recipe.modest ? 36 : 52));
        }
    }
    play->known->duration = latest_clock(play);
    for (performer *who = play->cast.items; who < play->cast.items + play->cast.count; who++) {
        who->clock = play->known->duration;
        while (who->open.count) end_zone(play, who, EDGE_CUT);
        ARRAY_FREE(who->open);
    }
}

// ---- Setting up

static uint32_t add_performer(stage *play, track_kind kind, unsigned pace, size_t deepest) {
    random_trace *known = play->known;
    uint32_t id = (uint32_t)play->cast.count + 1;
    // The writer makes the log's track itself, and gives it the next id.
    if (kind != TRACK_LOG)
        assert_int_equal(catalog_add_track(writer_catalog(play->writer),
                                           (catalog_track){.kind = kind, .process = 1, .tid = id}),
                         id);
    ARRAY_COVER(known->tracks, id);
    known->tracks.items[id].kind = kind;
    if (track_kinds[kind].form == FORM_ZONES) ARRAY_PUSH(known->zone_tracks, id);
    if (kind == TRACK_THREAD) ARRAY_PUSH(known->threads, id);
    ARRAY_PUSH(play->cast, (performer){.id = id, .pace = pace, .deepest = deepest});
    return id;
}

static void fill_catalog(stage *play) {
    catalog *all = writer_catalog(play->writer);
    for (uint32_t id = 1; id < KNOWN_SITES; id++) {
        catalog_site site = {.line = id, .color = id < PLAIN_SITES ? 0 : 0xff8000};
        site.name = catalog_add_string(all, site_of(id).name);
        site.system = catalog_add_string(all, site_of(id).system);
        assert_int_equal(catalog_add_site(all, site), id);
    }
    catalog_add_process(
        all, (catalog_process){.inner_ps = INNER_NS * 1000, .outer_ps = OUTER_NS * 1000});

    dice *luck = play->luck;
    bool steady = play->recipe.steady;
    unsigned pace = steady ? 8 : 2 + roll(luck, 12);
    for (uint32_t left = steady ? 3 : 1 + roll(luck, 5); left > 0; left--) {
        bool is_sparse = !steady && play->cast.count && one_in(luck, 3);
        size_t deepest = steady ? 3 : one_in(luck, 4) ? 40 : 1 + roll(luck, 6);
        add_performer(play, TRACK_THREAD, pace + (is_sparse ? 8 : 0), deepest);
    }
    for (uint32_t left = roll(luck, 3); left > 0; left--)
        add_performer(play, TRACK_ASYNC, pace + 3, 2);
    play->known->frames = add_performer(play, TRACK_FRAMES, pace + 4, 1);
    play->known->counter = add_performer(play, TRACK_COUNTER, pace + 1, 0);
    play->known->log = add_performer(play, TRACK_LOG, pace + 4, 0);
}

static writer_options tiny_options(dice *luck) {
    writer_options options = {.block_items = 1 + roll(luck, 60)};
    options.index.epoch_items = 1 + roll(luck, 150);
    options.index.fan_out = 2 + roll(luck, 4);
    options.index.zones_per_row = 1 + (size_t)roll_magnitude(luck, 6);
    options.index.tier_reduction = 1 + roll(luck, 10);
    options.index.tier_floor = 1 + roll(luck, 16);
    options.index.page_rows = 1 + roll(luck, 12);
    return options;
}

trace *open_bytes(const uint8_t *bytes, size_t size, trace_options options, jd_error *error) {
    int memory = memfd_create("trace", 0);
    assert_int_equal(write(memory, bytes, size), size);
    char path[64];
    snprintf(path, sizeof path, "/proc/self/fd/%d", memory);
    trace *file = trace_open(path, options, error);
    close(memory);
    return file;
}

random_trace *random_trace_make(dice *luck, trace_recipe recipe) {
    if (!recipe.steps) recipe.steps = 30 + roll(luck, 3000);
    if (!recipe.writing.block_items) recipe.writing = tiny_options(luck);
    random_trace *known = jd_alloc(1, sizeof *known);
    ARRAY_COVER(known->paths, 0);
    int memory = memfd_create("trace", 0);
    stage play = {luck, recipe, known, .writer = writer_create(memory, recipe.writing)};
    fill_catalog(&play);
    perform(&play);
    writer_status status = writer_close(play.writer, known->duration);
    assert_int_equal(status.error, 0);
    ARRAY_FREE(play.cast);
    jd_map_free(&play.path_ids);

    ARRAY_COVER(known->bytes, status.bytes - 1);
    assert_int_equal(pread(memory, known->bytes.items, status.bytes, 0), status.bytes);
    close(memory);
    jd_error error;
    known->file = open_bytes(known->bytes.items, known->bytes.count, (trace_options){0}, &error);
    if (!known->file) fail_msg("%s", error.message);
    known->asking = query_start(known->file, NULL);
    return known;
}

void random_trace_free(random_trace *known) {
    // A reader that took sound chunks for damaged would get its answers right by rebuilding them.
    assert_true(trace_get_facts(known->file).complete);
    query_end(&known->asking);
    trace_close(known->file);
    for (size_t i = 0; i < known->tracks.count; i++) {
        ARRAY_FREE(known->tracks.items[i].zones);
        ARRAY_FREE(known->tracks.items[i].pauses);
        ARRAY_FREE(known->tracks.items[i].samples);
        ARRAY_FREE(known->tracks.items[i].messages);
    }
    ARRAY_FREE(known->tracks);
    ARRAY_FREE(known->paths);
    ARRAY_FREE(known->zone_tracks);
    ARRAY_FREE(known->threads);
    ARRAY_FREE(known->moments);
    ARRAY_FREE(known->bytes);
    free(known);
}

// ---- Questions

int64_t random_moment(const random_trace *known, dice *luck) {
    if (one_in(luck, 8)) return roll_between(luck, 0, known->duration + 10);
    int64_t moment = known->moments.items[roll(luck, known->moments.count)];
    if (one_in(luck, 2)) moment += roll_between(luck, -1, 1);
    return GREATER(moment, 0);
}

time_range random_range(const random_trace *known, dice *luck) {
    int64_t a = random_moment(known, luck);
    int64_t b = one_in(luck, 4) ? a + roll_magnitude(luck, 12) : random_moment(known, luck);
    time_range range = {LESSER(a, b), GREATER(a, b) + (a == b)};
    if (one_in(luck, 8)) range.from = INT64_MIN;
    if (one_in(luck, 8)) range.to = INT64_MAX;
    return range;
}

track_list random_tracks(const random_trace *known, dice *luck) {
    const track_list *from = one_in(luck, 2) ? &known->threads : &known->zone_tracks;
    bool all = one_in(luck, 2);
    track_list chosen = {0};
    for (size_t i = 0; i < from->count; i++)
        if (all || one_in(luck, 2)) ARRAY_PUSH(chosen, from->items[i]);
    return chosen;
}
