#include "support/written.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "support/property.h"

written_trace start_writing(void) {
    int memory = memfd_create("trace", 0);
    return (written_trace){memory, writer_create(memory, (writer_options){.block_items = 256})};
}

trace *finish_writing(written_trace *made, int64_t duration) {
    assert_int_equal(writer_close(made->writer, duration).error, 0);
    char path[64];
    snprintf(path, sizeof path, "/proc/self/fd/%d", made->memory);
    jd_error error;
    trace *file = trace_open(path, (trace_options){0}, &error);
    close(made->memory);
    assert_non_null(file);
    assert_true(trace_get_facts(file).complete);
    return file;
}
