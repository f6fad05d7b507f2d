// judder::lockable around the standard mutexes and around others, with each way of taking one.
#include <judder/judder_lockable.h>
#include <judder/judder_pthread.h>

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <string>
#include <thread>

namespace {

using std::chrono::milliseconds;

// It has no try_lock(), is slow, and throws when it is told to.
struct basic_lock {
    explicit basic_lock(bool throws) : fails(throws) {}
    void lock() const {
        std::this_thread::sleep_for(milliseconds(1));
        if (fails) throw 0;
    }
    void unlock() const {}
    bool fails;
};

// Readers have to wait, and with a time limit they fail.
struct shared_lock {
    static void lock_shared() { std::this_thread::sleep_for(milliseconds(1)); }
    static bool try_lock_shared() { return false; }
    static bool try_lock_shared_for(milliseconds limit) {
        std::this_thread::sleep_for(limit);
        return false;
    }
    static void unlock_shared() {}
};

judder::lockable<std::mutex> first{"first"}, second{"second"};

bool use_standard_locks() {
    std::lock(first, second);
    first.unlock();
    second.unlock();

    judder::lockable<std::recursive_mutex> recursive{
        judder_lock_create(std::string("recursive").c_str())};
    std::lock_guard<decltype(recursive)> outer(recursive), inner(recursive);

    std::condition_variable_any never;
    std::unique_lock<decltype(first)> held(first);
    never.wait_until(held, std::chrono::steady_clock::now());

    judder::lockable<std::timed_mutex> timed{"timed"};
    bool is_had = true;
    std::lock_guard<decltype(timed)> guard(timed);
    std::thread([&] {
        is_had = timed.try_lock() ||
                 timed.try_lock_until(std::chrono::system_clock::now() + milliseconds(2));
    }).join();
    return !is_had;
}

bool use_other_locks() {
    judder::lockable<basic_lock> basic{"basic", false};
    std::lock_guard<decltype(basic)> guard(basic);

    judder::lockable<shared_lock> readers{"readers"};
    readers.lock_shared();
    readers.unlock_shared();
    if (readers.try_lock_shared_for(milliseconds(1))) return false;

    basic.wrapped().fails = true;
    try {
        basic.lock();
    } catch (int) {
        return true;
    }
    return false;
}

bool use_the_c_mutex() {
    static judder_mutex mutex = JUDDER_MUTEX_INITIALIZER("pthread");
    return judder_mutex_lock(&mutex) == 0 && judder_mutex_trylock(&mutex) == EBUSY &&
           judder_mutex_unlock(&mutex) == 0;
}

} // namespace

int main() try {
    return use_standard_locks() && use_other_locks() && use_the_c_mutex() ? 0 : 1;
} catch (...) {
    return 2;
}
