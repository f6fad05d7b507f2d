// Makes ten zones and leaves at once, in the way that argv[1] names. After an exec it makes five
// more, and prints the arguments and the variable that it was given.
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>

#include "scenario.h"

static char self[] = "/proc/self/exe", name[] = "departures", arrive[] = "arrive", word[] = "word";
static char *const arguments[] = {name, arrive, word, NULL};

static void exec_by(const char *way) {
    setenv("GIVEN", "inherited", 1);
    size_t count = 0;
    while (environ[count]) count++;
    static char given[] = "GIVEN=passed", *variables[1024] = {given};
    REQUIRE(count < 1023);
    memcpy(variables + 1, environ, count * sizeof *environ);

    if (strcmp(way, "execv") == 0) execv(self, arguments);
    if (strcmp(way, "execvp") == 0) execvp(self, arguments);
    if (strcmp(way, "execve") == 0) execve(self, arguments, variables);
    if (strcmp(way, "execvpe") == 0) execvpe(self, arguments, variables);
    if (strcmp(way, "fexecve") == 0) fexecve(open(self, O_RDONLY), arguments, variables);
    if (strcmp(way, "execl") == 0) execl(self, name, arrive, word, NULL);
    if (strcmp(way, "execlp") == 0) execlp(self, name, arrive, word, NULL);
    if (strcmp(way, "execle") == 0) execle(self, name, arrive, word, NULL, variables);
    if (strcmp(way, "foreign") == 0) execlp("true", "true", NULL);
}

static void fail_to_exec(void) {
    JUDDER_ZONE("survives");
    for (int i = 0; i < 3; i++) {
        REQUIRE(execl("/dev/null/none", "none", NULL) == -1 && errno == ENOTDIR);
        make_ticks(1);
    }
}

// The child shares the parent's memory, and must not end its capture.
static void leave_in_borrowed_memory(void) {
    pid_t child = vfork(); // NOLINT(clang-analyzer-security.insecureAPI.vfork)
    if (!child) _exit(7);
    REQUIRE(waitpid(child, NULL, 0) == child);
    make_ticks(1);
}

int main(int argc, char **argv) {
    REQUIRE(argc > 1);
    if (strcmp(argv[1], arrive) == 0) {
        make_ticks(5);
        printf("%s %d %s %s\n", argv[0], argc, argv[2], getenv("GIVEN"));
        return 0;
    }
    make_ticks(10);
    if (strcmp(argv[1], "_exit") == 0) _exit(3);
    if (strcmp(argv[1], "_Exit") == 0) _Exit(3);
    if (strcmp(argv[1], "quick_exit") == 0) quick_exit(3);
    if (strcmp(argv[1], "daemon") == 0) return daemon(1, 1);
    if (strcmp(argv[1], "fail-and-die") == 0) {
        fail_to_exec();
        raise(SIGKILL);
    }
    if (strcmp(argv[1], "fail") == 0) fail_to_exec();
    else if (strcmp(argv[1], "vfork") == 0) leave_in_borrowed_memory();
    else exec_by(argv[1]);
    return 0;
}
