// The clocks that Linux has in sysfs. Files stay open: reading one from its start asks anew.
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "record/clocks/sources.h"

// On Intel's cards, LOAD_FILE and the two after it count the time in three states of sleep.
enum {
    CLOCK_FILE,
    POWER_FILE,
    SLEEPING_CLOCK_FILE,
    LOAD_FILE,
    DEEP_SLEEP_FILE,
    DEEPEST_SLEEP_FILE
};
enum { ATTRIBUTE_SIZE = 4096 };

// ---- Files

static int open_in(const char *directory, const char *name) {
    char path[PATH_MAX];
    if (snprintf(path, sizeof path, "%s/%s", directory, name) >= (int)sizeof path) return -1;
    return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
}

// Empty if the file cannot be read.
static const char *read_text(int file, char text[ATTRIBUTE_SIZE]) {
    ssize_t size = file < 0 ? 0 : pread(file, text, ATTRIBUTE_SIZE - 1, 0);
    text[GREATER(size, 0)] = '\0';
    return text;
}

// NaN unless the file holds a whole number and nothing else.
static double read_number(int file) {
    char text[ATTRIBUTE_SIZE];
    size_t digits = strspn(read_text(file, text), "0123456789");
    bool is_alone = digits && !text[digits + strspn(text + digits, " \t\r\n")];
    return is_alone ? (double)strtoull(text, NULL, 10) : NAN;
}

// The first line of a file that is read only once.
static const char *read_line(const char *directory, const char *name, char text[ATTRIBUTE_SIZE]) {
    int file = open_in(directory, name);
    text[strcspn(read_text(file, text), "\r\n")] = '\0';
    if (file >= 0) close(file);
    return text;
}

static bool exists_in(const char *directory, const char *name) {
    int file = open_in(directory, name);
    if (file >= 0) close(file);
    return file >= 0;
}

static int by_version(const void *a, const void *b) {
    return strverscmp(*(char *const *)a, *(char *const *)b);
}

// `pattern` is relative to `directory`, whose own name may hold any character.
static glob_t list(const char *directory, const char *pattern) {
    jd_buffer whole = {0};
    for (const char *at = directory; *at; at++)
        jd_put_format(&whole, "%s%c", strchr("*?[\\", *at) ? "\\" : "", *at);
    jd_put_format(&whole, "/%s", pattern);
    glob_t found = {0};
    glob((char *)whole.items, GLOB_NOSORT, NULL, &found);
    jd_sort((void *)found.gl_pathv, found.gl_pathc, sizeof *found.gl_pathv, by_version);
    ARRAY_FREE(whole);
    return found;
}

static const char *last_name(const char *path) { return strrchr(path, '/') + 1; }

// ---- Finding devices

// NULL if the clock cannot be opened, which is remarked on unless there is no such file.
static clock_device *add_device(clock_findings *found, const char *directory, const char *clock) {
    int file = open_in(directory, clock);
    if (file < 0 && errno != ENOENT && errno != ENOTDIR)
        jd_fail(&found->remark, "cannot read %s/%s: %s", directory, clock, strerror(errno));
    if (file < 0) return NULL;
    clock_device *device = add_clock_device(found);
    device->files[CLOCK_FILE] = file;
    return device;
}

static bool find_each(const char *sysfs, const char *parent, const char *pattern,
                      void (*try_one)(const char *directory, clock_findings *found),
                      const char *wanted, clock_findings *found) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", sysfs, parent);
    glob_t entries = list(path, pattern);
    for (size_t i = 0; i < entries.gl_pathc; i++) try_one(entries.gl_pathv[i], found);
    globfree(&entries);
    if (found->devices.count || found->remark.message[0]) return found->devices.count;
    return access(path, R_OK) == 0
               ? jd_fail(&found->remark, "%s has no %s", path, wanted)
               : jd_fail(&found->remark, "cannot list %s: %s", path, strerror(errno));
}

// NULL for a connector, such as card0-DP-1, too.
static clock_device *add_card(clock_findings *found, const char *card, const char *driver,
                              const char *directory, const char *clock) {
    clock_device *device =
        strchr(last_name(card), '-') ? NULL : add_device(found, directory, clock);
    if (!device) return NULL;
    snprintf(device->name, sizeof device->name, "%s %s", driver, last_name(card));
    device->is_gpu = true;
    device->files[POWER_FILE] = open_in(card, "device/power/runtime_status");
    return device;
}

// Asking such a card for anything else would wake it.
static bool is_powered_down(const clock_device *card) {
    char text[ATTRIBUTE_SIZE];
    return strncmp(read_text(card->files[POWER_FILE], text), "suspend", strlen("suspend")) == 0;
}

// ---- devfreq

static clock_reading read_devfreq(clock_device *self, int64_t now) {
    (void)now;
    return (clock_reading){read_number(self->files[CLOCK_FILE]), LOAD_UNKNOWN};
}

static bool has_any(const char *name, const char *const *marks, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (strcasestr(name, marks[i])) return true;
    return false;
}

// Memory buses, video decoders and storage scale with devfreq too. Vendors' GPU drivers may lie
// outside DRM, and NVIDIA's names a Jetson's GPU after its chip.
static bool is_devfreq_gpu(const char *directory) {
    static const char *const gpus[] = {"gpu",   "mali",  "kgsl-3d", "g3d",  "gk20a",
                                       "gm20b", "gp10b", "gv11b",   "ga10b"};
    static const char *const others[] = {"bw", "bus", "nvd"};
    const char *name = last_name(directory);
    if (has_any(name, gpus, COUNT_OF(gpus)) && !has_any(name, others, COUNT_OF(others)))
        return true;
    return exists_in(directory, "device/drm");
}

static void try_devfreq(const char *directory, clock_findings *found) {
    clock_device *device = add_device(found, directory, "cur_freq");
    if (!device) return;
    snprintf(device->name, sizeof device->name, "%s", last_name(directory));
    device->is_gpu = is_devfreq_gpu(directory);
    device->read = read_devfreq;
    if (device->is_gpu) jd_fail(&found->remark, "no run or idle time: devfreq tells no load");
}

static bool find_devfreq(const char *sysfs, clock_findings *found) {
    return find_each(sysfs, "class/devfreq", "*", try_devfreq, "device", found);
}

const clock_source devfreq_source = {"devfreq", 1, find_devfreq, NULL};

// ---- amdgpu

// Of lines such as "1: 800Mhz *", the one with the star.
static double read_starred_level(int file) {
    char text[ATTRIBUTE_SIZE], *unit;
    const char *star = strchr(read_text(file, text), '*');
    const char *colon = star ? memrchr(text, ':', (size_t)(star - text)) : NULL;
    if (!colon) return NAN;
    double megahertz = (double)strtoull(colon + 1, &unit, 10);
    return strncasecmp(unit, "mhz", strlen("mhz")) == 0 ? megahertz * 1e6 : NAN;
}

static clock_reading read_amdgpu(clock_device *self, double (*read_clock)(int file)) {
    if (is_powered_down(self)) return (clock_reading){NAN, LOAD_UNKNOWN};
    return (clock_reading){read_clock(self->files[CLOCK_FILE]),
                           read_number(self->files[LOAD_FILE]) / 100};
}

static clock_reading read_amdgpu_sensor(clock_device *self, int64_t now) {
    (void)now;
    return read_amdgpu(self, read_number);
}

static clock_reading read_amdgpu_table(clock_device *self, int64_t now) {
    (void)now;
    return read_amdgpu(self, read_starred_level);
}

static void try_amdgpu(const char *card, clock_findings *found) {
    char name[ATTRIBUTE_SIZE];
    clock_device *device = NULL;
    glob_t sensors = list(card, "device/hwmon/hwmon*");
    for (size_t i = 0; i < sensors.gl_pathc && !device; i++)
        if (strcmp(read_line(sensors.gl_pathv[i], "name", name), "amdgpu") == 0)
            device = add_card(found, card, "amdgpu", sensors.gl_pathv[i], "freq1_input");
    globfree(&sensors);
    bool has_sensor = device != NULL;
    if (!device) device = add_card(found, card, "amdgpu", card, "device/pp_dpm_sclk");
    if (!device) return;
    device->read = has_sensor ? read_amdgpu_sensor : read_amdgpu_table;
    // Newer cards report a mean over the last moments, which can be any number.
    device->step_khz = has_sensor ? 50000 : 0;
    device->files[LOAD_FILE] = open_in(card, "device/gpu_busy_percent");
    if (device->files[LOAD_FILE] < 0)
        jd_fail(&found->remark, "no run or idle time: %s has no gpu_busy_percent", last_name(card));
}

static bool find_amdgpu(const char *sysfs, clock_findings *found) {
    return find_each(sysfs, "class/drm", "card*", try_amdgpu, "amdgpu card", found);
}

const clock_source amdgpu_source = {"amdgpu", 1, find_amdgpu, NULL};

// ---- Intel's cards
//
// A card has one or more units, which the drivers call GTs, each with a clock of its own. The first
// of a tile renders, and a second is for video.

// Each state has its own counter, which stands still in the others. Returns -1 if it is not known.
static int64_t read_ms_asleep(const clock_device *self) {
    double total = read_number(self->files[LOAD_FILE]);
    for (int file = DEEP_SLEEP_FILE; file <= DEEPEST_SLEEP_FILE; file++)
        if (self->files[file] >= 0) total += read_number(self->files[file]);
    return total * MILLISECONDS < (double)TIME_LIMIT ? (int64_t)total : -1;
}

// The time asleep comes in whole milliseconds. What exceeds one interval is owed to the next, or
// rounding would give a sleeping GPU run time.
static double read_time_awake(clock_device *self, int64_t now) {
    int64_t asleep_ms = read_ms_asleep(self);
    int64_t elapsed = now - self->read_at, slept_ms = asleep_ms - self->asleep_ms;
    bool is_known = self->read_at && asleep_ms >= 0 && slept_ms >= 0 && elapsed > 0;
    self->read_at = asleep_ms >= 0 ? now : 0;
    self->asleep_ms = asleep_ms;
    if (!is_known) return LOAD_UNKNOWN;
    int64_t due = slept_ms * MILLISECONDS + self->asleep_owed, asleep = LESSER(due, elapsed);
    self->asleep_owed = LESSER(due - asleep, 2 * MILLISECONDS);
    return (double)(elapsed - asleep) / (double)elapsed;
}

// Asleep, the actual clock reads as 0, and `sleeping_mhz` gives the level.
static clock_reading read_intel(clock_device *self, int64_t now,
                                double (*sleeping_mhz)(const clock_device *self)) {
    if (is_powered_down(self)) {
        self->read_at = 0;
        return (clock_reading){NAN, LOAD_UNKNOWN};
    }
    double megahertz = read_number(self->files[CLOCK_FILE]);
    if (megahertz > 0) self->last_awake_mhz = megahertz;
    if (megahertz == 0) megahertz = sleeping_mhz(self);
    return (clock_reading){megahertz * 1e6, read_time_awake(self, now)};
}

// ---- i915

static double read_sleeping_clock(const clock_device *self) {
    int file = self->files[SLEEPING_CLOCK_FILE];
    return file >= 0 ? read_number(file) : 0;
}

static clock_reading read_i915(clock_device *self, int64_t now) {
    return read_intel(self, now, read_sleeping_clock);
}

static void open_sleep_counters(clock_device *device, const char *card, const char *unit) {
    char text[ATTRIBUTE_SIZE];
    char *directory = jd_make_text("%s/%s", card, unit);
    if (strcmp(read_line(directory, "rc6_enable", text), "0") != 0) {
        device->files[LOAD_FILE] = open_in(directory, "rc6_residency_ms");
        device->files[DEEP_SLEEP_FILE] = open_in(directory, "rc6p_residency_ms");
        device->files[DEEPEST_SLEEP_FILE] = open_in(directory, "rc6pp_residency_ms");
    }
    free(directory);
}

static void try_i915(const char *card, clock_findings *found) {
    // The card's own files give the highest clock and the least sleep of all its units. They serve
    // only on kernels that have no directory for each unit.
    static const struct {
        const char *actual, *requested, *sleep;
    } layouts[] = {
        {"gt/gt0/rps_act_freq_mhz", "gt/gt0/rps_cur_freq_mhz", "gt/gt0"},
        {"gt_act_freq_mhz", "gt_cur_freq_mhz", "power"},
    };
    size_t layout = exists_in(card, "gt/gt0") ? 0 : 1;
    clock_device *device = add_card(found, card, "i915", card, layouts[layout].actual);
    if (!device) return;
    device->read = read_i915;
    device->files[SLEEPING_CLOCK_FILE] = open_in(card, layouts[layout].requested);
    open_sleep_counters(device, card, layouts[layout].sleep);
    if (device->files[LOAD_FILE] < 0)
        jd_fail(&found->remark, "no run or idle time: %s does not use RC6", last_name(card));
}

static bool find_i915(const char *sysfs, clock_findings *found) {
    return find_each(sysfs, "class/drm", "card*", try_i915, "i915 card", found);
}

const clock_source i915_source = {"i915", 1, find_i915, NULL};

// ---- xe

// This driver wakes the unit to tell the requested clock, which would shorten the sleep that is
// being measured. So the level is that of its last run, or before one its lowest.
static double recall_clock(const clock_device *self) {
    return self->last_awake_mhz > 0 ? self->last_awake_mhz : read_sleeping_clock(self);
}

static clock_reading read_xe(clock_device *self, int64_t now) {
    return read_intel(self, now, recall_clock);
}

static void try_xe_unit(const char *card, const char *tile, const char *unit,
                        clock_findings *found) {
    clock_device *device = add_card(found, card, "xe", unit, "freq0/act_freq");
    if (!device) return;
    if (strcmp(last_name(tile), "tile0") != 0)
        snprintf(device->name, sizeof device->name, "xe %s %s", last_name(card), last_name(tile));
    device->read = read_xe;
    device->files[SLEEPING_CLOCK_FILE] = open_in(unit, "freq0/rpn_freq");
    device->files[LOAD_FILE] = open_in(unit, "gtidle/idle_residency_ms");
    if (device->files[LOAD_FILE] < 0)
        jd_fail(&found->remark, "no run or idle time: %s has no gtidle", last_name(card));
}

static void try_xe(const char *card, clock_findings *found) {
    glob_t tiles = list(card, "device/tile[0-9]*");
    for (size_t i = 0; i < tiles.gl_pathc; i++) {
        glob_t units = list(tiles.gl_pathv[i], "gt[0-9]*");
        if (units.gl_pathc) try_xe_unit(card, tiles.gl_pathv[i], units.gl_pathv[0], found);
        globfree(&units);
    }
    globfree(&tiles);
}

static bool find_xe(const char *sysfs, clock_findings *found) {
    return find_each(sysfs, "class/drm", "card*", try_xe, "xe card", found);
}

const clock_source xe_source = {"xe", 1, find_xe, NULL};

// ---- cpufreq

static clock_reading read_cpufreq(clock_device *self, int64_t now) {
    (void)now;
    double kilohertz = read_number(self->files[CLOCK_FILE]);
    return (clock_reading){kilohertz > 0 ? kilohertz * 1e3 : NAN, LOAD_UNKNOWN};
}

// A policy is the processors that share a clock. "0 1 2 3 6" gives "CPU 0-3,6".
static void name_policy(const char *directory, char name[DEVICE_NAME_SIZE]) {
    char text[ATTRIBUTE_SIZE], *end;
    jd_buffer cpus = {0};
    const char *at = read_line(directory, "related_cpus", text);
    for (unsigned long first; first = strtoul(at, &end, 10), end != at;) {
        unsigned long last = first;
        for (at = end; strtoul(at, &end, 10) == last + 1 && end != at; at = end) last++;
        jd_put_format(&cpus, "%s%lu", cpus.count ? "," : "", first);
        if (last != first) jd_put_format(&cpus, "-%lu", last);
    }
    snprintf(name, DEVICE_NAME_SIZE, "CPU %s",
             cpus.count ? (char *)cpus.items : last_name(directory) + strlen("policy"));
    ARRAY_FREE(cpus);
}

static void try_cpufreq(const char *directory, clock_findings *found) {
    clock_device *device = add_device(found, directory, "scaling_cur_freq");
    if (!device) return;
    name_policy(directory, device->name);
    device->read = read_cpufreq;
}

static bool find_cpufreq(const char *sysfs, clock_findings *found) {
    return find_each(sysfs, "devices/system/cpu/cpufreq", "policy*", try_cpufreq, "policy", found);
}

// There may be hundreds of policies.
const clock_source cpufreq_source = {"cpufreq", 5, find_cpufreq, NULL};
