#include "ingest/held_words.h"

#include <string.h>

enum { HEAD_WORDS = 2 };

void held_words_add(held_words *held, word_run run) {
    if (!run.count) return;
    if (held->next > held->queue.count / 2) {
        held->queue.count -= held->next;
        memmove(held->queue.items, held->queue.items + held->next,
                held->queue.count * sizeof(uint64_t));
        held->next = 0;
    }
    ARRAY_RESERVE(held->queue, held->queue.count + HEAD_WORDS + run.count);
    uint64_t *head = held->queue.items + held->queue.count;
    head[0] = run.base;
    head[1] = run.count;
    memcpy(head + HEAD_WORDS, run.words, run.count * sizeof *run.words);
    held->queue.count += HEAD_WORDS + run.count;
}

bool held_words_peek(const held_words *held, word_run *first) {
    if (held->next == held->queue.count) return false;
    const uint64_t *head = held->queue.items + held->next;
    *first = (word_run){head + HEAD_WORDS, (size_t)head[1], head[0]};
    return true;
}

// The head moves up into the words that have gone.
void held_words_drop(held_words *held, size_t count) {
    uint64_t *head = held->queue.items + held->next;
    uint64_t base = head[0], rest = head[1] - count;
    head[count] = base;
    head[count + 1] = rest;
    held->next += rest ? count : HEAD_WORDS + count;
}
