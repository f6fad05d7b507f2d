#include "client/systems.h"

#include <string.h>

#include "base/hash.h"
#include "client/dictionary.h"
#include "client/gates.h"
#include "client/output.h"
#include "client/process.h"
#include "client/thread.h"

enum { NAME_SIZE = 120 };

typedef struct {
    atomic_bool is_registered, was_ever_registered, was_named;
    char name[NAME_SIZE]; // longer ones are told apart by their start
} system_entry;

// By id, as in client/gates.h.
static system_entry entries[SYSTEM_LIMIT + 1];
static _Atomic uint16_t systems_by_hash[2 * SYSTEM_LIMIT]; // entries, by the hash of their names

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
            uint32_t next = jd_switches.last_id < SYSTEM_LIMIT ? ++jd_switches.last_id : UINT32_MAX;
            if (next > SYSTEM_LIMIT) {
                jd_report_trouble(TROUBLE_TOO_MANY_SYSTEMS);
                return 0;
            }
            fresh = (uint16_t)next;
            memcpy(entries[fresh].name, name, size);
        }
        if (!id && atomic_compare_exchange_strong(slot, &id, fresh)) id = fresh;
        if (memcmp(entries[id].name, name, size) != 0 || entries[id].name[size]) continue;
        jd_gate_update(id);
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
        bool is_news = atomic_exchange(&jd_switches.settings[id], setting) != setting;
        jd_gate_update(id);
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
    return id || !*system || jd_switches.last_id >= SYSTEM_LIMIT ? jd_is_switched_on(id)
                                                                 : !jd_switches.rest_are_off;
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
        uint32_t id = is_off ? find(item + 1, size - 1, true) : find(item, size, true);
        leaves_only_listed |= id && !is_off;
        is_listed[id] = true;
        change(id, is_off ? SYSTEM_SWITCHED_OFF : SYSTEM_SWITCHED_ON);
    }
    bool rest_were_off = atomic_exchange(&jd_switches.rest_are_off, leaves_only_listed);
    for (uint32_t id = 1; id < jd_gate_count(); id++) {
        if (is_listed[id]) continue;
        char setting = atomic_exchange(&jd_switches.settings[id], AS_THE_REST);
        bool was_off = setting == AS_THE_REST ? rest_were_off : setting == SWITCHED_OFF;
        if (was_off != leaves_only_listed && entries[id].was_ever_registered)
            announce(id, leaves_only_listed ? SYSTEM_SWITCHED_OFF : SYSTEM_SWITCHED_ON);
    }
    jd_gates_update_all();
}

void jd_systems_warn_of_unknown(void) {
    for (uint32_t id = 1; id < jd_gate_count(); id++)
        if (entries[id].was_named && !entries[id].was_ever_registered)
            jd_warn("the system '%s' was switched on or off, but nothing in the program used it; "
                    "is it misspelt?",
                    entries[id].name);
}
