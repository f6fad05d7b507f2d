#include "record/symbols/linux/perf_map.h"

#include <ctype.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/bytes.h"
#include "base/clock.h"
#include "base/map.h"
#include "os/files.h"

enum {
    STEP_BYTES = 128 << 10, // that one update reads
    TAIL_BYTES = 64,
    NAME_BYTES_LIMIT = 4096,
    // These two count all versions of the file.
    READ_BYTES_LIMIT = 256 << 20,
    LINE_LIMIT = 1 << 22,
    CHAIN_LIMIT = 4096, // lines that a search looks at in one cell
    LEAST_LEVEL = 6,
    LEVELS = 64
};

// The times of files and of processes are as coarse as a tick of the kernel.
#define TICK_SLACK (20 * MILLISECONDS)

// At level N the addresses fall into cells of 2^N bytes. A line goes to the lowest level whose
// cells are as large as its code, where it touches one cell or two, and has one of these in each.
typedef struct {
    uint64_t start, size;
    uint32_t name;    // an offset into `names`
    uint32_t earlier; // in the same cell: 1 + an index, or 0
} cell_line;

struct perf_map {
    perf_map_place place;
    const char *refusal;
    uint64_t bytes_read, lines_read;

    // Of the present version of the file.
    struct stat status;       // when it was last read to its end
    uint64_t offset;          // of the first byte that is yet to be taken
    uint8_t tail[TAIL_BYTES]; // what lies before that
    bool is_in_long_line;
    uint64_t first_number;
    ARRAY(cell_line) lines;
    jd_buffer names;
    jd_map cells; // to 1 + the index of the latest line
    bool has_level[LEVELS];
};

// ---- Finding the file

// Leaves `*value` as it is unless the line has the label.
static void read_last_number(const char *line, const char *label, uint32_t *value) {
    const char *last = strrchr(line, '\t');
    if (last && strncmp(line, label, strlen(label)) == 0)
        *value = (uint32_t)strtoul(last, NULL, 10);
}

// The last user is the one for files, and the last pid is that of the innermost namespace.
static void read_ids(uint32_t pid, perf_map_place *place) {
    char *path = jd_make_text("/proc/%" PRIu32 "/status", pid);
    FILE *status = file_open_stream(path);
    free(path);
    if (!status) return;
    char *line = NULL;
    size_t room = 0;
    while (getline(&line, &room, status) > 0) {
        read_last_number(line, "Uid:", &place->user);
        read_last_number(line, "NSpid:", &place->pid);
    }
    free(line);
    fclose(status);
}

static int64_t in_ns(struct timespec time) {
    return LESSER(GREATER(time.tv_sec, 0), INT64_MAX / SECONDS - 1) * SECONDS + time.tv_nsec;
}

// In ns, or -1 if it has gone. Its name may hold anything.
static int64_t age_of_process(uint32_t pid) {
    enum { FIELDS_FROM_NAME_TO_START = 20 };
    char line[1024];
    char *path = jd_make_text("/proc/%" PRIu32 "/stat", pid);
    jd_read_small_file(path, line, sizeof line);
    free(path);
    const char *field = strrchr(line, ')');
    for (int i = 0; field && i < FIELDS_FROM_NAME_TO_START; i++) field = strchr(field + 1, ' ');
    if (!field) return -1;
    struct timespec now;
    clock_gettime(CLOCK_BOOTTIME, &now);
    return GREATER(in_ns(now) - strtoll(field, NULL, 10) * (SECONDS / sysconf(_SC_CLK_TCK)), 0);
}

static int open_other_folder(uint32_t pid) {
    char *path = jd_make_text("/proc/%" PRIu32 "/root/tmp", pid);
    file_facts theirs = facts_of_path(path), ours = facts_of_path("/tmp");
    bool is_ours = theirs.device == ours.device && theirs.inode == ours.inode;
    int folder = is_ours ? -1 : open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
    free(path);
    return folder;
}

perf_map_place find_perf_map(uint32_t pid, int64_t seen_at) {
    perf_map_place place = {.folder = open_other_folder(pid), .pid = pid, .user = geteuid()};
    read_ids(pid, &place);
    int64_t age = age_of_process(pid);
    if (age < 0) age = jd_monotonic_ns() - seen_at;
    place.began = calendar_now() - age - TICK_SLACK;
    return place;
}

// ---- Lines

static uint64_t cell_of(uint64_t address, unsigned level) {
    return (address >> level) * LEVELS + level;
}

static void add_to_cell(perf_map *map, uint64_t cell, cell_line line) {
    line.earlier = (uint32_t)jd_map_get(&map->cells, cell);
    ARRAY_PUSH(map->lines, line);
    jd_map_put(&map->cells, cell, map->lines.count);
}

// Moves past the number and the spaces after it. Some compilers write "0x" first.
static bool take_number(char **at, uint64_t *value) {
    if (!isxdigit((unsigned char)**at)) return false;
    *value = strtoull(*at, at, 16);
    size_t spaces = strspn(*at, " \t");
    *at += spaces;
    return spaces > 0;
}

static void add_line(perf_map *map, char *text) {
    cell_line line = {.name = (uint32_t)map->names.count};
    if (!take_number(&text, &line.start) || !take_number(&text, &line.size) || !*text ||
        !line.size || line.size > INT64_MAX || line.start + line.size < line.start)
        return;
    jd_put_bytes(&map->names, text, strnlen(text, NAME_BYTES_LIMIT));
    jd_put_bytes(&map->names, "", 1);
    map->lines_read++;

    unsigned level = LEAST_LEVEL;
    while (UINT64_C(1) << level < line.size) level++;
    map->has_level[level] = true;
    uint64_t first = cell_of(line.start, level), last = cell_of(line.start + line.size - 1, level);
    add_to_cell(map, first, line);
    if (last != first) add_to_cell(map, last, line);
}

// Returns how many bytes it took. The rest is a line that may not have been written in full yet.
static size_t add_lines(perf_map *map, char *text, size_t size) {
    size_t taken = 0;
    for (char *end; (end = memchr(text + taken, '\n', size - taken));) {
        *end = 0;
        if (!map->is_in_long_line) add_line(map, text + taken);
        *end = '\n';
        map->is_in_long_line = false;
        taken = (size_t)(end + 1 - text);
    }
    if (taken || size < STEP_BYTES) return taken;
    map->is_in_long_line = true;
    return size;
}

perf_map_entry perf_map_find(const perf_map *map, uint64_t address) {
    uint64_t latest = 0;
    for (unsigned level = LEAST_LEVEL; level < LEVELS; level++) {
        if (!map->has_level[level]) continue;
        uint64_t at = jd_map_get(&map->cells, cell_of(address, level));
        for (int looked = 0; at > latest && looked < CHAIN_LIMIT; looked++) {
            const cell_line *line = &map->lines.items[at - 1];
            if (address - line->start < line->size) latest = at;
            at = line->earlier;
        }
    }
    if (!latest) return (perf_map_entry){0};
    return (perf_map_entry){map->first_number + latest,
                            (const char *)map->names.items + map->lines.items[latest - 1].name};
}

// ---- Reading

static void forget_lines(perf_map *map) {
    map->first_number += map->lines.count;
    map->offset = 0;
    map->is_in_long_line = false;
    ARRAY_FREE(map->lines);
    ARRAY_FREE(map->names);
    jd_map_free(&map->cells);
}

// A process that has called exec, or that lists all its code anew, starts the file over.
static bool has_same_start(const perf_map *map, int file) {
    uint8_t tail[TAIL_BYTES];
    size_t size = LESSER(sizeof tail, map->offset);
    return read_at(file, tail, size, map->offset - size) == size &&
           memcmp(tail, map->tail, size) == 0;
}

// Returns false if there is more.
static bool read_step(perf_map *map, int file) {
    if (!has_same_start(map, file)) forget_lines(map);
    size_t kept = LESSER(TAIL_BYTES, map->offset);
    char *room = jd_alloc_uncleared(TAIL_BYTES + STEP_BYTES);
    memcpy(room, map->tail, kept);
    size_t size = read_at(file, room + kept, STEP_BYTES, map->offset);
    size_t taken = add_lines(map, room + kept, size);
    map->bytes_read += taken;
    map->offset += taken;
    size_t tail_size = LESSER(TAIL_BYTES, map->offset);
    memcpy(map->tail, room + kept + taken - tail_size, tail_size);
    free(room);
    return size < STEP_BYTES;
}

static const char *judge_file(const perf_map *map, const struct stat *status) {
    if (!S_ISREG(status->st_mode) || status->st_nlink > 1) return "is a link, or no plain file";
    if (status->st_uid != map->place.user && status->st_uid != 0) return "belongs to another user";
    if (status->st_size > READ_BYTES_LIMIT || map->bytes_read > READ_BYTES_LIMIT ||
        map->lines_read > LINE_LIMIT)
        return "has over 256 MB or 4 million lines";
    return NULL;
}

static bool is_unchanged(const struct stat *before, const struct stat *now) {
    return before->st_ino == now->st_ino && before->st_size == now->st_size &&
           in_ns(before->st_ctim) == in_ns(now->st_ctim);
}

// The file is judged before it is opened, since that can have effects, and again once it is.
static bool read_file(perf_map *map, const char *path) {
    int folder = map->place.folder < 0 ? AT_FDCWD : map->place.folder;
    struct stat status;
    if (fstatat(folder, path, &status, AT_SYMLINK_NOFOLLOW) != 0 ||
        is_unchanged(&map->status, &status) || in_ns(status.st_mtim) < map->place.began)
        return true;
    map->refusal = judge_file(map, &status);
    int file =
        map->refusal ? -1 : openat(folder, path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (file >= 0 && fstat(file, &status) == 0) map->refusal = judge_file(map, &status);
    else if (!map->refusal) map->refusal = "cannot be opened";
    if (map->refusal) forget_lines(map);
    bool is_at_end = map->refusal || read_step(map, file);
    if (is_at_end) map->status = status;
    file_close(file);
    return is_at_end;
}

bool perf_map_update(perf_map *map) {
    char path[32];
    snprintf(path, sizeof path, "%sperf-%" PRIu32 ".map", map->place.folder < 0 ? "/tmp/" : "",
             map->place.pid);
    return read_file(map, path);
}

perf_map *perf_map_create(perf_map_place place) {
    perf_map *map = jd_alloc(1, sizeof *map);
    map->place = place;
    return map;
}

const char *perf_map_refusal(const perf_map *map) { return map->refusal; }

void perf_map_free(perf_map *map) {
    if (!map) return;
    forget_lines(map);
    free(map);
}
