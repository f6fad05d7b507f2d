#include "record/symbols/search.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "os/threads.h"
#include "record/symbols/linux/build_files.h"
#include "record/symbols/linux/debuginfod.h"
#include "record/symbols/linux/names.h"

// No program is waiting, so a file gets longer than while recording.
#define LOOKUP_PATIENCE (60 * SECONDS)

enum { LOOKUP_NAP_NS = 200000 };

typedef struct {
    const catalog_module *entry;
    const char *name;
    bool is_runtime;
    ARRAY(uint32_t) locations; // of functions, and not of inlined calls
    size_t report;             // its index
} searched_module;

typedef struct {
    const catalog *all;
    const search_options *options;
    better_names *names;
    module_report_array *reports;
    ARRAY(searched_module) modules; // those that lack names
    ARRAY(wanted_build) builds;     // one for each of them
    ARRAY(wanted_build) shared;     // what dwz has moved out of their debug files
    symbolizer *symbols;
} name_search;

// ---- What is wanted

// It goes into paths and URLs.
static bool is_build_id(const char *text) {
    size_t size = strlen(text);
    return size >= 4 && size % 2 == 0 && strspn(text, "0123456789abcdef") == size;
}

static uint64_t count_below(const catalog *all, const searched_module *searched,
                            known_detail least) {
    uint64_t count = 0;
    for (size_t i = 0; i < searched->locations.count; i++)
        if (detail_of_location(all, searched->locations.items[i]) < least) count++;
    return count;
}

// Takes over the module.
static void add_module(name_search *self, searched_module searched) {
    const char *path = catalog_string(self->all, searched.entry->path);
    const char *build_id = catalog_string(self->all, searched.entry->build_id);
    const char *slash = strrchr(path, '/');
    searched.name = slash ? slash + 1 : path;
    searched.is_runtime = is_runtime_library(searched.name);
    searched.report = self->reports->count;
    module_report report = {jd_copy_text(path), jd_copy_text(build_id), SEARCH_NOT_FOUND,
                            .addresses = searched.locations.count,
                            .nameless = count_below(self->all, &searched, KNOWN_NAME)};
    if (!count_below(self->all, &searched, searched.is_runtime ? KNOWN_NAME : KNOWN_DEFINITION))
        report.outcome = SEARCH_COMPLETE;
    else if (!is_build_id(build_id)) report.outcome = SEARCH_NO_BUILD_ID;
    ARRAY_PUSH(*self->reports, report);
    if (report.outcome != SEARCH_NOT_FOUND) {
        ARRAY_FREE(searched.locations);
        return;
    }
    ARRAY_PUSH(self->modules, searched);
    ARRAY_PUSH(self->builds,
               (wanted_build){build_id, searched.name, path,
                              .enough = searched.is_runtime ? HOLDS_SYMBOLS : HOLDS_DWARF});
}

static void list_modules(name_search *self) {
    uint32_t end = catalog_end(self->all, TABLE_MODULES);
    searched_module *modules = jd_alloc(end, sizeof *modules);
    for (uint32_t id = 1; id < catalog_end(self->all, TABLE_LOCATIONS); id++) {
        const catalog_location *location = catalog_get_location(self->all, id);
        if (location->module && location->module < end && !location->is_inlined)
            ARRAY_PUSH(modules[location->module].locations, id);
    }
    for (uint32_t id = 1; id < end; id++) {
        modules[id].entry = catalog_get_module(self->all, id);
        bool has_file = catalog_string(self->all, modules[id].entry->path)[0] == '/';
        if (has_file && modules[id].locations.count) add_module(self, modules[id]);
        else ARRAY_FREE(modules[id].locations);
    }
    free(modules);
}

// ---- Finding files

static bool ask_servers(const name_search *self, wanted_build *build, jd_error *error) {
    char *path;
    int failure;
    if (!download_debug_file(build->build_id, &path, &failure, error)) return false;
    if (path) consider_file(build, 1, path);
    free(path);
    if (!failure || failure == ENOENT) return true;
    jd_error problem;
    jd_fail(&problem, "debuginfod gave nothing for %.200s: %s", build->name, strerror(failure));
    self->options->warn(problem.message);
    return true;
}

static bool find_builds(const name_search *self, wanted_build *builds, size_t count,
                        jd_error *error) {
    const search_options *options = self->options;
    for (size_t i = 0; i < options->directory_count; i++)
        if (!consider_directory(builds, count, options->directories[i], error)) return false;
    for (size_t i = 0; i < count; i++) {
        wanted_build *build = &builds[i];
        consider_file(build, 1, build->recorded_path);
        char *installed = jd_make_text("/usr/lib/debug/.build-id/%.2s/%s.debug", build->build_id,
                                       build->build_id + 2);
        consider_file(build, 1, installed);
        free(installed);
        if (!options->asks_servers || build->content >= build->enough) continue;
        options->progress("asking debuginfod", i, count);
        if (!ask_servers(self, build, error)) return false;
    }
    return true;
}

static const wanted_build *find_shared(const name_search *self, const char *build_id) {
    for (size_t i = 0; i < self->shared.count; i++)
        if (strcmp(self->shared.items[i].build_id, build_id) == 0) return &self->shared.items[i];
    return NULL;
}

static bool find_files(name_search *self, jd_error *error) {
    if (!find_builds(self, self->builds.items, self->builds.count, error)) return false;
    for (size_t i = 0; i < self->builds.count; i++) {
        const wanted_build *build = &self->builds.items[i];
        if (build->enough == HOLDS_DWARF && is_build_id(build->shared_id) &&
            !find_shared(self, build->shared_id))
            ARRAY_PUSH(self->shared,
                       (wanted_build){build->shared_id, build->name, .enough = HOLDS_EXPORTS});
    }
    return !self->shared.count || find_builds(self, self->shared.items, self->shared.count, error);
}

// ---- Reading them

static code_image *read_code_image(const wanted_build *build) {
    int file = open_build(build->code_path, build->build_id);
    if (file < 0) return NULL;
    code_image *image = code_image_read(file);
    close(file);
    return image;
}

// Returns false if the file could not be read in full.
static bool name_locations(name_search *self, const searched_module *searched, const module *code) {
    if (!self->symbols) self->symbols = symbolizer_start(LOOKUP_PATIENCE);
    stack_namer namer = {.catalog = &self->names->found, .symbols = self->symbols};
    module_report *report = &self->reports->items[searched->report];
    for (size_t i = 0; i < searched->locations.count; i++) {
        self->options->progress("reading names", i, searched->locations.count);
        uint32_t location = searched->locations.items[i];
        known_detail known = detail_of_location(self->all, location);
        const catalog_location *place = catalog_get_location(self->all, location);
        code_address at = {.code = code, .address = location_address(place)};
        if (known == KNOWN_DEFINITION ||
            (code->image && !code_image_address(code->image, at.address, &at.address)))
            continue;
        // Where the thread went from there is not known any more, so no inlined call counts.
        if (place->is_vague) at.until = UINT64_MAX;
        call_stack alone = {.frames = {&at, 1, 1}, .is_whole = true};
        uint32_t stack;
        while (!name_stack(&namer, &alone, &stack)) sleep_for(LOOKUP_NAP_NS);
        if (!better_names_offer(self->names, self->all, location, stack)) continue;
        report->improved++;
        if (known == KNOWN_ADDRESS) report->nameless--;
    }
    bool is_read = !stack_namer_has_failed(&namer);
    stack_namer_finish(&namer, &(jd_error){0});
    return is_read;
}

static search_outcome read_module(name_search *self, size_t index) {
    const searched_module *searched = &self->modules.items[index];
    const wanted_build *build = &self->builds.items[index];
    module_report *report = &self->reports->items[searched->report];
    module code = {.id = (uint32_t)index,
                   .path = build->code_path ? build->code_path : build->names_path,
                   .name = searched->name,
                   .build_id = report->build_id,
                   .origin = MODULE_IN_FILE,
                   .is_runtime = searched->is_runtime,
                   .file = open_build(build->names_path, build->build_id)};
    if (code.file < 0) return SEARCH_NOT_FOUND;
    code.version = version_of(code.file);
    const wanted_build *shared = find_shared(self, build->shared_id);
    if (shared) code.shared_path = shared->names_path;
    if (searched->entry->has_offsets) code.image = read_code_image(build);

    search_outcome outcome = SEARCH_FOUND;
    if (searched->entry->has_offsets && !code.image) outcome = SEARCH_NEEDS_CODE;
    else if (!name_locations(self, searched, &code)) outcome = SEARCH_UNREADABLE;
    else if (!report->improved && build->content < HOLDS_SYMBOLS) outcome = SEARCH_STRIPPED;
    code_image_free(code.image);
    close(code.file);
    return outcome;
}

static void report_on_module(name_search *self, size_t index) {
    const wanted_build *build = &self->builds.items[index];
    module_report *report = &self->reports->items[self->modules.items[index].report];
    report->outcome = read_module(self, index);
    const char *file = build->names_path;
    if (build->other_path &&
        (report->outcome == SEARCH_NOT_FOUND || report->outcome == SEARCH_STRIPPED)) {
        report->outcome = SEARCH_OTHER_BUILD;
        file = build->other_path;
    }
    if (file) report->file = jd_copy_text(file);
}

// ---- The whole

// A diagnostic names only a path, which several builds may have had.
static bool is_path_settled(const module_report_array *reports, const char *path) {
    for (size_t i = 0; i < reports->count; i++) {
        const module_report *each = &reports->items[i];
        bool lacks_names =
            each->outcome == SEARCH_UNREADABLE || (each->outcome != SEARCH_FOUND && each->nameless);
        if (lacks_names && strcmp(each->path, path) == 0) return false;
    }
    return true;
}

bool search_for_names(const catalog *all, const search_options *options, better_names *names,
                      module_report_array *reports, jd_error *error) {
    name_search self = {.all = all, .options = options, .names = names, .reports = reports};
    list_modules(&self);
    bool has_looked = find_files(&self, error);
    for (size_t i = 0; i < self.modules.count; i++) {
        if (has_looked) report_on_module(&self, i);
        ARRAY_FREE(self.modules.items[i].locations);
        wanted_build_free(&self.builds.items[i]);
    }
    for (size_t i = 0; i < reports->count; i++)
        if (reports->items[i].improved && is_path_settled(reports, reports->items[i].path))
            ARRAY_PUSH(names->settled_paths, jd_copy_text(reports->items[i].path));
    options->progress(NULL, 0, 0);
    symbolizer_stop(self.symbols);
    for (size_t i = 0; i < self.shared.count; i++) wanted_build_free(&self.shared.items[i]);
    ARRAY_FREE(self.shared);
    ARRAY_FREE(self.modules);
    ARRAY_FREE(self.builds);
    return has_looked;
}

void module_reports_free(module_report_array *reports) {
    for (size_t i = 0; i < reports->count; i++) {
        free(reports->items[i].path);
        free(reports->items[i].build_id);
        free(reports->items[i].file);
    }
    ARRAY_FREE(*reports);
}
