// Writes the clocks of two GPUs and a CPU.
//
//   staged_frequency FILE SECONDS
//
// In each second, "GPU 0" spends 500 ms at 300 MHz and 20% load. Each of its other five windows has
// 40 ms at 600 MHz and 50% load, and 60 ms at 1,200 MHz and full load. "mali" tells no load.
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "store/frequency.h"

#define MS INT64_C(1000000)
#define SECOND (1000 * MS)

int main(int argc, char **argv) {
    int file = argc == 3 ? open(argv[1], O_WRONLY | O_CREAT | O_TRUNC, 0666) : -1;
    if (file < 0) return 2;
    int64_t end = strtol(argv[2], NULL, 10) * SECOND;
    trace_writer *writer = writer_create(file, (writer_options){0});
    frequency_meter *gpu = meter_open(writer, (meter_options){"GPU 0", "program", .is_gpu = true});
    frequency_meter *mali = meter_open(writer, (meter_options){"mali", "devfreq", .is_gpu = true});
    frequency_meter *cpu = meter_open(writer, (meter_options){"CPU 0", .source = "cpufreq"});

    for (int64_t second = 0; second <= end; second += SECOND) {
        meter_read(gpu, second, 300e6, 1);
        for (int64_t at = second + 500 * MS; at < LESSER(second + SECOND, end); at += 100 * MS) {
            meter_read(gpu, at, 600e6, at % SECOND == 500 * MS ? 0.2 : 1);
            meter_read(gpu, at + 40 * MS, 1200e6, 0.5);
        }
    }
    meter_read(mali, 0, 333333333, LOAD_UNKNOWN);
    meter_read(cpu, 0, 3.2e9, LOAD_UNKNOWN);
    meter_close(gpu, end);
    meter_close(mali, end);
    meter_close(cpu, end);
    return writer_close(writer, end).error || close(file) != 0;
}
