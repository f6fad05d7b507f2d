// Makes slow and quick file calls in the working directory, between two calls of getppid(). Each
// slow one has a file of its own.
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "scenario.h"

enum { LARGE = 16 << 20 };

bool copy_by_streams(const char *from, const char *to, char *room, long size);

// The first touch of each page makes a call slow, however fast the disk is.
static char *fresh_memory(void) {
    char *memory = mmap(NULL, LARGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(memory != MAP_FAILED);
    madvise(memory, LARGE, MADV_NOHUGEPAGE);
    return memory;
}

static int create_large(const char *name) {
    int file = open(name, O_RDWR | O_CREAT, 0600);
    REQUIRE(file >= 0 && ftruncate(file, LARGE) == 0);
    return file;
}

static void read_large(int file) {
    char *room = fresh_memory();
    errno = EDOM;
    REQUIRE(read(file, room, LARGE) == LARGE && errno == EDOM);
}

static void use_streams(void) {
    FILE *stream = fdopen(create_large("items"), "r");
    REQUIRE(fread(fresh_memory(), 4, LARGE / 4, stream) == LARGE / 4);
    stream = fopen("saved", "w");
    REQUIRE(setvbuf(stream, fresh_memory(), _IOFBF, LARGE) == 0);
    REQUIRE(fputs("head", stream) >= 0 && fwrite(fresh_memory(), 1, LARGE - 8, stream) > 0);
    REQUIRE(fclose(stream) == 0);
    close(create_large("source"));
    REQUIRE(copy_by_streams("source", "target", fresh_memory(), LARGE));
}

static void *write_late(void *unused) {
    sleep_ms(30);
    int file = open("pipe", O_WRONLY);
    sleep_ms(10);
    REQUIRE(write(file, "x", 1) == 1);
    return unused;
}

static void wait_for_pipe(void) {
    REQUIRE(mkfifo("pipe", 0600) == 0);
    pthread_t writer = start_thread(write_late, NULL);
    REQUIRE(read(open("pipe", O_RDONLY), &(char){0}, 1) == 1);
    join_thread(writer);
}

static int file_of_handler;

static void on_signal(int number) {
    (void)number;
    read_large(file_of_handler);
}

static void read_elsewhere(void) {
    file_of_handler = create_large("of handler");
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_signal}, NULL);
    raise(SIGUSR1);
    pid_t child = fork();
    if (child == 0) {
        read_large(create_large("of child"));
        _exit(0);
    }
    int status;
    REQUIRE(waitpid(child, &status, 0) == child && status == 0);
}

int main(void) {
    getppid();
    int quick = create_large("quick");
    for (int i = 0; i < 2000; i++) REQUIRE(pread(quick, &(char){0}, 1, 0) == 1);
    REQUIRE(open("missing", O_RDONLY) == -1 && errno == ENOENT);
    read_large(create_large("level"));
    REQUIRE(write(create_large("log"), fresh_memory(), LARGE) == LARGE);
    use_streams();
    wait_for_pipe();
    read_elsewhere();
    getppid();
    return 0;
}
