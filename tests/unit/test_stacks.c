// The parts of native sampling that need no kernel.
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "features/sampling/own_code.h"
#include "os/files.h"
#include "record/symbols/linux/names.h"
#include "support/property.h"

TEST(signatures_shorten_to_names) {
    static const char *const cases[][2] = {
        {"save::load[abi:cxx11](int)", "save::load"},
        {"step(float)", "step"},
        {"game::World::step(std::function<void (int)>) const &", "game::World::step"},
        {"void sort<int*, bool (*)(int, int)>(int*, int*)", "sort<int*, bool (*)(int, int)>"},
        {"unsigned long hash<unsigned long>(unsigned long)", "hash<unsigned long>"},
        {"(anonymous namespace)::tick()", "(anonymous namespace)::tick"},
        {"Job::operator()(int) const", "Job::operator()"},
        {"operator new(unsigned long)", "operator new"},
        {"bool operator< <A>(A const&, A const&)", "operator< <A>"},
        {"run() const::{lambda(int)#1}::operator()(int) const",
         "run() const::{lambda(int)#1}::operator()"},
        {"main::counter", "main::counter"},
        {"load()::table", "load()::table"},
        {")", ")"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *signature = jd_copy_text(cases[i][0]);
        assert_string_equal(shorten_signature(signature), cases[i][1]);
        free(signature);
    }
}

// Libraries come and go at the same addresses, and the kernel tells only of the coming.
static void the_latest_mapping_of_an_address_counts(dice *luck) {
    enum { ADDRESSES = 64 };
    module_list modules = {0};
    address_space space = {0};
    struct {
        char name[16];
        uint64_t offset;
    } expected[ADDRESSES] = {0};
    for (int i = 0; i < 12; i++) {
        code_range range = {.start = roll(luck, ADDRESSES), .offset = roll(luck, 1000)};
        range.end = range.start + 1 + roll(luck, ADDRESSES - range.start);
        for (uint64_t at = range.start; at < range.end; at++) {
            snprintf(expected[at].name, sizeof expected[at].name, "/gone/%d", i);
            expected[at].offset = range.offset + at - range.start;
        }
        map_code(&modules, &space,
                 &(mapped_file){.range = range, .path = expected[range.start].name});
    }
    for (uint64_t at = 0; at < ADDRESSES; at++) {
        const code_mapping *found = find_mapping(&space, at);
        assert_string_equal(found ? found->code->path : "", expected[at].name);
        if (found) assert_int_equal(at - found->bias, expected[at].offset);
    }
    ARRAY_FREE(space);
    modules_free(&modules);
}

// A stub has no frame, so the return address on top of the stack is all that tells its caller.
TEST(a_stub_has_the_name_of_its_target_and_keeps_its_caller) {
#ifdef __x86_64__
    uint64_t stub, caller;
    __asm__("lea getppid@PLT(%%rip), %0; lea 0(%%rip), %1" : "=r"(stub), "=r"(caller));
    module_list modules = {0};
    address_space space = {0};
    map_present_code(&modules, &space, (uint32_t)getpid());
    raw_stack raw = {.top = {stub, .known = 1u << UNWIND_SP}, 4096, &caller, .word_count = 1};
    raw.top.values[UNWIND_SP] = raw.start;
    known_callers callers = {0};
    call_stack stack = unwind_stack(&raw, (uint32_t)getpid(), &space, &callers);

    catalog all = {0};
    stack_namer namer = {.catalog = &all, .symbols = symbolizer_start(100 * SECONDS)};
    uint32_t id;
    while (!name_stack(&namer, &stack, &id)) usleep(1000);
    assert_string_equal(catalog_site_name(&all, catalog_stack_location(&all, id)->site),
                        "getppid@plt");
    id = catalog_get_stack(&all, id)->caller;
    assert_string_equal(catalog_site_name(&all, catalog_stack_location(&all, id)->site), __func__);
    symbolizer_stop(namer.symbols);
    stack_namer_finish(&namer, &(jd_error){0});
    catalog_free(&all);
    ARRAY_FREE(stack.frames);
    ARRAY_FREE(space);
    modules_free(&modules);
#else
    skip(); // only the stubs of x86-64 are read
#endif
}

// The file is read as it grows by pieces that end anywhere, and is sometimes begun anew.
static void the_latest_whole_line_of_a_perf_map_counts(dice *luck) {
    enum { ADDRESSES = 2048, LINES = 40 };
    char folder[] = "/tmp/judder-map-XXXXXX";
    assert_non_null(mkdtemp(folder));
    perf_map_place place = {open(folder, O_RDONLY | O_CLOEXEC), 7, geteuid(), 0};
    int file = openat(place.folder, "perf-7.map", O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    perf_map *map = perf_map_create(place);
    int expected[ADDRESSES] = {0};
    for (int number = 1; number <= LINES; number++) {
        if (!roll(luck, 20)) {
            assert_int_equal(ftruncate(file, 0), 0);
            memset(expected, 0, sizeof expected);
        }
        uint64_t start = roll(luck, ADDRESSES), size = roll(luck, UINT64_C(1) << roll(luck, 12));
        bool is_sound = roll(luck, 8) != 0;
        char *line = jd_make_text("%s%" PRIx64 " %" PRIx64 " f %d\n", is_sound ? "" : "-", start,
                                  size, number);
        size_t part = roll(luck, strlen(line));
        assert_int_equal(write_all(file, line, part), 0);
        if (roll(luck, 2)) assert_true(perf_map_update(map));
        assert_int_equal(write_all(file, line + part, strlen(line) - part), 0);
        free(line);
        for (uint64_t at = start; is_sound && at < LESSER(start + size, ADDRESSES); at++)
            expected[at] = number;
    }
    // Within one tick, a file that is as long as before looks unchanged.
    for (int i = 0; i < LINES; i++) assert_int_equal(write_all(file, "no line of a map\n", 17), 0);
    assert_true(perf_map_update(map));
    for (uint64_t at = 0; at < ADDRESSES; at++) {
        perf_map_entry found = perf_map_find(map, at);
        assert_int_equal(found.number ? strtol(found.name + strlen("f "), NULL, 10) : 0,
                         expected[at]);
    }
    perf_map_free(map);
    unlinkat(place.folder, "perf-7.map", 0);
    close(file);
    close(place.folder);
    rmdir(folder);
}

TEST(generated_code_is_the_programs_own_once_it_has_a_name) {
    catalog all = {0};
    uint32_t unnamed = catalog_add_string(&all, "[generated code]");
    uint32_t name = catalog_add_string(&all, "JS:*update");
    catalog_location location = {
        .module = catalog_add_module(&all, (catalog_module){.path = unnamed, .generated_by = 7})};
    location.site = catalog_add_site(&all, (catalog_site){.name = unnamed});
    assert_false(is_own_code(&all, &location));
    location.site = catalog_add_site(&all, (catalog_site){.name = name, .function = name});
    assert_true(is_own_code(&all, &location));
    catalog_free(&all);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(signatures_shorten_to_names),
        PROPERTY(the_latest_mapping_of_an_address_counts, 100),
        PROPERTY(the_latest_whole_line_of_a_perf_map_counts, 50),
        cmocka_unit_test(generated_code_is_the_programs_own_once_it_has_a_name),
        cmocka_unit_test(a_stub_has_the_name_of_its_target_and_keeps_its_caller),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
