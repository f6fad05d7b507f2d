#include "record/symbols/linux/symbols.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <gelf.h>
#include <string.h>

#include "base/bytes.h"
#include "record/symbols/linux/dynamic_symbols.h"
#include "record/symbols/linux/scoped_names.h"
#include "record/symbols/linux/zstd_sections.h"

// Of the C++ ABI, whose header is not for C. The caller frees the result.
// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
char *__cxa_demangle(const char *name, char *buffer, size_t *size, int *status);

// A stretch of code, and the symbol, unit or function that it belongs to.
typedef struct {
    uint64_t start, end;
    union {
        const char *name;
        size_t unit;
        Dwarf_Die function;
    };
} code_span;

typedef ARRAY(code_span) span_table;

typedef struct {
    Dwarf_Die entry;
    bool is_read;
    span_table functions;
} compile_unit;

struct symbols {
    span_table symbols, unit_spans;
    ARRAY(compile_unit) units;
    Dwarf *dwarf;
    scoped_names scoped;
    bool demangles;
    bool lacks_shared_part; // of its DWARF, which dwz has moved to a file that was not found
};

// ---- Tables of addresses

static int by_start(const void *a, const void *b) {
    return ORDER(((const code_span *)a)->start, ((const code_span *)b)->start);
}

static const code_span *find_span(const span_table *table, uint64_t address) {
    size_t at;
    BISECT(at, table->count, table->items[at].start <= address);
    return at && address < table->items[at - 1].end ? &table->items[at - 1] : NULL;
}

// The linker leaves what it has discarded at address 0.
static void add_spans(span_table *table, Dwarf_Die *entry, code_span span) {
    Dwarf_Addr base;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(entry, at, &base, &span.start, &span.end)) > 0;)
        if (span.start && span.start < span.end) ARRAY_PUSH(*table, span);
}

// Of several names for one address the last is found: "malloc" rather than "__libc_malloc".
static int by_start_and_plainness(const void *left, const void *right) {
    const code_span *a = left, *b = right;
    if (a->start != b->start) return by_start(a, b);
    size_t a_marks = strspn(a->name, "_"), b_marks = strspn(b->name, "_");
    return a_marks != b_marks ? ORDER(b_marks, a_marks) : ORDER(strlen(b->name), strlen(a->name));
}

static void add_symbols(span_table *table, Elf_Data *list, const Elf_Data *texts) {
    GElf_Sym symbol;
    for (int i = 0; texts && texts->d_buf && gelf_getsym(list, i, &symbol); i++) {
        int type = GELF_ST_TYPE(symbol.st_info);
        if ((type != STT_FUNC && type != STT_GNU_IFUNC) || symbol.st_shndx == SHN_UNDEF ||
            !symbol.st_size || symbol.st_name >= texts->d_size)
            continue;
        const char *name = (const char *)texts->d_buf + symbol.st_name;
        if (memchr(name, 0, texts->d_size - symbol.st_name))
            ARRAY_PUSH(*table, (code_span){symbol.st_value, symbol.st_value + symbol.st_size,
                                           .name = name});
    }
}

static void read_symbols(span_table *table, Elf *file) {
    if (!file) return;
    dynamic_symbols exported;
    if (!elf_nextscn(file, NULL) && find_dynamic_symbols(file, &exported))
        add_symbols(table, exported.symbols, exported.names);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file, section));) {
        GElf_Shdr header;
        if (gelf_getshdr(section, &header) &&
            (header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM))
            add_symbols(table, elf_getdata(section, NULL),
                        elf_getdata(elf_getscn(file, header.sh_link), NULL));
    }
}

static Dwarf *read_dwarf(Elf *file) {
    if (!file) return NULL;
    expand_zstd_sections(file);
    return dwarf_begin_elf(file, DWARF_C_READ, NULL);
}

// Clang writes no .debug_aranges, so the units are asked themselves.
static void read_units(symbols *names) {
    Dwarf_Die entry;
    for (Dwarf_CU *unit = NULL;
         dwarf_get_units(names->dwarf, unit, &unit, NULL, NULL, &entry, NULL) == 0;) {
        add_spans(&names->unit_spans, &entry, (code_span){.unit = names->units.count});
        ARRAY_PUSH(names->units, (compile_unit){.entry = entry});
    }
    ARRAY_SORT(names->unit_spans, by_start);
}

symbols *symbols_load(Elf *code, Elf *debug, symbol_options options) {
    symbols *names = jd_alloc(1, sizeof *names);
    names->demangles = options.demangles;
    read_symbols(&names->symbols, code);
    read_symbols(&names->symbols, debug);
    ARRAY_SORT(names->symbols, by_start_and_plainness);
    if (options.reads_dwarf) names->dwarf = read_dwarf(debug);
    if (options.reads_dwarf && !names->dwarf) names->dwarf = read_dwarf(code);
    if (!names->dwarf) return names;
    Dwarf *shared = read_dwarf(options.shared);
    if (shared) dwarf_setalt(names->dwarf, shared);
    const char *path;
    const void *id;
    names->lacks_shared_part =
        dwelf_dwarf_gnu_debugaltlink(names->dwarf, &path, &id) > 0 && !dwarf_getalt(names->dwarf);
    read_units(names);
    return names;
}

// ---- Names

// Such as the "[abi:cxx11]" of every function that returns a std::string.
static void cut_abi_tags(char *name) {
    for (char *tag = name, *end; (tag = strstr(tag, "[abi:")) && (end = strchr(tag, ']'));)
        memmove(tag, end + 1, strlen(end + 1) + 1);
}

char *shorten_signature(char *signature) {
    cut_abi_tags(signature);
    char *parameters = strrchr(signature, ')');
    if (!parameters || strstr(parameters, "::")) return signature;
    for (int depth = 1; depth && parameters > signature;) {
        parameters--;
        depth += (*parameters == ')') - (*parameters == '(');
    }
    if (parameters > signature) *parameters = 0;

    // A return type ends at a space outside all brackets. An operator's name may hold either.
    char *name = signature;
    int depth = 0;
    for (char *at = signature; *at && (depth || strncmp(at, "operator", 8) != 0); at++) {
        depth += (strchr("<({[", *at) != NULL) - (strchr(">)}]", *at) != NULL);
        bool is_qualifier = strncmp(at, " const::", 8) == 0;
        if (*at == ' ' && !depth && !is_qualifier) name = at + 1;
    }
    return name;
}

// The pieces and copies that an optimiser makes of a function count as the function.
static void cut_suffix(char *symbol) {
    static const char *const suffixes[] = {".cold",       ".part.",    ".isra.",
                                           ".constprop.", ".lto_priv", ".llvm.",
                                           ".localalias", ".__uniq.",  "@"};
    for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
        char *suffix = strstr(symbol, suffixes[i]);
        if (suffix) *suffix = 0;
    }
}

typedef struct {
    const char *file;
    uint32_t line;
    const char *directory; // that the compiler ran in, or NULL
} dwarf_place;

static const dwarf_place nowhere = {"", 0, NULL};

// libdw has put the directory before the files that lie right in it, which shows only if it is
// absolute.
static source_place resolve_place(dwarf_place place) {
    bool is_relative = *place.file && *place.file != '/';
    if (!is_relative || !place.directory || *place.directory != '/')
        return (source_place){jd_copy_text(place.file), place.line};
    const char *file = place.file;
    while (strncmp(file, "./", 2) == 0) file += 2;
    return (source_place){jd_make_text("%s/%s", place.directory, file), place.line};
}

static void add_named(const symbols *names, const char *symbol, dwarf_place start,
                      dwarf_place place, function_list *out) {
    if (!*symbol) return;
    char *plain = jd_copy_text(symbol);
    cut_suffix(plain);
    int status;
    bool is_mangled = names->demangles && strncmp(plain, "_Z", 2) == 0;
    char *demangled = is_mangled ? __cxa_demangle(plain, NULL, NULL, &status) : NULL;
    named_function function = {.start = resolve_place(start), .place = resolve_place(place)};
    function.signature = jd_copy_text(demangled ? demangled : plain);
    function.name = jd_copy_text(demangled ? shorten_signature(demangled) : plain);
    ARRAY_PUSH(*out, function);
    free(demangled);
    free(plain);
}

void functions_free(function_list *functions) {
    for (size_t i = 0; i < functions->count; i++) {
        free(functions->items[i].name);
        free(functions->items[i].signature);
        free(functions->items[i].start.file);
        free(functions->items[i].place.file);
    }
    ARRAY_FREE(*functions);
}

static const char *text_attribute(Dwarf_Die *entry, unsigned name) {
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(entry, name, &attribute));
}

// In libdw 0.188, dwarf_decl_file() aborts on a split unit. It also takes file 0 for none, which
// from DWARF 5 on is the unit's main file. The index is into the table of the attribute's own unit.
static dwarf_place file_of(Dwarf_Die *function, unsigned name) {
    Dwarf_Attribute attribute;
    Dwarf_Word index;
    Dwarf_Die unit;
    Dwarf_Half version;
    Dwarf_Files *files;
    if (dwarf_formudata(dwarf_attr_integrate(function, name, &attribute), &index) != 0 ||
        !dwarf_cu_die(attribute.cu, &unit, &version, NULL, NULL, NULL, NULL, NULL) ||
        (!index && version < 5) || dwarf_getsrcfiles(&unit, &files, NULL) != 0)
        return nowhere;
    const char *file = dwarf_filesrc(files, index, NULL, NULL);
    return file ? (dwarf_place){file, 0, text_attribute(&unit, DW_AT_comp_dir)} : nowhere;
}

static dwarf_place place_of(Dwarf_Die *function, unsigned file_name, unsigned line_name) {
    Dwarf_Attribute attribute;
    Dwarf_Word line = 0;
    dwarf_formudata(dwarf_attr_integrate(function, line_name, &attribute), &line);
    dwarf_place place = file_of(function, file_name);
    place.line = (uint32_t)line;
    return place;
}

static dwarf_place place_of_address(Dwarf_Die *unit, uint64_t address) {
    Dwarf_Line *row = dwarf_getsrc_die(unit, address);
    const char *file = row ? dwarf_linesrc(row, NULL, NULL) : NULL;
    int line = 0;
    if (!file || dwarf_lineno(row, &line) != 0) return nowhere;
    return (dwarf_place){file, (uint32_t)line, text_attribute(unit, DW_AT_comp_dir)};
}

// `symbol` is NULL for an inlined call, which has none. Before DWARF 4 the linkage name was an
// extension.
static void add_described(symbols *names, Dwarf_Die *function, const char *symbol,
                          dwarf_place place, function_list *out) {
    const char *name = text_attribute(function, DW_AT_linkage_name);
    if (!name) name = text_attribute(function, DW_AT_MIPS_linkage_name);
    if (!name) name = symbol ? symbol : scoped_name_of(&names->scoped, function);
    if (!name) return;
    // A definition would say that all is known of the address, and nothing would be added later.
    dwarf_place start = nowhere;
    if (!names->lacks_shared_part) start = place_of(function, DW_AT_decl_file, DW_AT_decl_line);
    add_named(names, name, start, place, out);
}

// ---- Finding

static int add_function(Dwarf_Die *function, void *table) {
    add_spans(table, function, (code_span){.function = *function});
    return DWARF_CB_OK;
}

// With -gsplit-dwarf the unit is a skeleton, and the functions are in its .dwo file, if that
// exists.
static void read_functions(compile_unit *unit) {
    uint8_t type;
    Dwarf_Die split = {0};
    bool is_split =
        dwarf_cu_info(unit->entry.cu, NULL, &type, NULL, &split, NULL, NULL, NULL) == 0 &&
        type == DW_UT_skeleton && split.addr;
    dwarf_getfuncs(is_split ? &split : &unit->entry, add_function, &unit->functions, 0);
    ARRAY_SORT(unit->functions, by_start);
    unit->is_read = true;
}

static compile_unit *find_unit(symbols *names, uint64_t address) {
    const code_span *span = find_span(&names->unit_spans, address);
    compile_unit *unit = span ? &names->units.items[span->unit] : NULL;
    if (unit && !unit->is_read) read_functions(unit);
    return unit;
}

// Moves on to the block or inlined call inside `scope` that has the address.
static bool step_inward(Dwarf_Die *scope, uint64_t address) {
    for (int end = dwarf_child(scope, scope); !end; end = dwarf_siblingof(scope, scope))
        if (dwarf_haspc(scope, address) > 0) return true;
    return false;
}

void symbols_find(symbols *names, uint64_t address, function_list *out) {
    const code_span *symbol = find_span(&names->symbols, address);
    const char *name = symbol ? symbol->name : NULL;
    compile_unit *unit = find_unit(names, address);
    const code_span *function = unit ? find_span(&unit->functions, address) : NULL;
    dwarf_place innermost = unit ? place_of_address(&unit->entry, address) : nowhere;
    if (!function) {
        if (name) add_named(names, name, nowhere, innermost, out);
        return;
    }
    Dwarf_Die caller = function->function, scope = caller;
    while (step_inward(&scope, address)) {
        if (dwarf_tag(&scope) != DW_TAG_inlined_subroutine) continue;
        add_described(names, &caller, name, place_of(&scope, DW_AT_call_file, DW_AT_call_line),
                      out);
        caller = scope;
        name = NULL;
    }
    add_described(names, &caller, name, innermost, out);
}

void symbols_name_stub(const symbols *names, stub_target target, function_list *out) {
    const code_span *resolver = find_span(&names->symbols, target.resolver);
    if (!target.symbol && !resolver) return;
    size_t place = out->count;
    add_named(names, target.symbol ? target.symbol : resolver->name, nowhere, nowhere, out);
    if (out->count == place) return;
    char *name = out->items[place].name;
    out->items[place].name = jd_make_text("%s@plt", name);
    free(name);
}
