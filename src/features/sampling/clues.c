// What `explain` says of the code that ran and waited during a cause.
#include "features/sampling/own_code.h"
#include "features/sampling/stack_excess.h"
#include "store/events/cursor.h"

enum {
    USUAL_FRAMES = 8,
    MANY_PAGE_FAULTS = 500,
    SURE_EXCESS_NS = 3000000 // more than a few stray samples
};

static const clue_kind script_clue = {"script", .is_estimate = true, .parts_groups = true};
static const clue_kind native_clue = {"native", .is_estimate = true};

// ---- Words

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

static void put_code(jd_buffer *text, const catalog *all, code_place code) {
    const char *file = catalog_string(all, code.file), *slash = strrchr(file, '/');
    put_function(text, catalog_string(all, code.function));
    if (code.line) jd_put_format(text, " (%s:%u)", slash ? slash + 1 : file, code.line);
}

static code_place code_of_site(const catalog *all, uint32_t id) {
    const catalog_site *site = catalog_get_site(all, id);
    return (code_place){site->name, site->file, site->line};
}

static code_place code_of_stack(const catalog *all, uint32_t stack) {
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

// What follows "waited".
static void put_awaited(jd_buffer *text, const catalog *all, const thread_wait *wait) {
    static const char *const things[WAIT_KINDS] = {
        [WAIT_LOCK] = " for a lock",          [WAIT_CONDITION] = " on a condition",
        [WAIT_JOIN] = " for another process", [WAIT_SLEEP] = " in a sleep",
        [WAIT_POLL] = " in a poll",           [WAIT_PAGE_FAULT] = " in page faults"};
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

// Where the time of own code went, if not to its own instructions.
static void put_destination(jd_buffer *text, const catalog *all, const stack_excess *work) {
    bool is_in_kernel = work->in_kernel > work->excess / 2;
    bool is_in_callee = work->in_callee > work->excess / 2;
    if (is_in_kernel || is_in_callee) jd_put_format(text, " Most of it was");
    if (is_in_kernel)
        jd_put_format(text, is_in_callee ? " in the kernel, under" : " in the kernel");
    else if (is_in_callee) jd_put_format(text, " in");
    if (is_in_callee) {
        jd_put_format(text, " ");
        put_function(text, catalog_site_name(all, catalog_stack_location(all, work->callee)->site));
    }
    if (is_in_kernel || is_in_callee) jd_put_format(text, ".");
    if (work->page_faults >= MANY_PAGE_FAULTS && matters(work->in_kernel, work->excess))
        jd_put_format(text, " It had about %s page faults.", COUNT(roughly(work->page_faults)));
}

// ---- Other threads

// Adds such as " while it ran parse (level.c:40)", if the trace knows.
static void put_doings(inquiry *self, jd_buffer *text, uint32_t thread, const stretch_array *during,
                       const char *lead) {
    const catalog *all = self->catalog;
    stack_excess work = find_stack_excess(self, thread, OF_WORK, during, NULL, 0);
    stack_excess waits = find_stack_excess(self, thread, OF_WAITS, during, NULL, 0);
    const stack_excess *most = work.excess >= waits.excess ? &work : &waits;
    if (!matters(most->excess, overlap_with(during, ALL_TIME))) return;
    jd_put_format(text, most == &work ? "%s ran " : "%s waited", lead);
    if (most == &waits) {
        put_awaited(text, all, &waits.wait);
        jd_put_format(text, ", in ");
    }
    put_code(text, all, code_of_stack(all, most->stack));
}

static void put_other_party(inquiry *self, jd_buffer *text, const thread_wait *wait) {
    time_range frame = self->around.frame.time;
    stretch during = {.time = {GREATER(wait->start, frame.from), LESSER(wait->end, frame.to)}};
    jd_put_format(text, " ");
    size_t start = text->count;
    put_track_name(text, self->catalog, wait->ended_by);
    if (strncmp(text_of(text) + start, "the ", strlen("the ")) == 0) text->items[start] = 'T';
    jd_put_format(text, wait->kind == WAIT_LOCK   ? " held it"
                        : wait->kind == WAIT_JOIN ? " ended"
                                                  : " woke it");
    put_doings(self, text, wait->ended_by, &(stretch_array){&during, 1, 1},
               wait->kind == WAIT_LOCK ? " while it" : " after it");
    jd_put_format(text, ".");
}

static void tell_of_preemption(inquiry *self, cause *found, const path_times *times) {
    clue *told = find_clue(&found->clues, &preempted_clue);
    int64_t time;
    thread_wait wait =
        told ? find_preemption(self, found->thread, &times->here, &time) : (thread_wait){0};
    if (!told || !matters(time, told->excess)) return;
    jd_put_format(&told->text, " For %s, its processor went to ", DURATION(time));
    told->track = wait.ended_by;
    if (wait.ended_by) {
        put_track_name(&told->text, self->catalog, wait.ended_by);
        put_doings(self, &told->text, wait.ended_by, &times->here, ", which");
    } else {
        jd_put_format(&told->text, "the program %s", catalog_string(self->catalog, wait.object));
    }
    jd_put_format(&told->text, ".");
}

// ---- Stacks

// It takes the place of what the thread's states alone have said.
static void tell_of_wait(inquiry *self, cause *found, const stack_excess *waits) {
    const catalog *all = self->catalog;
    if (!matters(waits->excess, found->excess)) return;
    clue *told = find_clue(&found->clues, &sleeping_clue);
    if (!told) told = add_clue(&found->clues, &sleeping_clue, 0);
    told->excess = LESSER(waits->excess, found->excess);
    told->code = code_of_stack(all, waits->stack);
    told->name = told->code.function;
    told->track = waits->wait.ended_by;
    told->text.count = 0;
    put_code(&told->text, all, told->code);
    jd_put_format(&told->text, " waited %s", DURATION(waits->excess));
    put_awaited(&told->text, all, &waits->wait);
    jd_put_format(&told->text, ".");
    if (told->track) put_other_party(self, &told->text, &waits->wait);
}

static void tell_of_work(inquiry *self, cause *found, const stack_excess *work) {
    const catalog *all = self->catalog;
    clue *told = account_for(found, &native_clue, work->excess);
    if (!told) return;
    told->code = code_of_stack(all, work->stack);
    told->name = told->code.function;
    jd_put_format(&told->text, " was sampled in ");
    put_code(&told->text, all, told->code);
    uint32_t caller = own_part_of_stack(all, catalog_get_stack(all, work->stack)->caller);
    if (caller) {
        jd_put_format(&told->text, ", called from ");
        put_code(&told->text, all, code_of_stack(all, caller));
    }
    jd_put_format(&told->text, ".");
    put_destination(&told->text, all, work);
}

// ---- Flame charts

// For a script, and for a trace that has no more of its native samples than their zones.
static bool find_charted(inquiry *self, cause *found, const path_times *times, track_kind kind) {
    const catalog *all = self->catalog;
    activity stacks = weigh_activity(self, found->thread, kind, times);
    int64_t weight;
    uint32_t path = heaviest_subtree(&stacks.paths, &stacks.excess, &weight);
    clue *told =
        path ? account_for(found, kind == TRACK_SCRIPT ? &script_clue : &native_clue, weight)
             : NULL;
    if (told) {
        const path_node *nodes = stacks.paths.nodes;
        found->code = told->code = code_of_site(all, nodes[path].site);
        told->name = told->code.function;
        jd_put_format(&told->text, " was sampled in %s",
                      kind == TRACK_SCRIPT ? "the script function " : "");
        put_code(&told->text, all, told->code);
        // From inside a library, the caller worth naming is the first that has its source.
        uint32_t caller = nodes[path].parent, known = caller;
        while (known && !catalog_get_site(all, nodes[known].site)->line)
            known = nodes[known].parent;
        if (caller) {
            jd_put_format(&told->text, known && known != caller ? ", under " : ", called from ");
            put_code(&told->text, all, code_of_site(all, nodes[known ? known : caller].site));
        }
        jd_put_format(&told->text, ".");
    }
    activity_free(&stacks);
    return told != NULL;
}

// ---- All of them

// Time that is next to nothing in a usual frame need not be set against one.
static size_t list_usual_stretches(inquiry *self, const cause *found, stretch_array *usual) {
    const neighbourhood *around = &self->around;
    if (found->usage.typical_self < found->excess / 50) return 0;
    size_t count = LESSER(around->count, USUAL_FRAMES);
    for (size_t i = 0; i < count; i++)
        usual[i] = stretches_of_cause(self, found, around->neighbours[i * around->count / count]);
    return count;
}

static void find_code(inquiry *self, cause *found, const path_times *times, bool is_explained) {
    const trace *file = self->asking->file;
    if (!trace_event_count(file, &stack_sample_events) && !trace_event_count(file, &wait_events)) {
        if (!is_explained && !find_charted(self, found, times, TRACK_SCRIPT))
            find_charted(self, found, times, TRACK_NATIVE);
        return;
    }
    stretch_array usual[USUAL_FRAMES];
    size_t count = list_usual_stretches(self, found, usual);
    stack_excess work = find_stack_excess(self, found->thread, OF_WORK, &times->here, usual, count);
    stack_excess waits =
        find_stack_excess(self, found->thread, OF_WAITS, &times->here, usual, count);
    for (size_t i = 0; i < count; i++) ARRAY_FREE(usual[i]);

    // A thread that was preempted has few samples for its excess, but those are all its work.
    const clue *preempted = find_clue(&found->clues, &preempted_clue);
    int64_t own = found->excess - (preempted ? preempted->excess : 0);
    const stack_excess *most = work.excess >= waits.excess ? &work : &waits;
    if (most->excess >= LESSER(found->excess / 10, SURE_EXCESS_NS) && matters(most->excess, own))
        found->code = code_of_stack(self->catalog, most->stack);
    if (is_explained) return;
    tell_of_preemption(self, found, times);
    tell_of_wait(self, found, &waits);
    // Under a script, the native stacks show only its interpreter.
    if (!find_charted(self, found, times, TRACK_SCRIPT)) tell_of_work(self, found, &work);
}

const clue_finder sampling_clues = {.find_code = find_code};
