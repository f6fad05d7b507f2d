// Programs that trample on what the client relies on.
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "event/segment.h"
#include "scenario.h"

// Whatever the client still wrote to a descriptor of its own would land in the file that has taken
// its number.
static void play_descriptors(long ticks) {
    make_ticks(ticks);
    FILE *bait = tmpfile();
    REQUIRE(bait && dup2(fileno(bait), STDIN_FILENO) == STDIN_FILENO);
    for (int file = 1; file < 1024; file++) close(file);
    for (int file = 1; file < 64; file++) REQUIRE(dup(STDIN_FILENO) == file);
    REQUIRE(clearenv() == 0);

    pid_t child = fork();
    make_ticks(ticks);
    if (!child) _exit(0);
    struct stat status;
    REQUIRE(waitpid(child, NULL, 0) == child);
    REQUIRE(fstat(STDIN_FILENO, &status) == 0 && status.st_size == 0);
}

// The child cannot open a socket.
static void play_starved_fork(long ticks) {
    REQUIRE(setrlimit(RLIMIT_NOFILE, &(struct rlimit){0}) == 0);
    pid_t child = fork();
    make_ticks(ticks);
    int status = 0;
    REQUIRE(!child || (waitpid(child, &status, 0) == child && status == 0));
    _exit(0);
}

static segment *find_segment(void) {
    FILE *maps = fopen("/proc/self/maps", "r");
    REQUIRE(maps);
    char line[512];
    do REQUIRE(fgets(line, sizeof line, maps));
    while (!strstr(line, "memfd:judder"));
    fclose(maps);
    return (segment *)strtoull(line, NULL, 16); // NOLINT(performance-no-int-to-ptr)
}

// Overwrites one byte in `stride`, on average.
static void scribble(void *memory, size_t size, size_t stride, unsigned *seed) {
    for (size_t at = 0; (at += 1 + (size_t)rand_r(seed) % (2 * stride - 1)) <= size;)
        ((volatile char *)memory)[at - 1] = (char)rand_r(seed);
}

static void make_events(void) {
    for (int i = 0; i < 2000; i++) {
        JUDDER_ZONE_WITH(zone, "default", "busy", 0);
        judder_zone_text(zone, "key", "text");
        JUDDER_FRAME();
        JUDDER_COUNTER("counter", i);
        judder_span_end(judder_span_begin("track", NULL, "span"));
        judder_flow_end(judder_flow_begin("flow"));
    }
}

// Every part of the segment that is in use gets its share. The client is not called afterwards,
// since it trusts its memory as any library does.
static void play_scribble(long seed) {
    segment *shared = find_segment();
    unsigned state = (unsigned)seed;
    size_t stride = (size_t)1 << seed % 12;
    make_events();
    scribble(shared->large_blocks, 16 * sizeof *shared->large_blocks, stride, &state);
    scribble(shared->small_blocks, 16 * sizeof *shared->small_blocks, stride, &state);
    scribble(shared->sites, 16 * sizeof *shared->sites, stride, &state);
    scribble(shared->strings, 256, stride, &state);
    scribble(shared->streams, sizeof *shared->streams, stride, &state);
    scribble(&shared->header, sizeof shared->header, stride, &state);
    _exit(0);
}

// One impossible word, and then more zones than the segment holds.
static void play_bad_word(long ticks) {
    make_ticks(10);
    judder_writer_ *writer = &find_segment()->streams[0].writer;
    memset((char *)writer + writer->cursor, 0xff, sizeof(uint64_t));
    __atomic_store_n(&writer->cursor, writer->cursor + sizeof(uint64_t), __ATOMIC_RELEASE);
    make_ticks(ticks);
}

int main(int argc, char **argv) {
    static const scenario all[] = {
        {"descriptors", play_descriptors},
        {"starved-fork", play_starved_fork},
        {"scribble", play_scribble},
        {"bad-word", play_bad_word},
        {0},
    };
    return play_scenario(all, argc, argv);
}
