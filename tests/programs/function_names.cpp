// JUDDER_FUNCTION in each sort of function that C++ has, and the names that only C++ can give.
#include <cstddef>
#include <string>
#if __cplusplus >= 201703L
#include <string_view>
#endif

#include <judder/judder.h>

namespace engine {

struct Physics {
    Physics() { JUDDER_FUNCTION(); }
    ~Physics() { JUDDER_FUNCTION(); }
    void update(float) { JUDDER_FUNCTION(); }
    static const char *find(const std::string &, void (*)(int)) {
        JUDDER_FUNCTION();
        return nullptr;
    }
};

struct Audio {
    void update() const & { JUDDER_FUNCTION_IN("audio"); }
    void operator()(int) { JUDDER_FUNCTION(); }
    void operator<<(int) { JUDDER_FUNCTION(); }
    explicit operator bool() const {
        JUDDER_FUNCTION();
        return true;
    }
};

} // namespace engine

namespace {

template <typename Item>
void sort(Item *, std::size_t, const std::string &) {
    JUDDER_FUNCTION();
}

template <typename Item, int Size>
struct Box {
    template <typename... Parts>
    void put(Parts...) {
        JUDDER_FUNCTION();
    }
};

void lambdas() {
    [] {
        JUDDER_FUNCTION(); /* first */
    }();
    [](int) mutable {
        JUDDER_FUNCTION(); /* second */
    }(0);
}

void (*returns_function())(int) {
    JUDDER_FUNCTION();
    return nullptr;
}

constexpr const char *constant = "constant";
constexpr char array[] = "array";

void given_names() {
    { JUDDER_ZONE(constant); }
    { JUDDER_ZONE_IN(constant, array); }
    { JUDDER_ZONE(__PRETTY_FUNCTION__); }
    JUDDER_COUNTER(constant, 1);
    std::string text = "string and more";
    { JUDDER_ZONE_DYNAMIC(zone, "default", text.substr(0, 6)); }
#if __cplusplus >= 201703L
    JUDDER_ZONE_DYNAMIC(zone, "default", std::string_view(text).substr(7, 3));
#else
    JUDDER_ZONE_DYNAMIC(zone, "default", JUDDER_SIZED(&text[7], 3));
#endif
}

} // namespace

int main() {
    engine::Physics().update(0);
    engine::Physics::find("", nullptr);
    engine::Audio audio;
    audio.update();
    audio(0);
    audio << 0;
    static_cast<void>(static_cast<bool>(audio));
    sort<char>(nullptr, 0, "");
    sort<double>(nullptr, 0, "");
    Box<int, 3>().put(0, 'a');
    Box<bool, 4>().put();
    lambdas();
    returns_function();
    given_names();
    JUDDER_FUNCTION();
}
