// A walk of the thread's own stack that takes a few nanoseconds for each frame.
//
// Nearly every frame has a plain rule: it ends at a fixed distance from the stack pointer or the
// frame pointer. One table for the whole process has those by return address, in a word each. The
// walk only hashes the addresses that it meets, and a second table has the stack's string by that
// hash. So the cost does not depend on how many different stacks a program has.
#include "client/stacks/own_stack.h"

#include "base/hash.h"
#include "client/api.h"
#include "client/os.h"
#include "client/stacks/linux/loaded_code.h"
#include "client/stacks/linux/own_memory.h"
#include "client/stacks/linux/spare_stack.h"
#include "event/stack_strings.h"
#include "unwind/rule.h"

#ifdef JD_HAS_OWN_STACKS

// ---- Rules
//
//     63           32 31   28 27       23 22       15 14       0
//     | address >> 16 | flags | fp's place | ra's place | size     |
//
// All three count words. The frame ends `size` above its register, the return address lies its
// place below that end, and a saved frame pointer its place below the return address.

enum {
    SIZE_MASK = (1 << 15) - 1,
    RETURN_SHIFT = 15,
    RETURN_MASK = (1 << 8) - 1,
    SAVED_FP_SHIFT = 23,
    SAVED_FP_MASK = (1 << 5) - 1,
    RULE_BY_FP = 1 << 28,
    RULE_OUTERMOST = 1 << 29,
    RULE_UNUSUAL = 1 << 30, // only the whole unwinder can leave the frame
    PLAIN_RULES = 1 << 16
};
#define RULE_UNLOADABLE (UINT32_C(1) << 31) // another library may have come in the place of its own

static _Atomic uint64_t plain_rules[PLAIN_RULES];
static _Atomic uint64_t code_generation; // part of every key of a stack
static atomic_bool is_code_trusted;

void jd_trust_loaded_code(void) { is_code_trusted = true; }

void jd_forget_loaded_code(void) {
    for (size_t i = 0; i < PLAIN_RULES; i++)
        if (atomic_load_explicit(&plain_rules[i], memory_order_relaxed))
            atomic_store_explicit(&plain_rules[i], 0, memory_order_relaxed);
    code_generation += UINT64_C(0x9E3779B97F4A7C15);
}

// Returns false for an address in no module. `name` may be NULL.
static bool find_current_module(uint64_t address, loaded_module *module, uint32_t *name) {
    if (!jd_find_loaded_module(address, module)) return false;
    bool has_replaced = false;
    uint32_t found = jd_name_loaded_module(module, &has_replaced);
    if (name) *name = found;
    if (has_replaced) jd_forget_loaded_code();
    return true;
}

static uint32_t pack_rule(const unwind_rule *rule) {
    value_rule of_return = rule->values[UNWIND_RETURN], of_fp = rule->values[UNWIND_FP];
    if (of_return.kind == VALUE_UNDEFINED) return RULE_OUTERMOST;
    bool is_by_fp = rule->end_register == UNWIND_FP, saves_fp = of_fp.kind == VALUE_AT_OFFSET;
    if (rule->end_expression || (!is_by_fp && rule->end_register != UNWIND_SP) ||
        of_return.kind != VALUE_AT_OFFSET || (!saves_fp && of_fp.kind != VALUE_UNCHANGED) ||
        rule->values[UNWIND_SP].kind != VALUE_UNCHANGED)
        return RULE_UNUSUAL;
    uint32_t size = (uint32_t)rule->end_offset, to_return = -(uint32_t)of_return.number;
    uint32_t to_fp = saves_fp ? (uint32_t)of_return.number - (uint32_t)of_fp.number : 0;
    if ((size | to_return | to_fp) % 8 || size / 8 > SIZE_MASK || !to_return ||
        to_return / 8 > RETURN_MASK || to_fp / 8 > SAVED_FP_MASK || to_return + to_fp > size)
        return RULE_UNUSUAL;
    return size / 8 | to_return / 8 << RETURN_SHIFT | to_fp / 8 << SAVED_FP_SHIFT |
           (is_by_fp ? RULE_BY_FP : 0);
}

static NEVER_INLINE uint32_t decode_plain_rule(uint64_t pc) {
    loaded_module module;
    if (!find_current_module(pc - 1, &module, NULL)) return RULE_UNUSUAL;
    uint32_t flags = module.may_be_unloaded && !is_code_trusted ? RULE_UNLOADABLE : 0;
    uint64_t address = pc - 1 - module.headers.dlpi_addr;
    unwind_table table = {0};
    frame_entry entry;
    unwind_rule rule;
    // A return to the first byte of a function may be the start of a fiber.
    if (!jd_read_loaded_table(&module, &table) || !jd_unwind_find_entry(&table, address, &entry) ||
        address + 1 == entry.end || entry.is_signal_frame || entry.return_column != UNWIND_RETURN ||
        !jd_unwind_find_rule(&table, &entry, address, &rule))
        return flags | RULE_UNUSUAL;
    return flags | pack_rule(&rule);
}

static uint64_t rule_tag_of(uint64_t pc) { return pc / PLAIN_RULES; }

static uint64_t rule_at(uint64_t place) {
    return atomic_load_explicit(&plain_rules[place % PLAIN_RULES], memory_order_relaxed);
}

// An address has a second place, so that two busy ones get one each. There its tag is inverted,
// which tells it from the address whose first place that is.
static uint64_t second_place_of(uint64_t pc) { return pc ^ PLAIN_RULES / 2; }
static uint64_t second_tag_of(uint64_t pc) { return (uint32_t)~rule_tag_of(pc); }

static void keep_plain_rule(uint64_t pc, uint32_t rule) {
    if (!rule_tag_of(pc) || rule_tag_of(pc) > UINT32_MAX) return;
    uint64_t first = rule_at(pc);
    bool is_taken = first && first >> 32 != rule_tag_of(pc);
    uint64_t place = is_taken ? second_place_of(pc) : pc;
    uint64_t tag = is_taken ? second_tag_of(pc) : rule_tag_of(pc);
    atomic_store_explicit(&plain_rules[place % PLAIN_RULES], tag << 32 | rule,
                          memory_order_relaxed);
}

// Returns 0 if it has not been decoded.
static uint32_t find_kept_rule(uint64_t pc) {
    uint64_t entry = rule_at(pc);
    if (LIKELY(entry >> 32 == rule_tag_of(pc))) return (uint32_t)entry;
    entry = rule_at(second_place_of(pc));
    return entry >> 32 == second_tag_of(pc) ? (uint32_t)entry : 0;
}

// ---- The walk

enum { FORESEEN_STACKS = 1024, FORESEEN_DEPTH = 64 };

// The rules that the last walk from about the same place has met. They are only hints.
static _Atomic uint32_t foreseen_rules[FORESEEN_STACKS][FORESEEN_DEPTH];

typedef struct {
    uint64_t pc, sp, fp;
    uint64_t readable; // from `sp` up to here
    _Atomic uint32_t *foreseen;
    uint64_t checked_start, checked_end; // of a library that is known to be the same still

    uint64_t hash;
    uint32_t depth;
    bool is_whole;
    bool is_on_spare_stack, wants_spare_stack; // with the second it has stopped short
    uint64_t *returns;                         // room for so many addresses, innermost first
    uint32_t room;
} stack_walk;

static inline ALWAYS_INLINE uint64_t hash_with_frame(uint64_t hash, uint64_t pc) {
    hash = (hash ^ pc) * UINT64_C(0x9E3779B97F4A7C15);
    return hash << 27 | hash >> 37;
}

static void add_frame(stack_walk *walk, uint64_t pc) {
    walk->hash = hash_with_frame(walk->hash, pc);
    if (walk->depth < walk->room) walk->returns[walk->depth] = pc;
    walk->depth++;
}

static inline ALWAYS_INLINE MAY_READ_ANY_FRAME uint64_t stack_word(uint64_t address) {
    return *(const uint64_t *)address; // NOLINT(*-int-to-ptr)
}

// The instruction does nothing on a processor that signs no return addresses.
static inline ALWAYS_INLINE uint64_t without_signature(uint64_t pc) {
#ifdef __aarch64__
    __asm__("mov x30, %0; hint #7; mov %0, x30" : "+r"(pc) : : "x30");
#endif
    return pc;
}

static NEVER_INLINE bool is_library_unchanged(stack_walk *walk, uint64_t pc) {
    loaded_module module;
    if (!jd_find_loaded_module(pc - 1, &module) || !jd_is_module_named(&module)) return false;
    walk->checked_start = module.start;
    walk->checked_end = module.end;
    return true;
}

// Returns 0 if the rule has to be decoded.
static uint32_t find_current_rule(stack_walk *walk, uint64_t pc) {
    uint32_t rule = find_kept_rule(pc);
    bool needs_check =
        rule & RULE_UNLOADABLE && (pc <= walk->checked_start || pc > walk->checked_end);
    return needs_check && !is_library_unchanged(walk, pc) ? 0 : rule;
}

// Goes on to the next frame that has made a call. Past a signal's frame comes one that has not,
// which this adds itself. Returns false at the end of the stack.
static NEVER_INLINE bool leave_unusual_frame(stack_walk *walk) {
    unwind_cursor cursor = {.pc = walk->pc, .is_in_call = true};
    jd_set_register(&cursor, UNWIND_SP, walk->sp);
    jd_set_register(&cursor, UNWIND_FP, walk->fp);
    for (;;) {
        unwind_outcome outcome = jd_step_own_frame(&cursor);
        walk->is_whole = outcome == UNWIND_OUTERMOST;
        if (outcome != UNWIND_STEPPED || walk->depth >= OWN_STACK_DEPTH_LIMIT) return false;
        if (cursor.is_in_call) break;
        add_frame(walk, cursor.pc + 1);
    }
    walk->pc = cursor.pc;
    walk->sp = cursor.values[UNWIND_SP];
    walk->fp = cursor.values[UNWIND_FP];
    walk->readable = 0;
    return true;
}

// Where the frame has the return address and the caller's frame pointer, which are the same if it
// has left that alone. Returns false if the rule leads nowhere.
static inline ALWAYS_INLINE bool find_places(uint32_t rule, uint64_t fp, uint64_t *sp,
                                             uint64_t *of_return, uint64_t *of_fp) {
    uint64_t base = *sp;
    if (rule & RULE_BY_FP) {
        if (fp < base || fp % 8) return false;
        base = fp;
    }
    *sp = base + 8 * (uint64_t)(rule & SIZE_MASK);
    *of_return = *sp - 8 * (uint64_t)(UNWIND_IS_ARM64 ? rule >> RETURN_SHIFT & RETURN_MASK : 1);
    *of_fp = *of_return - 8 * (uint64_t)(rule >> SAVED_FP_SHIFT & SAVED_FP_MASK);
    return true;
}

// Adds the frame that the walk is at, and leaves it. Returns false if the walk stops there.
static NEVER_INLINE MAY_READ_ANY_FRAME bool take_any_frame(stack_walk *walk) {
    uint64_t pc = walk->pc, of_return, of_fp;
    walk->is_whole = !pc;
    if (pc < PLAIN_RULES || walk->depth >= OWN_STACK_DEPTH_LIMIT) return false;
    uint32_t rule = find_current_rule(walk, pc);
    walk->wants_spare_stack = !walk->is_on_spare_stack && (!rule || rule & RULE_UNUSUAL);
    if (walk->wants_spare_stack) return false;
    if (!rule) {
        rule = decode_plain_rule(pc);
        keep_plain_rule(pc, rule);
    }
    atomic_store_explicit(&walk->foreseen[walk->depth % FORESEEN_DEPTH], rule,
                          memory_order_relaxed);
    add_frame(walk, pc);
    walk->is_whole = rule & RULE_OUTERMOST;
    if (walk->is_whole) return false;
    if (rule & RULE_UNUSUAL) return leave_unusual_frame(walk);
    if (!find_places(rule, walk->fp, &walk->sp, &of_return, &of_fp)) return false;
    if (of_return >= walk->readable) {
        if (!jd_is_stack_readable(of_fp) || !jd_is_stack_readable(of_return)) return false;
        walk->readable = (of_return | (PROBED_PAGE_BYTES - 1)) + 1;
    }
    if (of_fp != of_return) walk->fp = stack_word(of_fp);
    walk->pc = without_signature(stack_word(of_return));
    return true;
}

// Takes frames for as long as they need nothing but their rule. To go by the foreseen rule, and
// only check it, lets the processor read the next frames while it still looks this one up.
static inline ALWAYS_INLINE MAY_READ_ANY_FRAME void take_plain_frames(stack_walk *walk) {
    uint64_t pc = walk->pc, sp = walk->sp, fp = walk->fp, hash = walk->hash;
    uint32_t depth = walk->depth;
    for (; depth < OWN_STACK_DEPTH_LIMIT; depth++) {
        _Atomic uint32_t *foreseen = &walk->foreseen[depth % FORESEEN_DEPTH];
        uint32_t rule = atomic_load_explicit(foreseen, memory_order_relaxed);
        uint64_t entry = rule_at(pc), expected = rule_tag_of(pc) << 32 | rule;
        __asm__("" : "+r"(rule)); // or the compiler would see that both are the same
        if (UNLIKELY(entry != expected)) {
            if (entry >> 32 != rule_tag_of(pc)) break;
            rule = (uint32_t)entry;
            atomic_store_explicit(foreseen, rule, memory_order_relaxed);
        }
        uint64_t end = sp, of_return, of_fp;
        if (UNLIKELY(rule - 1 >= RULE_OUTERMOST - 1) ||
            !find_places(rule, fp, &end, &of_return, &of_fp) ||
            UNLIKELY(of_return >= walk->readable))
            break;
        hash = hash_with_frame(hash, pc);
        sp = end;
        if (of_fp != of_return) fp = stack_word(of_fp);
        pc = without_signature(stack_word(of_return));
        __asm__(""
                : "+r"(pc), "+r"(sp), "+r"(fp), "+r"(hash)); // keeps them out of vector registers
    }
    walk->pc = pc;
    walk->sp = sp;
    walk->fp = fp;
    walk->hash = hash;
    walk->depth = depth;
}

// Two stacks that end at the same place mostly have the same frames.
static inline ALWAYS_INLINE void start_walk(stack_walk *walk, uint64_t pc, uint64_t sp,
                                            uint64_t fp) {
    walk->pc = pc;
    walk->sp = sp;
    walk->fp = fp;
    walk->readable = (sp | (PROBED_PAGE_BYTES - 1)) + 1;
    walk->foreseen = foreseen_rules[(sp * UINT64_C(0x9E3779B97F4A7C15) >> 48) % FORESEEN_STACKS];
}

// ---- Strings by hash
//
// A place has 40 bits of the key above a string's id, which is a multiple of 4 below 2^26. With the
// bits that choose the place, two keys are taken for one once in 2^58.

enum { STRING_PLACES = 1 << 19, STRING_ID_BITS = 24 };

static _Atomic uint64_t strings_by_key[STRING_PLACES];
static atomic_bool has_no_room_for_frames;

static inline ALWAYS_INLINE uint32_t string_of_key(uint64_t key) {
    for (uint64_t way = 0; way < 2; way++) {
        uint64_t entry = atomic_load_explicit(&strings_by_key[(key ^ way) % STRING_PLACES],
                                              memory_order_acquire);
        if (LIKELY(!((entry ^ key) >> STRING_ID_BITS)))
            return (uint32_t)(entry % (1 << STRING_ID_BITS)) * 4;
    }
    return 0;
}

static void keep_string(uint64_t key, uint32_t id) {
    _Atomic uint64_t *place = &strings_by_key[key % STRING_PLACES];
    uint64_t older = atomic_exchange(place, key >> STRING_ID_BITS << STRING_ID_BITS | id / 4);
    if (older) strings_by_key[(key ^ 1) % STRING_PLACES] = older;
}

// Returns 0 if there is no room for it.
static uint32_t intern_frame(uint32_t caller, uint64_t pc) {
    uint64_t key = jd_hash_word(jd_hash_word(pc + code_generation) + caller);
    uint32_t id = string_of_key(key), name = 0;
    if (id || has_no_room_for_frames) return id;
    loaded_module module;
    uint64_t bias = find_current_module(pc - 1, &module, &name) ? module.headers.dlpi_addr : 0;
    char text[3 * 17];
    char *end = jd_put_stack_number(jd_put_stack_number(text, caller), name);
    jd_put_stack_number(end, pc - 1 - bias)[-1] = 0;
    id = jd_host()->string(text);
    if (id > STACK_STRING_BYTES_LIMIT) has_no_room_for_frames = true;
    if (id) keep_string(key, id);
    return id;
}

// A stack with a frame that finds no room ends at the caller of that.
static uint32_t intern_walk(const stack_walk *walk) {
    bool is_whole = walk->is_whole && walk->depth <= walk->room;
    uint32_t outermost = is_whole ? 0 : jd_host()->string(UNKNOWN_CALLERS_STRING);
    uint32_t stack = outermost;
    for (uint32_t i = LESSER(walk->depth, walk->room); i-- > 1;) {
        uint32_t inner = intern_frame(stack, walk->returns[i]);
        if (!inner) break;
        stack = inner;
    }
    return stack == outermost ? 0 : stack;
}

// What is left to do for a stack that has a new or unusual frame, or no string yet.
typedef struct {
    uint64_t pc, sp, fp; // where it starts
    stack_walk walk;
    uint32_t stack;
} stack_request;

static NEVER_INLINE uint32_t intern_new_stack(const stack_request *request) {
    enum { USUAL_DEPTH = 256 };
    uint64_t usual[USUAL_DEPTH];
    uint32_t depth = request->walk.depth;
    os_errors errors = jd_os_save_errors();
    uint64_t *deep = depth > USUAL_DEPTH ? jd_os_map(depth * sizeof *deep) : NULL;
    stack_walk walk = {.is_on_spare_stack = true,
                       .returns = deep ? deep : usual,
                       .room = deep ? depth : USUAL_DEPTH};
    start_walk(&walk, request->pc, request->sp, request->fp);
    while (take_any_frame(&walk)) continue;
    uint32_t stack = intern_walk(&walk);
    if (deep) jd_os_unmap(deep, depth * sizeof *deep);
    jd_os_restore_errors(errors);
    return stack;
}

static inline ALWAYS_INLINE MAY_READ_ANY_FRAME void take_all_frames(stack_walk *walk) {
    do take_plain_frames(walk);
    while (take_any_frame(walk));
}

static inline ALWAYS_INLINE uint64_t key_of_walk(const stack_walk *walk) {
    return jd_hash_word(walk->hash + atomic_load_explicit(&code_generation, memory_order_relaxed));
}

static MAY_READ_ANY_FRAME void finish_request(void *unfinished) {
    stack_request *request = unfinished;
    request->walk.is_on_spare_stack = true;
    if (request->walk.wants_spare_stack) take_all_frames(&request->walk);
    uint64_t key = key_of_walk(&request->walk);
    if ((request->stack = string_of_key(key))) return;
    request->stack = intern_new_stack(request);
    if (request->stack) keep_string(key, request->stack);
}

MAY_READ_ANY_FRAME uint32_t jd_stack_above(uint64_t pc, uint64_t sp, uint64_t fp) {
    stack_walk walk = {0};
    start_walk(&walk, pc, sp, fp);
    take_all_frames(&walk);
    uint32_t stack = walk.wants_spare_stack ? 0 : string_of_key(key_of_walk(&walk));
    if (LIKELY(stack)) return stack;
    stack_request request = {pc, sp, fp, walk, 0};
    jd_call_on_spare_stack(finish_request, &request);
    return request.stack;
}

#endif
