// C++20 coroutines, with judder::coroutine and without.
#include <atomic>
#include <cstring>
#include <judder/judder_coroutine.h>
#include <stdexcept>
#include <thread>
#include <unistd.h>

namespace {

struct task {
    struct promise_type {
        task get_return_object() {
            return {std::coroutine_handle<promise_type>::from_promise(*this)};
        }
        std::suspend_never initial_suspend() { return {}; }
        std::suspend_never final_suspend() noexcept { return {}; }
        void return_void() {}
        void unhandled_exception() {}
    };
    std::coroutine_handle<> handle;
};

// ---- Awaitables of each form

struct to_new_thread {
    std::thread &thread;
    bool await_ready() { return false; }
    void await_suspend(std::coroutine_handle<> handle) const {
        std::thread &started = thread;
        started = std::thread([handle] { handle.resume(); });
    }
    void await_resume() {}
};

struct changes_its_mind {
    changes_its_mind() = default;
    changes_its_mind(changes_its_mind &&) = delete;
    bool await_ready() { return false; }
    bool await_suspend(std::coroutine_handle<>) { return false; }
    int await_resume() { return 7; }
};

struct by_member {
    changes_its_mind operator co_await() { return {}; }
};

struct by_function {};
changes_its_mind operator co_await(by_function) { return {}; }

struct throws : std::suspend_always {
    void await_suspend(std::coroutine_handle<>) { throw std::runtime_error("refused"); }
};

// ---- In the body

task work(const char *name, unsigned before_ms, unsigned after_ms) {
    judder::coroutine fiber{name};
    JUDDER_ZONE_DYNAMIC(zone, "default", name);
    usleep(1000 * before_ms);
    co_await fiber(std::suspend_always{});
    usleep(1000 * after_ms);
}

task hop(std::thread &thread) {
    judder::coroutine fiber{"hop"};
    JUDDER_ZONE("hop");
    by_member kept;
    int sum = co_await fiber(changes_its_mind{});
    sum += co_await fiber(kept);
    sum += co_await fiber(by_function{});
    try {
        co_await fiber(throws{});
    } catch (const std::runtime_error &) {
        JUDDER_ZONE("caught");
    }
    work("inner", 0, 0).handle.resume();
    co_await fiber(to_new_thread{thread});
    if (sum == 21) {
        JUDDER_ZONE("arrived");
    }
}

// ---- In the promise

struct generator {
    struct promise_type {
        judder::coroutine fiber{"generator"};
        generator get_return_object() {
            return {std::coroutine_handle<promise_type>::from_promise(*this)};
        }
        auto initial_suspend() { return fiber(std::suspend_always{}); }
        auto final_suspend() noexcept { return fiber(std::suspend_always{}); }
        auto yield_value(int) { return fiber(std::suspend_always{}); }
        void return_void() {}
        void unhandled_exception() {
            fiber.leave();
            throw;
        }
    };
    std::coroutine_handle<> handle;
};

generator count(bool fails) {
    JUDDER_ZONE("count");
    for (int i = 0; i < 3; i++) co_yield i;
    if (fails) throw std::runtime_error("exhausted");
}

void play_marked() {
    JUDDER_ZONE("frame");
    task a = work("A", 1, 1), b = work("B", 2, 18), doomed = work("doomed", 0, 0);
    {
        JUDDER_ZONE("between");
        usleep(30000);
    }
    a.handle.resume();
    b.handle.resume();
    doomed.handle.destroy();
    std::thread other;
    hop(other);
    other.join();
    generator numbers = count(false);
    while (!numbers.handle.done()) {
        JUDDER_ZONE("next");
        numbers.handle.resume();
    }
    numbers.handle.destroy();
    numbers = count(true);
    try {
        for (;;) numbers.handle.resume();
    } catch (const std::runtime_error &) {
        JUDDER_ZONE("render");
    }
    numbers.handle.destroy();
}

// ---- Without the calls

template <int Site>
task untold() {
    JUDDER_ZONE_DYNAMIC(zone, "default", Site ? "B" : "A");
    co_await std::suspend_always{};
}

task twin() {
    JUDDER_ZONE("twin");
    co_await std::suspend_always{};
}

task stray(std::thread &thread) {
    JUDDER_ZONE("stray");
    co_await to_new_thread{thread};
}

void resume_in_order(task first, task (*second)()) {
    task other = second();
    first.handle.resume();
    other.handle.resume();
}

} // namespace

int main(int, char **argv) { // NOLINT(bugprone-exception-escape)
    if (!std::strcmp(argv[1], "marked")) {
        play_marked();
        return 0;
    }
    JUDDER_ZONE("frame");
    if (!std::strcmp(argv[1], "B")) resume_in_order(untold<0>(), untold<1>);
    if (!std::strcmp(argv[1], "twin")) {
        task both[2];
        volatile int count = 2; // so that one call makes both
        for (int i = 0; i < count; i++) both[i] = twin();
        for (task each : both) each.handle.resume();
    }
    if (!std::strcmp(argv[1], "stray")) {
        std::thread other;
        stray(other);
        other.join();
    }
}
