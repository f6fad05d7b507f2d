#include "hooks/opengl/calls.h"

#include "hooks/opengl/contexts.h"
#include "hooks/opengl/surfaces.h"
#include "hooks/opengl/zones.h"

// ---- Calls that are zones

static uint64_t call_in_zone(hooked_call *call, bool may_wait_for_gpu) {
    if (!deserves_zone(call)) return call->pass_on(call);
    judder_zone zone = begin_call_zone(call);
    uint64_t result = may_wait_for_gpu ? timer_wait(current_timer(), call) : call->pass_on(call);
    judder_close_(&zone);
    return result;
}

// The hooks' own calls are in the zone too, since a driver may do the frame's work in them.
static uint64_t swap(hooked_call *call) {
    judder_zone zone = begin_call_zone(call);
    int64_t began = judder_now_ns();
    window_id window = window_of_surface(argument_of(call, 'W'));
    gl_screenshots *screenshots = current_screenshots();
    screenshots_before_swap(screenshots, call, window, zone);
    uint64_t result = timer_swap(current_timer(), call, began);
    screenshots_after_swap(screenshots);
    judder_close_(&zone);
    if (!has_presented(call, result)) return result;
    note_context_window(window);
    marks_frame(window);
    return result;
}

// ---- Calls that are watched

static void before_call(const hooked_call *call) {
    const uint64_t *arguments = call->arguments;
    switch (call->function->role) {
    case ROLE_MAKE_CURRENT: // it may be the last chance
        if (!argument_of(call, 'C')) timer_collect(current_timer());
        break;
    case ROLE_DESTROY_WINDOW: forget_surface(argument_of(call, 'W')); break;
    case ROLE_DESTROY_CONTEXT: forget_context(argument_of(call, 'C')); break;
    case ROLE_TERMINATE:
        forget_contexts_of(argument_of(call, 'D'));
        forget_surfaces_of(argument_of(call, 'D'));
        break;
    case ROLE_PUSH_GROUP:
        timer_push_group(current_timer(), pointer_in(arguments[3]), (int)arguments[2]);
        break;
    case ROLE_POP_GROUP: timer_pop_group(current_timer()); break;
    case ROLE_BEGIN_LIST: timer_note_list(current_timer(), true); break;
    case ROLE_DELETE_QUERIES:
        timer_note_deleted_queries(current_timer(), (int)arguments[0], pointer_in(arguments[1]));
        break;
    default: break;
    }
}

static void after_call(const hooked_call *call, uint64_t result) {
    const uint64_t *arguments = call->arguments;
    switch (call->function->role) {
    case ROLE_GET_DISPLAY:
        if (result) note_display(result, (uint32_t)arguments[0]);
        break;
    case ROLE_CREATE_WINDOW:
        if (result) note_surface(argument_of(call, 'D'), result, argument_of(call, 'N'));
        break;
    case ROLE_CREATE_PLATFORM_WINDOW: {
        uint64_t display = argument_of(call, 'D');
        const void *native = pointer_in(argument_of(call, 'N'));
        if (result) note_surface(display, result, platform_window(display, native));
        break;
    }
    case ROLE_CREATE_CONTEXT: // closing a connection destroys contexts unseen
        forget_context(result);
        break;
    case ROLE_MAKE_CURRENT:
        if ((uint32_t)result) note_current_context(call);
        break;
    case ROLE_END_LIST: timer_note_list(current_timer(), false); break;
    case ROLE_GET_STATE:
        timer_share_state(current_timer(), (uint32_t)arguments[0], pointer_in(arguments[1]));
        break;
    default: break;
    }
}

static uint64_t watch_call(hooked_call *call) {
    before_call(call);
    uint64_t result = call->pass_on(call);
    after_call(call, result);
    return result;
}

static uint64_t generate_queries(hooked_call *call) {
    const uint64_t *arguments = call->arguments;
    if (timer_generate_queries(current_timer(), (int)arguments[0], pointer_in(arguments[1])))
        return 0;
    return call->pass_on(call);
}

static uint64_t make_call(hooked_call *call) {
    switch (call->function->role) {
    case ROLE_COMPILE:
    case ROLE_STATUS:
    case ROLE_UPLOAD:
    case ROLE_ALLOCATE:
    case ROLE_WAIT_FOR_DISPLAY: return call_in_zone(call, false);
    case ROLE_MAP:
    case ROLE_WAIT:
    case ROLE_FINISH: return call_in_zone(call, true);
    case ROLE_SWAP: return swap(call);
    case ROLE_GENERATE_QUERIES: return generate_queries(call);
    default: return watch_call(call);
    }
}

uint64_t call_opengl(hooked_call *call) {
    if (!marks_enter()) return call->pass_on(call);
    uint64_t result = make_call(call);
    marks_leave();
    return result;
}
