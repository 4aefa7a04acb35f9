// The calls that Rust's standard library makes beyond musl, when it is built for Emscripten.

#include <stdint.h>
#include <wentle/kernel.h>

// The linker takes from the crate's archive only what something refers to.
void *ENTRY(void);
void *(*const entry)(void) = ENTRY;

int emscripten_futex_wait(volatile int *address, int expected, double milliseconds) {
    int64_t nanoseconds = milliseconds < 1e12 ? (int64_t)(milliseconds * 1e6) : -1;
    // Rust's libc numbers this target's errors as the kernel does.
    return sys_futex_wait(address, expected, nanoseconds);
}

int emscripten_futex_wake(volatile int *address, int count) { return sys_futex_wake(address, count); }
