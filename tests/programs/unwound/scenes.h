// Chains of calls, which are built with each compiler and level of optimisation.
#ifndef JUDDER_TESTS_SCENES_H
#define JUDDER_TESTS_SCENES_H

// When the stack can be found from the stack pointer alone. It may never be found wrongly.
typedef enum { FOUND_ALWAYS, FOUND_ON_CLEAN_STACK, FOUND_PERHAPS } prospect;

typedef struct {
    const char *name;
    void (*play)(void);
    prospect when_blocked;
} scene;

// Each calls `at_bottom` from the end of its chain. The list ends with a zeroed one.
extern const scene scenes[];
extern void (*volatile at_bottom)(void);

// Raises SIGUSR2 in the system call of a leaf.
void signal_self_in_leaf(void);

// The linker's names for the ends of the section that holds the scenes.
extern const char scenes_start[] __asm__("__start_scene_code");
extern const char scenes_end[] __asm__("__stop_scene_code");

#endif
