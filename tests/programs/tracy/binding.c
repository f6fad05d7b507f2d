// Calls Tracy's functions as the binding for another language does.
#include <stdio.h>

#include <tracy/TracyC.h>

// As a binding for Tracy 0.13 declares them.
void older_alloc(const void *address, size_t size, int32_t secure,
                 const char *pool) __asm__("___tracy_emit_memory_alloc_named");
void older_free(const void *address, int32_t depth, int32_t secure,
                const char *pool) __asm__("___tracy_emit_memory_free_callstack_named");

static const struct ___tracy_source_location_data kept = {NULL, "<Mesh as Drop>::drop", "mesh.rs",
                                                          3, 0};

static void zones(void) {
    TracyCZoneCtx outer = ___tracy_emit_zone_begin(&kept, 1);
    ___tracy_emit_zone_end(___tracy_emit_zone_begin(&kept, 0));
    ___tracy_emit_zone_end(___tracy_emit_zone_begin_callstack(&kept, 5, 1));
    uint64_t site = ___tracy_alloc_srcloc(4, "a.zig!", 5, "run!", 3);
    ___tracy_emit_zone_end(___tracy_emit_zone_begin_alloc(site, 1));
    site = ___tracy_alloc_srcloc_name(5, "a.zig", 5, "run", 3, "named!", 5, 0xff);
    ___tracy_emit_zone_end(___tracy_emit_zone_begin_alloc_callstack(site, 5, 1));
    ___tracy_emit_zone_end(outer);

    // Two at one address, as when a plugin is replaced.
    static struct ___tracy_source_location_data reused = {"before", "", "", 1, 0};
    ___tracy_emit_zone_end(___tracy_emit_zone_begin(&reused, 1));
    reused.name = "after";
    ___tracy_emit_zone_end(___tracy_emit_zone_begin(&reused, 1));
}

static void messages(void) {
    ___tracy_emit_logString(TracyMessageSeverityError, 0, 0, 1, "a!");
    ___tracy_emit_logStringL(TracyMessageSeverityDebug, 0, 0, "b");
    ___tracy_emit_message("c!", 1, 0);
    ___tracy_emit_messageL("d", 0);
    ___tracy_emit_messageC("e!", 1, 0xff, 0);
    ___tracy_emit_messageLC("f", 0xff, 0);
}

static void memory(void) {
    static char bytes[8];
    ___tracy_emit_memory_alloc(&bytes[0], 1);
    ___tracy_emit_memory_alloc_callstack(&bytes[1], 2, 5);
    ___tracy_emit_memory_alloc_named(&bytes[2], 3, "new");
    ___tracy_emit_memory_alloc_callstack_named(&bytes[3], 4, 5, "new");
    older_alloc(&bytes[4], 5, 1, "old");
    ___tracy_emit_memory_alloc_named(&bytes[5], 6, "arena");
    ___tracy_emit_memory_alloc_named(&bytes[6], 7, "heap");
    ___tracy_emit_memory_free(&bytes[0]);
    ___tracy_emit_memory_free_callstack(&bytes[1], 5);
    ___tracy_emit_memory_free_named(&bytes[2], "new");
    ___tracy_emit_memory_free_callstack_named(&bytes[3], 5, "new");
    older_free(&bytes[4], 5, 0, "old");
    ___tracy_emit_memory_discard("arena");
    ___tracy_emit_memory_discard_callstack("heap", 5);
}

// This GPU's counter has ticks of 2 ns. Its queries are used again in each frame, and their times
// come out of order.
static void gpu(void) {
    enum { CONTEXT = 9, FRAME_NS = 2000000 };
    static const struct ___tracy_source_location_data pass = {"pass", "", "", 1, 0};
    // Until the thread was not held up between reading the counter and saying so.
    for (int64_t read = 0; ___tracy_get_time() - read > FRAME_NS / 8;) {
        read = ___tracy_get_time();
        ___tracy_emit_gpu_new_context(
            (struct ___tracy_gpu_new_context_data){read / 2, 2, CONTEXT, 0, 0});
    }
    ___tracy_emit_gpu_context_name_serial(
        (struct ___tracy_gpu_context_name_data){CONTEXT, "wgpu!", 4});
    for (int frame = 0; frame < 2; frame++) {
        int64_t start = ___tracy_get_time();
        ___tracy_emit_gpu_zone_begin(
            (struct ___tracy_gpu_zone_begin_data){(uintptr_t)&pass, 0, CONTEXT});
        uint64_t draw = ___tracy_alloc_srcloc_name(1, "", 0, "", 0, "draw", 4);
        ___tracy_emit_gpu_zone_begin_alloc_serial(
            (struct ___tracy_gpu_zone_begin_data){draw, 1, CONTEXT});
        ___tracy_emit_gpu_zone_end((struct ___tracy_gpu_zone_end_data){2, CONTEXT});
        ___tracy_emit_gpu_zone_end((struct ___tracy_gpu_zone_end_data){3, CONTEXT});
        while (___tracy_get_time() < start + FRAME_NS) continue;
        for (uint16_t query = 4; query-- > 0;)
            ___tracy_emit_gpu_time((struct ___tracy_gpu_time_data){
                (start + (query + 1) * FRAME_NS / 5) / 2, query, CONTEXT});
    }
    ___tracy_emit_gpu_calibration(
        (struct ___tracy_gpu_calibration_data){___tracy_get_time() / 2, 0, CONTEXT});
}

int main(void) {
    printf("%d", ___tracy_profiler_started());
    ___tracy_startup_profiler();
    printf("%d", ___tracy_profiler_started());
    zones();
    messages();
    memory();
    gpu();
    ___tracy_shutdown_profiler();
    return 0;
}
