// What `explain` says of the functions that were sampled during a cause.
#include "analysis/explain/inquiry.h"

static const clue_kind script_clue = {"script", .is_estimate = true, .parts_groups = true};
static const clue_kind native_clue = {"native", .is_estimate = true};

static void put_function(jd_buffer *text, const catalog *all, uint32_t id) {
    const catalog_site *site = catalog_get_site(all, id);
    const char *file = catalog_string(all, site->file), *slash = strrchr(file, '/');
    jd_put_format(text, "%s", catalog_site_name(all, id));
    if (site->line) jd_put_format(text, " (%s:%u)", slash ? slash + 1 : file, site->line);
}

static bool find_function(inquiry *self, cause *found, const path_times *times, track_kind kind) {
    const catalog *all = self->catalog;
    activity stacks = weigh_activity(self, found->thread, kind, times);
    int64_t weight;
    uint32_t path = heaviest_subtree(&stacks.paths, &stacks.excess, &weight);
    clue *told =
        path ? account_for(found, kind == TRACK_SCRIPT ? &script_clue : &native_clue, weight)
             : NULL;
    if (told) {
        const path_node *nodes = stacks.paths.nodes;
        told->name = catalog_get_site(all, nodes[path].site)->name;
        jd_put_format(&told->text, " was sampled in %s",
                      kind == TRACK_SCRIPT ? "the script function " : "");
        put_function(&told->text, all, nodes[path].site);
        // From inside a library, the caller worth naming is the first that has its source.
        uint32_t caller = nodes[path].parent, known = caller;
        while (known && !catalog_get_site(all, nodes[known].site)->line)
            known = nodes[known].parent;
        if (caller) {
            jd_put_format(&told->text, known && known != caller ? ", under " : ", called from ");
            put_function(&told->text, all, nodes[known ? known : caller].site);
        }
        jd_put_format(&told->text, ".");
    }
    activity_free(&stacks);
    return told != NULL;
}

// Under a script, the native stacks show only its interpreter.
static void find_sampled(inquiry *self, cause *found, const path_times *times) {
    if (!find_function(self, found, times, TRACK_SCRIPT))
        find_function(self, found, times, TRACK_NATIVE);
}

const clue_finder sampling_clues = {.find_work = find_sampled};
