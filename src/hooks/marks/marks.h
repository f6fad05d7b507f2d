// libjudder_marks.so, which gives a program the frames and zones that it does not mark itself.
//
// Its sources call the functions of <judder/judder.h>, but only after marks_start() has said yes.
// They reach the program's own client if it has one. They leave errno as it was, and print nothing.
#ifndef JUDDER_HOOKS_MARKS_MARKS_H
#define JUDDER_HOOKS_MARKS_MARKS_H

#include <judder/judder.h>

#include <stdbool.h>
#include <stdint.h>

// Whether this process is being marked. The first call decides, and starts the client. Call it at
// the beginning of each hook, since it also names the first thread. After a yes it says no only
// once the program has loaded a client of its own; the client may still be called then.
bool marks_start(void);
// The same with no side effect, for a signal handler.
bool marks_is_marking(void);
// Whether "default" is the set of `record --frames-at`.
bool marks_has_frame_function(void);
// Whether the program has a client too, so that names such as "default" are its own to use.
bool marks_share_process(void);

// A call site with no place in any source, for judder_open_() and judder_close_(). It has to be
// static, and not const.
#define MARKS_SITE(in_system, called)                                                              \
    {                                                                                              \
        .gate = "\2", .name = (called), .system = (in_system), .unit = "", .function = "",         \
        .file = ""                                                                                 \
    }

// ---- Frames

// What the window system calls it: an X11 id, or the address of a wl_surface. Failing those, any
// number that stays the same while the window is there.
typedef uint64_t window_id;

// Marks a frame in the window's set. Call it when the call that presents has returned.
void marks_frame(window_id window);
// Says that the window has lost its surface or its swapchain. If it gets another, it goes on with
// its set. Until then a new window may take the set over, since games replace their windows too.
void marks_release_window(window_id window);

// ---- One API on top of another

// Returns false if the calling thread is inside a hooked call already. The caller then only passes
// its own call on. After a yes, it calls marks_leave().
bool marks_enter(void);
void marks_leave(void);

// For frames.c: notices a client that the program has loaded since the last call.
void marks_look_for_clients(void);

#endif
