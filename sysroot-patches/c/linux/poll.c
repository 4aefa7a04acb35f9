// `poll` and `select`.

#include <limits.h>
#include <stdlib.h>

#include "linux.h"

enum { READING = POLLIN | POLLRDNORM, WRITING = POLLOUT | POLLWRNORM };

// Up to this many subscriptions need no `malloc`, which a signal handler could not call.
enum { ON_STACK = 32 };

static mode_t file_type(int fd) {
    struct wentle_stat stat;
    return linux_fstat(fd, &stat) ? 0 : stat.mode & S_IFMT;
}

static short events_of(const struct wasi_event *event, int fd) {
    short ready = event->kind == WASI_READABLE ? READING : WRITING;
    if (wasi_result(event->error) == -EPIPE && file_type(fd) == S_IFIFO) return POLLERR;
    if (event->error) return sys_fd_flags(fd) < 0 ? POLLNVAL : ready | POLLERR;
    if (!(event->flags & WASI_HUNG_UP)) return ready;
    mode_t type = file_type(fd);
    if (type == S_IFSOCK) return linux_socket_events(fd);
    if (event->kind == WASI_WRITABLE) return ready | POLLERR;
    return (type == S_IFIFO && !event->bytes ? 0 : ready) | POLLHUP;
}

// Both arrays have room for two entries for each descriptor, and one more.
static long wait_for(struct pollfd *fds, size_t count, int64_t nanos, struct wasi_subscription *subscriptions,
                     struct wasi_event *events) {
    struct wasi_subscription *next = subscriptions;
    *next++ = (struct wasi_subscription){.kind = WASI_CLOCK, .fd_or_clock = CLOCK_MONOTONIC, .timeout = nanos};
    for (size_t i = 0; i < count; i++) {
        fds[i].revents = 0;
        if (fds[i].fd < 0) continue;
        struct wasi_subscription subscription = {.tag = i, .kind = WASI_READABLE, .fd_or_clock = fds[i].fd};
        bool is_closed = !(fds[i].events & (READING | WRITING)) && sys_fd_flags(fds[i].fd) < 0;
        if (fds[i].events & READING || is_closed) *next++ = subscription;
        subscription.kind = WASI_WRITABLE;
        if (fds[i].events & WRITING) *next++ = subscription;
    }

    size_t met;
    long error = wasi_result(wasi_poll_oneoff(subscriptions, events, next - subscriptions, &met)), ready = 0;
    if (error) return error;
    for (const struct wasi_event *event = events; event < events + met; event++) {
        if (event->kind == WASI_CLOCK) continue;
        struct pollfd *fd = &fds[event->tag];
        ready += !fd->revents;
        fd->revents |= events_of(event, fd->fd) & (fd->events | POLLERR | POLLHUP | POLLNVAL);
    }
    return ready;
}

long linux_ppoll(struct pollfd *fds, size_t count, const struct wentle_time *timeout, const uint64_t *mask) {
    int64_t nanos = linux_timeout(timeout);
    if (nanos < FOR_EVER || count > USHRT_MAX) return -EINVAL;
    linux_mask_during_call(mask);
    size_t room = 2 * count + 1;
    if (room <= ON_STACK) {
        struct wasi_subscription subscriptions[ON_STACK];
        struct wasi_event events[ON_STACK];
        return wait_for(fds, count, nanos, subscriptions, events);
    }
    struct wasi_subscription *subscriptions = malloc(room * (sizeof *subscriptions + sizeof(struct wasi_event)));
    if (!subscriptions) return -ENOMEM;
    long ready = wait_for(fds, count, nanos, subscriptions, (struct wasi_event *)(subscriptions + room));
    free(subscriptions);
    return ready;
}

long linux_pselect6(int count, fd_set *sets[3], const struct wentle_time *timeout, const uint64_t *mask) {
    static const short asked[] = {POLLIN, POLLOUT, POLLPRI};
    static const short meets[] = {POLLIN | POLLHUP | POLLERR, POLLOUT | POLLERR, POLLPRI};
    if (count < 0 || count > FD_SETSIZE) return -EINVAL;
    struct pollfd fds[FD_SETSIZE], *end = fds;
    for (int fd = 0; fd < count; fd++) {
        *end = (struct pollfd){.fd = fd};
        for (int set = 0; set < 3; set++) {
            if (sets[set] && FD_ISSET(fd, sets[set])) end->events |= asked[set];
        }
        if (end->events) end++;
    }

    long result = linux_ppoll(fds, end - fds, timeout, mask), ready = 0;
    if (result < 0) return result;
    for (struct pollfd *fd = fds; fd < end; fd++) {
        if (fd->revents & POLLNVAL) return -EBADF;
    }
    for (struct pollfd *fd = fds; fd < end; fd++) {
        for (int set = 0; set < 3; set++) {
            if (!(fd->events & asked[set])) continue;
            if (fd->revents & meets[set]) {
                ready++;
            } else {
                FD_CLR(fd->fd, sets[set]);
            }
        }
    }
    return ready;
}

long linux_readable_bytes(int fd, int *bytes) {
    struct wasi_subscription subscriptions[] = {
        {.kind = WASI_READABLE, .fd_or_clock = fd},
        {.kind = WASI_CLOCK, .fd_or_clock = CLOCK_MONOTONIC},
    };
    struct wasi_event events[2];
    size_t met;
    long error = wasi_result(wasi_poll_oneoff(subscriptions, events, 2, &met)) ?: wasi_result(events->error);
    if (!error) *bytes = events->bytes < INT_MAX ? events->bytes : INT_MAX;
    return error;
}
