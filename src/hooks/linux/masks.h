// Keeps the timer's signal and those of faults deliverable in a thread that blocks all signals, and
// shows the program the mask that it asked for. Such a signal is "hidden": blocked to the program,
// and open to the kernel.
#ifndef JUDDER_HOOKS_LINUX_MASKS_H
#define JUDDER_HOOKS_LINUX_MASKS_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <ucontext.h>

typedef uint64_t signal_bits; // as the kernel has them, and as a sigset_t begins

#define SIGNAL_BIT(number) ((signal_bits)1 << ((number)-1))

static inline signal_bits bits_of(const sigset_t *set) { return set->__val[0]; }
static inline void set_bits(sigset_t *set, signal_bits bits) { set->__val[0] = bits; }

// Returns the kernel's mask so far.
signal_bits block_all_signals(void);
void set_real_mask(signal_bits blocked);

// Whether threads that block everything from now on have this signal hidden.
void set_hideable(int number, bool is_hideable);
// For a thread that has just begun, with a mask that it inherited.
void hide_blocked_signals(void);
// Blocks the hidden signals in earnest, for a new thread or program to inherit. Returns what to
// pass to hide_again().
signal_bits reveal_hidden_signals(void);
void hide_again(signal_bits revealed);
// Blocks in earnest what the calling thread has hidden and may hide no longer.
void update_hidden_signals(void);

// For a signal that someone has sent. If it is hidden, it is made pending as it would have been,
// and the result is true.
bool postpone_if_hidden(const siginfo_t *info, ucontext_t *context);
// Makes a signal pending again, for the calling thread or for the process as it was before.
void send_again(const siginfo_t *info);

#endif
