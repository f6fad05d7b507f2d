// Signatures of other compilers than the tests have, odd ones, and nonsense.
#include <string.h>

#include "base/memory.h"
#include "event/function_names.h"
#include "support/property.h"

static const char *const cases[][2] = {
    {"plain", "plain"},
    {"<Mesh as Drop>::drop", "<Mesh as Drop>::drop"},
    {"virtual std::map<int, long int>& a::B::get(int) const", "a::B::get"},
    {"static void* A::operator new [](size_t)", "A::operator new []"},
    {"bool operator<(const A&, const A&)", "operator<"},
    {"A* A::operator->()", "A::operator->"},
    {"A::operator std::function<void()>() const", "A::operator std::function<void()>"},
    {"void operators(int)", "operators"},
    {"decltype (a + b) add(T, T) [with T = int]", "add<int>"},
    {"decltype(auto) get(T) [T = int[3]]", "get<int[3]>"},
    {"typename std::enable_if<(N > 1), int>::type f() [with int N = 2; typename std::enable_if<(N "
     "> 1), int>::type = int]",
     "f<2>"},
    {"void f(T) requires C<T> [with T = std::pair<int, int>]", "f<std::pair<int, int>>"},
    {"void f() [with char C = '<']", "f<'<'>"},
    {"void Box<int>::put(U) [T = int, U = int]", "Box<int>::put<int>"},
    {"void Tuple<A>::f() [with A = {int, char}]", "Tuple<int, char>::f"},
    {"void Tuple<int, char>::f() [A = <int, char>]", "Tuple<int, char>::f"},
    {"void A<T>::f(A<T>::It, Count) [with T = int; A<T, B<T> >::It = int*; Count = int]",
     "A<int>::f"},
    {"void f(F) [with F = {anonymous}::g(int, char) const::<lambda(int)>]", "f<g::<lambda(int)>>"},
    {"void f(F) [F = (anonymous namespace)::Mesh]", "f<Mesh>"},
    {"decltype (t > 1) f(T) [with T = int; decltype (t > 1) = bool]", "f<int>"},
    {"Handle<T> f(T, Real) [with T = int; Handle<T> = int*; Real = float]", "f<int>"},
    {"void f(T) [with T = int; <template-parameter-1-2> = void]", "f<int, void>"},
    {"void f(T) [with T = int; typename If<T>::type <anonymous> = 0]", "f<int, 0>"},
    {"void f() [with int ...<anonymous> = {1, 2}]", "f<1, 2>"},
    {"void f() [with void (* F)() = g; T = int]", "f<g, int>"},
    {"void f(value_t, size_t) [with value_t = int; size_t = long unsigned int]", "f<int>"},
    {"void Box<value_t>::f() [with value_t = int]", "Box<int>::f"},
    {"bool A::operator<(T) [with T = int]", "A::operator< <int>"},
    {"void main()::Local::run()", "main::Local::run"},
    {"A::f() const::<lambda()>::<lambda(int)> mutable", "A::f::lambda::lambda:7"},
    {"main()::<lambda(auto:1)> [with auto:1 = int]", "main::lambda:7<int>"},
    {"auto main()::(lambda at a.cpp:7:3)::operator()(int) const", "main::lambda:7"},
    {"void __cdecl sort<char>(void)", "sort<char>"},
    {"auto __cdecl main::<lambda_1>::operator ()(void) const", "main::lambda:7"},
};

TEST(signatures_give_these_names) {
    char name[FUNCTION_NAME_SIZE];
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(jd_function_name(name, cases[i][0], 7), cases[i][1]);
}

static void any_text_gives_itself_or_a_name_that_fits(dice *luck) {
    static char signature[2 * FUNCTION_NAME_SIZE];
    size_t size = 0;
    for (uint32_t pieces = roll(luck, roll(luck, 4) ? 6 : 200); pieces > 0; pieces--) {
        const char *source = cases[roll(luck, COUNT_OF(cases))][0];
        size_t from = roll(luck, (uint32_t)strlen(source));
        size_t taken = LESSER(strlen(source) - from, 30);
        memcpy(signature + size, source + from, taken);
        size += taken;
    }
    signature[size] = 0;
    char *exact = jd_copy_text(signature), name[FUNCTION_NAME_SIZE];
    const char *result = jd_function_name(name, exact, 7);
    assert_true(result == exact || (result == name && strlen(name) < sizeof name));
    free(exact);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(signatures_give_these_names),
                                       PROPERTY(any_text_gives_itself_or_a_name_that_fits, 5000)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
