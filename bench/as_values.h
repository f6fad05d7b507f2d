// Turns each zone of the workload into one update of a register of five values.
#include <judder/judder.h>

#define ZONE(name) JUDDER_VALUE_ADD("bench", name, 1, 2, 3, 4, 5)
#define FRAME() JUDDER_FRAME()
