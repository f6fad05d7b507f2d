// Which set of frames each window has, and which of those frames get screenshots.
#include <pthread.h>
#include <stdio.h>

#include "base/macros.h"
#include "client/api.h"
#include "hooks/marks/screenshots.h"

enum { SET_LIMIT = 256 }; // windows at one time; further ones have no frames

typedef struct {
    window_id window;
    bool is_released;
    char name[16];
    judder_site_ site;
    int64_t presented_at, usual_ns, screenshot_at; // only with --screenshots
} frame_set;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static frame_set sets[SET_LIMIT];
static frame_set *end_of_sets = sets;

static frame_set *find_set(window_id window) {
    for (frame_set *set = sets; set < end_of_sets; set++)
        if (set->window == window) return set;
    return NULL;
}

static frame_set *find_spare_set(void) {
    for (frame_set *set = sets; set < end_of_sets; set++)
        if (set->is_released) return set;
    if (end_of_sets == sets + SET_LIMIT) return NULL;
    frame_set *set = end_of_sets++;
    snprintf(set->name, sizeof set->name, "window %d", (int)(end_of_sets - sets));
    set->site = (judder_site_)MARKS_SITE("", set->name);
    return set;
}

// The caller has the lock.
static frame_set *claim_set(window_id window) {
    frame_set *set = find_set(window);
    if (!set) set = find_spare_set();
    if (set) {
        set->window = window;
        set->is_released = false;
    }
    return set;
}

static judder_site_ *site_of_set(frame_set *set) {
    static judder_site_ default_site = MARKS_SITE("", "default");
    bool is_default = set == sets && !marks_share_process() && !marks_has_frame_function();
    return is_default ? &default_site : &set->site;
}

void marks_frame(window_id window) {
    marks_look_for_clients();
    if (!marks_start()) return;
    pthread_mutex_lock(&lock);
    frame_set *set = claim_set(window);
    pthread_mutex_unlock(&lock);
    if (set) judder_frame_(site_of_set(set));
}

// Ten a second show what went on. A frame that stands out gets one of its own too.
static bool note_present(frame_set *set, bool is_free) {
    enum { SCREENSHOT_INTERVAL_NS = 100000000, LONG_FRAME_NS = 10000000 };
    int64_t now = judder_now_ns(), frame_ns = set->presented_at ? now - set->presented_at : 0;
    bool stands_out = frame_ns >= LONG_FRAME_NS && 2 * frame_ns >= 3 * set->usual_ns;
    // The first present ends no frame.
    bool is_due = is_free && set->presented_at &&
                  (stands_out || now - set->screenshot_at >= SCREENSHOT_INTERVAL_NS);
    set->presented_at = now;
    // It follows slowly, so that each hitch of a burst stands out.
    if (!set->usual_ns) set->usual_ns = frame_ns;
    set->usual_ns += LESSER(frame_ns - set->usual_ns, set->usual_ns) / 8;
    if (is_due) set->screenshot_at = now;
    return is_due;
}

bool marks_screenshot_is_due(window_id window, bool is_free, given_image *image) {
    const runtime *host = marks_start() ? recording(NULL) : NULL;
    if (!host) return false;
    pthread_mutex_lock(&lock);
    frame_set *set = claim_set(window);
    bool is_due = set && note_present(set, is_free);
    pthread_mutex_unlock(&lock);
    if (!is_due) return false;
    image->frame_set = site_of_set(set)->name;
    image->ticks = host->ticks();
    return true;
}

void marks_release_window(window_id window) {
    pthread_mutex_lock(&lock);
    frame_set *set = find_set(window);
    if (set) set->is_released = true;
    pthread_mutex_unlock(&lock);
}
