#include "formats/sorter.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "store/temporary.h"

enum { DEFAULT_MEMORY = 64 << 20, WRITE_SIZE = 1 << 20, RECORD_HEAD_MAX = 4 * JD_VARINT_MAX };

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
    jd_reader record;
} run;

struct sorter {
    size_t memory;
    uint64_t count;
    ARRAY(entry) entries;
    jd_buffer records;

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
    if (a->first != b->first) return a->first < b->first;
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

    entry *spare_end = mempcpy(spare, left, (size_t)(right - left) * sizeof *left);
    while (spare < spare_end && right < end) {
        bool takes_right = precedes(&right->key, &spare->key);
        *left++ = *(takes_right ? right : spare);
        right += takes_right;
        spare += !takes_right;
    }
    memcpy(left, spare, (size_t)(spare_end - spare) * sizeof *left);
}

static void sort_entries(sorter *self) {
    entry *spare = jd_alloc_uncleared((self->entries.count / 2 + 1) * sizeof *spare);
    merge_sort(self->entries.items, self->entries.count, spare);
    free(spare);
}

// ---- Writing runs

static void write_out(sorter *self, jd_buffer *out) {
    for (size_t done = 0; done < out->count && !self->error;) {
        ssize_t written = write(self->file, out->items + done, out->count - done);
        if (written >= 0) done += (size_t)written;
        else if (errno != EINTR) self->error = errno;
    }
    self->file_size += out->count;
    out->count = 0;
}

static void put_difference(jd_buffer *out, int64_t value, int64_t before) {
    jd_put_signed(out, (int64_t)((uint64_t)value - (uint64_t)before));
}

static void spill(sorter *self) {
    if (self->file < 0 && (self->file = temporary_file()) < 0) self->error = errno;
    sort_entries(self);
    run added = {.at = self->file_size};
    jd_buffer out = {0};
    sort_key before = {0};
    for (size_t i = 0; i < self->entries.count; i++) {
        const entry *next = &self->entries.items[i];
        put_difference(&out, next->key.first, before.first);
        put_difference(&out, next->key.second, before.second);
        put_difference(&out, next->key.third, before.third);
        jd_put_sized(&out, self->records.items + next->offset, next->size);
        before = next->key;
        if (out.count >= WRITE_SIZE) write_out(self, &out);
    }
    write_out(self, &out);
    ARRAY_FREE(out);
    added.end = self->file_size;
    ARRAY_PUSH(self->runs, added);
    self->entries.count = self->records.count = 0;
}

void sorter_add(sorter *self, sort_key key, jd_reader head, jd_reader tail) {
    if (self->error) return;
    entry added = {key, (uint32_t)self->records.count, (uint32_t)(jd_left(&head) + jd_left(&tail))};
    ARRAY_PUSH(self->entries, added);
    ARRAY_RESERVE(self->records, self->records.count + added.size + 1);
    jd_put_bytes(&self->records, head.at, jd_left(&head));
    jd_put_bytes(&self->records, tail.at, jd_left(&tail));
    self->count++;
    // Sorting takes half as many entries again.
    if (self->entries.count * sizeof(entry) * 3 / 2 + self->records.count > self->memory)
        spill(self);
}

uint64_t sorter_count(const sorter *self) { return self->count; }

// ---- Merging runs

static jd_reader hold(sorter *self, run *from, size_t least) {
    jd_buffer *held = &from->held;
    if (held->count - from->start < least && from->at < from->end) {
        held->count -= from->start;
        if (held->count) memmove(held->items, held->items + from->start, held->count);
        from->start = 0;
        size_t share = LESSER(self->memory / 2 / self->runs.count, WRITE_SIZE);
        size_t size = LESSER(GREATER(least, share), from->end - from->at);
        ARRAY_RESERVE(*held, held->count + size);
        ssize_t got = pread(self->file, held->items + held->count, size, (off_t)from->at);
        if (got == (ssize_t)size) held->count += size;
        else self->error = got < 0 ? errno : EIO;
        from->at += size;
    }
    return jd_read(held->items ? held->items + from->start : NULL, held->count - from->start);
}

static int64_t add_difference(jd_reader *in, int64_t before) {
    return (int64_t)((uint64_t)before + (uint64_t)jd_get_signed(in));
}

static bool advance(sorter *self, run *from) {
    jd_reader in = hold(self, from, RECORD_HEAD_MAX);
    from->key.first = add_difference(&in, from->key.first);
    from->key.second = add_difference(&in, from->key.second);
    from->key.third = add_difference(&in, from->key.third);
    size_t size = jd_get_u32(&in);
    if (in.failed) return false;
    from->start = (size_t)(in.at - from->held.items);
    in = hold(self, from, size);
    from->record = jd_get_bytes(&in, size);
    from->start += size;
    return !in.failed;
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
    spill(self);
    ARRAY_FREE(self->entries);
    ARRAY_FREE(self->records);
    for (size_t i = 0; i < self->runs.count && !self->error; i++)
        if (advance(self, &self->runs.items[i])) ARRAY_PUSH(self->heap, &self->runs.items[i]);
    for (size_t i = self->heap.count / 2; i-- > 0;) sift_down(self, i);
}

bool sorter_next(sorter *self, sort_key *key, jd_reader *record) {
    bool is_first = !self->is_reading;
    self->is_reading = true;
    if (!self->runs.count) {
        if (is_first) sort_entries(self);
        if (self->next == self->entries.count) return false;
        const entry *next = &self->entries.items[self->next++];
        *key = next->key;
        *record = jd_read(self->records.items + next->offset, next->size);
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
    int error = self->error;
    if (self->file >= 0) close(self->file);
    for (size_t i = 0; i < self->runs.count; i++) ARRAY_FREE(self->runs.items[i].held);
    ARRAY_FREE(self->runs);
    ARRAY_FREE(self->heap);
    ARRAY_FREE(self->entries);
    ARRAY_FREE(self->records);
    free(self);
    return error;
}
