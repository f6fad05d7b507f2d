// heap_load SEED: four threads allocate in every way, and free each other's blocks. It prints its
// own tally.
#include <malloc.h>

#include <atomic>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <new>
#include <random>
#include <thread>
#include <vector>

namespace {

const int THREADS = 4, STEPS = 30000, SLOTS = 512;
const auto ALIGNMENT = std::align_val_t(64);

enum Way { MALLOC, CALLOC, ALIGNED, POSIX, MEMALIGN, NEW, NEW_ARRAY, NEW_ALIGNED, NOTHROW, WAYS };

// At the start of each block.
struct Head {
    size_t size;
    Way way;
};

std::atomic<Head *> slots[SLOTS];
std::atomic<uint64_t> count, bytes;

Head *note(void *memory, size_t size, Way way) {
    count++;
    bytes += size;
    return new (memory) Head{size, way};
}

void release(Head *block) {
    if (!block) return;
    if (block->way == NEW) operator delete(block);
    else if (block->way == NOTHROW) operator delete(block, std::nothrow);
    else if (block->way == NEW_ARRAY) operator delete[](block);
    else if (block->way == NEW_ALIGNED) operator delete(block, ALIGNMENT);
    else free(block);
}

} // namespace

__attribute__((noinline)) static Head *obtain(size_t size, Way way) {
    void *memory = nullptr;
    switch (way) {
    case CALLOC: return note(calloc(size / 64, 64), size, way);
    case ALIGNED: return note(aligned_alloc(64, size), size, way);
    case POSIX: return posix_memalign(&memory, 128, size) ? nullptr : note(memory, size, way);
    case MEMALIGN: return note(memalign(32, size), size, way);
    case NEW: return note(operator new(size), size, way);
    case NEW_ARRAY: return note(operator new[](size), size, way);
    case NEW_ALIGNED: return note(operator new(size, ALIGNMENT), size, way);
    case NOTHROW: return note(operator new(size, std::nothrow), size, way);
    default: return note(malloc(size), size, way);
    }
}

// The first call fails, and leaves the block as it is.
__attribute__((noinline)) static Head *obtain_again(Head *block, size_t size, bool fails_first) {
    if (fails_first && realloc(block, SIZE_MAX / 4)) abort();
    return note(realloc(block, size), size, MALLOC);
}

static void work(uint32_t seed) {
    std::mt19937 random(seed);
    for (int step = 0; step < STEPS; step++) {
        std::atomic<Head *> &slot = slots[random() % SLOTS];
        size_t size = size_t{64} * (1 + random() % (step % 100 ? 8 : 4000));
        Head *old = slot.exchange(nullptr);
        bool moves = old && old->way == MALLOC && random() % 2;
        if (!moves) release(old);
        release(slot.exchange(moves ? obtain_again(old, size, random() % 50 == 0)
                                    : obtain(size, Way(random() % WAYS))));
    }
}

int main(int argc, char **argv) {
    if (argc != 2) return 2;
    std::vector<std::thread> threads;
    threads.reserve(THREADS);
    for (uint32_t i = 0; i < THREADS; i++)
        threads.emplace_back(work, static_cast<uint32_t>(strtoul(argv[1], nullptr, 10)) + i);
    for (std::thread &thread : threads) thread.join();
    unsigned long leaks = 0, leaked = 0;
    for (Head *block : slots) {
        if (block) leaks++;
        if (block) leaked += block->size;
    }
    printf("{\"count\": %lu, \"bytes\": %lu, \"leaks\": %lu, \"leaked\": %lu}\n", count.load(),
           bytes.load(), leaks, leaked);
}
