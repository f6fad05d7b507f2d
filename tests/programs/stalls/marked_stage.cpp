#include <judder/judder.h>

#include "stage.h"

std::vector<Stall> open_stage() { return {}; }

void end_frame() { JUDDER_FRAME(); }
