// The OpenGL adapter. A context runs its commands in order, so its timestamps form a ring that is
// read from the oldest up to the first that is not yet available.
#include <judder/judder_opengl.h>

#include <stdio.h>

#include "gpu_support.h"

#ifdef _WIN32
#define GL_CALL __stdcall
#else
#define GL_CALL
#endif

// The values are those of the OpenGL registry.
enum {
    GL_RENDERER = 0x1F01,
    GL_VERSION = 0x1F02,
    GL_EXTENSIONS = 0x1F03,
    GL_NUM_EXTENSIONS = 0x821D,
    GL_QUERY_COUNTER_BITS = 0x8864,
    GL_QUERY_RESULT = 0x8866,
    GL_QUERY_RESULT_AVAILABLE = 0x8867,
    GL_TIMESTAMP = 0x8E28,
    GL_GPU_DISJOINT = 0x8FBB,
    GL_SYNC_GPU_COMMANDS_COMPLETE = 0x9117,
    GL_ALREADY_SIGNALED = 0x911A,
    GL_CONDITION_SATISFIED = 0x911C,
    GL_QUERY_BUFFER = 0x9192,
    GL_QUERY_BUFFER_BINDING = 0x9193
};

enum { DEFAULT_QUERIES = 4096, QUERY_LIMIT = 1 << 20, NESTING_LIMIT = 64 };

typedef enum { STAMP_BEGIN, STAMP_END, STAMP_SIGNAL, STAMP_WAIT } stamp_kind;

typedef struct {
    stamp_kind kind;
    int64_t issued;         // on the CPU
    uint64_t ticks;         // once it has been read; 0 if the reading is void
    judder_gpu_fence fence; // of a signal or a wait
    char name[NAME_SIZE];   // of a begin
    // Of an end: the number of the call that may have waited for it, or 0, and that call's times.
    uint64_t wait;
    int64_t wait_began, wait_ended;
} stamp;

struct judder_gl {
    const unsigned char *(GL_CALL *GetString)(unsigned name);
    const unsigned char *(GL_CALL *GetStringi)(unsigned name, unsigned index);
    void(GL_CALL *BindBuffer)(unsigned target, unsigned buffer); // only with query buffers
    void(GL_CALL *GetInteger64v)(unsigned name, int64_t *value);
    void(GL_CALL *Flush)(void);
    void(GL_CALL *Finish)(void);
    void(GL_CALL *GenQueries)(int count, unsigned *ids);
    void(GL_CALL *DeleteQueries)(int count, const unsigned *ids);
    void(GL_CALL *QueryCounter)(unsigned id, unsigned target);
    void(GL_CALL *GetQueryiv)(unsigned target, unsigned name, int *value);
    void(GL_CALL *GetQueryObjectui64v)(unsigned id, unsigned name, uint64_t *value);
    void *(GL_CALL *FenceSync)(unsigned condition, unsigned flags);
    unsigned(GL_CALL *ClientWaitSync)(void *sync, unsigned flags, uint64_t timeout);
    void(GL_CALL *WaitSync)(void *sync, unsigned flags, uint64_t timeout);
    bool is_embedded;
    bool needs_flushes; // llvmpipe takes one time for all the timestamps between two flushes

    judder_gpu_queue queue;
    judder_gpu_clock *clock;
    judder_gpu_fence commands; // which judder_gl_waited() counts up
    uint64_t waits;

    unsigned *queries;
    stamp *stamps;
    uint32_t capacity, oldest, count; // a context without timers has no capacity
    uint32_t voided;                  // so many from the oldest on are not to be believed

    // The program's open zones. Once one is not timed, none inside it is.
    uint32_t depth, timed_depth;
    // The zones of which the begin has been read, and the end has not.
    stamp begun[NESTING_LIMIT];
    uint32_t begun_count;
    int64_t last_end; // of the zone that was read last
    int64_t busy_ns;  // for which the GPU surely had work, within the outermost zone so far
};

// ---- Setting up

static judder_gl_function load(judder_gl_loader loader, const char *name, const char *suffix) {
    char full[NAME_SIZE];
    snprintf(full, sizeof full, "gl%s%s", name, suffix);
    return loader(full);
}

// Functions are stored through their bytes, which spares a cast to each one's type.
#define LOAD(name, suffix)                                                                         \
    (memcpy(&gl->name, &(judder_gl_function){load(loader, #name, suffix)}, sizeof gl->name),       \
     gl->name != NULL)

static bool mentions(const judder_gl *gl, unsigned string, const char *words) {
    const char *text = (const char *)gl->GetString(string);
    return text && strstr(text, words);
}

static bool has_extension(const judder_gl *gl, const char *wanted) {
    int64_t count = 0;
    gl->GetInteger64v(GL_NUM_EXTENSIONS, &count);
    for (unsigned i = 0; i < count; i++) {
        const char *name = (const char *)gl->GetStringi(GL_EXTENSIONS, i);
        if (name && strcmp(name, wanted) == 0) return true;
    }
    return false;
}

// Loaders may give functions that the context lacks, and calling those would raise errors in it.
static bool has_version(const judder_gl *gl, long major, long minor) {
    const char *version = (const char *)gl->GetString(GL_VERSION);
    if (!version) return false;
    char *rest;
    long found = strtol(version + strcspn(version, "0123456789"), &rest, 10);
    return found > major || (found == major && *rest && strtol(rest + 1, NULL, 10) >= minor);
}

static bool load_basics(judder_gl *gl, judder_gl_loader loader) {
    if (!LOAD(GetString, "")) return false;
    gl->is_embedded = mentions(gl, GL_VERSION, "OpenGL ES");
    gl->needs_flushes = mentions(gl, GL_RENDERER, "llvmpipe");
    return has_version(gl, 3, gl->is_embedded ? 0 : 2) && LOAD(GetStringi, "") &&
           LOAD(GetInteger64v, "") && LOAD(Flush, "") && LOAD(Finish, "") && LOAD(FenceSync, "") &&
           LOAD(ClientWaitSync, "") && LOAD(WaitSync, "");
}

// Returns the bits of a timestamp. A context that has the functions may still have 0.
static int load_timers(judder_gl *gl, judder_gl_loader loader) {
    const char *timers = gl->is_embedded ? "EXT" : "";
    bool has_timers =
        gl->is_embedded ? has_extension(gl, "GL_EXT_disjoint_timer_query") : has_version(gl, 3, 3);
    bool has_buffers = !gl->is_embedded &&
                       (has_version(gl, 4, 4) || has_extension(gl, "GL_ARB_query_buffer_object"));
    int bits = 0;
    if (has_timers && (!has_buffers || LOAD(BindBuffer, "")) && LOAD(GenQueries, timers) &&
        LOAD(DeleteQueries, timers) && LOAD(QueryCounter, timers) && LOAD(GetQueryiv, timers) &&
        LOAD(GetQueryObjectui64v, timers))
        gl->GetQueryiv(GL_TIMESTAMP, GL_QUERY_COUNTER_BITS, &bits);
    return bits;
}

// Whether something, such as a change of power state, has voided the timers since the last call.
static bool was_disjoint(const judder_gl *gl) {
    int64_t is_disjoint = 0;
    if (gl->is_embedded) gl->GetInteger64v(GL_GPU_DISJOINT, &is_disjoint);
    return is_disjoint;
}

// The driver answers once earlier commands have reached it, and does not wait for them to run.
// A context that has been lost does not answer.
static void calibrate(judder_gl *gl) {
    int64_t ticks = 0, before = judder_now_ns();
    gl->GetInteger64v(GL_TIMESTAMP, &ticks);
    if (ticks) judder_gpu_clock_calibrate(gl->clock, (uint64_t)ticks, before, judder_now_ns());
}

// While the program has a buffer bound for results, the address for one is an offset into that.
// Returns the buffer, or 0.
static unsigned unbind_query_buffer(const judder_gl *gl) {
    int64_t buffer = 0;
    if (gl->BindBuffer) gl->GetInteger64v(GL_QUERY_BUFFER_BINDING, &buffer);
    if (buffer) gl->BindBuffer(GL_QUERY_BUFFER, 0);
    return (unsigned)buffer;
}

static void probe_time(judder_gl *gl) {
    uint64_t ticks = 0;
    int64_t issued = judder_now_ns();
    gl->QueryCounter(gl->queries[0], GL_TIMESTAMP);
    gl->GetQueryObjectui64v(gl->queries[0], GL_QUERY_RESULT, &ticks);
    int64_t done = judder_now_ns();
    calibrate(gl);
    judder_gpu_clock_convert(gl->clock, (uint64_t[]){ticks, ticks}, issued, done, NULL);
}

static void start_timing(judder_gl *gl, uint32_t wanted, uint32_t bits) {
    uint32_t capacity = !wanted ? DEFAULT_QUERIES : wanted < QUERY_LIMIT ? wanted : QUERY_LIMIT;
    gl->queries = calloc(capacity, sizeof *gl->queries);
    gl->stamps = calloc(capacity, sizeof *gl->stamps);
    if (!gl->queries || !gl->stamps) return;
    gl->capacity = capacity;
    gl->GenQueries((int)capacity, gl->queries);
    gl->clock = judder_gpu_clock_create(gl->queue, 1, bits);
    unsigned buffer = unbind_query_buffer(gl);
    calibrate(gl);
    for (probe_series probes = {0}; next_probe(&probes);) probe_time(gl);
    if (buffer) gl->BindBuffer(GL_QUERY_BUFFER, buffer);
    was_disjoint(gl); // what came before is of no concern
}

judder_gl *judder_gl_create_(const judder_gl_options *given, size_t size) {
    judder_gl_options options;
    copy_options(&options, sizeof options, given, size);
    judder_gl *gl = options.get_proc_address ? calloc(1, sizeof *gl) : NULL;
    if (!gl || !load_basics(gl, options.get_proc_address)) {
        free(gl);
        return NULL;
    }
    gl->queue = judder_gpu_queue_create(options.gpu, options.name ? options.name : "OpenGL");
    int bits = load_timers(gl, options.get_proc_address);
    if (bits > 0) start_timing(gl, options.max_queries, (uint32_t)bits);
    return gl;
}

void judder_gl_destroy(judder_gl *gl) {
    if (!gl) return;
    gl->Finish();
    judder_gl_collect(gl);
    if (gl->capacity) gl->DeleteQueries((int)gl->capacity, gl->queries);
    judder_gl_abandon(gl);
}

void judder_gl_abandon(judder_gl *gl) {
    if (!gl) return;
    judder_gpu_clock_destroy(gl->clock);
    free(gl->queries);
    free(gl->stamps);
    free(gl);
}

// ---- Issuing

// Whether there is room for so many timestamps, besides the ends that open zones will need.
static bool may_issue(judder_gl *gl, uint32_t needed, bool is_possible) {
    if (!judder_gpu_is_recording()) return false;
    if (is_possible && gl->count + gl->timed_depth + needed <= gl->capacity) return true;
    judder_gpu_lost(gl->queue, 1);
    return false;
}

static stamp *issue(judder_gl *gl, stamp_kind kind) {
    uint32_t place = (gl->oldest + gl->count++) % gl->capacity;
    gl->stamps[place].kind = kind;
    gl->stamps[place].wait = 0;
    gl->stamps[place].issued = judder_now_ns();
    gl->QueryCounter(gl->queries[place], GL_TIMESTAMP);
    if (gl->needs_flushes) gl->Flush();
    return &gl->stamps[place];
}

void judder_gl_begin(judder_gl *gl, const char *name) {
    if (may_issue(gl, 2, gl->depth == gl->timed_depth && gl->depth < NESTING_LIMIT)) {
        copy_name(issue(gl, STAMP_BEGIN)->name, name);
        gl->timed_depth++;
    }
    gl->depth++;
}

void judder_gl_end(judder_gl *gl) {
    if (!gl->depth || gl->depth-- > gl->timed_depth) return;
    gl->timed_depth--;
    issue(gl, STAMP_END);
}

// A signal that is not timed has no fence, so the waits for it are left out too.
judder_gl_sync judder_gl_fence_sync(judder_gl *gl, const char *name) {
    judder_gl_sync made = {0};
    if (may_issue(gl, 1, true))
        issue(gl, STAMP_SIGNAL)->fence = made.fence_ = judder_gpu_fence_create(name);
    made.sync = gl->FenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
    return made;
}

unsigned judder_gl_client_wait_sync(judder_gl *gl, judder_gl_sync sync, unsigned flags,
                                    uint64_t timeout) {
    int64_t since = judder_now_ns();
    unsigned result = gl->ClientWaitSync(sync.sync, flags, timeout);
    if (timeout && (result == GL_ALREADY_SIGNALED || result == GL_CONDITION_SATISFIED))
        judder_gpu_wait(JUDDER_GPU_HOST, sync.fence_, 1, since);
    return result;
}

void judder_gl_wait_sync(judder_gl *gl, judder_gl_sync sync) {
    if (may_issue(gl, 1, true)) issue(gl, STAMP_WAIT)->fence = sync.fence_;
    gl->WaitSync(sync.sync, 0, UINT64_MAX);
}

void judder_gl_waited(judder_gl *gl, int64_t since_ns) {
    stamp *last = gl->count ? &gl->stamps[(gl->oldest + gl->count - 1) % gl->capacity] : NULL;
    if (!last || last->kind != STAMP_END || last->wait) return;
    if (!gl->waits) gl->commands = judder_gpu_fence_create("OpenGL commands");
    last->wait = ++gl->waits;
    last->wait_began = since_ns;
    last->wait_ended = judder_now_ns();
    judder_gpu_wait(JUDDER_GPU_HOST, gl->commands, last->wait, since_ns);
}

// ---- Collecting

// A call that returned before the commands had run did not wait for them. One whose zone has no
// time gets a signal too, or else the next would seem to release it.
static void report_release(judder_gl *gl, const stamp *end, int64_t ran_until) {
    int64_t released = ran_until <= end->wait_ended ? ran_until : end->wait_began;
    judder_gpu_signal(gl->queue, gl->commands, end->wait, released);
}

// A zone also lasts while the GPU waits for the program to issue the rest of it. So only the time
// after each end was issued counts as work.
static void report_zone(judder_gl *gl, const stamp *begin, const stamp *end,
                        const int64_t times[2]) {
    judder_gpu_zone(gl->queue, begin->name, times[0], times[1]);
    gl->busy_ns += later_of(times[1] - later_of(gl->last_end, end->issued), 0);
    gl->last_end = times[1];
    if (gl->begun_count) return;
    judder_gpu_work(gl->queue, begin->issued, later_of(times[0], times[1] - gl->busy_ns), times[1]);
}

// `now` is a time at which the timestamp had been written.
static void report(judder_gl *gl, const stamp *read, int64_t now) {
    if (read->kind == STAMP_BEGIN) {
        gl->begun[gl->begun_count++] = *read;
        return;
    }
    const stamp *begin = read->kind == STAMP_END ? &gl->begun[--gl->begun_count] : read;
    uint64_t ticks[2] = {begin->ticks, read->ticks};
    int64_t times[2] = {0};
    bool is_timed = judder_gpu_clock_convert(gl->clock, ticks, begin->issued, now, times);
    if (is_timed) {
        if (read->kind == STAMP_SIGNAL) judder_gpu_signal(gl->queue, read->fence, 1, times[0]);
        else if (read->kind == STAMP_WAIT) judder_gpu_wait(gl->queue, read->fence, 1, times[0]);
        else report_zone(gl, begin, read, times);
    }
    if (read->wait) report_release(gl, read, is_timed ? times[1] : INT64_MAX);
    if (!gl->begun_count) gl->busy_ns = 0;
}

// Of the timestamp that is so many places after the oldest. 0 if the driver does not answer.
static uint64_t ask_query(const judder_gl *gl, uint32_t after, unsigned question) {
    uint64_t answer = 0;
    gl->GetQueryObjectui64v(gl->queries[(gl->oldest + after) % gl->capacity], question, &answer);
    return answer;
}

static void read_available(judder_gl *gl) {
    uint32_t available = 0;
    while (available < gl->count && ask_query(gl, available, GL_QUERY_RESULT_AVAILABLE))
        available++;
    int64_t now = judder_now_ns();
    // It is asked afterwards, so that it covers these. It is told once, but spoils all in flight.
    if (was_disjoint(gl)) gl->voided = gl->count;
    calibrate(gl);
    for (; available; available--, gl->count--, gl->oldest = (gl->oldest + 1) % gl->capacity) {
        gl->stamps[gl->oldest].ticks = gl->voided ? 0 : ask_query(gl, 0, GL_QUERY_RESULT);
        if (gl->voided) gl->voided--;
        report(gl, &gl->stamps[gl->oldest], now);
    }
    if (gl->begun_count) judder_gpu_settle(gl->queue, safely_before(gl->begun[0].issued));
    else if (gl->count) judder_gpu_settle(gl->queue, safely_before(gl->stamps[gl->oldest].issued));
    else judder_gpu_settle(gl->queue, now);
}

void judder_gl_collect(judder_gl *gl) {
    if (!gl->count) return;
    unsigned buffer = unbind_query_buffer(gl);
    read_available(gl);
    if (buffer) gl->BindBuffer(GL_QUERY_BUFFER, buffer);
}
