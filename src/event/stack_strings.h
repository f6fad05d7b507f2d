// How a program names a call stack of its own: by a string of its dictionary. The dictionary
// outlasts recordings and goes wherever the events go, so no way of capturing has to know of
// stacks.
//
//     a frame    "CALLER MODULE ADDRESS"
//     a module   "DEVICE INODE BUILD_ID PATH"
//
// The numbers are hexadecimal. A stack is its innermost frame. CALLER is the frame around that: 0
// at the start of a thread, or any other string where the stack could not be followed. MODULE is a
// string too, or 0 for generated code. ADDRESS is the last byte of the call, as the module's linker
// gave it. BUILD_ID is "-" if there is none.
#ifndef JUDDER_EVENT_STACK_STRINGS_H
#define JUDDER_EVENT_STACK_STRINGS_H

#define UNKNOWN_CALLERS_STRING "?"

enum {
    OWN_STACK_DEPTH_LIMIT = 1000,
    // Past this much of the dictionary no frame is added, so that the names of zones find room.
    STACK_STRING_BYTES_LIMIT = 48 << 20
};

#endif
