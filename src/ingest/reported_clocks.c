#include "ingest/reported_clocks.h"

#include <math.h>
#include <stdio.h>

enum { GPU_LIMIT = 64 };

frequency_meter *reported_clock_of(reported_clocks *clocks, trace_writer *writer, uint32_t process,
                                   uint32_t gpu) {
    for (size_t i = 0; i < clocks->count; i++)
        if (clocks->items[i].gpu == gpu) return clocks->items[i].meter;
    if (clocks->count == GPU_LIMIT) {
        catalog_diagnose(
            writer_catalog(writer), DIAGNOSTIC_TOO_MANY_GPUS, 1,
            "a program told the frequencies of more than %d GPUs; the rest are left out",
            GPU_LIMIT);
        return NULL;
    }
    char name[sizeof "GPU 4294967295"];
    snprintf(name, sizeof name, "GPU %u", gpu);
    meter_options options = {name, "program", .is_gpu = true, .process = process};
    ARRAY_PUSH(*clocks, (reported_clock){gpu, meter_open(writer, options)});
    return ARRAY_LAST(*clocks).meter;
}

void reported_clocks_forget(reported_clocks *clocks, int64_t time) {
    for (size_t i = 0; i < clocks->count; i++)
        meter_read(clocks->items[i].meter, time, NAN, LOAD_UNKNOWN);
}

void reported_clocks_finish(reported_clocks *clocks, int64_t time) {
    for (size_t i = 0; i < clocks->count; i++) meter_close(clocks->items[i].meter, time);
    ARRAY_FREE(*clocks);
}
