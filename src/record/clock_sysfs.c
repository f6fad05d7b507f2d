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
#include "record/clock_sources.h"

enum { CLOCK_FILE, LOAD_FILE, POWER_FILE, REQUEST_FILE };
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

// Memory buses and storage scale with devfreq too. Vendors' GPU drivers may lie outside DRM.
static bool is_devfreq_gpu(const char *directory) {
    static const char *const marks[] = {"gpu", "mali", "kgsl-3d", "g3d"};
    const char *name = last_name(directory);
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (strcasestr(name, marks[i]) && !strstr(name, "bw") && !strstr(name, "bus")) return true;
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

// ---- i915

// The time in the sleep state RC6 comes in whole milliseconds. What exceeds one interval is owed to
// the next, or rounding would give a sleeping GPU run time.
static double read_time_awake(clock_device *self, int64_t now) {
    double total = read_number(self->files[LOAD_FILE]);
    int64_t asleep_ms = total <= UINT32_MAX ? (int64_t)total : -1;
    int64_t elapsed = now - self->read_at, slept_ms = asleep_ms - self->asleep_ms;
    bool is_known = self->read_at && asleep_ms >= 0 && slept_ms >= 0 && elapsed > 0;
    self->read_at = asleep_ms >= 0 ? now : 0;
    self->asleep_ms = asleep_ms;
    if (!is_known) return LOAD_UNKNOWN;
    int64_t due = slept_ms * MILLISECONDS + self->asleep_owed, asleep = LESSER(due, elapsed);
    self->asleep_owed = LESSER(due - asleep, 2 * MILLISECONDS);
    return (double)(elapsed - asleep) / (double)elapsed;
}

static clock_reading read_i915(clock_device *self, int64_t now) {
    if (is_powered_down(self)) {
        self->read_at = 0;
        return (clock_reading){NAN, LOAD_UNKNOWN};
    }
    // Asleep, the actual clock reads as 0. The level is then the one that has been asked for.
    double megahertz = read_number(self->files[CLOCK_FILE]);
    if (megahertz == 0 && self->files[REQUEST_FILE] >= 0)
        megahertz = read_number(self->files[REQUEST_FILE]);
    return (clock_reading){megahertz * 1e6, read_time_awake(self, now)};
}

static void try_i915(const char *card, clock_findings *found) {
    char text[ATTRIBUTE_SIZE];
    clock_device *device = add_card(found, card, "i915", card, "gt_act_freq_mhz");
    if (!device) return;
    device->read = read_i915;
    device->files[REQUEST_FILE] = open_in(card, "gt_cur_freq_mhz");
    if (strcmp(read_line(card, "power/rc6_enable", text), "0") != 0)
        device->files[LOAD_FILE] = open_in(card, "power/rc6_residency_ms");
    if (device->files[LOAD_FILE] < 0)
        jd_fail(&found->remark, "no run or idle time: %s does not use RC6", last_name(card));
}

static bool find_i915(const char *sysfs, clock_findings *found) {
    return find_each(sysfs, "class/drm", "card*", try_i915, "i915 card", found);
}

const clock_source i915_source = {"i915", 1, find_i915, NULL};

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
