#include "hooks/imports/linux/frame_function.h"

#include <errno.h>

#include "base/macros.h"
#include "hooks/imports/linux/frame_stand_ins.h"
#include "hooks/imports/linux/slots.h"
#include "hooks/linux/area.h"
#include "hooks/linux/machine.h"
#include "hooks/linux/marking.h"
#include "hooks/linux/modules.h"

// This library starts too early to load the other. So the first stand-in is for the executable's
// call that leads to main(): the function's own first call might be in a signal handler.
static const char program_entry[] = "__libc_start_main";
enum { ENTRY_PLACE = 0 };

// These wait for work, which is no part of a frame. None takes more than six words.
// clang-format off
static const char *const idle_functions[] = {
    "epoll_wait", "epoll_pwait", "epoll_pwait2", "poll", "__poll_chk", "ppoll", "__ppoll_chk",
    "select", "pselect", "accept", "accept4", "recv", "__recv_chk", "recvfrom", "__recvfrom_chk",
    "recvmsg", "recvmmsg", "mq_receive", "mq_timedreceive", "msgrcv", "pause", "sigsuspend",
    "sigwait", "sigwaitinfo", "sigtimedwait", "pthread_cond_wait", "pthread_cond_timedwait",
    "pthread_cond_clockwait", "sem_wait", "sem_timedwait", "sem_clockwait",
    "io_uring_submit_and_wait", "io_uring_submit_and_wait_timeout", "io_uring_wait_cqes",
    "io_uring_wait_cqe_timeout", "__io_uring_get_cqe", "XNextEvent", "xcb_wait_for_event",
    "SDL_WaitEvent", "SDL_WaitEventTimeout", "g_poll", "zmq_poll"};
// clang-format on

static char function_name[FRAME_FUNCTION_SIZE];
static bool is_idle_function;
static const hooked_function *as_hooked;
static _Atomic uint32_t told; // frame_function_flags

static uintptr_t callees[FRAME_STAND_INS];
static const uintptr_t *lazy_slots[FRAME_STAND_INS]; // NULL for a callee that was known
static _Atomic size_t places_taken = ENTRY_PLACE + 1;

void frame_function_start(const char *name) {
    if (!*name || !may_be_marked()) return;
    for (size_t i = 0; name[i] && i < sizeof function_name - 1; i++) function_name[i] = name[i];
    for (size_t i = 0; i < COUNT_OF(idle_functions); i++)
        if (is_same_text(function_name, idle_functions[i])) is_idle_function = true;
    as_hooked = find_hooked_function(function_name);
    marking.frame_function = function_name;
    prepare_frame_stand_ins();
}

static void tell(frame_function_flag flag) {
    if (told & flag) return;
    told |= flag;
    tell_of_frame_function(flag);
}

// ---- Calls

// Marking may call the function too, by way of the C library.
static void mark_frame(frame_mark kind) {
    static PER_THREAD bool is_marking;
    if (is_marking || marking.forbids_client || is_unknown_child()) return;
    is_marking = true;
    const marks_services *marks = marking.started || may_ask_loader() ? start_marks() : NULL;
    tell(FRAME_FUNCTION_CALLED);
    if (marks) marks->mark_thread_frame(function_name, kind);
    is_marking = false;
}

stand_in_order on_frame_stand_in_called(size_t place) {
    bool is_idle = is_idle_function && place != ENTRY_PLACE;
    if (place != ENTRY_PLACE) mark_frame(is_idle ? FRAME_IDLES : FRAME_GOES_ON);
    else if (told) start_marks();
    return (stand_in_order){callees[place], .awaits_return = is_idle};
}

void on_frame_function_returned(void) {
    int saved = errno;
    mark_frame(FRAME_RESUMES);
    errno = saved;
}

void note_hooked_call(const hooked_function *function) {
    if (function == as_hooked) mark_frame(FRAME_GOES_ON);
}

// ---- Handing stand-ins out

// Returns FRAME_STAND_INS if they have run out.
static size_t place_for(uintptr_t callee, const uintptr_t *lazy_slot) {
    size_t taken = places_taken;
    size_t place = ENTRY_PLACE + 1;
    for (; place < LESSER(taken, FRAME_STAND_INS); place++)
        if (lazy_slots[place] == lazy_slot && (lazy_slot || callees[place] == callee)) break;
    if (place >= taken) place = places_taken++;
    if (place >= FRAME_STAND_INS) return FRAME_STAND_INS;
    lazy_slots[place] = lazy_slot;
    callees[place] = callee;
    tell(FRAME_FUNCTION_IMPORTED);
    return place;
}

// Such a function's address may be that of a stub, which jumps through a slot that is hooked too.
static bool is_in_executable(uintptr_t code) { return place_of(code).number == 1; }

bool is_frame_function(const char *name) {
    return marking.frame_function && !as_hooked && is_same_text(name, function_name);
}

uintptr_t frame_stand_in_for(uintptr_t callee) {
    if (is_frame_stand_in(callee) || is_in_executable(callee)) return callee;
    size_t place = place_for(callee, NULL);
    return place < FRAME_STAND_INS ? frame_stand_in_at(place) : callee;
}

// ---- Imports

bool is_frame_import(const char *name) {
    return is_frame_function(name) || is_same_text(name, program_entry);
}

// The loader fills a slot in at its first call, which would put the function over the stand-in.
// Only the loader knows which definition the module gets, so it is told to store that elsewhere.
static bool divert_binding(const struct dl_phdr_info *module, const ElfW(Rela) * relocation,
                           const uintptr_t *target) {
    ElfW(Addr) *offset = (ElfW(Addr) *)&relocation->r_offset;
    const ElfW(Phdr) *part = part_with(module, PT_LOAD, (uintptr_t)offset);
    if (!part) return false;
    size_t page_size = getauxval(AT_PAGESZ);
    uintptr_t page = (uintptr_t)offset - (uintptr_t)offset % page_size;
    int access = PROT_READ;
    if (part->p_flags & PF_X) access |= PROT_EXEC;
    if (part->p_flags & PF_W && !is_relro_page(module, page, page_size)) access |= PROT_WRITE;
    if (KERNEL(mprotect, page, page_size, access | PROT_WRITE) != 0) return false;
    *offset = (uintptr_t)target - module->dlpi_addr;
    KERNEL(mprotect, page, page_size, access);
    return true;
}

// Those of the hooks are the profiler's calls, and not the program's.
static bool is_of_hooks(const struct dl_phdr_info *module) {
    const char *name = module->dlpi_name;
    for (const char *at = name; *at; at++)
        if (*at == '/') name = at + 1;
    return is_same_text(name, HOOKS_LIBRARY) || is_same_text(name, MARKS_LIBRARY);
}

void hook_frame_import(const struct dl_phdr_info *module, const ElfW(Rela) * relocation,
                       const ElfW(Sym) * symbol, const char *name) {
    uintptr_t *slot = address_in(module, relocation->r_offset);
    if (is_of_hooks(module) || !is_writable_part(module, slot) || is_frame_stand_in(*slot)) return;
    if (ELF64_ST_TYPE(symbol->st_info) == STT_OBJECT || has_own_convention(symbol)) return;
    bool is_call = ELF64_R_TYPE(relocation->r_info) == CALL_SLOT;
    if (!is_code(*slot) || (!is_call && is_in_executable(*slot))) return;

    bool is_defined_here =
        symbol->st_shndx != SHN_UNDEF && *slot == module->dlpi_addr + symbol->st_value;
    bool is_lazy = is_call && part_with(module, PT_LOAD, *slot) && !is_defined_here;
    size_t place = ENTRY_PLACE;
    if (is_frame_function(name)) place = place_for(*slot, is_lazy ? slot : NULL);
    else if (*module->dlpi_name) return;
    else callees[place] = *slot;
    if (place == FRAME_STAND_INS) return;
    if (!is_lazy || divert_binding(module, relocation, &callees[place]))
        write_slot(module, slot, frame_stand_in_at(place));
}
