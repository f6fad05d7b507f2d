// Turns the workload's zones into those of Tracy's interface for C++.
#include <tracy/Tracy.hpp>

#define ZONE(name) ZoneScoped
#define FRAME() FrameMark
