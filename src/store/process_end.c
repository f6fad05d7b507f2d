#include "store/process_end.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "event/segment.h"
#include "os/processes.h"

static const struct {
    const char *name, *text;
} end_kinds[END_KINDS] = {
    [END_UNKNOWN] = {NULL, "ended in a way that the trace does not tell"},
    [END_EXIT] = {"exit", "exited with status"},
    [END_SIGNAL] = {"signal", "was killed by"},
    [END_ABRUPT] = {"abrupt", "ended abruptly"},
    [END_EXEC] = {"exec", "became another program"},
    [END_RUNNING] = {"running", "was still running"},
};

process_end catalog_process_end(const catalog_process *process) {
    return (process_end){
        .kind = process->end_kind < END_KINDS ? (process_end_kind)process->end_kind : END_UNKNOWN,
        .code = process->end_code,
        .time = catalog_load_time(process->end_high, process->end_low),
    };
}

void catalog_set_process_end(catalog *all, uint32_t process, process_end end) {
    if (!process) return;
    catalog_process row = *catalog_get_process(all, process);
    row.end_kind = end.kind;
    row.end_code = end.code;
    catalog_store_time(end.time, &row.end_high, &row.end_low);
    catalog_set_process(all, process, row);
}

bool repeats_ending(const catalog *all, uint32_t process) {
    const catalog_process *own = catalog_get_process(all, process),
                          *before = catalog_get_process(all, process - 1);
    process_end end = catalog_process_end(own), earlier = catalog_process_end(before);
    return own->pid == before->pid && end.kind == earlier.kind && end.time == earlier.time;
}

process_end process_end_of_status(int status, int64_t time) {
    process_end end = {.time = time};
    end.kind = decode_wait_status(status, &end.code) ? END_SIGNAL : END_EXIT;
    return end;
}

process_end process_end_of_report(uint32_t report, bool is_gone, int64_t time) {
    if (report >= EXIT_REPORT_STATUS)
        return (process_end){END_EXIT, (report - EXIT_REPORT_STATUS) & 0xff, time};
    if (report == EXIT_REPORT_EXEC) return (process_end){END_EXEC, .time = time};
    if (report != EXIT_REPORT_RUNNING) return (process_end){END_UNKNOWN, .time = -1};
    return is_gone ? (process_end){END_ABRUPT, .time = time}
                   : (process_end){END_RUNNING, .time = -1};
}

bool process_died(process_end end) { return end.kind == END_SIGNAL || end.kind == END_ABRUPT; }

bool process_succeeded(process_end end) { return end.kind == END_EXIT && end.code == 0; }

bool process_failed(process_end end) {
    return process_died(end) || (end.kind == END_EXIT && end.code != 0);
}

bool process_crashed(process_end end) {
    return end.kind == END_SIGNAL && signal_is_fault(end.code);
}

// A shell gives the death of its child as a status of 128 plus the signal.
static process_end as_signal(process_end end) {
    enum { SHELL_SIGNAL_BASE = 128, SIGNALS = 64 };
    bool is_signal = end.code > SHELL_SIGNAL_BASE && end.code <= SHELL_SIGNAL_BASE + SIGNALS;
    if (end.kind != END_EXIT || !is_signal) return end;
    return (process_end){END_SIGNAL, end.code - SHELL_SIGNAL_BASE, end.time};
}

static bool repeats_failure(process_end wrapper, process_end child) {
    if (wrapper.kind == END_EXIT && wrapper.code == TIMEOUT_STATUS && process_failed(child))
        return true;
    wrapper = as_signal(wrapper);
    // Of an abrupt end, a wrapper may be alone in telling that it was a crash.
    if (child.kind == END_ABRUPT) return wrapper.kind == END_SIGNAL && !process_crashed(wrapper);
    child = as_signal(child);
    return wrapper.kind == child.kind && wrapper.code == child.code;
}

bool passes_on_failure(const catalog *all, uint32_t wrapper_pid, process_end wrapper) {
    for (uint32_t id = 1; id < catalog_end(all, TABLE_PROCESSES); id++) {
        const catalog_process *other = catalog_get_process(all, id);
        if (other->pid != wrapper_pid && repeats_failure(wrapper, catalog_process_end(other)))
            return true;
    }
    return false;
}

const char *process_end_name(process_end end) { return end_kinds[end.kind].name; }

const char *process_signal_name(process_end end, char room[PROCESS_END_TEXT_SIZE]) {
    if (end.kind != END_SIGNAL) return NULL;
    const char *name = signal_abbreviation(end.code);
    if (name) snprintf(room, PROCESS_END_TEXT_SIZE, "SIG%s", name);
    else snprintf(room, PROCESS_END_TEXT_SIZE, "signal %" PRIu32, end.code);
    return room;
}

const char *process_end_text(process_end end, char room[PROCESS_END_TEXT_SIZE]) {
    const char *text = end_kinds[end.kind].text;
    char name[PROCESS_END_TEXT_SIZE];
    if (end.kind == END_EXIT) snprintf(room, PROCESS_END_TEXT_SIZE, "%s %" PRIu32, text, end.code);
    else if (end.kind == END_SIGNAL)
        snprintf(room, PROCESS_END_TEXT_SIZE, "%s %.20s", text, process_signal_name(end, name));
    else return text;
    return room;
}
