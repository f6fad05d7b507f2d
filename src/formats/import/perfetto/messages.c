// Unpacks messages, in memory that is bounded for each packet.
#include <inttypes.h>
#include <stdalign.h>

#include "formats/import/perfetto/reader.h"

enum { ARENA_BLOCK = 64 << 10, ARENA_LIMIT = 192 << 20 };

static void *arena_allocate(void *context, size_t size) {
    message_arena *arena = context;
    size = (size / alignof(max_align_t) + 1) * alignof(max_align_t);
    if ((arena->total += size) > ARENA_LIMIT) return NULL;
    if (arena->used + size > arena->block_size) {
        arena->block_size = GREATER(size, ARENA_BLOCK);
        arena->used = 0;
        ARRAY_PUSH(arena->blocks, jd_alloc_uncleared(arena->block_size));
    }
    arena->used += size;
    return ARRAY_LAST(arena->blocks) + arena->used - size;
}

static void arena_keep(void *context, void *memory) {
    (void)context;
    (void)memory;
}

void arena_start(message_arena *arena) {
    *arena = (message_arena){.allocator = {arena_allocate, arena_keep, arena}};
}

void arena_clear(message_arena *arena, size_t kept) {
    while (arena->blocks.count > kept) free(arena->blocks.items[--arena->blocks.count]);
    arena->block_size = arena->blocks.count * ARENA_BLOCK;
    arena->used = arena->total = 0;
}

void *unpack_message(perfetto_reader *self, const ProtobufCMessageDescriptor *type,
                     ProtobufCBinaryData bytes) {
    void *message = protobuf_c_message_unpack(type, &self->arena->allocator, bytes.len, bytes.data);
    if (self->arena->total > ARENA_LIMIT)
        draft_refuse(self->into, "has a packet at byte %" PRIu64 " that unpacks to more than %d MB",
                     bytes_offset(self->input), ARENA_LIMIT >> 20);
    else if (!message) draft_repair(self->into, REPAIR_DAMAGE);
    return message;
}

bool account_expansion(perfetto_reader *self, size_t size) {
    return draft_allows_expansion(self->into, self->expanded += size);
}
