#include "features/sampling/words.h"

enum {
    MANY_PAGE_FAULTS = 500,
    PAGE_FAULT_NS = 1000 // about what one costs
};

// The arguments of a template can fill lines. The brackets of an operator are none of those.
static void put_function(jd_buffer *text, const char *name) {
    enum { LONGEST_WHOLE_NAME = 60 };
    bool is_long = strlen(name) > LONGEST_WHOLE_NAME;
    for (int depth = 0; is_long && *name && (depth || strncmp(name, "operator", 8) != 0); name++) {
        if (!depth) jd_put_format(text, *name == '<' ? "%c...>" : "%c", *name);
        if (*name == '<') depth++;
        if (*name == '>' && depth) depth--;
    }
    jd_put_format(text, "%s", name);
}

void put_code(jd_buffer *text, const catalog *all, code_place code) {
    const char *file = catalog_string(all, code.file), *slash = strrchr(file, '/');
    put_function(text, catalog_string(all, code.function));
    if (code.line) jd_put_format(text, " (%s:%u)", slash ? slash + 1 : file, code.line);
}

code_place code_of_site(const catalog *all, uint32_t id) {
    const catalog_site *site = catalog_get_site(all, id);
    return (code_place){site->name, site->file, site->line};
}

code_place code_of_stack(const catalog *all, uint32_t stack) {
    const catalog_location *at = catalog_stack_location(all, stack);
    return (code_place){catalog_get_site(all, at->site)->name, at->file, at->line};
}

static const char *verb_of_call(const char *call) {
    static const char *const verbs[][2] = {
        {"read", "to read"},        {"recv", "to read from"},  {"getdents", "to list"},
        {"write", "to write"},      {"send", "to write to"},   {"sync", "to flush"},
        {"open", "to open"},        {"connect", "to connect"}, {"accept", "for a connection to"},
        {"flock", "to lock"},       {"stat", "to look up"},    {"unlink", "to remove"},
        {"ioctl", "for the device"}};
    for (size_t i = 0; i < COUNT_OF(verbs); i++)
        if (strstr(call, verbs[i][0])) return verbs[i][1];
    return "for";
}

void put_awaited(jd_buffer *text, const catalog *all, const thread_wait *wait) {
    static const char *const things[WAIT_KINDS] = {
        [WAIT_LOCK] = " for a lock",
        [WAIT_CONDITION] = " on a condition",
        [WAIT_JOIN] = " for another process",
        [WAIT_SLEEP] = " in a sleep",
        [WAIT_POLL] = " in a poll",
        [WAIT_PAGE_FAULT] = " in page faults",
        [WAIT_STOPPED] = " while a signal or a debugger had it stopped"};
    const char *call = catalog_string(all, wait->call), *object = catalog_string(all, wait->object);
    const char *thing = wait->kind < WAIT_KINDS ? things[wait->kind] : NULL;
    if (wait->kind == WAIT_JOIN && wait->ended_by) thing = " for a thread to end";
    if (thing) jd_put_format(text, "%s%s%s", thing, *object ? " of " : "", object);
    else if (*object) jd_put_format(text, " %s %s", verb_of_call(call), object);
    else if (*call) jd_put_format(text, " in the system call %s", call);
}

static int64_t roughly(int64_t count) {
    int64_t unit = 1;
    while (count / unit >= 100) unit *= 10;
    return (count + unit / 2) / unit * unit;
}

// An address says less than the library that it lies in.
static const char *name_of_callee(const catalog *all, uint32_t site) {
    return catalog_get_site(all, site)->function ? catalog_site_name(all, site)
                                                 : catalog_site_system(all, site);
}

void put_destination(jd_buffer *text, const catalog *all, const stack_excess *work) {
    bool is_in_kernel = work->in_kernel > work->excess / 2;
    bool is_in_callee = work->in_callee > work->excess / 2;
    if (is_in_kernel || is_in_callee) jd_put_format(text, " Most of it was");
    if (is_in_kernel)
        jd_put_format(text, is_in_callee ? " in the kernel, under" : " in the kernel");
    else if (is_in_callee) jd_put_format(text, " in");
    if (is_in_callee) {
        jd_put_format(text, " ");
        put_function(text, name_of_callee(all, catalog_stack_location(all, work->callee)->site));
    }
    if (is_in_kernel || is_in_callee) jd_put_format(text, ".");
    // The sample of a timer does not show that its thread was in a page fault.
    int64_t in_faults =
        GREATER(work->in_kernel, LESSER(work->page_faults, INT32_MAX) * PAGE_FAULT_NS);
    if (work->page_faults >= MANY_PAGE_FAULTS && matters(in_faults, work->excess))
        jd_put_format(text, " It had about %s page faults.", COUNT(roughly(work->page_faults)));
}

const char *purpose_of_call(const char *name) {
    static const char *const purposes[][2] = {
        {"PipelineCache", "loaded a cache of pipelines"},
        {"Pipelines", "compiled a pipeline"},
        {"Shader", "compiled a shader"},
        {"Program", "linked a shader program"},
        {"DestroySwapchain", "destroyed a swapchain"},
        {"Swapchain", "made a swapchain"},
        {"SwapBuffers", "presented a frame"},
        {"PostSubBuffer", "presented a frame"},
        {"glXWaitVideo", "waited for the display"},
        {"glXWaitFor", "waited for the display"},
        {"WaitForPresent", "waited for the display"},
        {"Present", "presented a frame"},
        {"Acquire", "waited for the display"},
        {"Wait", "waited for the GPU"},
        {"Finish", "waited for the GPU"},
        {"Query", "waited for the GPU"},
        {"Submit", "gave work to the GPU"},
        {"Map", "mapped memory of the GPU"},
        {"glRead", "read back from the GPU"},
        {"glGet", "read back from the GPU"},
        {"Storage", "allocated memory on the GPU"},
        {"Allocate", "allocated memory on the GPU"},
        {"Mipmap", "made mipmaps"},
        {"Image", "uploaded a texture"},
        {"Data", "uploaded a buffer"},
        {"dlopen", "loaded a library"},
        {"open", "opened a file"},
        {"read", "read a file"},
        {"write", "wrote a file"},
        {"sync", "flushed a file"},
        {"flush", "wrote a file"},
        {"fclose", "wrote a file"},
        {"get", "read a file"},
        {"stat", "looked a file up"},
        {"access", "looked a file up"},
        {"mkdir", "made a directory"},
        {"truncate", "resized a file"},
        {"unlink", "removed a file"},
        {"rename", "renamed a file"},
    };
    for (size_t i = 0; i < COUNT_OF(purposes); i++)
        if (strstr(name, purposes[i][0])) return purposes[i][1];
    return "spent the time";
}
