// Zones before main, after it, while threads end and while exceptions unwind.
#include <pthread.h>
#include <stdexcept>
#include <thread>

#include <judder/judder.h>

namespace {

struct Global {
    Global() noexcept { JUDDER_ZONE("static constructor"); }
    ~Global() { JUDDER_ZONE("static destructor"); }
} global;

struct PerThread {
    ~PerThread() { JUDDER_ZONE("thread_local destructor"); }
};

// The library's own constructor has this priority too, and is linked later.
__attribute__((constructor(101))) void first_of_all() { JUDDER_ZONE("first constructor"); }
__attribute__((destructor(101))) void last_of_all() { JUDDER_ZONE("last destructor"); }

pthread_key_t key;

// Setting the key again asks for a second round, which comes after the library's own destructor.
void key_destructor(void *value) {
    JUDDER_ZONE("key destructor");
    if (value != &key) pthread_setspecific(key, &key);
}

template <int Depth>
void throw_from() {
    JUDDER_ZONE("unwound");
    throw_from<Depth - 1>();
}

template <>
void throw_from<0>() {
    throw std::runtime_error("thrown through zones");
}

} // namespace

int main() {
    pthread_key_create(&key, key_destructor);
    std::thread([] {
        judder_thread_name("Mortal", nullptr);
        JUDDER_ZONE("thread");
        thread_local PerThread local;
        pthread_setspecific(key, &local);
    }).join();

    try {
        throw_from<2>();
    } catch (const std::runtime_error &) {
        JUDDER_ZONE("caught");
    }
}
