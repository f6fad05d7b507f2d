// The ways out of a process that run no destructor: exec, _exit and their like. Whatever captures
// is told of them, so that it can complete its file and say how the process ended.
//
// It works by redirecting imports in the loaded modules, which needs Linux on x86-64 or arm64, and
// the library in the executable or in libjudder.so.
#ifndef JUDDER_CLIENT_CAPTURE_DEPARTURE_H
#define JUDDER_CLIENT_CAPTURE_DEPARTURE_H

// For when a capture has started in this process.
void jd_watch_departures(void);

#endif
