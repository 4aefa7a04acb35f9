// Futexes, and the end of a thread. libc/thread.c starts one.

#include "futex.h"
#include "linux.h"

// What the kernel clears when this thread has ended.
static _Thread_local volatile int *exit_address;

long linux_set_tid_address(volatile int *address) {
    exit_address = address;
    return sys_thread_id();
}

void linux_exit_thread(void) {
    sys_thread_exit(exit_address);
}

long linux_futex(volatile int *address, int operation, int value, const struct wentle_time *timeout) {
    switch (operation & ~FUTEX_PRIVATE) {
    case FUTEX_WAIT: {
        int64_t nanos = linux_timeout(timeout);
        return nanos < FOR_EVER ? -EINVAL : wentle_result(sys_futex_wait(address, value, nanos));
    }
    case FUTEX_WAKE: return wentle_result(sys_futex_wake(address, value));
    // Waking a waiter is as correct as moving it to another futex, since it tests its condition again.
    case FUTEX_REQUEUE: return wentle_result(sys_futex_wake(address, value + (uintptr_t)timeout));
    default: return -ENOSYS;
    }
}
