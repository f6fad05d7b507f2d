#include "hooks/opengl/contexts.h"

#include <pthread.h>
#include <stdlib.h>

#include "base/compiler.h"
#include "hooks/marks/screenshots.h"

typedef struct context {
    struct context *next;
    uint64_t display;
    context_identity identity;
    int holders;              // the list, and the thread on which it is current
    _Atomic window_id window; // that it presented to last, or 0
    gpu_timer *timer;
    gl_screenshots *screenshots;
} context;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static context *contexts;
static THREAD_LOCAL context *current;

// ---- With the lock held

static void let_go(context *held) {
    if (--held->holders) return;
    timer_free(held->timer);
    screenshots_free(held->screenshots);
    free(held);
}

static context *hold(uint64_t display, context_identity identity) {
    context *found = contexts;
    while (found && found->identity.handle != identity.handle) found = found->next;
    if (!found) {
        found = calloc(1, sizeof *found);
        if (!found) return NULL;
        found->next = contexts;
        found->display = display;
        found->identity = identity;
        found->holders = 1;
        contexts = found;
    }
    found->holders++;
    return found;
}

// ---- Without it

void note_current_context(const hooked_call *call) {
    context_identity identity = {argument_of(call, 'C'), is_of_egl(call), call->callee};
    // Neither API can release a context of the other.
    if (!identity.handle && current && current->identity.is_of_egl != identity.is_of_egl) return;
    pthread_mutex_lock(&lock);
    context *before = current;
    current = identity.handle ? hold(argument_of(call, 'D'), identity) : NULL;
    if (before) let_go(before);
    pthread_mutex_unlock(&lock);
}

void note_context_window(window_id window) {
    if (current) current->window = window;
}

static void forget_matching(uint64_t handle, uint64_t display) {
    pthread_mutex_lock(&lock);
    for (context **link = &contexts; *link;) {
        context *one = *link;
        if (handle ? one->identity.handle != handle : one->display != display) {
            link = &one->next;
            continue;
        }
        *link = one->next;
        if (one->window) marks_release_window(one->window);
        let_go(one);
    }
    pthread_mutex_unlock(&lock);
}

void forget_context(uint64_t handle) {
    if (handle) forget_matching(handle, 0);
}

void forget_contexts_of(uint64_t display) { forget_matching(0, display); }

gpu_timer *current_timer(void) {
    if (current && !current->timer) current->timer = timer_create_for(current->identity);
    return current ? current->timer : NULL;
}

gl_screenshots *current_screenshots(void) {
    if (!marks_takes_screenshots() || !current || timer_is_in_list(current->timer)) return NULL;
    if (!current->screenshots) current->screenshots = screenshots_create_for(current->identity);
    return current->screenshots;
}
