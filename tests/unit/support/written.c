#include "support/written.h"

#include <sys/mman.h>
#include <unistd.h>

#include "support/property.h"

written_trace start_writing(writer_options options) {
    int memory = memfd_create("trace", 0);
    return (written_trace){memory, writer_create(memory, options)};
}

trace *open_so_far(const written_trace *made) {
    jd_error error;
    trace *file = trace_open_file(dup(made->memory), "written", (trace_options){0}, &error);
    if (!file) fail_msg("%s", error.message);
    return file;
}

trace *finish_writing(written_trace *made, int64_t duration) {
    assert_int_equal(writer_close(made->writer, duration).error, 0);
    trace *file = open_so_far(made);
    close(made->memory);
    assert_true(trace_get_facts(file).complete);
    return file;
}
