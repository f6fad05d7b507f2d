#include "os/terminal.h"

#include <unistd.h>

bool is_terminal(FILE *stream) { return isatty(fileno(stream)); }

bool is_in_background(FILE *stream) {
    pid_t foreground = tcgetpgrp(fileno(stream));
    return foreground > 0 && foreground != getpgrp();
}
