// The parts of the sentences that tell of code, waits and calls.
#ifndef JUDDER_FEATURES_SAMPLING_WORDS_H
#define JUDDER_FEATURES_SAMPLING_WORDS_H

#include "features/sampling/stack_excess.h"

code_place code_of_site(const catalog *all, uint32_t id);
code_place code_of_stack(const catalog *all, uint32_t stack);
// "load_save (save.c:88)"
void put_code(jd_buffer *text, const catalog *all, code_place code);
// What follows "waited", such as " to read slot1.sav".
void put_awaited(jd_buffer *text, const catalog *all, const thread_wait *wait);
// Sentences on where the time of own code went, if not to its own instructions.
void put_destination(jd_buffer *text, const catalog *all, const stack_excess *work);
// Of a call that the hooks make a zone of, such as "compiled a pipeline".
const char *purpose_of_call(const char *name);

#endif
