#include "formats/import/draft/sorter.h"

#include <errno.h>
#include <string.h>

#include "base/strings.h"
#include "os/files.h"
#include "os/threads.h"

enum {
    DEFAULT_MEMORY = 32 << 20,
    WRITE_SIZE = 256 << 10,
    READ_SIZE = 64 << 10,
    RECORD_HEAD_MAX = 4 * JD_VARINT_MAX
};

typedef struct {
    sort_key key;
    uint32_t offset, size; // in `records`
} entry;

// In the file, a record is its key as differences from the one before, and then its sized bytes.
typedef struct {
    uint64_t at, end; // what is still in the file
    jd_buffer held;
    size_t start;
    sort_key key;
    text_view record;
} run;

typedef struct {
    ARRAY(entry) entries;
    jd_buffer records;
} batch;

struct sorter {
    size_t memory; // of a batch
    uint64_t count;
    batch filling;
    os_thread spiller;
    bool has_spiller, has_spilt;

    // A full batch is sorted and written by another thread, which has these meanwhile.
    batch full;
    int file, error;
    uint64_t file_size;
    ARRAY(run) runs;

    bool is_reading;
    size_t next;       // of the entries, if there are no runs
    ARRAY(run *) heap; // the runs that have a record, the least first
};

sorter *sorter_create(size_t memory) {
    sorter *self = jd_alloc(1, sizeof *self);
    self->memory = memory ? memory : DEFAULT_MEMORY;
    self->file = -1;
    return self;
}

static inline bool precedes(const sort_key *a, const sort_key *b) {
    if (LIKELY(a->first != b->first)) return a->first < b->first;
    return a->second != b->second ? a->second < b->second : a->third < b->third;
}

// Traces are mostly in order, and then so little overlaps that this takes linear time.
static void merge_sort(entry *items, size_t count, entry *spare) {
    if (count < 2) return;
    entry *left = items, *right = items + count / 2, *end = items + count;
    merge_sort(left, count / 2, spare);
    merge_sort(right, count - count / 2, spare);
    if (!precedes(&right->key, &right[-1].key)) return;
    for (size_t step = count / 4; step; step /= 2)
        if (!precedes(&right->key, &left[step - 1].key)) left += step;

    entry *spare_end = jd_append(spare, left, (size_t)(right - left) * sizeof *left);
    while (spare < spare_end && right < end) {
        bool takes_right = precedes(&right->key, &spare->key);
        *left++ = *(takes_right ? right : spare);
        right += takes_right;
        spare += !takes_right;
    }
    memcpy(left, spare, (size_t)(spare_end - spare) * sizeof *left);
}

static void sort_batch(batch *self) {
    entry *spare = jd_alloc_uncleared((self->entries.count / 2 + 1) * sizeof *spare);
    merge_sort(self->entries.items, self->entries.count, spare);
    free(spare);
}

// ---- Writing runs

static void write_out(sorter *self, jd_buffer *out) {
    if (!self->error) self->error = write_all(self->file, out->items, out->count);
    self->file_size += out->count;
    out->count = 0;
}

static uint8_t *write_difference(uint8_t *at, int64_t value, int64_t before) {
    uint64_t difference = (uint64_t)value - (uint64_t)before;
    return jd_write_varint(at, difference << 1 ^ (0 - (difference >> 63)));
}

static void *spill(void *context) {
    sorter *self = context;
    enum { FETCH_AHEAD = 16 };
    if (self->file < 0 && (self->file = temporary_file()) < 0) self->error = errno;
    sort_batch(&self->full);
    run added = {.at = self->file_size};
    jd_buffer out = {0};
    const entry *entries = self->full.entries.items, *before = &(entry){0};
    for (size_t i = 0, count = self->full.entries.count; i < count; before = &entries[i++]) {
        const entry *next = &entries[i];
        if (i + FETCH_AHEAD < count)
            __builtin_prefetch(self->full.records.items + next[FETCH_AHEAD].offset);
        ARRAY_RESERVE(out, out.count + RECORD_HEAD_MAX + next->size);
        uint8_t *at = write_difference(out.items + out.count, next->key.first, before->key.first);
        at = write_difference(at, next->key.second, before->key.second);
        at = write_difference(at, next->key.third, before->key.third);
        at = jd_append(jd_write_varint(at, next->size), self->full.records.items + next->offset,
                       next->size);
        out.count = (size_t)(at - out.items);
        if (out.count >= WRITE_SIZE) write_out(self, &out);
    }
    write_out(self, &out);
    ARRAY_FREE(out);
    added.end = self->file_size;
    ARRAY_PUSH(self->runs, added);
    self->full.entries.count = self->full.records.count = 0;
    return NULL;
}

static void await_spill(sorter *self) {
    if (self->has_spiller) thread_join(self->spiller);
    self->has_spiller = false;
}

static void start_spill(sorter *self) {
    await_spill(self);
    batch empty = self->full;
    self->full = self->filling;
    self->filling = empty;
    self->has_spilt = true;
    self->has_spiller = thread_start(&self->spiller, spill, self) == 0;
    if (!self->has_spiller) spill(self);
}

static void batch_free(batch *self) {
    ARRAY_FREE(self->entries);
    ARRAY_FREE(self->records);
}

void sorter_add(sorter *self, sort_key key, text_view head, text_view tail) {
    batch *into = &self->filling;
    size_t offset = into->records.count, size = head.size + tail.size;
    ARRAY_PUSH(into->entries, (entry){key, (uint32_t)offset, (uint32_t)size});
    ARRAY_RESERVE(into->records, offset + size + 1);
    if (head.size) memcpy(into->records.items + offset, head.at, head.size);
    if (tail.size) memcpy(into->records.items + offset + head.size, tail.at, tail.size);
    into->records.count += size;
    self->count++;
    // Sorting takes half as many entries again.
    if (into->entries.count * sizeof(entry) * 3 / 2 + into->records.count > self->memory)
        start_spill(self);
}

uint64_t sorter_count(const sorter *self) { return self->count; }

// ---- Merging runs

static void refill(sorter *self, run *from, size_t least) {
    jd_buffer *held = &from->held;
    held->count -= from->start;
    if (held->count) memmove(held->items, held->items + from->start, held->count);
    from->start = 0;
    size_t share = LESSER(self->memory / 2 / self->runs.count, READ_SIZE);
    size_t size = LESSER(GREATER(least, share), from->end - from->at);
    ARRAY_RESERVE(*held, held->count + size);
    if (read_at(self->file, held->items + held->count, size, from->at) == size) held->count += size;
    else self->error = errno ? errno : EIO;
    from->at += size;
}

// Returns how many bytes it holds.
static inline size_t hold(sorter *self, run *from, size_t least) {
    if (from->held.count - from->start < least && from->at < from->end) refill(self, from, least);
    return from->held.count - from->start;
}

static inline int64_t add_difference(jd_reader *in, int64_t before) {
    return (int64_t)((uint64_t)before + (uint64_t)jd_get_signed(in));
}

static bool advance(sorter *self, run *from) {
    size_t held = hold(self, from, RECORD_HEAD_MAX);
    if (!held) return false;
    jd_reader in = jd_read(from->held.items + from->start, held);
    from->key.first = add_difference(&in, from->key.first);
    from->key.second = add_difference(&in, from->key.second);
    from->key.third = add_difference(&in, from->key.third);
    size_t size = jd_get_u32(&in);
    from->start += held - jd_left(&in);
    if (in.failed || hold(self, from, size) < size) return false;
    from->record = (text_view){(const char *)from->held.items + from->start, size};
    from->start += size;
    return true;
}

static void sift_down(sorter *self, size_t at) {
    run **heap = self->heap.items;
    for (size_t child; (child = 2 * at + 1) < self->heap.count; at = child) {
        child += child + 1 < self->heap.count && precedes(&heap[child + 1]->key, &heap[child]->key);
        if (!precedes(&heap[child]->key, &heap[at]->key)) break;
        run *lower = heap[at];
        heap[at] = heap[child];
        heap[child] = lower;
    }
}

static void start_merging(sorter *self) {
    start_spill(self);
    await_spill(self);
    batch_free(&self->filling);
    batch_free(&self->full);
    for (size_t i = 0; i < self->runs.count && !self->error; i++)
        if (advance(self, &self->runs.items[i])) ARRAY_PUSH(self->heap, &self->runs.items[i]);
    for (size_t i = self->heap.count / 2; i-- > 0;) sift_down(self, i);
}

bool sorter_next(sorter *self, sort_key *key, text_view *record) {
    bool is_first = !self->is_reading;
    self->is_reading = true;
    if (!self->has_spilt) {
        if (is_first) sort_batch(&self->filling);
        if (self->next == self->filling.entries.count) return false;
        const entry *next = &self->filling.entries.items[self->next++];
        *key = next->key;
        *record = (text_view){(const char *)self->filling.records.items + next->offset, next->size};
        return true;
    }
    if (is_first) {
        start_merging(self);
    } else if (self->heap.count) {
        if (!advance(self, self->heap.items[0]))
            self->heap.items[0] = self->heap.items[--self->heap.count];
        sift_down(self, 0);
    }
    if (!self->heap.count || self->error) return false;
    *key = self->heap.items[0]->key;
    *record = self->heap.items[0]->record;
    return true;
}

int sorter_close(sorter *self) {
    await_spill(self);
    int error = self->error;
    file_close(self->file);
    for (size_t i = 0; i < self->runs.count; i++) ARRAY_FREE(self->runs.items[i].held);
    ARRAY_FREE(self->runs);
    ARRAY_FREE(self->heap);
    batch_free(&self->filling);
    batch_free(&self->full);
    free(self);
    return error;
}
