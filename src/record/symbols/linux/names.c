#include "record/symbols/linux/names.h"

#include <inttypes.h>
#include <string.h>

// The locations of one address, outermost first. There is at least one.
typedef struct {
    uint32_t first, count;
    bool is_provisional; // there was no time to wait for DWARF
    uint64_t map_line;   // the number of the one that names generated code, or 0
} named_address;

struct module_names {
    const module *code;
    uint32_t id;         // in the catalog
    detail_level detail; // the most that has not failed; DETAIL_LEVELS if there is nothing to read
    bool is_outdated;    // an address was wanted after the file had been written over
    uint64_t cuts;       // stacks that end in it, short of their threads' start
    bool has_nameless;
    perf_map *map;     // of generated code
    uint64_t map_read; // 1 + the count of stacks when that was last brought up to date
    jd_map places;     // from an address to 1 + an index
    ARRAY(named_address) addresses;
    ARRAY(uint32_t) locations;
};

// ---- Modules

// The C library's DWARF is large and compressed, and its inner workings are nobody's concern.
static detail_level wanted_detail(const module *code) {
    if (code->origin == MODULE_VDSO) return DETAIL_SYMBOLS;
    if (code->file < 0) return DETAIL_LEVELS;
    return code->is_runtime ? DETAIL_SYMBOLS : DETAIL_DWARF;
}

static module_names *names_of(stack_namer *namer, const module *code) {
    ARRAY_COVER(namer->modules, code->id);
    module_names **names = &namer->modules.items[code->id];
    if (*names) return *names;
    catalog_module entry = {.path = catalog_add_string(namer->catalog, code->path),
                            .build_id = catalog_add_string(namer->catalog, code->build_id),
                            .is_program = code->is_program};
    if (code->origin == MODULE_GENERATED) entry.generated_by = code->pid;
    else entry.has_offsets = !code->image && !code->has_linked_addresses;
    *names = jd_alloc(1, sizeof **names);
    **names = (module_names){code, catalog_add_module(namer->catalog, entry),
                             .detail = wanted_detail(code)};
    if (code->origin == MODULE_GENERATED) (*names)->map = perf_map_create(code->map);
    return *names;
}

// ---- Addresses

// Goes down the levels of detail until one answers. With none left, `found` stays empty.
static bool look_up(const stack_namer *namer, module_names *names, uint64_t address,
                    function_list *found, bool *is_provisional) {
    const module *code = names->code;
    for (detail_level detail = names->detail; detail < DETAIL_LEVELS; detail++) {
        code_question question = {code->id, code->file, code->path,       code->pid,
                                  detail,   address,    code->shared_path};
        answer_state state = symbolizer_ask(namer->symbols, &question, found);
        if (state == ANSWER_READY) return true;
        if (state == ANSWER_FAILED && detail == names->detail) names->detail++;
        if (state == ANSWER_FAILED) continue;
        if (detail != DETAIL_DWARF || !namer->is_hurried) return false;
        *is_provisional = true;
    }
    return true;
}

// The table for unwinding tells the functions of stripped code apart.
static uint32_t name_of_nameless(catalog *all, const code_address *at) {
    const char *name = at->code->name;
    if (at->function) return catalog_add_format(all, "%s+0x%" PRIx64, name, at->function);
    return catalog_add_format(all, name[0] == '[' ? "%s" : "[%s]", name);
}

static void add_locations(catalog *all, module_names *names, const code_address *at,
                          const function_list *functions) {
    catalog_site site = {.system = catalog_add_string(all, at->code->name)};
    catalog_location location = {.module = names->id,
                                 .address_high = (uint32_t)(at->address >> 32),
                                 .address_low = (uint32_t)at->address};
    if (!functions->count) {
        names->has_nameless = true;
        site.name = name_of_nameless(all, at);
        location.site = catalog_add_site(all, site);
        ARRAY_PUSH(names->locations, catalog_add_location(all, location));
    }
    for (size_t i = 0; i < functions->count; i++) {
        const named_function *function = &functions->items[i];
        site.name = catalog_add_string(all, function->name);
        site.function = catalog_add_string(all, function->signature);
        site.file = catalog_add_string(all, function->start.file);
        site.line = function->start.line;
        location.site = catalog_add_site(all, site);
        location.file = catalog_add_string(all, function->place.file);
        location.line = function->place.line;
        location.is_inlined = i > 0;
        ARRAY_PUSH(names->locations, catalog_add_location(all, location));
    }
}

static const named_address *known_address(const module_names *names, uint64_t address) {
    uint64_t place = jd_map_get(&names->places, address);
    return place ? &names->addresses.items[place - 1] : NULL;
}

static const named_address *keep_address(catalog *all, module_names *names, const code_address *at,
                                         const function_list *functions, named_address named) {
    named.first = (uint32_t)names->locations.count;
    add_locations(all, names, at, functions);
    named.count = (uint32_t)names->locations.count - named.first;
    ARRAY_PUSH(names->addresses, named);
    jd_map_put(&names->places, at->address, names->addresses.count);
    return &ARRAY_LAST(names->addresses);
}

// An address may hold other code by now, so the map is always asked.
static const named_address *name_generated(stack_namer *namer, module_names *names,
                                           const code_address *at) {
    if (names->map_read != namer->stacks + 1 && !perf_map_update(names->map)) return NULL;
    names->map_read = namer->stacks + 1;
    perf_map_entry entry = perf_map_find(names->map, at->address);
    const named_address *known = known_address(names, at->address);
    if (known && known->map_line == entry.number) return known;
    function_list found = {0};
    if (entry.number)
        ARRAY_PUSH(found, (named_function){jd_copy_text(entry.name),
                                           jd_copy_text(entry.name),
                                           {jd_copy_text(""), 0},
                                           {jd_copy_text(""), 0}});
    const named_address *named =
        keep_address(namer->catalog, names, at, &found, (named_address){.map_line = entry.number});
    functions_free(&found);
    return named;
}

static bool is_worth_asking_again(const stack_namer *namer, const named_address *named) {
    return named->is_provisional && !namer->is_hurried &&
           !symbolizer_is_busy(namer->symbols, DETAIL_DWARF);
}

// NULL while it is being looked up.
static const named_address *name_address(stack_namer *namer, module_names *names,
                                         const code_address *at) {
    if (names->map) return name_generated(namer, names, at);
    const named_address *known = known_address(names, at->address);
    if (known) {
        if (!is_worth_asking_again(namer, known) || !module_is_current(at->code)) return known;
        jd_map_take(&names->places, at->address);
    }
    function_list found = {0};
    named_address named = {0};
    if (!names->is_outdated && !look_up(namer, names, at->address, &found, &named.is_provisional))
        return NULL;
    // This comes after the answer, which may have been read from what the file holds now.
    if (!module_is_current(at->code)) {
        names->is_outdated = true;
        functions_free(&found);
        named.is_provisional = false;
    }
    const named_address *kept = keep_address(namer->catalog, names, at, &found, named);
    functions_free(&found);
    return kept;
}

// ---- Stacks

// The outermost frame is the system's, also in a static program.
static size_t count_telling_frames(const call_stack *stack) {
    if (!stack->is_whole) return stack->frames.count;
    size_t count = stack->frames.count - 1;
    while (count && stack->frames.items[count - 1].code->is_runtime) count--;
    return count ? count : stack->frames.count;
}

static uint32_t without_line(catalog *all, uint32_t id) {
    catalog_location vague = *catalog_get_location(all, id);
    vague.line = 0;
    vague.is_vague = true;
    return catalog_add_location(all, vague);
}

// What two addresses of one function have in common: the inlined calls up to where they part.
static bool list_common_locations(stack_namer *namer, const code_address *at) {
    catalog *all = namer->catalog;
    module_names *names = names_of(namer, at->code);
    const named_address *named =
        name_address(namer, names, &(code_address){at->code, at->until, at->function, 0});
    if (!named) return false;
    named_address other = *named;
    if (!(named = name_address(namer, names, at))) return false;
    const uint32_t *own = names->locations.items + named->first;
    const uint32_t *others = names->locations.items + other.first;
    size_t last = 0;
    for (; last + 1 < LESSER(named->count, other.count); last++)
        if (catalog_get_location(all, own[last])->line !=
                catalog_get_location(all, others[last])->line ||
            catalog_get_location(all, own[last + 1])->site !=
                catalog_get_location(all, others[last + 1])->site)
            break;
    ARRAY_PUSH(namer->locations, without_line(all, own[last]));
    while (last-- > 0) ARRAY_PUSH(namer->locations, own[last]);
    return true;
}

// The hooks stand between the program and what it calls. What they do for themselves shows as the
// client's function that they use, or as the innermost frame.
static bool only_passes_on(const catalog *all, const module *code, uint32_t location) {
    const char *name = catalog_site_name(all, catalog_get_location(all, location)->site);
    return code->is_hooks && strncmp(name, "judder_", strlen("judder_")) != 0;
}

typedef enum { STACK_WHOLE, STACK_CUT, STACK_NOT_YET } stack_outcome;

static stack_outcome list_locations(stack_namer *namer, const call_stack *stack) {
    const catalog *all = namer->catalog;
    namer->locations.count = 0;
    for (size_t i = 0, count = count_telling_frames(stack); i < count; i++) {
        const code_address *at = &stack->frames.items[i];
        module_names *names = names_of(namer, at->code);
        if (at->until && !list_common_locations(namer, at)) return STACK_NOT_YET;
        const named_address *named = name_address(namer, names, at);
        if (!named) return STACK_NOT_YET;
        const uint32_t *locations = names->locations.items + named->first;
        if (i && is_thread_starter(all, *locations)) return STACK_WHOLE;
        if (i && only_passes_on(all, at->code, *locations)) continue;
        for (size_t k = named->count; !at->until && k-- > 0;)
            ARRAY_PUSH(namer->locations, locations[k]);
        if (is_main_function(all, *locations)) return STACK_WHOLE;
    }
    return stack->is_whole ? STACK_WHOLE : STACK_CUT;
}

bool name_stack(stack_namer *namer, const call_stack *stack, uint32_t *id) {
    *id = 0;
    if (!stack->frames.count) return true;
    stack_outcome outcome = list_locations(namer, stack);
    if (outcome == STACK_NOT_YET) return false;
    namer->stacks++;
    if (outcome == STACK_CUT) {
        names_of(namer, ARRAY_LAST(stack->frames).code)->cuts++;
        ARRAY_PUSH(namer->locations,
                   catalog_add_named_location(namer->catalog, "[unknown callers]"));
    }
    // Once the catalog is full, a new stack ends at the last caller that it has.
    for (size_t i = namer->locations.count; i-- > 0;) {
        uint32_t inner = catalog_add_stack(namer->catalog, *id, namer->locations.items[i]);
        if (!inner) break;
        *id = inner;
    }
    return true;
}

// ---- Finishing

static void find_late_names_of(const catalog *all, const module_names *names, better_names *late) {
    while (!perf_map_update(names->map)) continue;
    for (size_t i = 0; i < names->addresses.count; i++) {
        const named_address *named = &names->addresses.items[i];
        if (named->map_line) continue;
        uint32_t location = names->locations.items[named->first];
        uint64_t address = location_address(catalog_get_location(all, location));
        perf_map_entry entry = perf_map_find(names->map, address);
        if (!entry.number) continue;
        catalog *found = &late->found;
        catalog_site site = {.name = catalog_add_string(found, entry.name)};
        site.function = site.name;
        site.system = catalog_add_string(found, names->code->name);
        catalog_location place = {.site = catalog_add_site(found, site)};
        uint32_t stack = catalog_add_stack(found, 0, catalog_add_location(found, place));
        better_names_offer(late, all, location, stack);
    }
}

void find_late_names(stack_namer *namer, better_names *late) {
    for (size_t i = 0; i < namer->modules.count; i++) {
        const module_names *names = namer->modules.items[i];
        if (names && names->map) find_late_names_of(namer->catalog, names, late);
    }
}

static bool has_lost_detail(const module_names *names) {
    return names->code->file >= 0 && names->detail > wanted_detail(names->code);
}

bool stack_namer_has_failed(const stack_namer *namer) {
    for (size_t i = 0; i < namer->modules.count; i++) {
        const module_names *names = namer->modules.items[i];
        if (names && (names->is_outdated || has_lost_detail(names))) return true;
    }
    return false;
}

// is_settled_diagnostic() goes by the words around the path.
static void diagnose_names(const module_names *names, catalog *all) {
    const module *code = names->code;
    bool lacks_file = code->origin == MODULE_MISSING || code->origin == MODULE_IN_MEMORY;
    if (names->map && perf_map_refusal(names->map))
        catalog_diagnose(all, DIAGNOSTIC_MISSING_SYMBOLS, 1,
                         "generated code lacks function names: /tmp/perf-%" PRIu32 ".map %s",
                         code->map.pid, perf_map_refusal(names->map));
    else if (names->is_outdated)
        catalog_diagnose(all, DIAGNOSTIC_MISSING_SYMBOLS, 1,
                         "some samples in %.400s lack function names: the file was written over "
                         "before the recorder had read it; write a new file and rename it instead",
                         code->path);
    else if (lacks_file && names->has_nameless && module_has_path(code))
        catalog_diagnose(all, DIAGNOSTIC_MISSING_SYMBOLS, 1,
                         "samples in %.400s lack function names: the file was replaced or out "
                         "of reach when the recorder looked; leave it in place while it runs, or "
                         "add them with 'judder symbolize'",
                         code->path);
    else if (has_lost_detail(names))
        catalog_diagnose(all, DIAGNOSTIC_MISSING_SYMBOLS, 1,
                         "samples in %.400s lack %s: reading its debug information crashed or took "
                         "too long; rebuild it, or strip that with 'strip -g'",
                         code->path,
                         names->detail == DETAIL_SYMBOLS ? "source files and inlined calls"
                                                         : "some function names");
}

// What came with the system is not the user's to rebuild.
static void diagnose_cuts(const stack_namer *namer, const module_names *names, jd_error *warning) {
    const module *code = names->code;
    if (names->cuts <= 10 || names->cuts <= namer->stacks / 20 || code->origin != MODULE_IN_FILE ||
        strncmp(code->path, "/usr/", strlen("/usr/")) == 0)
        return;
    jd_error text;
    jd_fail(&text,
            "%" PRIu64 " of %" PRIu64 " stacks lose their outer callers in %.200s; build it with "
            "-fasynchronous-unwind-tables and -fno-omit-frame-pointer",
            names->cuts, namer->stacks, code->name);
    catalog_diagnose(namer->catalog, DIAGNOSTIC_NO_FRAME_POINTERS, 1, "%s", text.message);
    if (!warning->message[0]) *warning = text;
}

void stack_namer_finish(stack_namer *namer, jd_error *warning) {
    for (size_t i = 0; i < namer->modules.count; i++) {
        module_names *names = namer->modules.items[i];
        if (!names) continue;
        diagnose_names(names, namer->catalog);
        diagnose_cuts(namer, names, warning);
        perf_map_free(names->map);
        jd_map_free(&names->places);
        ARRAY_FREE(names->addresses);
        ARRAY_FREE(names->locations);
        free(names);
    }
    ARRAY_FREE(namer->modules);
    ARRAY_FREE(namer->locations);
}
