// The OpenGL adapter on a stand-in driver: see standin_gpu.h.
#include <judder/judder_opengl.h>

#include "load.h"
#include "standin_gpu.h"

// The values are those of the OpenGL registry.
enum {
    GL_VERSION = 0x1F02,
    GL_QUERY_RESULT = 0x8866,
    GL_TIMESTAMP = 0x8E28,
    GL_CONDITION_SATISFIED = 0x911C
};

enum { QUERY_LIMIT = 64 };

typedef struct {
    int batch;
    stamp_place place;
} query_state;

static query_state queries[QUERY_LIMIT];
// Where the next timestamp goes. Outside a frame, it is a batch of its own.
static query_state next_stamp;
static bool is_in_frame;

// ---- The driver

static const unsigned char *get_string(unsigned name) {
    return (const unsigned char *)(name == GL_VERSION ? "3.3" : "");
}

static void get_integer(unsigned name, int64_t *value) {
    *value = name == GL_TIMESTAMP && gpu_has_calibration() ? (int64_t)gpu_ticks_now() : 0;
}

static void get_bits(unsigned target, unsigned name, int *bits) {
    (void)target, (void)name;
    *bits = 64;
}

static void make_queries(int count, unsigned *ids) {
    for (int i = 0; i < count; i++) ids[i] = (unsigned)i;
}

static void delete_queries(int count, const unsigned *ids) { (void)count, (void)ids; }

static void query_counter(unsigned id, unsigned target) {
    (void)target;
    queries[id] = is_in_frame ? next_stamp : (query_state){gpu_submit(false), BATCH_END};
    if (next_stamp.place < BATCH_END) next_stamp.place++;
    // The frame's batch goes to the GPU with its first timestamp.
    if (is_in_frame && queries[id].place == ZONE_BEGIN) {
        next_stamp.batch = gpu_submit(true);
        queries[id].batch = next_stamp.batch;
    }
}

static void get_query(unsigned id, unsigned name, uint64_t *value) {
    query_state query = queries[id];
    // A begin is available once the batch before is done.
    int needed = query.place == ZONE_BEGIN ? query.batch - 1 : query.batch;
    if (name == GL_QUERY_RESULT) gpu_wait(needed);
    *value =
        name == GL_QUERY_RESULT ? gpu_timestamp(query.batch, query.place) : gpu_is_done(needed);
}

static void *fence_sync(unsigned condition, unsigned flags) {
    (void)condition, (void)flags;
    int *batch = malloc(sizeof *batch);
    CHECK(batch);
    *batch = next_stamp.batch;
    return batch;
}

static unsigned client_wait_sync(void *sync, unsigned flags, uint64_t timeout) {
    (void)flags, (void)timeout;
    gpu_wait(*(int *)sync);
    return GL_CONDITION_SATISFIED;
}

static judder_gl_function load_function(const char *name) {
    static const struct {
        const char *name;
        judder_gl_function function;
    } functions[] = {
#define ROW(name, function) {"gl" #name, (judder_gl_function)(function)}
        ROW(GetString, get_string),
        ROW(GetInteger64v, get_integer),
        ROW(GetQueryiv, get_bits),
        ROW(GenQueries, make_queries),
        ROW(DeleteQueries, delete_queries),
        ROW(QueryCounter, query_counter),
        ROW(GetQueryObjectui64v, get_query),
        ROW(FenceSync, fence_sync),
        ROW(ClientWaitSync, client_wait_sync),
        ROW(Finish, gpu_wait_idle),
        // The adapter loads these, and has no use for them here.
        ROW(GetStringi, abort),
        ROW(Flush, abort),
        ROW(WaitSync, abort),
    };
    for (size_t i = 0; i < sizeof functions / sizeof *functions; i++)
        if (strcmp(functions[i].name, name) == 0) return functions[i].function;
    return NULL;
}

// ---- The program

static judder_gl *gl;
static judder_gl_sync frame_syncs[2];

static void submit_frame(int frame, const char *zone_name) {
    is_in_frame = true;
    next_stamp.place = ZONE_BEGIN;
    judder_gl_begin(gl, zone_name);
    judder_gl_end(gl);
    frame_syncs[frame % 2] = judder_gl_fence_sync(gl, "frame");
    is_in_frame = false;
}

static void wait_for_frame(int frame) {
    judder_gl_client_wait_sync(gl, frame_syncs[frame % 2], 0, UINT64_MAX);
    free(frame_syncs[frame % 2].sync);
}

static void collect(void) { judder_gl_collect(gl); }

int main(int argc, char **argv) {
    gpu_start(argc, argv, 1);
    gl = judder_gl_create(&(judder_gl_options){
        .get_proc_address = load_function, .name = "Graphics", .max_queries = QUERY_LIMIT});
    CHECK(gl);
    gpu_run(&(standin_renderer){submit_frame, wait_for_frame, collect});
    judder_gl_destroy(gl);
    return 0;
}
