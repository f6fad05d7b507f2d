// A fiber's words may come from several threads, whose streams are read one after the other. So a
// stream's words wait here from each switch on, until all threads have been heard up to that time.
#ifndef JUDDER_INGEST_HELD_WORDS_H
#define JUDDER_INGEST_HELD_WORDS_H

#include <stdbool.h>
#include <stdint.h>

#include "base/memory.h"

// Whole events of one block.
typedef struct {
    const uint64_t *words;
    size_t count;
    uint64_t base;
} word_run;

// A zeroed one is empty.
typedef struct {
    bool is_waiting;       // for the fibers to let the stream go on
    ARRAY(uint64_t) queue; // each run has its base and its count before it
    size_t next;           // where the first one begins
} held_words;

void held_words_add(held_words *held, word_run run);
// False if there is none. It lasts until the next change.
bool held_words_peek(const held_words *held, word_run *first);
// Drops so many words of the first run.
void held_words_drop(held_words *held, size_t count);

#endif
