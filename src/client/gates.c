#include "client/gates.h"

#include "base/assert.h"
#include "client/process.h"
#include "client/statistics/laps.h"

system_switches jd_switches;
static _Atomic char open_gate; // what the gate of a system that is on reads

uint32_t jd_gate_count(void) {
    uint32_t last = jd_switches.last_id;
    return 1 + (last < SYSTEM_LIMIT ? last : SYSTEM_LIMIT);
}

bool jd_is_switched_on(uint32_t id) {
    char setting = jd_switches.settings[id];
    return id == 0 || (setting == AS_THE_REST ? !jd_switches.rest_are_off : setting == SWITCHED_ON);
}

// Checking again after the store means that a slower thread cannot leave a stale value behind.
void jd_gate_update(uint32_t id) {
    JD_ASSERT(id <= SYSTEM_LIMIT);
    _Atomic char *gate = &jd_process.area->gates[id];
    for (char value; *gate != (value = (char)(jd_is_switched_on(id) ? open_gate : 0));)
        *gate = value;
}

void jd_gates_update_all(void) {
    for (uint32_t id = 0; id < jd_gate_count(); id++) jd_gate_update(id);
}

static char wanted_gate(void) {
    return (char)(jd_process.is_dormant ? GATE_UNKNOWN : jd_session() || jd_laps_are_running());
}

void jd_gates_refresh(void) {
    for (char wanted; open_gate != (wanted = wanted_gate());) {
        signal_guard guard; // against a jump that would leave some gates as they were
        jd_os_block_signals(&guard);
        open_gate = wanted;
        jd_gates_update_all();
        jd_os_restore_signals(&guard);
    }
}

void jd_gates_reset(void) {
    jd_gates_refresh();
    jd_gates_update_all();
}

bool jd_gates_are_live(void) { return open_gate == 1; }
