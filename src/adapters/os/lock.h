// The system's mutex.
#ifndef JUDDER_ADAPTERS_OS_LOCK_H
#define JUDDER_ADAPTERS_OS_LOCK_H

#ifdef _WIN32
#include <windows.h>
typedef SRWLOCK adapter_lock;
#define lock_create InitializeSRWLock
#define lock_take AcquireSRWLockExclusive
#define lock_release ReleaseSRWLockExclusive
#define lock_destroy(lock) ((void)(lock))
#else
#include <pthread.h>
typedef pthread_mutex_t adapter_lock;
#define lock_create(lock) pthread_mutex_init(lock, NULL)
#define lock_take pthread_mutex_lock
#define lock_release pthread_mutex_unlock
#define lock_destroy pthread_mutex_destroy
#endif

#endif
