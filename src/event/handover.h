// How a program hands its segment to `judder record`.
//
// The recorder listens on an abstract Unix socket, and names it in the environment:
//
//     JUDDER_RECORDER=NAME:TOKEN:CLOCK
//
// TOKEN, in hexadecimal, keeps out processes that the recorder did not start. CLOCK is the jd_clock
// that the recorder can convert. A client connects, sends one `handover` with the segment's file
// descriptor, and closes both. It keeps no descriptor that the program could trip over.
#ifndef JUDDER_EVENT_HANDOVER_H
#define JUDDER_EVENT_HANDOVER_H

#include <stdint.h>

#define HANDOVER_VARIABLE "JUDDER_RECORDER"

// Later versions may only add fields at the end.
typedef struct {
    uint64_t token;
    uint32_t version; // of the segment
    uint32_t image;   // changes at exec, which tells the recorder that older segments are dead
    int32_t error;    // an errno, if the client could not make a segment
    // A System V id in place of the descriptor, or -1. A memfd counts as a file, so a limit on file
    // size (ulimit -f) rules it out.
    int32_t shm_id;
} handover;

#endif
