// Wraps any C++ lockable, so that its waits and holds are recorded:
//
//     judder::lockable<std::mutex> scene_mutex{"scene"};
//     std::lock_guard<decltype(scene_mutex)> guard(scene_mutex);
//
// It has those of the members below that the wrapped type has, and works with
// std::condition_variable_any. Under JUDDER_DISABLE it only passes the calls on.
#ifndef JUDDER_JUDDER_LOCKABLE_H
#define JUDDER_JUDDER_LOCKABLE_H

#include <cstddef>
#include <type_traits>
#include <utility>

#include "judder.h"

namespace judder {

template <typename Mutex>
class lockable {
  public:
    // `name` is a string literal. Further arguments go to the wrapped type's constructor.
    template <std::size_t Size, typename... Arguments>
    constexpr explicit lockable(const char (&name)[Size], Arguments &&...arguments) noexcept(
        std::is_nothrow_constructible<Mutex, Arguments...>::value)
        : mutex_(static_cast<Arguments &&>(arguments)...), lock_{name, 0} {}
    // For any other name, pass judder_lock_create(name).
    template <typename... Arguments>
    explicit lockable(judder_lock named, Arguments &&...arguments)
        : mutex_(std::forward<Arguments>(arguments)...), lock_(named) {}
    template <std::size_t Size, typename... Arguments>
    explicit lockable(char (&buffer)[Size], Arguments &&...) = delete;

    lockable(const lockable &) = delete;
    lockable &operator=(const lockable &) = delete;

    Mutex &wrapped() { return mutex_; }
    // As judder_lock_rename().
    void rename(const char *name) { judder_lock_rename(&lock_, name); }

    void lock() {
        if (try_first(0)) return;
        wait waiting(&lock_);
        mutex_.lock();
        acquired(waiting.end(true));
    }

    template <typename Own = Mutex>
    auto try_lock() -> decltype(std::declval<Own &>().try_lock()) {
        return acquired(mutex_.try_lock());
    }

    template <typename Duration, typename Own = Mutex>
    auto try_lock_for(const Duration &limit)
        -> decltype(std::declval<Own &>().try_lock_for(limit)) {
        if (try_lock()) return true;
        wait waiting(&lock_);
        return acquired(waiting.end(mutex_.try_lock_for(limit)));
    }

    template <typename Time, typename Own = Mutex>
    auto try_lock_until(const Time &limit)
        -> decltype(std::declval<Own &>().try_lock_until(limit)) {
        if (try_lock()) return true;
        wait waiting(&lock_);
        return acquired(waiting.end(mutex_.try_lock_until(limit)));
    }

    void unlock() {
        judder_lock_releasing(&lock_);
        mutex_.unlock();
    }

    template <typename Own = Mutex>
    auto lock_shared() -> decltype(std::declval<Own &>().lock_shared(), void()) {
        if (try_shared_first(0)) return;
        wait waiting(&lock_);
        mutex_.lock_shared();
        shared(waiting.end(true));
    }

    template <typename Own = Mutex>
    auto try_lock_shared() -> decltype(std::declval<Own &>().try_lock_shared()) {
        return shared(mutex_.try_lock_shared());
    }

    template <typename Duration, typename Own = Mutex>
    auto try_lock_shared_for(const Duration &limit)
        -> decltype(std::declval<Own &>().try_lock_shared_for(limit)) {
        if (try_lock_shared()) return true;
        wait waiting(&lock_);
        return shared(waiting.end(mutex_.try_lock_shared_for(limit)));
    }

    template <typename Time, typename Own = Mutex>
    auto try_lock_shared_until(const Time &limit)
        -> decltype(std::declval<Own &>().try_lock_shared_until(limit)) {
        if (try_lock_shared()) return true;
        wait waiting(&lock_);
        return shared(waiting.end(mutex_.try_lock_shared_until(limit)));
    }

    template <typename Own = Mutex>
    auto unlock_shared() -> decltype(std::declval<Own &>().unlock_shared(), void()) {
        judder_lock_releasing(&lock_);
        mutex_.unlock_shared();
    }

  private:
    // Gives up unless it is told of success, so also when the wrapped type throws.
    class wait {
      public:
        explicit wait(judder_lock *lock) : awaited_(lock) { judder_lock_waiting(awaited_); }
        wait(const wait &) = delete;
        wait &operator=(const wait &) = delete;
        ~wait() {
            if (!is_had_) judder_lock_gave_up(awaited_);
        }
        bool end(bool is_had) { return is_had_ = is_had; }

      private:
        judder_lock *awaited_;
        bool is_had_ = false;
    };

    bool acquired(bool is_had) {
        if (is_had) judder_lock_acquired(&lock_);
        return is_had;
    }

    bool shared(bool is_had) {
        if (is_had) judder_lock_acquired_shared(&lock_);
        return is_had;
    }

    // A lock that is free needs no wait marked. Not every type can be asked.
#ifndef JUDDER_DISABLE
    template <typename Own = Mutex>
    auto try_first(int) -> decltype(std::declval<Own &>().try_lock()) {
        return try_lock();
    }
    template <typename Own = Mutex>
    auto try_shared_first(int) -> decltype(std::declval<Own &>().try_lock_shared()) {
        return try_lock_shared();
    }
#endif
    static bool try_first(long) { return false; }
    static bool try_shared_first(long) { return false; }

    Mutex mutex_;
    judder_lock lock_;
};

} // namespace judder

#endif
