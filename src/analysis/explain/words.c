// The sentence that says what kind of excess a cause is, the names that go into sentences, and
// what the name of a zone gives away.
#include "analysis/explain/inquiry.h"
#include "os/text.h"

// Of a longer path, the outermost and the innermost few are named.
enum { NAMES_IN_PATH = 5 };

// "async" and "unblock" are other words, but "JobSync" and "job_sync" have the word in them.
static bool has_word(const char *name, const char *const *words) {
    for (; *words; words++)
        for (const char *at = name; (at = find_in_any_ascii_case(at, *words)); at++)
            if (at == name || at[-1] < 'a' || at[-1] > 'z' || *at < 'a') return true;
    return false;
}

bool sounds_like_waiting(const catalog *all, uint32_t site) {
    static const char *const words[] = {"wait",   "await",   "join",     "sync",      "block",
                                        "idle",   "sleep",   "stall",    "flush",     "finish",
                                        "future", "barrier", "complete", "suspended", NULL};
    return has_word(catalog_site_name(all, site), words);
}

bool sounds_like_pacing(const catalog *all, uint32_t site) {
    static const char *const words[] = {"present", "swap",    "vsync", "vblank",
                                        "flip",    "acquire", NULL};
    return has_word(catalog_site_name(all, site), words);
}

bool sounds_like_limiter(const catalog *all, uint32_t site) {
    static const char *const words[] = {"limit", "pace",  "pacing", "throttle", "delay",
                                        "sleep", "vsync", "wait",   NULL};
    return has_word(catalog_site_name(all, site), words);
}

void put_track_name(jd_buffer *text, const catalog *all, uint32_t track) {
    const catalog_track *entry = catalog_get_track(all, catalog_lane_owner(all, track));
    if (entry->name) jd_put_format(text, "%s", catalog_string(all, entry->name));
    else if (entry->kind != TRACK_THREAD) jd_put_format(text, "track %u", track);
    else if (entry->tid && entry->tid == catalog_get_process(all, entry->process)->pid)
        jd_put_format(text, "the main thread");
    else jd_put_format(text, "Thread %u", entry->tid);
}

void put_sites(jd_buffer *text, const catalog *all, const uint32_t *sites, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (i == 1 && count > NAMES_IN_PATH) {
            i = count - (NAMES_IN_PATH - 2);
            jd_put_format(text, " > ...");
        }
        jd_put_format(text, "%s%s", i ? " > " : "", catalog_site_name(all, sites[i]));
    }
}

void put_path(jd_buffer *text, const catalog *all, const path_tree *paths, uint32_t path) {
    site_path sites = {0};
    list_sites_of_path(paths, path, &sites);
    put_sites(text, all, sites.items, sites.count);
    ARRAY_FREE(sites);
}

static void put_times(jd_buffer *text, int64_t count) {
    if (count <= 2) jd_put_format(text, count == 1 ? "once" : "twice");
    else jd_put_format(text, "%s times", COUNT(count));
}

static void word_no_zone(const inquiry *self, cause *found, cause_facts facts) {
    const catalog *all = self->catalog;
    jd_buffer *text = &found->text;
    jd_put_format(text, "%s came to %s instead of %s",
                  self->has_own_zones ? "Time in no zone" : "The program's own time",
                  DURATION(found->usage.self), DURATION(found->usage.typical_self));
    if (!self->has_own_zones || (!facts.before && !facts.after)) return;
    jd_put_format(text, ", %s",
                  facts.longest_self >= found->usage.self / 10 * 9 ? ""
                  : facts.longest_self >= found->usage.self / 2    ? "mostly "
                                                                   : "the longest part ");
    if (facts.before && facts.after)
        jd_put_format(text, "between %s and %s", catalog_site_name(all, facts.before),
                      catalog_site_name(all, facts.after));
    else
        jd_put_format(text, "%s %s", facts.before ? "after" : "before",
                      catalog_site_name(all, facts.before ? facts.before : facts.after));
}

static void word_rare_path(const inquiry *self, cause *found, cause_facts facts) {
    jd_buffer *text = &found->text;
    bool is_repeated = found->usage.calls > 1;
    jd_put_format(text, is_repeated ? " ran " : " ran");
    if (is_repeated) put_times(text, found->usage.calls);
    jd_put_format(text, is_repeated ? ", and usually does not run" : ", which it usually does not");
    if (facts.row->ran_in)
        jd_put_format(text, ": it is in only %zu of the %zu frames around", facts.row->ran_in,
                      self->around.count);
}

static void word_more_calls(cause *found) {
    const path_usage *usage = &found->usage;
    jd_put_format(&found->text, " ran ");
    put_times(&found->text, usage->calls);
    jd_put_format(&found->text, " instead of ");
    if (usage->typical_calls <= 2) put_times(&found->text, usage->typical_calls);
    else jd_put_format(&found->text, "%s", COUNT(usage->typical_calls));
    int64_t each = usage->self / usage->calls, usual = usage->typical_self / usage->typical_calls;
    if (each >= 2 * usual)
        jd_put_format(&found->text, ", at %s a call instead of %s", DURATION(each),
                      DURATION(usual));
}

static void word_slower_calls(cause *found, cause_facts facts) {
    const path_usage *usage = &found->usage;
    jd_buffer *text = &found->text;
    int64_t usual = usage->typical_self / GREATER(usage->typical_calls, 1);
    bool is_one_call = facts.longest_self - usual >= facts.row->excess - facts.row->excess / 4;
    int64_t took = usage->calls <= 1 ? usage->self
                   : is_one_call     ? facts.longest_self
                                     : usage->self / usage->calls;
    jd_put_format(text,
                  facts.row->has_children ? " spent %s outside its child zones instead of %s"
                                          : " took %s instead of %s",
                  DURATION(took), DURATION(usual));
    if (usage->calls > 1)
        jd_put_format(text, is_one_call ? ", in one of its %s calls" : ", on average over %s calls",
                      COUNT(usage->calls));
}

void word_cause(const inquiry *self, cause *found, cause_facts facts) {
    if (found->thread != self->thread) {
        jd_put_format(&found->text, "On ");
        put_track_name(&found->text, self->catalog, found->thread);
        if (facts.row->threads == 2) jd_put_format(&found->text, " and another thread");
        if (facts.row->threads > 2)
            jd_put_format(&found->text, " and %u other threads", facts.row->threads - 1);
        jd_put_format(&found->text, ", ");
    }
    put_sites(&found->text, self->catalog, found->path.items, found->path.count);
    switch (found->kind) {
    case NO_ZONE: word_no_zone(self, found, facts); break;
    case RARE_PATH: word_rare_path(self, found, facts); break;
    case MORE_CALLS: word_more_calls(found); break;
    case SLOWER_CALLS: word_slower_calls(found, facts); break;
    }
    jd_put_format(&found->text, ".");
}
