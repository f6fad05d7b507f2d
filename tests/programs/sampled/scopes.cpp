// Works below inlined C++ functions of each sort that GCC gives no mangled name.
#define INLINED __attribute__((always_inline))

static volatile long result;

namespace engine {
namespace {

__attribute__((noinline)) void spin(long steps) {
    for (; steps > 0; steps--) result = result + 1;
}

struct Body {
    INLINED static void step(long steps) {
        spin(steps); // innermost
        result = 1;
    }
};

} // namespace

template <typename Job>
INLINED static inline void each(Job job) {
    job();
    result = 2;
}

INLINED static inline void simulate(long steps) {
    each([steps]() INLINED { Body::step(steps); });
}

} // namespace engine

int main() { engine::simulate(result + 20000000); }
