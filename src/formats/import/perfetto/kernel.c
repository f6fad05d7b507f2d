// The kernel's events in a system trace of Perfetto, as Android records them.
#include "formats/import/perfetto/reader.h"

// The bits of a task's state. Those above the first byte only say that it was preempted.
static thread_state state_left(int64_t bits) {
    enum { DEAD = 0x10, ZOMBIE = 0x20 };
    if (bits & (DEAD | ZOMBIE)) return THREAD_STATES;
    return bits & 0xff ? STATE_SLEEPING : STATE_PREEMPTED;
}

static bool find_time(perfetto_reader *self, uint64_t timestamp, int64_t *time) {
    if (to_trace_time(self, PERFETTO_BOOT_CLOCK, timestamp, time)) return true;
    draft_repair(self->into, REPAIR_TIME);
    return false;
}

static void take_event(perfetto_reader *self, uint32_t cpu, const Perfetto__KernelEvent *event) {
    kernel_moment at = {.cpu = cpu, .tid = event->tid};
    if (!find_time(self, event->timestamp, &at.time)) return;
    const Perfetto__Switch *turn = event->sched_switch;
    const Perfetto__ClockRate *rate = event->clock_set_rate;
    if (event->print) {
        kernel_take_mark(self->kernel, at, text_of_field(event->print->text));
    } else if (turn) {
        kernel_task previous = {text_of_field(turn->previous_name), (uint32_t)turn->previous_tid};
        kernel_task next = {text_of_field(turn->next_name), (uint32_t)turn->next_tid};
        kernel_take_switch(self->kernel, at, previous, state_left(turn->previous_state), next);
    } else if (event->cpu_frequency) {
        kernel_take_frequency(self->kernel, at.time, false, event->cpu_frequency->cpu,
                              event->cpu_frequency->khz);
    } else if (event->gpu_frequency) {
        kernel_take_frequency(self->kernel, at.time, true, event->gpu_frequency->gpu,
                              event->gpu_frequency->khz);
    } else if (!rate || !kernel_take_clock_rate(self->kernel, at.time, text_of_field(rate->name),
                                                (double)rate->hertz)) {
        draft_skip(self->into, text_of("other events of the kernel"));
    }
}

// These leave out the task that ran before, which is the one that the last switch was to.
static void take_compact(perfetto_reader *self, uint32_t cpu,
                         const Perfetto__CompactSwitches *all) {
    size_t count = LESSER(LESSER(all->n_time_steps, all->n_previous_states),
                          LESSER(all->n_next_tids, all->n_next_names));
    uint64_t timestamp = 0;
    for (size_t i = 0; i < count && !draft_is_refused(self->into); i++) {
        kernel_moment at = {.cpu = cpu};
        if (!find_time(self, timestamp += all->time_steps[i], &at.time)) continue;
        uint64_t running = jd_map_get(&self->running, cpu);
        kernel_task previous = {.tid = running ? (uint32_t)(running - 1) : 0};
        kernel_task next = {.tid = (uint32_t)all->next_tids[i]};
        if (all->next_names[i] < all->n_names)
            next.name = text_of_field(all->names[all->next_names[i]]);
        account_expansion(self, next.name.size);
        kernel_take_switch(self->kernel, at, previous, state_left(all->previous_states[i]), next);
        jd_map_put(&self->running, cpu, 1 + (uint64_t)next.tid);
    }
}

void take_kernel_events(perfetto_reader *self, const Perfetto__KernelEvents *bundle) {
    if (!self->kernel) self->kernel = kernel_start(self->into);
    if (bundle->lost_some) {
        draft_repair(self->into, REPAIR_LOSS);
        jd_map_take(&self->running, bundle->cpu);
    }
    for (size_t i = 0; i < bundle->n_events; i++) take_event(self, bundle->cpu, bundle->events[i]);
    if (bundle->compact) take_compact(self, bundle->cpu, bundle->compact);
}
