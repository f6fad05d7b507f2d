#include "analysis/arguments.h"

#include "analysis/zones.h"

uint32_t instants_before(const trace_argument *argument) {
    if (argument->owner == OWNER_UNKNOWN) return 0;
    if (argument->owner == OWNER_HAS_LENGTH) return UINT32_MAX;
    return argument->owner - OWNER_AFTER_INSTANTS;
}

argument_claim find_claim(query *asking, const trace_zone *zone) {
    argument_claim claim = {.start = zone->start, .track = zone->track, .depth = zone->depth};
    zone_filter instants = ANY_ZONE;
    instants.starts = (time_range){zone->start, zone->start + 1};
    instants.durations = (time_range){0, 1};
    if (zone->start == zone->end) instants.numbers.to = (int64_t)zone->number;
    zone_cursor cursor;
    zone_cursor_start(&cursor, asking, ONE_TRACK(zone->track), instants, WALK_FORWARD);
    for (const trace_zone *earlier; (earlier = zone_cursor_next(&cursor));) {
        claim.most++;
        if (earlier->depth == zone->depth) claim.least = claim.most;
    }
    zone_cursor_end(&cursor);
    if (zone->start < zone->end) claim.most = UINT32_MAX;
    return claim;
}

bool is_claimed(const argument_claim *claim, const trace_argument *argument) {
    if (argument->track != claim->track || argument->start != claim->start ||
        argument->depth != claim->depth)
        return false;
    uint32_t instants = instants_before(argument);
    return argument->owner == OWNER_UNKNOWN ||
           (instants >= claim->least && instants <= claim->most);
}

bool is_next_owner(const trace_argument *argument, const trace_zone *zone, uint32_t *instants) {
    if (zone->start == zone->end && *instants < instants_before(argument)) {
        ++*instants;
        return false;
    }
    return zone->depth == argument->depth;
}

bool find_owner(query *asking, const trace_argument *argument, trace_zone *found) {
    zone_filter filter = ANY_ZONE;
    filter.starts = (time_range){argument->start, argument->start + 1};
    zone_cursor cursor;
    zone_cursor_start(&cursor, asking, ONE_TRACK(argument->track), filter, WALK_FORWARD);
    bool exists = false;
    uint32_t instants = 0;
    for (const trace_zone *zone; (zone = zone_cursor_next(&cursor));) {
        if (!is_next_owner(argument, zone, &instants)) continue;
        *found = *zone;
        exists = true;
        if (argument->owner != OWNER_UNKNOWN) break;
    }
    zone_cursor_end(&cursor);
    return exists;
}
