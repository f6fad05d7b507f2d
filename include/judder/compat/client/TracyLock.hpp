// Tracy's wrappers for locks.
#ifndef JUDDER_COMPAT_TRACY_LOCK_HPP
#define JUDDER_COMPAT_TRACY_LOCK_HPP

#include "TracyProfiler.hpp"

#ifdef JUDDER_TRACY_IS_ON_
#include <string>

#include "../../judder_lockable.h"

namespace tracy {

// Tracy's macros put a lock's name in place of the function.
inline const char *LockNameOf(const SourceLocationData *place) {
    return place->name ? place->name : place->function;
}

template <typename Mutex>
class Lockable : public judder::lockable<Mutex> {
  public:
    // The name has to last as long as the lock.
    Lockable(const char *name) : judder::lockable<Mutex>(judder_lock{name, 0}) {}
    Lockable(const SourceLocationData *place) : Lockable(LockNameOf(place)) {}

    void CustomName(const char *name, size_t size) {
        this->rename(std::string(name, size).c_str());
    }
    void Mark(const SourceLocationData *) {}
};

template <typename Mutex>
class SharedLockable : public Lockable<Mutex> {
  public:
    using Lockable<Mutex>::Lockable;
};

// For a lock that the program takes and releases itself.
class SharedLockableCtx {
  public:
    SharedLockableCtx(const SourceLocationData *place) : lock_{LockNameOf(place), 0} {}
    SharedLockableCtx(const SharedLockableCtx &) = delete;
    SharedLockableCtx &operator=(const SharedLockableCtx &) = delete;

    // Returns whether AfterLock() is to be called.
    bool BeforeLock() {
        judder_lock_waiting(&lock_);
        return true;
    }
    void AfterLock() { judder_lock_acquired(&lock_); }
    void AfterTryLock(bool acquired) {
        if (acquired) AfterLock();
    }
    void AfterUnlock() { judder_lock_releasing(&lock_); }

    bool BeforeLockShared() { return BeforeLock(); }
    void AfterLockShared() { judder_lock_acquired_shared(&lock_); }
    void AfterTryLockShared(bool acquired) {
        if (acquired) AfterLockShared();
    }
    void AfterUnlockShared() { AfterUnlock(); }

    void CustomName(const char *name, size_t size) { judder_tracy_name_lock_(&lock_, name, size); }
    void Mark(const SourceLocationData *) {}

  private:
    judder_lock lock_;
};

// It is no alias, since programs declare it ahead.
class LockableCtx : public SharedLockableCtx {
  public:
    using SharedLockableCtx::SharedLockableCtx;
};

} // namespace tracy

#endif
#endif
