// A launcher that replaces LD_PRELOAD, and runs a command through system() or popen().
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

// NOLINTBEGIN(cert-env33-c)
int main(int count, char **words) {
    if (count != 3 || setenv("LD_PRELOAD", "it's absent.so", 1) != 0) return 2;
    int status = strcmp(words[1], "system") == 0 ? system(words[2]) : pclose(popen(words[2], "w"));
    printf("status %d\n", WEXITSTATUS(status));
    return 0;
}
// NOLINTEND(cert-env33-c)
