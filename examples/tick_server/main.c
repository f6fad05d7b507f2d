// A server that ticks 60 times a second, with a profiling console on its standard input.
// It needs no recorder. Run it, and type lines such as:
//
//     --by tree --sort self --depth 3
//     --callers "read packet" --columns extended
//     off ai          switches a system off; "on ai" brings it back
//     wait 30         reads the next line 30 ticks later, for scripts
//     help
//     quit
#include <poll.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include <judder/judder.h>

enum { PLAYERS = 64, MONSTERS = 512, SAVE_EVERY = 120, TICK_NS = 16666667 };

typedef struct {
    float x, y;
} position;

typedef struct {
    position players[PLAYERS], monsters[MONSTERS];
    uint64_t random, checksum, tick;
} world;

// ---- The game

static float random_step(world *state) {
    state->random = state->random * 6364136223846793005u + 1442695040888963407u;
    return (float)(state->random >> 40) / (float)(1 << 23) - 1;
}

static void checksum(world *state, const void *data, size_t size) {
    JUDDER_ZONE_IN("net", "checksum");
    for (const unsigned char *byte = data; size > 0; size--)
        // NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): the bytes of floats
        state->checksum = (state->checksum ^ *byte++) * 1099511628211u;
}

static void receive(world *state) {
    JUDDER_ZONE_IN("net", "receive");
    for (position *player = state->players; player < state->players + PLAYERS; player++) {
        JUDDER_ZONE_IN("net", "read packet");
        position move = {random_step(state), random_step(state)};
        checksum(state, &move, sizeof move);
        *player = (position){player->x + move.x, player->y + move.y};
        JUDDER_VALUE_ADD_WITH("net", "received", "packets,bytes", 1, sizeof move);
    }
}

static const position *nearest_player(const world *state, position from) {
    JUDDER_ZONE_IN("ai", "find target");
    const position *nearest = state->players;
    float least = 0;
    for (const position *player = state->players; player < state->players + PLAYERS; player++) {
        float dx = player->x - from.x, dy = player->y - from.y, distance = dx * dx + dy * dy;
        if (player == state->players || distance < least) nearest = player, least = distance;
    }
    return nearest;
}

static void think(world *state) {
    JUDDER_ZONE_IN("ai", "think");
    for (position *monster = state->monsters; monster < state->monsters + MONSTERS; monster++) {
        const position *target = nearest_player(state, *monster);
        monster->x += (target->x - monster->x) / 100 + random_step(state);
        monster->y += (target->y - monster->y) / 100 + random_step(state);
    }
}

static void send_snapshots(world *state) {
    JUDDER_ZONE_IN("net", "send");
    for (int player = 0; player < PLAYERS; player++)
        checksum(state, state->monsters, sizeof state->monsters);
}

static void save(world *state) {
    JUDDER_ZONE_LOGGED_IN("storage", "save");
    for (int copy = 0; copy < 500; copy++) checksum(state, state->monsters, sizeof state->monsters);
}

static void tick(world *state) {
    JUDDER_FUNCTION();
    receive(state);
    think(state);
    send_snapshots(state);
    if (++state->tick % SAVE_EVERY == 0) save(state);
}

// ---- The console

typedef struct {
    char line[256];
    size_t length;
    long ticks_to_wait;
    bool is_over;
} console;

static void print_line(void *context, const char *line) {
    (void)context;
    puts(line);
    fflush(stdout);
}

static void run_line(console *input, const char *line) {
    bool on = strncmp(line, "on ", 3) == 0, off = strncmp(line, "off ", 4) == 0;
    if (strcmp(line, "quit") == 0) input->is_over = true;
    else if (strncmp(line, "wait ", 5) == 0) input->ticks_to_wait = strtol(line + 5, NULL, 10);
    else if (!on && !off) judder_stats_console(line, print_line, NULL);
    else if (!judder_system_switch(strchr(line, ' ') + 1, on)) print_line(NULL, "No such system.");
}

// Takes whatever has been typed, without waiting for more.
static void poll_console(console *input) {
    if (input->ticks_to_wait > 0) input->ticks_to_wait--;
    while (!input->is_over && input->ticks_to_wait <= 0 &&
           poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, 0) > 0) {
        char next = '\n';
        input->is_over = read(STDIN_FILENO, &next, 1) != 1;
        if (next != '\n' && input->length + 1 < sizeof input->line)
            input->line[input->length++] = next;
        if (next != '\n' || (input->is_over && !input->length)) continue;
        input->line[input->length] = 0;
        input->length = 0;
        run_line(input, input->line);
    }
}

int main(void) {
    static world state = {.random = 1};
    console input = {0};
    judder_set_printer(print_line, NULL);
    judder_thread_name("Main", NULL);
    judder_stats_start(JUDDER_STATS_RESET);
    if (isatty(STDIN_FILENO)) print_line(NULL, "Ticking. Try: --by tree, help, quit");

    struct timespec due;
    clock_gettime(CLOCK_MONOTONIC, &due);
    while (!input.is_over) {
        JUDDER_FRAME();
        tick(&state);
        poll_console(&input);
        due.tv_sec += (due.tv_nsec + TICK_NS) / 1000000000;
        due.tv_nsec = (due.tv_nsec + TICK_NS) % 1000000000;
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);
    }
    return 0;
}
