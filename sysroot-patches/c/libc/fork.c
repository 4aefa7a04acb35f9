// `wentle_fork`. The kernel copies a process's memory but not Wasm's call stack, so a child begins in a function.

#include <stdlib.h>
#include <unistd.h>

#include "../linux/linux.h"
#include "fork_impl.h"
#include "libc.h"
#include "lock.h"
#include "malloc.h"
#include "pthread_impl.h"

// What `pthread_atfork`'s handlers, and musl's like them, are told.
enum phase { BEFORE = -1, IN_PARENT, IN_CHILD };

struct start {
    int (*run)(void *);
    void *argument;
};

// Locks that no other thread may hold while the memory is copied. The holder of one may want a later one.
#define EACH_LOCK(lock)                                                                                           \
    volatile int *locks[] = {                                                                                     \
        __at_quick_exit_lockptr, __atexit_lockptr,    __gettext_lockptr,  __syslog_lockptr,   __timezone_lockptr, \
        __locale_lockptr,        __random_lockptr,    __sem_open_lockptr, __stdio_ofl_lockptr, __abort_lock,      \
    };                                                                                                            \
    for (volatile int **lock = locks; lock < locks + sizeof locks / sizeof *locks; lock++)

// Returns zero, or an error number negated. Either way it has taken every lock.
static long prepare(void) {
    __fork_handler(BEFORE);
    // From here no signal handler runs, and our own calls do not take the mappings' lock.
    linux_in_call = true;
    __pthread_key_atfork(BEFORE);
    __inhibit_ptc();
    EACH_LOCK(lock) LOCK(*lock);
    __tl_lock();
    LOCK(linux_mapping_lock);
    long error = linux_share_mappings();
    LOCK(__heap_lock);
    return error;
}

static void release(volatile int *lock, enum phase phase) {
    // In the child, the threads that were waiting for it are gone.
    if (phase == IN_CHILD) *lock = 0;
    else UNLOCK(lock);
}

static void finish(enum phase phase) {
    release(__heap_lock, phase);
    release(linux_mapping_lock, phase);
    __tl_unlock();
    EACH_LOCK(lock) release(*lock, phase);
    __release_ptc();
    __pthread_key_atfork(phase);
    linux_in_call = false;
    __fork_handler(phase);
}

__attribute__((export_name("wentle_fork_entry"))) void __fork_entry(const struct start *start) {
    pthread_t self = __pthread_self();
    for (pthread_t other = self->next; other != self; other = other->next) other->tid = -1;
    __vmlock_lockptr[0] = __vmlock_lockptr[1] = 0;
    __post_Fork(0);
    finish(IN_CHILD);
    exit(start->run(start->argument));
}

int wentle_fork(int child(void *), void *argument) {
    struct start start = {child, argument};
    long result = prepare() ?: wentle_result(sys_fork(&(struct wentle_fork){.argument = &start}));
    finish(IN_PARENT);
    return __syscall_ret(result);
}

// A program that can carry on without its call stack, as Python can, defines its own.
weak pid_t fork(void) {
    return __syscall_ret(-ENOSYS);
}
