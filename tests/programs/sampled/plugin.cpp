// C++ code that busy.c loads once it is running.
#include <cstdint>

namespace engine {

template <typename Number>
struct Solver {
    __attribute__((noinline)) Number relax(long steps) const {
        Number state = seed;
        for (; steps > 0; steps--) {
            state = state * 31 + 1;
            __asm__ volatile("" : "+r"(state));
        }
        return state;
    }

    Number seed;
};

} // namespace engine

extern "C" __attribute__((visibility("default"))) void run(long steps);

void run(long steps) {
    volatile std::uint32_t result = 1;
    result = engine::Solver<std::uint32_t>{result}.relax(steps);
}
