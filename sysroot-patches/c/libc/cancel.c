// A system call at which a thread can be cancelled.

#include "pthread_impl.h"

long __cancel(void);

// Where musl looks for an interrupted program counter. It finds none, so a cancellation fails the call with EINTR.
const char __cp_begin[1], __cp_end[1], __cp_cancel[1];

long __syscall_cp_asm(volatile int *is_cancelled, long number, long a, long b, long c, long d, long e, long f) {
    return *is_cancelled ? __cancel() : __linux_call(number, a, b, c, d, e, f);
}
