// Runs code that lies in no file, as a JIT compiler does. It prints its pid, and obeys its input.
//
//   jit private|shared|memfd    the memory that the code is put in
//
//   run          works in that code for a while
//   name NAME    adds a line for it to /tmp/perf-PID.map
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { ROOM = 4096, STEPS = 10000000 };

// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
extern const char __start_pattern[], __stop_pattern[];

// It refers to nothing, so a copy of it works anywhere.
__attribute__((section("pattern"), used)) static void count_down(volatile long steps) {
    while (steps > 0) steps = steps - 1;
}

static char *map_memory(const char *kind) {
    int file = strcmp(kind, "memfd") == 0 ? memfd_create("code", 0) : -1;
    if (file >= 0 && ftruncate(file, ROOM) != 0) return MAP_FAILED;
    int flags = strcmp(kind, "private") == 0 ? MAP_PRIVATE : MAP_SHARED;
    if (file < 0) flags |= MAP_ANONYMOUS;
    return mmap(NULL, ROOM, PROT_READ | PROT_WRITE | PROT_EXEC, flags, file, 0);
}

static void add_name(const char *code, const char *name) {
    char path[32];
    snprintf(path, sizeof path, "/tmp/perf-%d.map", (int)getpid());
    FILE *map = fopen(path, "a");
    if (!map) _exit(1);
    fprintf(map, "%jx %x %s", (uintmax_t)(uintptr_t)code, (unsigned)ROOM, name);
    fclose(map);
}

int main(int argc, char **argv) {
    char *code = argc == 2 ? map_memory(argv[1]) : MAP_FAILED;
    if (code == MAP_FAILED) return 2;
    memcpy(code, __start_pattern, (uintptr_t)__stop_pattern - (uintptr_t)__start_pattern);
    __builtin___clear_cache(code, code + ROOM);
    void (*generated)(long steps);
    memcpy(&generated, &code, sizeof generated);
    printf("pid %d\n", (int)getpid());
    fflush(stdout);
    for (char line[256]; fgets(line, sizeof line, stdin);) {
        if (strcmp(line, "run\n") == 0) generated(STEPS);
        else if (strncmp(line, "name ", strlen("name ")) == 0)
            add_name(code, line + strlen("name "));
        else break;
    }
    return 0;
}
