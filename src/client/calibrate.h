// Measures what a zone costs, for reports that compensate for it.
#ifndef JUDDER_CLIENT_CALIBRATE_H
#define JUDDER_CLIENT_CALIBRATE_H

// Sets the process's `inner_cost` and `outer_cost`. It takes about a tenth of a millisecond.
void jd_calibrate(void);

#endif
