// For a build that compiles Tracy's client itself. Judder's is C, so this file has no code: link
// judder::tracy, or what `pkg-config --libs judder-tracy` gives.
#include "tracy/Tracy.hpp"
