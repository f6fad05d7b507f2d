#include "client/systems.h"

#include <string.h>

#include "base/hash.h"

#include "client/dictionary.h"
#include "client/output.h"
#include "client/process.h"
#include "client/statistics/laps.h"
#include "client/thread.h"

enum { NAME_SIZE = 120 };

typedef enum { AS_THE_REST, SWITCHED_ON, SWITCHED_OFF } system_switch;

typedef struct {
    _Atomic char setting; // a system_switch
    atomic_bool is_registered, was_ever_registered, was_named;
    char name[NAME_SIZE]; // longer ones are told apart by their start
} system_entry;

// Entry 0 is the system "". It also stands in for those past the limit.
static system_entry entries[SYSTEM_LIMIT + 1];
static _Atomic uint32_t last_entry;
static _Atomic uint16_t systems_by_hash[2 * SYSTEM_LIMIT]; // entries, by the hash of their names
static atomic_bool rest_are_off;
static _Atomic char open_gate; // what the gate of a system that is on reads

static uint32_t entry_count(void) {
    uint32_t last = last_entry;
    return 1 + (last < SYSTEM_LIMIT ? last : SYSTEM_LIMIT);
}

static bool is_on(uint32_t id) {
    char setting = entries[id].setting;
    return id == 0 || (setting == AS_THE_REST ? !rest_are_off : setting == SWITCHED_ON);
}

// Whoever changes an input calls this afterwards. Checking again after the store means that a
// slower thread cannot leave a stale value behind.
static void set_gate(uint32_t id) {
    _Atomic char *gate = &jd_process.area->gates[id];
    for (char value; *gate != (value = (char)(is_on(id) ? open_gate : 0));) *gate = value;
}

static void set_all_gates(void) {
    for (uint32_t id = 0; id < entry_count(); id++) set_gate(id);
}

static char wanted_gate(void) {
    return (char)(jd_process.is_dormant ? GATE_UNKNOWN : jd_session() || jd_laps_are_running());
}

void jd_systems_refresh(void) {
    for (char wanted; open_gate != (wanted = wanted_gate());) {
        signal_guard guard; // against a jump that would leave some gates as they were
        jd_os_block_signals(&guard);
        open_gate = wanted;
        set_all_gates();
        jd_os_restore_signals(&guard);
    }
}

void jd_systems_reset_gates(void) {
    jd_systems_refresh();
    set_all_gates();
}

bool jd_systems_are_live(void) { return open_gate == 1; }

// Finds a system's entry or, if `add`, makes one. Returns 0 if there is none.
static uint32_t find(const char *name, size_t size, bool add) {
    if (!size) return 0;
    if (size >= NAME_SIZE) size = NAME_SIZE - 1;
    uint16_t fresh = 0;
    for (size_t at = jd_hash_bytes(name, size);; at++) {
        _Atomic uint16_t *slot =
            &systems_by_hash[at % (sizeof systems_by_hash / sizeof *systems_by_hash)];
        uint16_t id = *slot;
        if (!id && !add) return 0;
        if (!id && !fresh) {
            uint32_t next = last_entry < SYSTEM_LIMIT ? ++last_entry : UINT32_MAX;
            if (next > SYSTEM_LIMIT) {
                jd_report_trouble(TROUBLE_TOO_MANY_SYSTEMS);
                return 0;
            }
            fresh = (uint16_t)next;
            memcpy(entries[fresh].name, name, size);
        }
        if (!id && atomic_compare_exchange_strong(slot, &id, fresh)) id = fresh;
        if (memcmp(entries[id].name, name, size) != 0 || entries[id].name[size]) continue;
        set_gate(id);
        return id;
    }
}

static void announce(uint32_t id, system_event event) {
    if (jd_session())
        jd_thread_record(RECORD_SYSTEM, (uint64_t[]){jd_intern_string(entries[id].name), event}, 2,
                         NULL);
}

static bool change(uint32_t id, system_event event) {
    if (!id) return false;
    system_entry *entry = &entries[id];
    bool was_registered = entry->is_registered;
    if (event == SYSTEM_REGISTERED || event == SYSTEM_UNREGISTERED) {
        bool registers = event == SYSTEM_REGISTERED;
        if (registers && !entry->was_ever_registered) entry->was_ever_registered = true;
        if (was_registered != registers &&
            atomic_exchange(&entry->is_registered, registers) != registers)
            announce(id, event);
    } else {
        char setting = event == SYSTEM_SWITCHED_ON ? SWITCHED_ON : SWITCHED_OFF;
        entry->was_named = true;
        bool is_news = atomic_exchange(&entry->setting, setting) != setting;
        set_gate(id);
        if (is_news) announce(id, event);
    }
    return was_registered;
}

const char *jd_system_gate(const char *system) {
    uint32_t id = find(system, strlen(system), true);
    change(id, SYSTEM_REGISTERED);
    return (const char *)&jd_process.area->gates[id];
}

bool jd_system_change(const char *system, system_event event) {
    return change(find(system, strlen(system), event != SYSTEM_UNREGISTERED), event);
}

bool jd_system_is_on(const char *system) {
    uint32_t id = find(system, strlen(system), false);
    return id || !*system || last_entry >= SYSTEM_LIMIT ? is_on(id) : !rest_are_off;
}

// The next item of a list, without the blanks around it. Returns false at the end.
static bool next_item(const char **list, const char **item, size_t *size) {
    *item = *list + strspn(*list, ", \t");
    *size = strcspn(*item, ",");
    *list = *item + *size;
    while (*size && strchr(" \t\r\n", (*item)[*size - 1])) --*size;
    return *list != *item;
}

void jd_systems_set(const char *list) {
    bool is_listed[SYSTEM_LIMIT + 1] = {0}, leaves_only_listed = false;
    const char *item;
    for (size_t size; next_item(&list, &item, &size);) {
        bool is_off = *item == '-';
        uint32_t id = size > is_off ? find(item + is_off, size - is_off, true) : 0;
        leaves_only_listed |= id && !is_off;
        is_listed[id] = true;
        change(id, is_off ? SYSTEM_SWITCHED_OFF : SYSTEM_SWITCHED_ON);
    }
    bool rest_were_off = atomic_exchange(&rest_are_off, leaves_only_listed);
    for (uint32_t id = 1; id < entry_count(); id++) {
        if (is_listed[id]) continue;
        char setting = atomic_exchange(&entries[id].setting, AS_THE_REST);
        bool was_off = setting == AS_THE_REST ? rest_were_off : setting == SWITCHED_OFF;
        if (was_off != leaves_only_listed && entries[id].was_ever_registered)
            announce(id, leaves_only_listed ? SYSTEM_SWITCHED_OFF : SYSTEM_SWITCHED_ON);
    }
    set_all_gates();
}

void jd_systems_warn_of_unknown(void) {
    for (uint32_t id = 1; id < entry_count(); id++)
        if (entries[id].was_named && !entries[id].was_ever_registered)
            jd_warn("the system '%s' was switched on or off, but nothing in the program used it; "
                    "is it misspelt?",
                    entries[id].name);
}
