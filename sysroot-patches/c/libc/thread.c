// The parts of pthreads that musl leaves to each processor: thread-local storage, and starting and leaving a stack.

#include <sched.h>
#include <stdarg.h>
#include <sys/mman.h>

#include "../linux/linux.h"
#include "libc.h"
#include "pthread_impl.h"

// Nothing stops a stack from overflowing into the heap, so it is larger than musl's.
enum { STACK_SIZE = 1 << 20, STACK_ALIGNMENT = 16 };

// The linker supplies these.
extern char __stack_low[], __stack_high[];
void __wasm_init_tls(void *block);

__thread uintptr_t __thread_pointer;
volatile int __thread_list_lock;

// The first thread's variables are in the module's data.
void __init_tls(size_t *) {
    static struct pthread first;
    first = (struct pthread){
        .self = &first,
        .prev = &first,
        .next = &first,
        .tid = linux_set_tid_address(&__thread_list_lock),
        .detach_state = DT_JOINABLE,
        .locale = &libc.global_locale,
        .robust_list.head = &first.robust_list.head,
        .stack = __stack_high,
        .stack_size = __stack_high - __stack_low,
    };
    __thread_pointer = (uintptr_t)&first;

    libc.can_do_threads = 1;
    libc.tls_align = __builtin_wasm_tls_align() > STACK_ALIGNMENT ? __builtin_wasm_tls_align() : STACK_ALIGNMENT;
    libc.tls_size = __builtin_align_up(sizeof first + libc.tls_align + __builtin_wasm_tls_size(), STACK_ALIGNMENT);
    __default_stacksize = STACK_SIZE;
}

// The new thread fills its own block.
void *__copy_tls(unsigned char *room) {
    struct pthread *thread = (struct pthread *)room;
    thread->dtv = (uintptr_t *)__builtin_align_up(room + sizeof *thread, libc.tls_align);
    return thread;
}

struct start {
    int (*run)(void *);
    void *argument;
    struct pthread *thread;
    volatile int *clear_at_exit;
};

// Apart from its caller, so that no thread-local address is worked out before there is a block.
__attribute__((noinline)) static void run_thread(const struct start *start) {
    __thread_pointer = (uintptr_t)start->thread;
    start->thread->tid = linux_set_tid_address(start->clear_at_exit);
    start->run(start->argument);
}

__attribute__((export_name("wentle_thread_entry"))) void __thread_entry(const struct start *start) {
    __wasm_init_tls(start->thread->dtv);
    run_thread(start);
}

int __clone(int (*run)(void *), void *stack, int flags, void *argument, ...) {
    if (!(flags & CLONE_THREAD)) return -ENOSYS;
    va_list rest;
    va_start(rest, argument);
    pid_t *id = va_arg(rest, pid_t *);
    struct pthread *thread = va_arg(rest, struct pthread *);
    struct start *start = __builtin_align_down((struct start *)stack - 1, STACK_ALIGNMENT);
    *start = (struct start){run, argument, thread, va_arg(rest, volatile int *)};
    va_end(rest);

    long result = wentle_result(sys_thread_spawn(start, start));
    if (result > 0) *id = result;
    return result;
}

// A detached thread cannot free the stack that it stands on, so it frees that of the one before. The thread list
// stays locked until the kernel has ended it, so the next finds it gone.
void __unmapself(void *stack, size_t size) {
    static struct iovec previous;
    if (previous.iov_len) __munmap(previous.iov_base, previous.iov_len);
    previous = (struct iovec){stack, size};
    linux_exit_thread();
}
