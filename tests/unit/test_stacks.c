// The parts of native sampling that need no kernel.
#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "record/perf/linux/running.h"
#include "record/perf/linux/stacks.h"
#include "support/property.h"

TEST(signatures_shorten_to_names) {
    static const char *const cases[][2] = {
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
    catalog all = {0};
    stack_reader reader = {.lookup.catalog = &all};
    address_space space = {0};
    struct {
        char name[16];
        uint64_t offset;
    } expected[ADDRESSES] = {0};
    for (int i = 0; i < 12; i++) {
        code_range range = {.start = roll(luck, ADDRESSES), .offset = roll(luck, 1000)};
        range.end = range.start + 1 + roll(luck, ADDRESSES - range.start);
        for (uint64_t at = range.start; at < range.end; at++) {
            snprintf(expected[at].name, sizeof expected[at].name, "[module %d]", i);
            expected[at].offset = range.offset + at - range.start;
        }
        stacks_map(&reader, &space,
                   &(mapped_file){.range = range, .path = expected[range.start].name});
    }
    for (size_t i = 0; i < space.count; i++) {
        code_range range = space.items[i].range;
        assert_int_equal(range.offset, expected[range.start].offset);
    }
    for (uint64_t at = 0; at < ADDRESSES; at++) {
        const site_list *sites =
            stacks_read(&reader, &space, &(raw_stack){.chain = &at, .chain_length = 1});
        assert_string_equal(catalog_site_name(&all, ARRAY_LAST(*sites)),
                            expected[at].name[0] ? expected[at].name : "[unknown]");
    }
    ARRAY_FREE(space);
    stacks_finish(&reader, &(jd_error){0});
    catalog_free(&all);
}

#ifdef __x86_64__
typedef struct {
    stack_reader *reader;
    address_space *space;
} mapping_taker;

static void take_mapping(void *context, const kernel_event *event) {
    const mapping_taker *into = context;
    stacks_map(into->reader, into->space, &event->mapped);
}
#endif

// A stub has no frame, so the return address on top of the stack is all that tells its caller.
TEST(a_stub_has_the_name_of_its_target_and_keeps_its_caller) {
#ifdef __x86_64__
    uint64_t stub, caller;
    __asm__("lea getppid@PLT(%%rip), %0; lea 0(%%rip), %1" : "=r"(stub), "=r"(caller));
    catalog all = {0};
    stack_reader reader = {.lookup = {.catalog = &all, .symbols = symbolizer_start(100 * SECONDS)}};
    address_space space = {0};
    tell_of_code((uint32_t)getpid(), 0, take_mapping, &(mapping_taker){&reader, &space});

    raw_stack stack = {
        .chain = &stub, .chain_length = 1, .sp = 4096, .words = &caller, .word_count = 1};
    const site_list *sites;
    while (!(sites = stacks_read(&reader, &space, &stack))) usleep(1000);
    assert_true(sites->count >= 2);
    assert_string_equal(catalog_site_name(&all, ARRAY_LAST(*sites)), "getppid@plt");
    assert_string_equal(catalog_site_name(&all, sites->items[sites->count - 2]), __func__);
    symbolizer_stop(reader.lookup.symbols);
    ARRAY_FREE(space);
    stacks_finish(&reader, &(jd_error){0});
    catalog_free(&all);
#else
    skip(); // only the stubs of x86-64 are read
#endif
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(signatures_shorten_to_names),
        PROPERTY(the_latest_mapping_of_an_address_counts, 100),
        cmocka_unit_test(a_stub_has_the_name_of_its_target_and_keeps_its_caller),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
