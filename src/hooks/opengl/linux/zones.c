#include "hooks/opengl/zones.h"

#include <pthread.h>

#include "base/macros.h"

// The values are those of the OpenGL registry.
enum {
    GL_MAP_READ_BIT = 0x0001,
    GL_MAP_UNSYNCHRONIZED_BIT = 0x0020,
    GL_QUERY_RESULT = 0x8866,
    GL_PROGRAM_BINARY_LENGTH = 0x8741,
    GL_COMPILE_STATUS = 0x8B81,
    GL_LINK_STATUS = 0x8B82,
    GL_INFO_LOG_LENGTH = 0x8B84
};

enum { LARGE_BYTES = 64 << 10, LARGE_PIXELS = 128 * 128 };

// ---- Which

static bool is_large(const hooked_call *call) {
    double pixels = 0;
    for (size_t i = 0; call->function->parameters[i]; i++) {
        char letter = call->function->parameters[i];
        if (letter == 'B') return (int64_t)call->arguments[i] >= LARGE_BYTES;
        if (letter == 'w') pixels = (int32_t)call->arguments[i];
        if (letter == 'h' || letter == 'd') pixels *= (int32_t)call->arguments[i];
    }
    return pixels >= LARGE_PIXELS;
}

static bool waits_for_compiler(uint32_t question) {
    return question == GL_COMPILE_STATUS || question == GL_LINK_STATUS ||
           question == GL_INFO_LOG_LENGTH || question == GL_PROGRAM_BINARY_LENGTH;
}

static bool only_polls(const hooked_call *call) {
    if (has_argument(call, 'T')) return argument_of(call, 'T') == 0;
    return has_argument(call, 'q') && (uint32_t)argument_of(call, 'q') != GL_QUERY_RESULT;
}

static bool mapping_may_wait(const hooked_call *call) {
    uint64_t access = argument_of(call, 'a');
    return access & GL_MAP_READ_BIT || (!(access & GL_MAP_UNSYNCHRONIZED_BIT) && is_large(call));
}

bool deserves_zone(const hooked_call *call) {
    switch (call->function->role) {
    case ROLE_STATUS: return waits_for_compiler((uint32_t)argument_of(call, 'q'));
    case ROLE_UPLOAD: return is_large(call);
    case ROLE_MAP: return mapping_may_wait(call);
    case ROLE_WAIT: return !only_polls(call);
    default: return true;
    }
}

// ---- Beginning one

static judder_site_ sites[FUNCTION_LIMIT];

static void make_sites(void) {
    for (size_t i = 0; i < hooked_function_count; i++)
        sites[i] = (judder_site_)MARKS_SITE("opengl", hooked_functions[i].name);
}

static void add_argument(judder_zone zone, char letter, uint64_t value) {
    static const char *const keys[128] = {
        ['s'] = "shader", ['p'] = "program", ['x'] = "texture", ['u'] = "buffer",
        ['t'] = "target", ['l'] = "level",   ['m'] = "samples", ['w'] = "width",
        ['h'] = "height", ['d'] = "depth",   ['b'] = "bytes",   ['a'] = "access"};
    const char *key = keys[(unsigned char)letter];
    if (key) judder_zone_int(zone, key, (uint32_t)value);
    if (letter == 'B') judder_zone_int(zone, "bytes", (int64_t)value);
    if (letter == 'T') judder_zone_int(zone, "timeout_ns", (int64_t)LESSER(value, INT64_MAX));
}

judder_zone begin_call_zone(const hooked_call *call) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_sites);
    judder_zone zone = judder_open_(&sites[call->row]);
    for (size_t i = 0; call->function->parameters[i]; i++)
        add_argument(zone, call->function->parameters[i], call->arguments[i]);
    return zone;
}
