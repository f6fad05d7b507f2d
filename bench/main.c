// The benchmarks. docs/reference/performance.md has the method and the figures.
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "base/flags.h"
#include "harness.h"

static const struct {
    const char *name, *title;
    void (*measure)(void);
} sections[] = {
    {"recording", "Recording", bench_recording},
    {"tracy", "Tracy, on the same workload", bench_tracy},
    {"capture", "The flight recorder, a plain file and a remote recorder", bench_capture},
    {"inside", "Statistics, systems and registers inside the program", bench_inside},
    {"scripts", "Sampling scripts", bench_scripts},
    {"sampling", "Sampling native stacks", bench_sampling},
    {"hooks", "An OpenGL program that marks nothing", bench_hooks},
    {"memory", "Every allocation with its stack, beside heaptrack", bench_memory},
    {"unwinding", "Unwinding a stack, beside libdw", bench_unwinding},
    {"locks", "An uncontended lock", bench_locks},
    {"fibers", "Switching fibers", bench_fibers},
    {"fences", "A million waits and a million signals, as a whole process", bench_fences},
    {"scale", "Ten times the events or threads: the processor time of a query, as a whole process",
     bench_scale},
    {"queries", "Queries, each as a whole process", bench_queries},
    {"import", "Importing Chrome JSON", bench_import},
    {"gate", "Verdicts of judder check, with seven runs a side and a bound of 5%", bench_gate},
    {"explain", "Explaining hitches", bench_explaining},
    {"tiles", "Tiles for 40 rows at 2,000 px", bench_tiles},
    {"page", "The viewer in Chromium", bench_page},
    {"live", "The live view", bench_live},
    {"frequency", "Sampling the clocks of 2 GPUs and 64 CPUs", bench_frequency},
};

typedef struct {
    optional_number rounds;
    const char *keep;
} bench_options;

static const flag flags[] = {
    {"--rounds", FLAG_COUNT, offsetof(bench_options, rounds), "N",
     .help = "runs for each median (default: 15)"},
    {"--keep", FLAG_TEXT, offsetof(bench_options, keep), "DIRECTORY",
     .help = "keep traces there, and use those found there"},
    {0},
};

static int print_usage(const char *problem) {
    jd_printer out = {.on_line = jd_line_to_file, .context = stderr};
    jd_print(&out, "bench: %s\nusage: bench [OPTIONS] [SECTION...]\n\nSections:", problem);
    for (size_t i = 0; i < COUNT_OF(sections); i++) jd_print(&out, " %s", sections[i].name);
    jd_print(&out, "\n");
    jd_print_flags(&out, flags);
    jd_printer_free(&out);
    return 2;
}

int main(int argc, char **argv) {
    if (argc > 2 && strcmp(argv[1], "--measure") == 0) measure_and_exit(argv + 2);
    jd_error error;
    bench_options options = {.rounds.value = 15};
    int count =
        jd_parse_flags((flag_group[]){{flags, &options}, {0}}, argv + 1, argc - 1, false, &error);
    if (count < 0) return print_usage(error.message);
    if (options.rounds.value < 1 || options.rounds.value > 1000)
        return print_usage("--rounds goes from 1 to 1000");

#ifdef JUDDER_ASSERTS
    fputs("bench: this build checks invariants, which costs time; 'make bench' makes one that does "
          "not\n",
          stderr);
#endif
    bool is_chosen[COUNT_OF(sections)] = {0};
    for (int word = 1; word <= count; word++) {
        size_t i = 0;
        while (i < COUNT_OF(sections) && strcmp(argv[word], sections[i].name) != 0) i++;
        if (i == COUNT_OF(sections)) return print_usage("no such section");
        is_chosen[i] = true;
    }

    bench = (bench_state){(int)options.rounds.value,
                          options.keep ? options.keep : PROGRAM("traces"), options.keep != NULL, 0};
    if (mkdir(bench.directory, 0777) != 0 && errno != EEXIST)
        give_up("cannot make %s: %s", bench.directory, strerror(errno));
    atexit(remove_scratch_files);
    for (size_t i = 0; i < COUNT_OF(sections); i++) {
        if (count && !is_chosen[i]) continue;
        printf("%s\n", sections[i].title);
        fflush(stdout);
        sections[i].measure();
    }
    printf(bench.missed ? "%d targets were missed.\n" : "Every target was met.\n", bench.missed);
    return bench.missed ? 1 : 0;
}
