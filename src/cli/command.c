#include "cli/command.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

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

jd_sink standard_sink(void) {
    return (jd_sink){standard_output(), jd_chosen_format(format_choices),
                     .width = jd_terminal_width(stdout)};
}

int finish_output(int status) {
    bool incomplete = standard_output()->incomplete;
    jd_printer_free(standard_output());
    if (fflush(stdout) == 0 && !ferror(stdout) && !incomplete) return status;
    warn("cannot write the output: %s", strerror(incomplete ? ENOMEM : errno));
    return EXIT_UNUSABLE;
}

// ---- The command line

format_options format_choices;

static const flag help_flags[] = {
    {"--help", FLAG_SWITCH, 0, NULL, .help = "show this help", .alias = "-h"}, {0}};

void print_help(const command *self) {
    jd_printer *out = standard_output();
    jd_print(out, "usage: judder %s ", self->name);
    jd_print_wrapped(out, self->usage);
    jd_print(out, "\n%s.\n\n", self->purpose);
    jd_print_wrapped(out, self->details);
    jd_print(out, "\nOptions:\n");
    for (const flag_group *group = self->groups; group->flags; group++)
        jd_print_flags(out, group->flags);
    jd_print_flags(out, help_flags);
    jd_print(out, "\nExamples:\n");
    for (const command_example *shown = self->examples; shown->words; shown++)
        jd_print(out, "  # %s\n  judder %s %s\n", shown->purpose, self->name, shown->words);
}

static bool check_words(const command *self, char **words, int count, jd_error *error) {
    if (count < self->least_words) return jd_fail(error, "%s is missing an argument", self->name);
    return self->most_words == PROGRAM_WORDS || count <= self->most_words ||
           jd_fail(error, "unexpected argument '%s'", words[self->most_words]);
}

int run_command(const command *self, char **words, int count) {
    bool wants_help = false;
    flag_group groups[1 + COUNT_OF(self->groups)] = {{help_flags, &wants_help}};
    memcpy(groups + 1, self->groups, sizeof self->groups);

    jd_error error;
    count = jd_parse_flags(groups, words, count, self->most_words == PROGRAM_WORDS, &error);
    if (wants_help) {
        print_help(self);
        return EXIT_OK;
    }
    if (count < 0 || !jd_check_format(format_choices, &error) ||
        !check_words(self, words, count, &error))
        return refuse_usage(self, &error);
    words[count] = NULL;
    return self->run(self, words, count);
}
