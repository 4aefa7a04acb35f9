// Named semaphores. musl's are futexes in memory that processes share, which we lack.
//
// The count is in a file, and changes under a lock on that. Beside it is a named pipe that is readable while the count is
// above zero, for waiters to poll.

#include <limits.h>
#include <sched.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "../linux/linux.h"
#include "fork_impl.h"
#include "lock.h"
#include "named_semaphore.h"

enum { OPEN_FLAGS = O_RDWR | O_NOFOLLOW | O_CLOEXEC | O_NONBLOCK };

struct named {
    sem_t head;
    int count_fd, ready_fd;
};

// A record lock belongs to the process, so it keeps out a forked child, as `flock` would not. This keeps out the
// process's other threads.
static volatile int thread_lock[1];
volatile int *const __sem_open_lockptr = thread_lock;

struct paths {
    char count[PATH_MAX], ready[PATH_MAX];
};

static bool find_paths(const char *name, struct paths *paths) {
    char buffer[NAME_MAX + 10];
    const char *path = __shm_mapname(name, buffer);
    if (!path) return false;
    name = strrchr(path, '/') + 1;
    snprintf(paths->count, PATH_MAX, "/dev/shm/sem.%s", name);
    snprintf(paths->ready, PATH_MAX, "/dev/shm/ready.%s", name);
    return true;
}

static void lock(struct named *semaphore) {
    LOCK(thread_lock);
    // Its holder never waits, so a deadlock is only apparent.
    while (fcntl(semaphore->count_fd, F_SETLKW, &(struct flock){.l_type = F_WRLCK})) {
        if (errno != EINTR && errno != EDEADLK) break;
        sched_yield();
    }
}

static void unlock(struct named *semaphore) {
    fcntl(semaphore->count_fd, F_SETLK, &(struct flock){.l_type = F_UNLCK});
    UNLOCK(thread_lock);
}

// Adds `step` to the count, and returns the count from before. Changes nothing if that would leave its range.
static int change(struct named *semaphore, int step) {
    lock(semaphore);
    int before = 0;
    pread(semaphore->count_fd, &before, sizeof before, 0);
    int64_t after = (int64_t)before + step;
    // The pipe is filled first and drained last, so that a kill between the steps leaves no waiter asleep.
    if (!before && after > 0) write(semaphore->ready_fd, "", 1);
    if (step && after >= 0 && after <= SEM_VALUE_MAX) pwrite(semaphore->count_fd, &(int){after}, sizeof before, 0);
    if (after <= 0) read(semaphore->ready_fd, (char[16]){0}, 16);
    unlock(semaphore);
    return before;
}

int sem_close(sem_t *handle) {
    struct named *semaphore = (struct named *)handle;
    int error = errno;
    // This would also undo a lock that another thread has on the file.
    LOCK(thread_lock);
    close(semaphore->count_fd);
    UNLOCK(thread_lock);
    close(semaphore->ready_fd);
    free(semaphore);
    errno = error;
    return 0;
}

sem_t *sem_open(const char *name, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    mode_t mode = flags & O_CREAT ? va_arg(rest, mode_t) & 0666 : 0600;
    unsigned initial = flags & O_CREAT ? va_arg(rest, unsigned) : 0;
    va_end(rest);
    if (initial > SEM_VALUE_MAX) return errno = EINVAL, SEM_FAILED;

    struct paths paths;
    struct named *semaphore = find_paths(name, &paths) ? malloc(sizeof *semaphore) : NULL;
    if (!semaphore) return SEM_FAILED;
    *semaphore = (struct named){.head.__val[2] = IS_NAMED, .ready_fd = -1};
    semaphore->count_fd = open(paths.count, OPEN_FLAGS | (flags & (O_CREAT | O_EXCL)), mode);
    if (semaphore->count_fd >= 0 && (!mkfifo(paths.ready, mode) || errno == EEXIST)) {
        semaphore->ready_fd = open(paths.ready, OPEN_FLAGS);
    }
    if (semaphore->ready_fd < 0) return sem_close(&semaphore->head), SEM_FAILED;

    lock(semaphore);
    bool is_new = flags & O_CREAT && !lseek(semaphore->count_fd, 0, SEEK_END);
    if (is_new && initial) write(semaphore->ready_fd, "", 1);
    bool has_failed = is_new && pwrite(semaphore->count_fd, &initial, sizeof initial, 0) < 0;
    unlock(semaphore);
    return has_failed ? (sem_close(&semaphore->head), SEM_FAILED) : &semaphore->head;
}

int sem_unlink(const char *name) {
    struct paths paths;
    if (!find_paths(name, &paths)) return -1;
    unlink(paths.ready);
    return unlink(paths.count);
}

int __named_sem_value(sem_t *semaphore) {
    return change((struct named *)semaphore, 0);
}

int __named_sem_post(sem_t *semaphore) {
    return change((struct named *)semaphore, 1) == SEM_VALUE_MAX ? (errno = EOVERFLOW, -1) : 0;
}

int __named_sem_trywait(sem_t *semaphore) {
    return change((struct named *)semaphore, -1) ? 0 : (errno = EAGAIN, -1);
}

int __named_sem_wait(sem_t *semaphore, const struct timespec *deadline) {
    while (__named_sem_trywait(semaphore)) {
        struct timespec left;
        if (deadline) {
            if ((unsigned long)deadline->tv_nsec >= NANOS_PER_SECOND) return errno = EINVAL, -1;
            clock_gettime(CLOCK_REALTIME, &left);
            long nanos = deadline->tv_nsec - left.tv_nsec;
            left.tv_sec = deadline->tv_sec - left.tv_sec - (nanos < 0);
            left.tv_nsec = nanos < 0 ? nanos + NANOS_PER_SECOND : nanos;
            if (left.tv_sec < 0) return errno = ETIMEDOUT, -1;
        }
        struct pollfd ready = {.fd = ((struct named *)semaphore)->ready_fd, .events = POLLIN};
        if (ppoll(&ready, 1, deadline ? &left : NULL, NULL) < 0) return -1;
        if (ready.revents & POLLNVAL) return errno = EINVAL, -1;
    }
    return 0;
}
