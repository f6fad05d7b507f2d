// Stands in for libFuzzer in the ordinary build: fuzz --target=NAME FILES...
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "fuzz.h"

// Enough to try the mutators, which need not find anything here.
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room) {
    (void)room;
    if (size) data[size / 2]++;
    return size;
}

static void replay(const char *path) {
    dprintf(STDOUT_FILENO, "%s\n", path);
    struct stat status = {0};
    int file = open(path, O_RDONLY);
    expect(file >= 0 && fstat(file, &status) == 0, "the input opens", path);
    size_t size = (size_t)status.st_size;
    uint8_t *data = jd_alloc(size, 1);
    expect(read(file, data, size) == status.st_size, "the input can be read", path);
    close(file);
    LLVMFuzzerTestOneInput(data, size);
    LLVMFuzzerCustomMutator(data, size, size, 1);
    free(data);
}

int main(int count, char **words) {
    LLVMFuzzerInitialize(&count, &words);
    expect(count > 2, "there are inputs", words[1]);
    does_everything = true;
    for (int i = 2; i < count; i++) replay(words[i]);
    return 0;
}
