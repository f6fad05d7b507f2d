// Sets tags, and follows the steps on its command line or, after `listen`, on stdin. It answers
// each of the latter with "done RESULT", as captive.c does.
//
//   KEY:VALUE    sets a tag           vary=N     gives the tag "n" the values 1 to N
//   ticks=N      makes N zones        keys=N     sets N different tags
//   frames=N     marks N frames       fork       makes a zone in a child
//   file=PATH    starts a capture     recording  gives whether anything records
//   odd          sets tags with no key or no value
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include <judder/judder.h>

static void make_ticks(long count) {
    for (long i = 0; i < count; i++) {
        JUDDER_ZONE("tick");
    }
}

static void set_numbered(long count, bool varies_key) {
    for (long i = 1; i <= count; i++) {
        char number[24];
        snprintf(number, sizeof number, "%ld", i);
        judder_tag(varies_key ? number : "n", number);
    }
}

static void mark_frames(long count) {
    for (long i = 0; i < count; i++) {
        JUDDER_FRAME();
        make_ticks(1);
    }
}

static void tick_in_child(void) {
    pid_t child = fork();
    if (!child) {
        make_ticks(1);
        exit(0);
    }
    waitpid(child, NULL, 0);
}

static void set_odd_tags(void) {
    judder_tag(NULL, "no key");
    judder_tag("", "no key");
    judder_tag("empty", NULL);
}

static int follow(char *step) {
    char *value = step + strcspn(step, ":=");
    bool is_tag = *value == ':';
    if (*value) *value++ = 0;
    long number = strtol(value, NULL, 10);
    if (is_tag) judder_tag(step, value);
    else if (strcmp(step, "ticks") == 0) make_ticks(number);
    else if (strcmp(step, "frames") == 0) mark_frames(number);
    else if (strcmp(step, "vary") == 0) set_numbered(number, false);
    else if (strcmp(step, "keys") == 0) set_numbered(number, true);
    else if (strcmp(step, "fork") == 0) tick_in_child();
    else if (strcmp(step, "odd") == 0) set_odd_tags();
    else if (strcmp(step, "file") == 0) return judder_capture_to_file(value);
    else if (strcmp(step, "recording") == 0) return judder_flow_begin("").thread_ != 0;
    else exit(99);
    return 0;
}

int main(int argc, char **argv) {
    bool listens = argc > 1 && strcmp(argv[argc - 1], "listen") == 0;
    for (int i = 1; i < argc - listens; i++) follow(argv[i]);
    for (char line[256]; listens && fgets(line, sizeof line, stdin);) {
        line[strcspn(line, "\n")] = 0;
        if (strcmp(line, "exit") == 0) break;
        printf("done %d\n", follow(line));
        fflush(stdout);
    }
    return 0;
}
