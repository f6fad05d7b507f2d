#include "store/model.h"

#include "base/macros.h"

const track_kind_info track_kinds[TRACK_KINDS] = {
    [TRACK_THREAD] = {"thread", FORM_ZONES, true, false},
    [TRACK_ASYNC] = {"async", FORM_ZONES, true, false},
    [TRACK_COUNTER] = {"counter", FORM_SAMPLES, true, false},
    [TRACK_FRAMES] = {"frames", FORM_ZONES, false, false},
    [TRACK_PAUSES] = {"pauses", FORM_ZONES, false, false},
    [TRACK_GAPS] = {"gaps", FORM_ZONES, false, false},
    [TRACK_LOG] = {"log", FORM_NOTES, false, false},
    [TRACK_BOOKMARKS] = {"bookmarks", FORM_NOTES, false, false},
    [TRACK_ARGUMENTS] = {"arguments", FORM_NOTES, false, false},
    [TRACK_FLOWS] = {"flows", FORM_NOTES, false, false},
    [TRACK_SYSTEMS] = {"systems", FORM_NOTES, false, false},
    [TRACK_VALUES] = {"counter", FORM_SAMPLES, true, true},
    [TRACK_GPU] = {"gpu", FORM_ZONES, true, false},
    [TRACK_GPU_WORK] = {"gpu_work", FORM_ZONES, true, false},
    [TRACK_SCRIPT] = {"script", FORM_ZONES, true, false, true},
    [TRACK_NATIVE] = {"native", FORM_ZONES, true, false, true},
    [TRACK_CPU] = {"cpu", FORM_ZONES, true, false},
    [TRACK_STATES] = {"states", FORM_ZONES, false, false},
    [TRACK_RESIDENCY] = {"residency", FORM_ZONES, false, false},
    [TRACK_LEVEL] = {"level", FORM_ZONES, false, false},
    [TRACK_FENCES] = {"fences", FORM_NOTES, false, false},
    [TRACK_GPU_CLOCK] = {"gpu_clock", FORM_SAMPLES, false, true},
    [TRACK_LOCKS] = {"lock", FORM_ZONES, true, false},
    [TRACK_LOCK_WAITS] = {"lock_waits", FORM_NOTES, false, false},
};

const char *lock_role_name(lock_role role) {
    static const char *const names[LOCK_ROLES] = {"lock", "shared lock", "lock wait"};
    return names[role];
}

const char *wait_outcome_name(wait_outcome outcome) {
    static const char *const names[] = {"acquired", "gave up", "unfinished"};
    return names[outcome];
}

const char *thread_state_name(thread_state state) {
    static const char *const names[THREAD_STATES] = {"running", "sleeping", "preempted"};
    return names[state];
}

const char *level_name(uint32_t level) {
    static const char *const names[] = {"debug", "info", "warning", "error"};
    return names[LESSER(level, COUNT_OF(names) - 1)];
}

const char *system_event_name(uint32_t event) {
    static const char *const names[] = {"registered", "unregistered", "on", "off", "unknown"};
    return names[LESSER(event, COUNT_OF(names) - 1)];
}
