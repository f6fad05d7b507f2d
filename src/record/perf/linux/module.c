#include "record/perf/linux/module.h"

#include <string.h>
#include <unistd.h>

// ---- Opening

static bool is_runtime(const char *name) {
    static const char *const starts[] = {"libc.so", "libc-2", "libpthread", "ld-linux", "ld-musl"};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (strncmp(name, starts[i], strlen(starts[i])) == 0) return true;
    return false;
}

// The C library's DWARF is large and compressed, and its inner workings are nobody's concern.
static detail_level wanted_detail(const module *code) {
    return code->is_runtime ? DETAIL_SYMBOLS : DETAIL_DWARF;
}

// A 32-bit program has another vDSO than the symbolizer, which reads its own.
static bool is_our_vdso(const mapped_file *mapped) {
    return strcmp(mapped->path, "[vdso]") == 0 && mapped->range.start > UINT32_MAX;
}

static char *path_of(const mapped_file *mapped) {
    static const char mark[] = " (deleted)";
    if (!is_in_file(mapped) && mapped->path[0] != '[') return jd_copy_text("generated code");
    char *path = jd_copy_text(mapped->path);
    char *end = path + strlen(path) - LESSER(strlen(mark), strlen(path));
    if (strcmp(end, mark) == 0) *end = 0;
    return path;
}

void module_retry(module *code, const mapped_file *mapped) {
    if (!code->is_missing) return;
    code->file = open_mapped_file(mapped);
    if (code->file < 0) return;
    code->version = version_of(code->file);
    code->is_missing = false;
    code->pid = mapped->pid;
    code->detail = wanted_detail(code);
    jd_map_free(&code->point_places);
}

module *module_without_file(const mapped_file *mapped, uint32_t id) {
    module *code = jd_alloc(1, sizeof *code);
    code->id = id;
    code->file = -1;
    code->identity = mapped->identity;
    code->path = path_of(mapped);
    const char *slash = strrchr(code->path, '/');
    code->name = slash ? slash + 1 : code->path;
    code->is_runtime = is_runtime(code->name);
    code->detail = is_our_vdso(mapped) ? DETAIL_SYMBOLS : DETAIL_LEVELS;
    code->is_missing = is_in_file(mapped);
    return code;
}

module *module_open(const mapped_file *mapped, uint32_t id) {
    module *code = module_without_file(mapped, id);
    module_retry(code, mapped);
    return code;
}

// Code in a memfd, as from a JIT compiler, never had a path, and may be added to all the time.
static bool has_path(const module *code) {
    return strncmp(code->path, "/memfd:", strlen("/memfd:")) != 0;
}

bool module_is_current(const module *code) {
    if (code->file < 0 || !has_path(code)) return true;
    return !code->is_outdated && !is_written_over(code->file, &code->identity, &code->version);
}

bool module_is_newer_than(const module *code, const mapped_file *mapped) {
    return code->file >= 0 && has_path(code) && is_newer_than_mapping(&code->version, mapped);
}

// ---- Addresses

static answer_state ask(module *code, uint64_t offset, detail_level detail,
                        const lookup_context *context, code_description *found) {
    code_question question = {code->id, code->file, code->path, code->pid, detail, offset};
    return symbolizer_ask(context->symbols, &question, found);
}

// Goes down the levels of detail until one answers. With none left, `found` stays empty.
static bool describe(module *code, uint64_t offset, const lookup_context *context,
                     code_description *found, bool *is_provisional) {
    for (detail_level detail = code->detail; detail < DETAIL_LEVELS; detail++) {
        answer_state state = ask(code, offset, detail, context, found);
        if (state == ANSWER_READY) return true;
        if (state == ANSWER_FAILED && detail == code->detail) code->detail++;
        if (state == ANSWER_FAILED) continue;
        if (detail != DETAIL_DWARF || !context->is_hurried) return false;
        *is_provisional = true;
    }
    return true;
}

static void add_sites(module *code, const function_list *functions, catalog *all) {
    catalog_site site = {.system = catalog_add_string(all, code->name)};
    if (!functions->count) {
        site.name = catalog_add_format(all, code->name[0] == '[' ? "%s" : "[%s]", code->name);
        ARRAY_PUSH(code->sites, catalog_add_site(all, site));
    }
    for (size_t i = 0; i < functions->count; i++) {
        const named_function *function = &functions->items[i];
        site.name = catalog_add_string(all, function->name);
        site.function = catalog_add_string(all, function->signature);
        site.file = catalog_add_string(all, function->file);
        site.line = function->line;
        ARRAY_PUSH(code->sites, catalog_add_site(all, site));
    }
}

static bool is_worth_asking_again(code_point point, const lookup_context *context) {
    return point.is_provisional && !context->is_hurried &&
           !symbolizer_is_busy(context->symbols, DETAIL_DWARF);
}

bool module_point(module *code, uint64_t offset, const lookup_context *context, code_point *point) {
    if (code->detail == DETAIL_LEVELS) offset = 0;
    uint64_t place = jd_map_get(&code->point_places, offset);
    if (place) {
        *point = code->points.items[place - 1];
        if (!is_worth_asking_again(*point, context) || !module_is_current(code)) return true;
        jd_map_take(&code->point_places, offset);
    }
    code_description found = {0};
    *point = (code_point){.first_site = (uint32_t)code->sites.count};
    if (!code->is_outdated && !describe(code, offset, context, &found, &point->is_provisional))
        return false;
    // This comes after the answer, which may have been read from what the file holds now.
    if (!module_is_current(code)) {
        code->is_outdated = true;
        functions_free(&found.functions);
        found = (code_description){0};
        point->is_provisional = false;
    }
    code->is_program |= found.is_in_program && !code->is_runtime;
    add_sites(code, &found.functions, context->catalog);
    functions_free(&found.functions);
    point->frame = found.frame;
    point->site_count = (uint32_t)code->sites.count - point->first_site;
    ARRAY_PUSH(code->points, *point);
    jd_map_put(&code->point_places, offset, code->points.count);
    return true;
}

// ---- Finishing

static void diagnose(const module *code, catalog *all) {
    if (code->is_outdated)
        catalog_diagnose(all, DIAGNOSTIC_MISSING_SYMBOLS, 1,
                         "some samples in %.400s have no function names: the file was written over "
                         "before the recorder had read it; write a new file and rename it instead",
                         code->path);
    else if (code->is_missing && has_path(code))
        catalog_diagnose(all, DIAGNOSTIC_MISSING_SYMBOLS, 1,
                         "samples in %.400s have no function names: the file was replaced or out "
                         "of reach when the recorder looked; leave it in place while it runs",
                         code->path);
    else if (code->file >= 0 && code->detail > wanted_detail(code))
        catalog_diagnose(all, DIAGNOSTIC_MISSING_SYMBOLS, 1,
                         "samples in %.400s lack %s: reading its debug information crashed or took "
                         "too long; rebuild it, or strip that with 'strip -g'",
                         code->path,
                         code->detail == DETAIL_SYMBOLS ? "source files and inlined calls"
                                                        : "some function names or callers");
}

void module_finish(module *code, catalog *all) {
    if (code->points.count) diagnose(code, all);
    if (code->file >= 0) close(code->file);
    jd_map_free(&code->point_places);
    ARRAY_FREE(code->points);
    ARRAY_FREE(code->sites);
    free(code->path);
    free(code);
}
