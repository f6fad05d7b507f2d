// Which set of frames each window has.
#include <pthread.h>
#include <stdio.h>

#include "hooks/marks/marks.h"

enum { SET_LIMIT = 256 }; // windows at one time; further ones have no frames

typedef struct {
    window_id window;
    bool is_released;
    char name[16];
    judder_site_ site;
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

static judder_site_ *site_of_window(window_id window) {
    static judder_site_ default_site = MARKS_SITE("", "default");
    pthread_mutex_lock(&lock);
    frame_set *set = find_set(window);
    if (!set) set = find_spare_set();
    if (set) {
        set->window = window;
        set->is_released = false;
    }
    pthread_mutex_unlock(&lock);
    if (set == sets && !marks_share_process() && !marks_has_frame_function()) return &default_site;
    return set ? &set->site : NULL;
}

void marks_frame(window_id window) {
    marks_look_for_clients();
    judder_site_ *site = marks_start() ? site_of_window(window) : NULL;
    if (site) judder_frame_(site);
}

void marks_release_window(window_id window) {
    pthread_mutex_lock(&lock);
    frame_set *set = find_set(window);
    if (set) set->is_released = true;
    pthread_mutex_unlock(&lock);
}
