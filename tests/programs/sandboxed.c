// Uses the client under a filter that kills the process if it opens anything or starts a thread.
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include "scenario.h"

#define FORBID(call)                                                                               \
    BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_##call, 0, 1),                                         \
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS)

static void enter_sandbox(void) {
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        FORBID(openat),
        FORBID(socket),

        FORBID(shmget),
        FORBID(clone),
        FORBID(clone3),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog filter = {sizeof rules / sizeof *rules, rules};
    REQUIRE(setrlimit(RLIMIT_CORE, &(struct rlimit){0}) == 0);
    REQUIRE(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    REQUIRE(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0);
}

// Runs before any constructor, the library's included.
__attribute__((section(".preinit_array"), used)) static void (*const early)(void) = enter_sandbox;

int main(void) {
    judder_thread_name("Main", NULL);
    JUDDER_ZONE_DYNAMIC(zone, "default", "name");
    judder_zone_text(zone, "key", "text");
    make_ticks(100000);
    JUDDER_FRAME();
    JUDDER_COUNTER("counter", 1);
    judder_log(JUDDER_LEVEL_INFO, "%d", 1);
    judder_bookmark("bookmark");
    judder_span_end(judder_span_begin("track", NULL, "span"));
    judder_flow_end(judder_flow_begin("flow"));
    return 0;
}
