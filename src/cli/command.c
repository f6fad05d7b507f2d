#include "cli/command.h"

#include <errno.h>

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "cli/input.h"

// ---- Messages and output

void warn(const char *format, ...) {
    char text[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);

    fflush(stdout);
    jd_printer out = {.on_line = jd_line_to_file, .context = stderr};
    jd_print(&out, "judder: ");
    jd_print_plain(&out, text);
    jd_print(&out, "\n");
    jd_printer_free(&out);
}

int refuse(const jd_error *error) {
    warn("%s", error->message);
    return EXIT_UNUSABLE;
}

int refuse_usage(const command *self, const jd_error *error) {
    warn("%s", error->message);
    fprintf(stderr, "usage: judder %s %s\n'judder %s --help' lists the options.\n", self->name,
            self->usage, self->name);
    return EXIT_UNUSABLE;
}

jd_printer *standard_output(void) {
    static jd_printer out = {.on_line = jd_line_to_file};
    out.context = stdout;
    return &out;
}

int finish_output(int status) {
    bool incomplete = standard_output()->incomplete;
    jd_printer_free(standard_output());
    if (fflush(stdout) == 0 && !ferror(stdout) && !incomplete) return status;
    warn("cannot write the output: %s", strerror(incomplete ? ENOMEM : errno));
    return EXIT_UNUSABLE;
}

// ---- The command line

static void print_help(const command *self, const flag_group *groups) {
    jd_printer *out = standard_output();
    jd_print(out, "usage: judder %s %s\n\n%s.\n\nOptions:\n", self->name, self->usage,
             self->purpose);
    for (; groups->flags; groups++) jd_print_flags(out, groups->flags);
    jd_print(out, "\nExample:\n  judder %s %s\n", self->name, self->example);
}

int parse_command_line(const command *self, const flag_group *groups, char **words, int count,
                       int least, int most) {
    static const flag help_flags[] = {{"--help", FLAG_SWITCH, 0, NULL, "show this help", "-h"},
                                      {0}};
    bool wants_help = false;
    flag_group all[10] = {0};
    size_t known = 0;
    for (; groups[known].flags; known++) all[known] = groups[known];
    if (strstr(self->usage, "TRACE")) all[known++] = (flag_group){input_flags, &input_choices};
    all[known] = (flag_group){help_flags, &wants_help};

    jd_error error;
    int left = jd_parse_flags(all, words, count, most < 0, &error);
    if (wants_help) {
        print_help(self, all);
        exit(finish_output(EXIT_OK));
    }
    for (size_t i = 0; left >= 0 && i < known; i++)
        if (all[i].flags == jd_format_flags &&
            !jd_check_format(*(format_options *)all[i].options, &error))
            left = -1;
    if (left >= 0 && left < least) jd_fail(&error, "%s is missing an argument", self->name);
    else if (most >= 0 && left > most) jd_fail(&error, "unexpected argument '%s'", words[most]);
    else if (left >= 0) return left;
    exit(refuse_usage(self, &error));
}
