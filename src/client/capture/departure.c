// All of this may run in a signal handler, so it takes no lock and allocates nothing.
#include "client/capture/departure.h"

#include "client/capture/flight.h"
#include "client/capture/forwarder.h"
#include "client/process.h"

// The child of a vfork has this memory too, and must leave it alone.
static _Atomic uint32_t capturing_process;

static bool is_capturing_process(void) { return capturing_process == jd_os_process_id(); }

static void before_exec(void) {
    if (!is_capturing_process()) return;
    if (jd_process.ring) jd_flight_close(EXIT_REPORT_EXEC);
    else jd_forwarder_hold_for_exec();
}

static void after_failed_exec(void) {
    if (!is_capturing_process()) return;
    os_errors errors = jd_os_save_errors();
    if (jd_process.ring) jd_flight_reopen();
    else jd_forwarder_go_on();
    jd_os_restore_errors(errors);
}

static void before_exit(int status) {
    if (!is_capturing_process()) return;
    jd_report_exit(EXIT_REPORT_STATUS + (uint32_t)(status & 0xff));
    if (jd_process.ring) jd_flight_close(EXIT_REPORT_ORDERLY);
    else jd_forwarder_finish();
}

void jd_watch_departures(void) {
    capturing_process = jd_os_process_id();
    jd_os_watch_departures(&(departure_watcher){before_exec, after_failed_exec, before_exit});
}
