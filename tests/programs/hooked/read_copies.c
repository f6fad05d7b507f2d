// read_copies LOG PERIOD_NS MANNER PROGRAM ARGS...: runs a program with the hook library, and
// writes a line of JSON to LOG for each slot and note, and one for how the program ended.
//
// The manner is `prompt`; `slow`, which takes 50 ms for each pass; `stuck`, which looks once and
// never again; or `awaiting`, which marks every address as awaited.
#include <inttypes.h>
#include <spawn.h>

#include "base/clock.h"
#include "hooked.h"
#include "record/hooks.h"

static FILE *output;

static bool has_mark(const stack_copy *copy) {
    for (size_t i = 0; i < copy->word_count; i++)
        if (copy->words[i] == STACK_MARK) return true;
    return false;
}

// The file whose code the copy was taken in, or "" if the process no longer tells.
static void print_module(const stack_copy *copy) {
    char path[64], line[4096];
    snprintf(path, sizeof path, "/proc/%" PRIu32 "/maps", copy->pid);
    FILE *maps = fopen(path, "re");
    const char *module = "";
    bool has_removed_file = false;
    while (maps && fgets(line, sizeof line, maps)) {
        if (strstr(line, ".so (deleted)")) has_removed_file = true;
        char *rest;
        uint64_t start = strtoull(line, &rest, 16), end = strtoull(rest + 1, NULL, 16);
        if (copy->pc < start || copy->pc >= end || !strchr(line, '/')) continue;
        snprintf(path, sizeof path, "%.63s", strtok(strrchr(line, '/') + 1, "\n"));
        module = path;
    }
    fprintf(output, "\"module\":\"%s\",\"isAlive\":%d,\"hasRemovedFile\":%d", module,
            maps && ftell(maps) > 0, has_removed_file);
    if (maps) fclose(maps);
}

static void print_copy(const stack_copy *copy) {
    static const char *const reasons[] = {"timer", "signal", "survived", "catch up",
                                          "exit in handler"};
    fprintf(output,
            "{\"kind\":\"%s\",\"pid\":%" PRIu32 ",\"tid\":%" PRIu32 ",\"signal\":%" PRIu32
            ",\"address\":%" PRIu64 ",\"time\":%" PRId64 ",\"cpu\":%" PRId64 ",\"faults\":%" PRIu64
            ",\"afterCall\":%" PRIu64 ",\"bytes\":%" PRIu64 ",\"hasMark\":%d,",
            reasons[copy->reason], copy->pid, copy->tid, copy->signal, copy->fault_address,
            copy->time, copy->cpu_ns, copy->page_faults, copy->is_after_system_call,
            copy->word_count * 8, has_mark(copy));
    print_module(copy);
    fputs("}\n", output);
}

static void read_slots(stack_copies *area) {
    area->looked_at = jd_monotonic_ns();
    for (stack_copy *slot = area->slots; slot < area->slots + COPY_SLOTS; slot++) {
        if (slot->state != SLOT_READY) continue;
        print_copy(slot);
        slot->reads++;
        slot->state = SLOT_FREE;
    }
}

static void print_notes(const stack_copies *area) {
    for (const wake_note *note = area->notes; note < area->notes + WAKE_NOTES; note++)
        if (note->serial)
            fprintf(output,
                    "{\"kind\":\"note\",\"tid\":%" PRIu32 ",\"time\":%" PRId64
                    ",\"object\":%" PRIu64 ",\"size\":%" PRIu64 "}\n",
                    note->tid, note->time, note->object, note->size);
}

int main(int argc, char **argv) {
    REQUIRE(argc > 4);
    output = fopen(argv[1], "we");
    stack_copies *area = hooks_open(strtoll(argv[2], NULL, 10));
    REQUIRE(output && area);
    const char *manner = argv[3];
    for (size_t i = 0; i < AWAITED_MARKS; i++) area->awaited[i] = strcmp(manner, "awaiting") == 0;
    area->looked_at = jd_monotonic_ns();

    pid_t child;
    int status;
    REQUIRE(posix_spawnp(&child, argv[4], NULL, NULL, argv + 4, hooks_environment()) == 0);
    while (waitpid(child, &status, WNOHANG) == 0) {
        sleep_ms(strcmp(manner, "slow") == 0 ? 50 : 1);
        if (strcmp(manner, "stuck") != 0) read_slots(area);
    }
    read_slots(area);
    print_notes(area);
    fprintf(output, "{\"kind\":\"end\",\"pid\":%d,\"status\":%d,\"hasTimers\":%" PRIu32 "}\n",
            child, status, area->has_timers);
    hooks_close();
    return fclose(output);
}
