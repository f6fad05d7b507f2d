// The route behind the flame graph: the tree of the stacks that worked or waited, or of zones, from
// the callers down or from the innermost frames up.
#include "features/sampling/flame.h"

#include "base/top.h"

enum {
    FLAME_ROW_LIMIT = 20000,
    FLAME_DEPTH_LIMIT = 1024,
    FINEST_SHARE = 100000 // a box that is less than one in so many of the whole is left out
};

// In the order of the parameters' choices.
enum { OF_WORK, OF_WAITS, OF_BOTH, OF_ZONES };

typedef struct {
    int measure, direction;
} flame_options;

// A label is a site, the kernel, the lack of a stack, or the last of these plus the kind and the
// subject of a wait.
enum { KERNEL_LABEL = SITE_LIMIT, UNKNOWN_LABEL, FIRST_WAIT_LABEL };

typedef struct {
    uint32_t parent, label;
    time_spent self, total;
} flame_node;

// Node 0 is the root, and a parent precedes its children.
typedef struct {
    ARRAY(flame_node) nodes;
    jd_map children; // from a parent and a label
} flame_tree;

static flame_tree new_tree(void) {
    flame_tree tree = {0};
    ARRAY_PUSH(tree.nodes, (flame_node){0});
    return tree;
}

static uint32_t child_of(flame_tree *tree, uint32_t parent, uint32_t label) {
    uint64_t child = jd_map_get(&tree->children, jd_pair(parent, label));
    if (child) return (uint32_t)child;
    jd_map_put(&tree->children, jd_pair(parent, label), tree->nodes.count);
    ARRAY_PUSH(tree->nodes, (flame_node){.parent = parent, .label = label});
    return (uint32_t)tree->nodes.count - 1;
}

static uint32_t box_of_site(uint32_t site) { return site < SITE_LIMIT ? site : 0; }

// ---- From the callers down

// Stacks that differ only in their lines become one node.
static void add_stacks(query *asking, const stack_times *sums, flame_tree *tree) {
    const catalog *all = trace_catalog(asking->file);
    uint32_t *nodes = jd_alloc(catalog_end(all, TABLE_STACKS), sizeof *nodes); // by stack
    ARRAY(uint32_t) unplaced = {0};                                            // innermost first
    for (size_t i = 0; i < sums->count && !is_cancelled_at(asking, i); i++) {
        const stack_time *sum = &sums->items[i];
        for (uint32_t at = sum->stack; at && !nodes[at]; at = catalog_get_stack(all, at)->caller)
            ARRAY_PUSH(unplaced, at);
        while (unplaced.count) {
            uint32_t at = unplaced.items[--unplaced.count];
            nodes[at] = child_of(tree, nodes[catalog_get_stack(all, at)->caller],
                                 box_of_site(catalog_stack_location(all, at)->site));
        }
        uint32_t box = nodes[sum->stack];
        if (sum->is_in_kernel) box = child_of(tree, box, KERNEL_LABEL);
        else if (!sum->stack) box = child_of(tree, 0, UNKNOWN_LABEL);
        if (sum->spent.wait)
            box = child_of(tree, box, FIRST_WAIT_LABEL + sum->subject * WAIT_KINDS + sum->kind);
        add_spent(&tree->nodes.items[box].self, sum->spent);
    }
    ARRAY_FREE(unplaced);
    free(nodes);
}

// As in a report, zones merge by name and system. Their time counts as work.
static void add_zones(const question *asked, flame_tree *tree) {
    path_tree paths = {0};
    range_paths(asked->asking, &asked->tracks, asked->range, &paths);
    uint32_t *nodes = jd_alloc(paths.count + 1, sizeof *nodes); // by path
    jd_map labels = {0};                                        // to 1 + the first such site
    for (uint32_t i = 1; i < paths.count; i++) {
        const path_node *path = &paths.nodes[i];
        const catalog_site *site = catalog_get_site(asked->all, path->site);
        uint64_t key = jd_pair(site->name, site->system);
        if (!jd_map_get(&labels, key)) jd_map_put(&labels, key, 1 + box_of_site(path->site));
        nodes[i] = child_of(tree, nodes[path->parent], (uint32_t)jd_map_get(&labels, key) - 1);
        int64_t self = (int64_t)LESSER(path->stats.self, (uint64_t)TIME_LIMIT);
        add_spent(&tree->nodes.items[nodes[i]].self, (time_spent){.work = self});
    }
    jd_map_free(&labels);
    free(nodes);
    jd_paths_free(&paths);
}

static void add_up_totals(flame_tree *tree) {
    jd_map_free(&tree->children);
    for (size_t i = tree->nodes.count - 1; i > 0; i--) {
        flame_node *box = &tree->nodes.items[i];
        add_spent(&box->total, box->self);
        add_spent(&tree->nodes.items[box->parent].total, box->total);
    }
}

static flame_tree build_top_down(const question *asked, int measure) {
    flame_tree tree = new_tree();
    stack_times sums = {0};
    if (measure == OF_WORK || measure == OF_BOTH)
        sum_work(asked->asking, &asked->tracks, asked->range, &sums);
    if (measure == OF_WAITS || measure == OF_BOTH)
        sum_waits(asked->asking, &asked->tracks, asked->range, &sums);
    if (measure == OF_ZONES) add_zones(asked, &tree);
    else add_stacks(asked->asking, &sums, &tree);
    ARRAY_FREE(sums);
    return tree;
}

// ---- From the innermost frames up

// The self time of a call, on its way up through the callers.
typedef struct {
    time_spent spent;
    uint32_t call; // the node of the top-down tree that is next
    uint32_t box;  // of the bottom-up tree, that it has reached
} climb;

static bool is_wide_enough(const flame_tree *tree, const flame_node *box) {
    int64_t time = all_spent(box->total);
    return time && time >= all_spent(tree->nodes.items[0].total) / FINEST_SHARE;
}

// It grows a level at a time, and only under boxes that can be seen. The whole of it could have a
// node for each frame of each stack. Returns whether it left some out.
static bool build_bottom_up(query *asking, const flame_tree *calls, flame_tree *tree) {
    ARRAY(climb) climbs = {0};
    tree->nodes.items[0].total = calls->nodes.items[0].total;
    for (uint32_t i = 1; i < calls->nodes.count; i++)
        if (all_spent(calls->nodes.items[i].self))
            ARRAY_PUSH(climbs, (climb){.spent = calls->nodes.items[i].self, .call = i});
    for (size_t level = 0; climbs.count && level < FLAME_DEPTH_LIMIT; level++) {
        if (tree->nodes.count > STACK_LIMIT || query_is_cancelled(asking)) break;
        for (size_t i = 0; i < climbs.count; i++) {
            climb *each = &climbs.items[i];
            each->box = child_of(tree, each->box, calls->nodes.items[each->call].label);
            each->call = calls->nodes.items[each->call].parent;
            add_spent(&tree->nodes.items[each->box].total, each->spent);
        }
        jd_map_free(&tree->children);
        size_t kept = 0;
        for (size_t i = 0; i < climbs.count; i++)
            if (climbs.items[i].call &&
                is_wide_enough(tree, &tree->nodes.items[climbs.items[i].box]))
                climbs.items[kept++] = climbs.items[i];
        climbs.count = kept;
    }
    bool is_cut = climbs.count > 0;
    ARRAY_FREE(climbs);
    return is_cut;
}

// ---- The reply

typedef struct {
    flame_node box; // in the reply, its parent is 1 + the place of a row, or 0
    uint32_t id;
    uint32_t site, is_wait, kind, subject;
} flame_row;

static table_cell name_of_row(cell_reader *reader, const void *field) {
    const flame_row *row = field;
    if (row->box.label == KERNEL_LABEL) return jd_text_cell("[kernel]");
    if (row->box.label == UNKNOWN_LABEL) return jd_text_cell("[unknown]");
    return jd_text_cell(row->is_wait ? catalog_string(reader->all, row->subject)
                                     : catalog_site_name(reader->all, row->site));
}

static const typed_column columns[] = {
    {"parent", COLUMN_INTEGER, FIELD(flame_row, box.parent), .help = "1 + its place, or 0"},
    {"site_id", COLUMN_INTEGER, FIELD(flame_row, site), .help = "which tells namesakes apart"},
    {"name", COLUMN_TEXT, WHOLE_ROW, "or what was waited for", .compute = name_of_row},
    {"wait", COLUMN_CHOICE, FIELD(flame_row, kind), "its kind, if it is one",
     ONLY_WITH(flame_row, is_wait), .choices = wait_kind_names},
    {"system", COLUMN_STRING, OF_SITE(flame_row, site, system), .help = "or the module"},
    {"file", COLUMN_STRING, OF_SITE(flame_row, site, file), .help = "its source"},
    {"line", COLUMN_ID, OF_SITE(flame_row, site, line), .help = "its first line"},
    {"work_ns", COLUMN_DURATION, FIELD(flame_row, box.total.work), .help = "with its children"},
    {"wait_ns", COLUMN_DURATION, FIELD(flame_row, box.total.wait), .help = "likewise"},
    {"self_ns", COLUMN_DURATION, FIELD(flame_row, box.self.work), .help = "of work, top-down"},
    {"weight", COLUMN_COUNT, FIELD(flame_row, box.total.work), .help = "with its children"},
    {"self_weight", COLUMN_COUNT, FIELD(flame_row, box.self.work), .help = "top-down"},
    {0},
};

static flame_row row_of_node(const flame_tree *tree, uint32_t id) {
    flame_row row = {tree->nodes.items[id], .id = id};
    row.is_wait = row.box.label >= FIRST_WAIT_LABEL;
    if (row.is_wait) {
        row.kind = (row.box.label - FIRST_WAIT_LABEL) % WAIT_KINDS;
        row.subject = (row.box.label - FIRST_WAIT_LABEL) / WAIT_KINDS;
    } else {
        row.site = box_of_site(row.box.label);
    }
    return row;
}

// This puts a parent before its children, so the first few rows are a tree too.
static int widest_first(const void *left, const void *right) {
    const flame_row *a = left;
    const flame_row *b = right;
    int order = ORDER(all_spent(b->box.total), all_spent(a->box.total));
    return order ? order : ORDER(a->id, b->id);
}

static void put_tree(const question *asked, const flame_tree *tree, bool is_cut, bool is_of_time) {
    table_view view = {columns,
                       is_of_time
                           ? "parent site_id name wait system file line work_ns wait_ns self_ns"
                           : "parent site_id name system file line weight self_weight",
                       .never_null = "system"};
    ARRAY(flame_row) rows = {0};
    uint32_t *depths = jd_alloc(tree->nodes.count, sizeof *depths);
    size_t wide_nodes = 0;
    for (uint32_t id = 1; id < tree->nodes.count; id++) {
        const flame_node *box = &tree->nodes.items[id];
        depths[id] = depths[box->parent] + 1;
        if (!is_wide_enough(tree, box)) continue;
        wide_nodes++;
        if (depths[id] <= FLAME_DEPTH_LIMIT)
            TOP_OFFER(rows, FLAME_ROW_LIMIT, widest_first, row_of_node(tree, id));
    }
    free(depths);
    ARRAY_SORT(rows, widest_first);

    jd_sink *out = asked->out;
    jd_map places = {0};
    table_writer writer;
    jd_begin_object(out, NULL);
    jd_put_value(out, is_of_time ? "total_ns" : "total_weight",
                 integer_cell(all_spent(tree->nodes.items[0].total)));
    begin_table(&writer, asked->asking, out, "rows", &view);
    for (size_t i = 0; i < rows.count && has_room(asked); i++) {
        flame_row *row = &rows.items[i];
        row->box.parent = (uint32_t)jd_map_get(&places, row->box.parent);
        jd_map_put(&places, row->id, i + 1);
        put_row(&writer, row, sizeof *row);
    }
    end_table(&writer);
    jd_put_value(out, "more", boolean_cell(is_cut || places.count < wide_nodes));
    jd_end(out);
    jd_map_free(&places);
    ARRAY_FREE(rows);
}

// It frees the tree, which is top-down.
static void put_flame(const question *asked, flame_tree tree, int direction, bool is_of_time) {
    add_up_totals(&tree);
    bool is_cut = false;
    if (direction == BOTTOM_UP) {
        flame_tree calls = tree;
        tree = new_tree();
        is_cut = build_bottom_up(asked->asking, &calls, &tree);
        ARRAY_FREE(calls.nodes);
    }
    put_tree(asked, &tree, is_cut, is_of_time);
    ARRAY_FREE(tree.nodes);
}

void put_weighed_stacks(const question *asked, const stack_times *weights, int direction) {
    flame_tree tree = new_tree();
    add_stacks(asked->asking, weights, &tree);
    put_flame(asked, tree, direction, false);
}

static bool give_flame(const question *asked, jd_error *error) {
    (void)error;
    const flame_options *options = asked->options;
    put_flame(asked, build_top_down(asked, options->measure), options->direction, true);
    return true;
}

static const flag parameters[] = {
    {"--of", FLAG_CHOICE, offsetof(flame_options, measure), .value_name = "work|waits|both|zones"},
    {"--direction", FLAG_CHOICE, offsetof(flame_options, direction), .value_name = "down|up"},
    {0},
};

const answer flame_route = {
    "flame",
    give_flame,
    PARAMETERS(parameters, flame_options, 0),
    .takes_range = true,
    .suits = is_public_zone_kind,
    .suits_by_default = is_thread_kind,
    .is_slow = true,
};
