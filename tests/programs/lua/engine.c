// Hosts of Lua states. Scripts run until they have had some processor time, and not for some number
// of steps, so each gets its samples however slow or busy the machine is.
#include <judder/judder_lua.h>
#include <lualib.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/wait.h>

#include "../scenario.h"

static double cpu_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static int push_cpu_ms(lua_State *L) {
    lua_pushnumber(L, cpu_ms());
    return 1;
}

static void burn(double ms) {
    for (double end = cpu_ms() + ms; cpu_ms() < end;)
        for (volatile int i = 0; i < 20000; i++) continue;
}

static void run(lua_State *L, const char *script) {
    if (luaL_dostring(L, script) != LUA_OK) fprintf(stderr, "%s\n", lua_tostring(L, -1));
    REQUIRE(lua_gettop(L) == 0);
}

static lua_State *open_state(judder_lua_options options) {
    lua_State *L = luaL_newstate();
    luaL_openlibs(L);
    REQUIRE(judder_lua_open(L, &options));
    lua_register(L, "cpu_ms", push_cpu_ms);
    run(L, "function spin(ms)\n"
           "  local finish = cpu_ms() + ms\n"
           "  repeat for i = 1, 20000 do end until cpu_ms() > finish\n"
           "end");
    return L;
}

static void spin(lua_State *L, double ms) {
    lua_getglobal(L, "spin");
    lua_pushnumber(L, ms);
    REQUIRE(lua_pcall(L, 1, 0, 0) == LUA_OK);
}

// ---- Idle time

static int loop(lua_State *L) {
    double in_script = 0;
    for (int frame = 0; frame < 10; frame++) {
        double start = cpu_ms();
        JUDDER_BEGIN(zone, "script");
        spin(L, 15);
        JUDDER_END(zone);
        in_script += cpu_ms() - start;
        burn(15);
        REQUIRE(usleep(5000) == 0); // no signal cuts it short
    }
    printf("%f\n", in_script);
    return 0;
}

// Bit 0 has the main loop run inside a protected call, and bit 1 takes the other timer.
static void idle(long variant) {
    lua_State *L = open_state((judder_lua_options){.avoids_perf_events = variant >= 2});
    lua_pushcfunction(L, loop);
    if (variant & 1) REQUIRE(lua_pcall(L, 0, 0, 0) == LUA_OK);
    else loop(L);
    lua_close(L);
}

// ---- Several states

static int call_other(lua_State *L) {
    run(lua_touserdata(L, lua_upvalueindex(1)), "local function inner() spin(40) end\ninner()");
    return 0;
}

static void *own_state(void *name) {
    judder_thread_name(name, NULL);
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    lua_State *L = open_state((judder_lua_options){0});
    spin(L, 40);
    return L; // it outlives its thread
}

static void states(long unused) {
    (void)unused;
    judder_thread_name("Main", NULL);
    static char first[] = "First", second[] = "Second";
    pthread_t threads[] = {start_thread(own_state, first), start_thread(own_state, second)};

    lua_State *ui = open_state((judder_lua_options){.name = "UI"}),
              *ai = open_state((judder_lua_options){.name = "AI"});
    lua_pushlightuserdata(ui, ai);
    lua_pushcclosure(ui, call_other, 1);
    lua_setglobal(ui, "think");
    run(ui, "local function outer() think() end\nouter()");
    lua_close(ai);
    spin(ui, 40);
    lua_close(ui);

    void *left[2];
    for (int i = 0; i < 2; i++) REQUIRE(pthread_join(threads[i], &left[i]) == 0);
    judder_lua_adopt(left[0]);
    run(left[0], "local function adopted() spin(40) end\nadopted()");
    lua_close(left[0]);
    lua_close(left[1]);
}

static void resumed_by_host(long unused) {
    (void)unused;
    lua_State *L = open_state((judder_lua_options){0}), *coroutine = lua_newthread(L);
    REQUIRE(luaL_loadstring(coroutine, "local zone <close> = judder.zone('task')\n"
                                       "spin(20) coroutine.yield(1, 2) spin(20)") == LUA_OK);
    for (int step = 0, results; step < 2; step++) {
        JUDDER_ZONE("step");
        REQUIRE(judder_lua_resume(coroutine, NULL, 0, &results) == (step ? LUA_OK : LUA_YIELD));
        REQUIRE(results == (step ? 0 : 2));
        lua_pop(coroutine, results);
    }
    lua_close(L);
}

static void forked(long avoids_perf_events) {
    lua_State *L = open_state((judder_lua_options){.avoids_perf_events = (int)avoids_perf_events});
    pid_t child = fork();
    spin(L, 200);
    lua_close(L);
    if (!child) _exit(0);
    int status;
    REQUIRE(waitpid(child, &status, 0) == child && status == 0);
}

// ---- The host's own hook and signal

static long events[LUA_HOOKTAILCALL + 1];

static void count_event(lua_State *L, lua_Debug *event) {
    (void)L;
    events[event->event]++;
}

// Prints how often a hook fired in a fixed script.
static void count_events(int mask, int count, bool is_sampled) {
    lua_State *L = luaL_newstate();
    luaL_openlibs(L);
    if (is_sampled)
        REQUIRE(judder_lua_open(L, &(judder_lua_options){.name = "Hooked", .hertz = 5000}));
    memset(events, 0, sizeof events);
    lua_sethook(L, count_event, mask, count);
    run(L, "local function leaf(n) return math.abs(n) end\n"
           "local function work()\n"
           "  for i = 1, 100 do\n"
           "    leaf(i)\n"
           "  end\n"
           "end\n"
           "for i = 1, 1500 do\n"
           "  work()\n"
           "  coroutine.wrap(work)()\n"
           "end");
    for (int i = 0; i <= LUA_HOOKTAILCALL; i++) printf("%ld%c", events[i], i < 4 ? ' ' : '\n');
    lua_close(L);
}

static void hooks(long is_sampled) {
    count_events(LUA_MASKCOUNT, 7, is_sampled);
    count_events(LUA_MASKCOUNT, 300000, is_sampled);
    count_events(LUA_MASKLINE, 0, is_sampled);
    count_events(LUA_MASKCALL | LUA_MASKRET, 0, is_sampled);
    count_events(LUA_MASKCALL | LUA_MASKRET | LUA_MASKLINE | LUA_MASKCOUNT, 100, is_sampled);
}

static void bite(lua_State *L, lua_Debug *event) {
    (void)event;
    luaL_error(L, "too slow");
}

static void watchdog(long unused) {
    (void)unused;
    lua_State *L = open_state((judder_lua_options){0});
    lua_sethook(L, bite, LUA_MASKCOUNT, 10000000);
    REQUIRE(luaL_dostring(L, "local n = 0\nwhile true do n = n + 1 end") != LUA_OK);
    REQUIRE(strstr(lua_tostring(L, -1), "too slow"));
    lua_close(L);
}

static atomic_int urgent_signals;

static void count_signal(int number) { urgent_signals += number == SIGURG; }

static void own_signal(long unused) {
    (void)unused;
    REQUIRE(sigaction(SIGURG, &(struct sigaction){.sa_handler = count_signal}, NULL) == 0);
    lua_State *L = open_state((judder_lua_options){0});
    spin(L, 40);
    REQUIRE(urgent_signals == 0);
    while (!urgent_signals) raise(SIGURG);
    lua_close(L);
}

// ---- A system that is switched on later

static void late(long unused) {
    (void)unused;
    judder_system_switch("script", 0);
    lua_State *L = open_state((judder_lua_options){0});
    run(L, "local function unseen() judder.zone('unseen', spin, 20) end\nunseen()");
    judder_system_switch("script", 1);
    run(L, "local function seen() judder.zone('seen', spin, 160) end\nseen()");
    lua_close(L);
}

// ---- Errors that leave the zones of C functions

static int check_argument(lua_State *L) {
    JUDDER_ZONE("check");
    luaL_checkinteger(L, 1);
    return 0;
}

static void errors(long times) {
    lua_State *L = open_state((judder_lua_options){0});
    lua_register(L, "check", check_argument);
    lua_pushinteger(L, times);
    lua_setglobal(L, "times");
    run(L, "for i = 1, times do\n"
           "  pcall(check, i % 2 == 0 and i)\n"
           "  judder.zone('next', type, i)\n"
           "end");
    lua_close(L);
}

int main(int argc, char **argv) {
    static const scenario all[] = {{"idle", idle},
                                   {"states", states},
                                   {"resumed", resumed_by_host},
                                   {"forked", forked},
                                   {"hooks", hooks},
                                   {"watchdog", watchdog},
                                   {"signal", own_signal},
                                   {"late", late},
                                   {"errors", errors},
                                   {0}};
    return play_scenario(all, argc, argv);
}
