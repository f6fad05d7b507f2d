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
    GL_QUERY_COUNTER_BITS = 0x8864,
    GL_QUERY_RESULT = 0x8866,
    GL_QUERY_RESULT_AVAILABLE = 0x8867,
    GL_TIMESTAMP = 0x8E28,
    GL_GPU_DISJOINT = 0x8FBB,
    GL_SYNC_GPU_COMMANDS_COMPLETE = 0x9117,
    GL_ALREADY_SIGNALED = 0x911A,
    GL_CONDITION_SATISFIED = 0x911C
};

enum { DEFAULT_QUERIES = 4096, QUERY_LIMIT = 1 << 20, NESTING_LIMIT = 64, CALIBRATION_TRIES = 3 };

typedef enum { STAMP_BEGIN, STAMP_END, STAMP_SIGNAL, STAMP_WAIT } stamp_kind;

typedef struct {
    stamp_kind kind;
    int64_t issued;         // on the CPU
    int64_t reached;        // on the GPU, once it has been read; 0 if the reading is void
    judder_gpu_fence fence; // of a signal or a wait
    char name[NAME_SIZE];   // of a begin
} stamp;

struct judder_gl {
    const unsigned char *(GL_CALL *GetString)(unsigned name);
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

    unsigned *queries;
    stamp *stamps;
    uint32_t capacity, oldest, count;

    // The program's open zones. Once one is not timed, none inside it is.
    uint32_t depth, timed_depth;
    // The zones of which the begin has been read, and the end has not.
    stamp begun[NESTING_LIMIT];
    uint32_t begun_count;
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

// Loaders may give functions that the context lacks, and calling those would raise errors in it.
static bool has_timers(const judder_gl *gl) {
    const char *version = (const char *)gl->GetString(GL_VERSION);
    if (!version) return false;
    char *rest;
    long major = strtol(version + strcspn(version, "0123456789"), &rest, 10);
    if (gl->is_embedded)
        return major >= 3 && mentions(gl, GL_EXTENSIONS, "GL_EXT_disjoint_timer_query");
    return major > 3 || (major == 3 && *rest && strtol(rest + 1, NULL, 10) >= 3);
}

static bool load_functions(judder_gl *gl, judder_gl_loader loader) {
    if (!LOAD(GetString, "")) return false;
    gl->is_embedded = mentions(gl, GL_VERSION, "OpenGL ES");
    gl->needs_flushes = mentions(gl, GL_RENDERER, "llvmpipe");
    const char *timers = gl->is_embedded ? "EXT" : "";
    return has_timers(gl) && LOAD(GetInteger64v, "") && LOAD(Flush, "") && LOAD(Finish, "") &&
           LOAD(GenQueries, timers) && LOAD(DeleteQueries, timers) && LOAD(QueryCounter, timers) &&
           LOAD(GetQueryiv, timers) && LOAD(GetQueryObjectui64v, timers) && LOAD(FenceSync, "") &&
           LOAD(ClientWaitSync, "") && LOAD(WaitSync, "");
}

// The driver answers once earlier commands have reached it, and does not wait for them to run.
static void calibrate(judder_gl *gl) {
    int64_t ticks = 0, before = judder_now_ns();
    gl->GetInteger64v(GL_TIMESTAMP, &ticks);
    judder_gpu_clock_calibrate(gl->clock, (uint64_t)ticks, before, judder_now_ns());
}

static void free_adapter(judder_gl *gl) {
    judder_gpu_clock_destroy(gl->clock);
    free(gl->queries);
    free(gl->stamps);
    free(gl);
}

judder_gl *judder_gl_create_(const judder_gl_options *given, size_t size) {
    judder_gl_options options;
    copy_options(&options, sizeof options, given, size);
    judder_gl *gl = options.get_proc_address ? calloc(1, sizeof *gl) : NULL;
    if (!gl) return NULL;
    int bits = 0;
    if (load_functions(gl, options.get_proc_address))
        gl->GetQueryiv(GL_TIMESTAMP, GL_QUERY_COUNTER_BITS, &bits);
    gl->capacity = options.max_queries ? options.max_queries : DEFAULT_QUERIES;
    if (gl->capacity > QUERY_LIMIT) gl->capacity = QUERY_LIMIT;
    gl->queries = calloc(gl->capacity, sizeof *gl->queries);
    gl->stamps = calloc(gl->capacity, sizeof *gl->stamps);
    if (bits <= 0 || !gl->queries || !gl->stamps) {
        free_adapter(gl);
        return NULL;
    }
    gl->GenQueries((int)gl->capacity, gl->queries);
    gl->queue = judder_gpu_queue_create(options.gpu, options.name ? options.name : "OpenGL");
    gl->clock = judder_gpu_clock_create(gl->queue, 1, (uint32_t)bits);
    for (int i = 0; i < CALIBRATION_TRIES; i++) calibrate(gl);
    return gl;
}

void judder_gl_destroy(judder_gl *gl) {
    if (!gl) return;
    gl->Finish();
    judder_gl_collect(gl);
    gl->DeleteQueries((int)gl->capacity, gl->queries);
    free_adapter(gl);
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

// ---- Collecting

static void report(judder_gl *gl, const stamp *read) {
    if (read->kind == STAMP_BEGIN) {
        gl->begun[gl->begun_count++] = *read;
        return;
    }
    const stamp *begin = read->kind == STAMP_END ? &gl->begun[--gl->begun_count] : read;
    if (!begin->reached || !read->reached) {
        judder_gpu_lost(gl->queue, 1);
    } else if (read->kind == STAMP_SIGNAL) {
        judder_gpu_signal(gl->queue, read->fence, 1, read->reached);
    } else if (read->kind == STAMP_WAIT) {
        judder_gpu_wait(gl->queue, read->fence, 1, read->reached);
    } else {
        judder_gpu_zone(gl->queue, begin->name, begin->reached, read->reached);
        if (!gl->begun_count)
            judder_gpu_work(gl->queue, begin->issued, begin->reached, read->reached);
    }
}

void judder_gl_collect(judder_gl *gl) {
    if (!gl->count) return;
    // OpenGL ES says when something, such as a change of power state, has voided its timers.
    int64_t is_disjoint = 0;
    if (gl->is_embedded) gl->GetInteger64v(GL_GPU_DISJOINT, &is_disjoint);
    calibrate(gl);
    for (; gl->count; gl->count--, gl->oldest = (gl->oldest + 1) % gl->capacity) {
        uint64_t is_available = 0, ticks = 0;
        gl->GetQueryObjectui64v(gl->queries[gl->oldest], GL_QUERY_RESULT_AVAILABLE, &is_available);
        if (!is_available) break;
        gl->GetQueryObjectui64v(gl->queries[gl->oldest], GL_QUERY_RESULT, &ticks);
        gl->stamps[gl->oldest].reached = is_disjoint ? 0 : judder_gpu_clock_ns(gl->clock, ticks);
        report(gl, &gl->stamps[gl->oldest]);
    }
}
