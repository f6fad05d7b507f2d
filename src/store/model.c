#include "store/model.h"

const track_kind_info track_kinds[TRACK_KINDS] = {
    [TRACK_THREAD] = {"thread", FORM_ZONES, .is_public = true, .is_marked = true},
    [TRACK_ASYNC] = {"async", FORM_ZONES, .is_public = true, .may_overlap = true},
    [TRACK_COUNTER] = {"counter", FORM_SAMPLES, .is_public = true},
    [TRACK_FRAMES] = {"frames", FORM_ZONES, .is_public = false, .is_cut_whole = true},
    [TRACK_PAUSES] = {"pauses", FORM_ZONES, .is_public = false},
    [TRACK_GAPS] = {"gaps", FORM_ZONES, .is_public = false},
    [TRACK_LOG] = {"log", FORM_EVENTS, .is_public = false, .is_on_timeline = true},
    [TRACK_BOOKMARKS] = {"bookmarks", FORM_EVENTS, .is_public = false, .is_on_timeline = true},
    [TRACK_ARGUMENTS] = {"arguments", FORM_EVENTS, .is_public = false},
    [TRACK_FLOWS] = {"flows", FORM_EVENTS, .is_public = false},
    [TRACK_SYSTEMS] = {"systems", FORM_EVENTS, .is_public = false},
    [TRACK_VALUES] = {"counter", FORM_SAMPLES, .is_public = true, .of_integers = true},
    [TRACK_GPU] = {"gpu", FORM_ZONES, .is_public = true, .replaces_zones = true},
    [TRACK_GPU_WORK] = {"gpu_work", FORM_ZONES, .is_public = true, .replaces_zones = true},
    [TRACK_SCRIPT] = {"script", FORM_ZONES, .is_public = true, .is_estimated = true,
                      .is_part_of_thread = true, .replaces_zones = true},
    [TRACK_NATIVE] = {"native", FORM_ZONES, .is_public = true, .is_estimated = true,
                      .is_sampled_at_ends = true, .is_part_of_thread = true, .is_ambient = true},
    [TRACK_CPU] = {"cpu", FORM_ZONES, .is_public = true, .may_lack_halves = true},
    [TRACK_STATES] = {"states", FORM_ZONES, .is_public = false, .is_ambient = true},
    [TRACK_RESIDENCY] = {"residency", FORM_ZONES, .is_public = false, .is_cut_whole = true},
    [TRACK_LEVEL] = {"level", FORM_ZONES, .is_public = false, .is_auxiliary = true},
    [TRACK_FENCES] = {"fences", FORM_EVENTS, .is_public = false, .replaces_zones = true},
    [TRACK_GPU_CLOCK] = {"gpu_clock", FORM_SAMPLES, .is_public = false, .of_integers = true,
                         .is_auxiliary = true},
    [TRACK_LOCKS] = {"lock", FORM_ZONES, .is_public = true, .is_part_of_thread = true,
                     .replaces_zones = true},
    [TRACK_LOCK_WAITS] = {"lock_waits", FORM_EVENTS, .is_public = false},
    [TRACK_EVENTS] = {"events", FORM_EVENTS, .is_public = false},
    [TRACK_FIBER] = {"fiber", FORM_ZONES, .is_public = true, .is_marked = true},
    [TRACK_OTHER_ZONES] = {"other", FORM_ZONES, .is_public = true},
    [TRACK_OTHER_ESTIMATES] = {"other", FORM_ZONES, .is_public = true, .is_estimated = true},
    [TRACK_OTHER_REALS] = {"counter", FORM_SAMPLES, .is_public = true},
    [TRACK_OTHER_INTEGERS] = {"counter", FORM_SAMPLES, .is_public = true, .of_integers = true},
};

const char *thread_state_name(thread_state state) {
    static const char *const names[THREAD_STATES] = {"running", "sleeping", "preempted"};
    return names[state];
}
