#include "store/frequency.h"

#include <math.h>

// Without a reading for so many windows, the rest of the stretch is one window.
enum { SILENT_WINDOWS = 600 };

typedef struct {
    uint32_t khz, track;
    int64_t times[LEVEL_DEPTHS]; // in the open window
} meter_level;

struct frequency_meter {
    trace_writer *writer;
    catalog *catalog;
    catalog_track device; // what its tracks have in common
    bool is_gpu, has_tracks;
    uint32_t step_khz;
    uint32_t clock, residency, levels_used; // tracks

    int64_t time; // of the last reading
    double hertz; // NaN while it is unknown
    int64_t window_start;
    size_t last_used; // what the counter of levels says
    ARRAY(meter_level) levels;
};

frequency_meter *meter_open(trace_writer *writer, meter_options options) {
    frequency_meter *meter = jd_alloc(1, sizeof *meter);
    catalog *all = writer_catalog(writer);
    *meter = (frequency_meter){
        .writer = writer,
        .catalog = all,
        .device = {.process = options.process, .name = catalog_add_string(all, options.name)},
        .is_gpu = options.is_gpu,
        .step_khz = GREATER(options.step_khz, 1),
        .hertz = NAN};
    meter->device.label = catalog_add_string(all, options.source);
    return meter;
}

// ---- Tracks

static uint32_t add_counter(frequency_meter *meter, const char *subject, const char *unit) {
    catalog *all = meter->catalog;

    catalog_track counter = {
        .kind = TRACK_COUNTER, .parent = meter->residency, .process = meter->device.process};
    counter.name =
        catalog_add_format(all, "%s %s", catalog_string(all, meter->device.name), subject);
    counter.system = catalog_add_string(all, FREQUENCY_SYSTEM);
    if (!meter->is_gpu) counter.group = catalog_add_string(all, "Clocks");
    counter.unit = catalog_add_string(all, unit);

    return catalog_add_track(all, counter);
}

static void add_tracks(frequency_meter *meter) {
    meter->has_tracks = true;
    meter->device.kind = TRACK_RESIDENCY;
    if (meter->is_gpu) meter->residency = catalog_add_track(meter->catalog, meter->device);
    meter->clock = add_counter(meter, "clock", "Hz");
    if (meter->is_gpu) meter->levels_used = add_counter(meter, "levels used", "");
}

static meter_level *present_level(frequency_meter *meter) {
    uint32_t khz = (uint32_t)llround(meter->hertz / 1e3 / meter->step_khz) * meter->step_khz;
    meter_level *levels = meter->levels.items;
    size_t nearest = 0;
    for (size_t i = 0; i < meter->levels.count; i++) {
        if (levels[i].khz == khz) return &levels[i];
        if (llabs((int64_t)levels[i].khz - khz) < llabs((int64_t)levels[nearest].khz - khz))
            nearest = i;
    }
    if (meter->levels.count >= LEVEL_LIMIT) {
        catalog_diagnose(meter->catalog, DIAGNOSTIC_TOO_MANY_LEVELS, 1,
                         "%.200s ran at more than %d frequencies; the time at further ones counts "
                         "toward the nearest of those",
                         catalog_string(meter->catalog, meter->device.name), LEVEL_LIMIT);
        return &levels[nearest];
    }
    catalog_track track = {.kind = TRACK_LEVEL,
                           .parent = meter->residency,
                           .process = meter->device.process,
                           .level_khz = khz};
    ARRAY_PUSH(meter->levels,
               (meter_level){.khz = khz, .track = catalog_add_track(meter->catalog, track)});
    return &ARRAY_LAST(meter->levels);
}

// ---- Windows

static void write_level(frequency_meter *meter, const meter_level *level) {
    static const char *const names[LEVEL_DEPTHS] = {"at level", "measured", "running"};
    size_t depths = level->times[DEPTH_MEASURED] ? LEVEL_DEPTHS : 1;
    edge edges[2 * LEVEL_DEPTHS];
    for (size_t depth = 0; depth < depths; depth++) {
        uint32_t site = catalog_add_named_site(meter->catalog, names[depth]);
        edges[depth] = (edge){meter->window_start, site, EDGE_BEGIN};
        edges[2 * depths - 1 - depth] =
            (edge){meter->window_start + level->times[depth], site, EDGE_END};
    }
    writer_edges(meter->writer, level->track, edges, 2 * depths);
}

static void count_levels(frequency_meter *meter, int64_t time, size_t used) {
    if (used != meter->last_used)
        writer_sample(meter->writer, meter->levels_used,
                      (trace_sample){time, .value = used ? (double)used : NAN});
    meter->last_used = used;
}

static void close_window(frequency_meter *meter) {
    size_t used = 0;
    for (size_t i = 0; i < meter->levels.count; i++) {
        meter_level *level = &meter->levels.items[i];
        if (!level->times[DEPTH_AT_LEVEL]) continue;
        write_level(meter, level);
        *level = (meter_level){.khz = level->khz, .track = level->track};
        used++;
    }
    if (used) {
        writer_zone(meter->writer, meter->residency,
                    catalog_add_named_site(meter->catalog, "window"), meter->window_start,
                    meter->time);
        count_levels(meter, meter->window_start, used);
    }
    meter->window_start = meter->time;
}

static void charge_until(frequency_meter *meter, int64_t time, double load) {
    if (time == meter->time) return;
    meter_level *level = present_level(meter);
    for (size_t windows = 0; meter->time < time; windows++) {
        int64_t boundary = (meter->time / FREQUENCY_WINDOW + 1) * FREQUENCY_WINDOW;
        if (windows >= SILENT_WINDOWS) boundary = GREATER(boundary, time - time % FREQUENCY_WINDOW);
        int64_t length = LESSER(time, boundary) - meter->time;
        level->times[DEPTH_AT_LEVEL] += length;
        if (load >= 0 && load <= 1) {
            level->times[DEPTH_MEASURED] += length;
            level->times[DEPTH_RUNNING] += LESSER(length, llround((double)length * load));
        }
        meter->time += length;
        if (meter->time == boundary) close_window(meter);
    }
}

// ---- Readings

void meter_read(frequency_meter *meter, int64_t time, double hertz, double load) {
    bool is_known = hertz >= 0 && hertz <= FREQUENCY_LIMIT, was_known = !isnan(meter->hertz);
    if (!is_known && !was_known) return;
    if (!meter->has_tracks) add_tracks(meter);
    time = GREATER(LESSER(time, TIME_LIMIT - 1), meter->time);

    if (meter->residency && was_known) charge_until(meter, time, load);
    meter->time = time;
    if (!was_known) meter->window_start = time;
    if (!is_known) {
        close_window(meter);
        count_levels(meter, time, 0);
        hertz = NAN;
    }
    if (hertz != meter->hertz)
        writer_sample(meter->writer, meter->clock, (trace_sample){time, .value = hertz});
    meter->hertz = hertz;
}

void meter_close(frequency_meter *meter, int64_t end) {
    meter_read(meter, end, meter->hertz, LOAD_UNKNOWN);
    close_window(meter);
    ARRAY_FREE(meter->levels);
    free(meter);
}
