#include "analysis/register_totals.h"

void total_registers(query *asking, uint32_t track, time_range stretch, register_totals *out) {
    register_scan before, after;
    register_scan_start(&before, asking, track, stretch.from, true);
    register_scan_start(&after, asking, track, stretch.to, true);
    out->count = 0;
    for (size_t i = 0; i < after.registers.count; i++) {
        const time_register *entry = &after.registers.items[i];
        uint64_t place = jd_map_get(&before.places, entry->site);
        time_sums start = place ? before.registers.items[place - 1].so_far : (time_sums){0};
        time_sums end = entry->so_far;
        time_sums within = {end.time - start.time, end.self - start.self, end.calls - start.calls,
                            end.children_calls - start.children_calls};
        if (end.calls) ARRAY_PUSH(*out, (register_total){entry->site, within, end});
    }
    register_scan_end(&before);
    register_scan_end(&after);
}
