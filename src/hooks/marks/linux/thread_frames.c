#include "hooks/marks/linux/thread_frames.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#include "base/compiler.h"
#include "client/api.h"
#include "hooks/marks/marks.h"

enum { SET_LIMIT = 1024, NAME_BYTES = 64 }; // threads at one time; further ones have no frames

typedef struct {
    _Atomic pid_t owner; // 0 until it is named
    char name[NAME_BYTES];
    judder_site_ site;
} thread_set;

static thread_set sets[SET_LIMIT];
static _Atomic size_t sets_taken;
static THREAD_LOCAL thread_set *own_set;
static THREAD_LOCAL bool has_asked;

// The child's thread has another id, and all the parent's have ended for it.
static void follow_fork(void) { has_asked = false; }

void thread_frames_start(void) { pthread_atfork(NULL, NULL, follow_fork); }

// As in "epoll_wait 2". A signal handler may not call snprintf().
static void name_set(thread_set *set, const char *function, size_t number) {
    size_t length = strnlen(function, NAME_BYTES - sizeof " 1024");
    memcpy(set->name, function, length);
    set->name[length] = ' ';
    char *end = set->name + length + 1;
    for (size_t rest = number; rest; rest /= 10) end++;
    for (size_t rest = number; rest; rest /= 10) *--end = (char)('0' + rest % 10);
    bool is_default = number == 1 && !marks_share_process();
    set->site = (judder_site_)MARKS_SITE("", is_default ? "default" : set->name);
}

static thread_set *take_set(const char *function) {
    pid_t process = getpid(), thread = gettid();
    for (size_t i = 0; i < SET_LIMIT && i < sets_taken; i++) {
        pid_t owner = sets[i].owner;
        if (owner && tgkill(process, owner, 0) != 0 && errno == ESRCH &&
            atomic_compare_exchange_strong(&sets[i].owner, &owner, thread))
            return &sets[i];
    }
    size_t place = sets_taken++;
    if (place >= SET_LIMIT) return NULL;
    name_set(&sets[place], function, place + 1);
    sets[place].owner = thread;
    return &sets[place];
}

static void write_mark(judder_site_ *site, frame_mark kind) {
    const runtime *host = recording(site);
    uint32_t id = host ? host->site(site, NULL, false) : 0;
    if (id) WRITE_RECORD(host, RECORD_FRAME, NULL, id, kind);
}

void mark_thread_frame(const char *function, frame_mark kind) {
    if (UNLIKELY(!has_asked)) {
        int saved = errno;
        has_asked = true;
        own_set = take_set(function);
        errno = saved;
    }
    if (!own_set) return;
    if (kind == FRAME_GOES_ON) judder_frame_(&own_set->site);
    else write_mark(&own_set->site, kind);
}
