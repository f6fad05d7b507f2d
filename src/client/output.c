#include "client/output.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/error.h"
#include "base/printer.h"
#include "client/lock.h"

typedef struct {
    judder_printer *print;
    void *context;
} destination;

static spin_lock printer_lock;
static destination chosen;

void jd_output_set(judder_printer *print, void *context) {
    signal_guard guard;
    jd_lock_guarded(&printer_lock, &guard);
    chosen = (destination){print, context};
    jd_unlock_guarded(&printer_lock, &guard);
}

static destination current(void) {
    signal_guard guard;
    jd_lock_guarded(&printer_lock, &guard);
    destination copy = chosen;
    jd_unlock_guarded(&printer_lock, &guard);
    return copy;
}

void jd_output_line(void *unused, const char *line) {
    (void)unused;
    destination to = current();
    if (to.print) to.print(to.context, line);
    else jd_line_to_file(stderr, line);
}

void jd_warn(const char *format, ...) {
    jd_error text;
    va_list arguments;
    va_start(arguments, format);
    jd_fail_va(&text, format, arguments);
    va_end(arguments);
    jd_printer out = {.on_line = jd_output_line};
    jd_print(&out, "judder: ");
    jd_print_plain(&out, text.message);
    jd_print(&out, "\n");
    jd_printer_free(&out);
}

size_t jd_output_width(void) { return current().print ? 0 : jd_terminal_width(stderr); }

void jd_output_after_fork(void) { jd_unlock(&printer_lock); }
