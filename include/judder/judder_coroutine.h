// Makes a C++20 coroutine a fiber. Declare one before its first zone, and pass through it all that
// the coroutine awaits:
//
//     task load() {
//         judder::coroutine fiber{"load"};
//         JUDDER_ZONE("load");
//         co_await fiber(read_file());
//     }
//
// As a member of a promise type it serves every coroutine of that type. Then initial_suspend(),
// final_suspend(), yield_value() and await_transform() each return fiber(awaitable). An
// unhandled_exception() that throws calls fiber.leave() first.
#ifndef JUDDER_JUDDER_COROUTINE_H
#define JUDDER_JUDDER_COROUTINE_H

#include <coroutine>
#include <type_traits>
#include <utility>

#include "judder.h"

namespace judder {

class coroutine {
    // Defined first, since its type is deduced.
    template <typename Awaitable>
    static decltype(auto) awaiter_of(Awaitable &&awaitable) {
        if constexpr (requires { std::declval<Awaitable>().operator co_await(); })
            return static_cast<Awaitable &&>(awaitable).operator co_await();
        else if constexpr (requires { operator co_await(std::declval<Awaitable>()); })
            return operator co_await(static_cast<Awaitable &&>(awaitable));
        else return static_cast<std::remove_reference_t<Awaitable> &>(awaitable);
    }

  public:
    template <typename Awaitable>
    class awaiter;

    explicit coroutine(const char *name = "coroutine") noexcept
        : own_(judder_fiber_at(this, name)), resumer_(judder_fiber_switch(own_)) {}
    coroutine(const coroutine &) = delete;
    coroutine &operator=(const coroutine &) = delete;
    ~coroutine() { leave(); }

    // Gives something to await in place of `awaitable`, with the same result. It is noexcept for
    // the sake of final_suspend(), if the awaitable is one for that.
    template <typename Awaitable>
    awaiter<Awaitable> operator()(Awaitable &&awaitable) noexcept(awaiter<Awaitable>::is_nothrow) {
        return {*this, static_cast<Awaitable &&>(awaitable)};
    }

    // For an unhandled_exception() that throws, after which the coroutine awaits nothing more.
    void leave() noexcept {
        // The analyzer does not see a coroutine construct its promise.
        // NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Branch)
        if (is_running_) judder_fiber_switch(resumer_);
        is_running_ = false;
    }

  private:
    void enter() noexcept {
        if (!is_running_) resumer_ = judder_fiber_switch(own_);
        is_running_ = true;
    }

    judder_fiber own_, resumer_;
    bool is_running_ = true;
};

template <typename Awaitable>
class coroutine::awaiter {
    // A temporary has to outlast the function of a promise that made it.
    using stored =
        std::conditional_t<std::is_move_constructible_v<Awaitable>, Awaitable, Awaitable &&>;
    using inner = decltype(awaiter_of(std::declval<Awaitable>()));

  public:
    static constexpr bool is_nothrow =
        std::is_nothrow_constructible_v<stored, Awaitable &&> &&noexcept(
            std::declval<inner &>().await_resume());

    awaiter(coroutine &of, Awaitable &&awaitable)
        : of_(of), awaitable_(static_cast<Awaitable &&>(awaitable)),
          inner_(awaiter_of(static_cast<Awaitable &&>(awaitable_))) {}
    awaiter(const awaiter &) = delete;
    awaiter &operator=(const awaiter &) = delete;
    // If the coroutine is destroyed, or await_suspend() throws, its zones end next.
    ~awaiter() { of_.enter(); }

    bool await_ready() noexcept(noexcept(std::declval<inner &>().await_ready())) {
        return inner_.await_ready();
    }

    // Another thread may resume or destroy the coroutine before this returns.
    template <typename Promise>
    decltype(auto) await_suspend(std::coroutine_handle<Promise> handle) noexcept(
        noexcept(std::declval<inner &>().await_suspend(handle))) {
        of_.leave();
        return inner_.await_suspend(handle);
    }

    decltype(auto) await_resume() noexcept(noexcept(std::declval<inner &>().await_resume())) {
        of_.enter();
        return inner_.await_resume();
    }

  private:
    coroutine &of_;
    stored awaitable_;
    inner inner_;
};

} // namespace judder

#endif
