// Clocks, sleeps and timers.

#include "linux.h"

enum { NANOS_PER_MICRO = 1000 };

int64_t linux_timeout(const struct wentle_time *timeout) {
    if (!timeout) return FOR_EVER;
    if (timeout->seconds < 0 || timeout->nanos < 0 || timeout->nanos >= NANOS_PER_SECOND) return -EINVAL;
    if (timeout->seconds >= INT64_MAX / NANOS_PER_SECOND) return FOR_EVER;
    return timeout->seconds * NANOS_PER_SECOND + timeout->nanos;
}

// WASI has Linux's first four clocks, under the same numbers.
static long read_clock(clockid_t clock, uint64_t *nanos) {
    switch (clock) {
    case CLOCK_REALTIME_COARSE: clock = CLOCK_REALTIME; break;
    case CLOCK_MONOTONIC_RAW:
    case CLOCK_MONOTONIC_COARSE:
    case CLOCK_BOOTTIME: clock = CLOCK_MONOTONIC; break;
    }
    return wasi_result(wasi_clock_time_get(clock, 0, nanos));
}

static struct timespec timespec_of(uint64_t nanos) {
    return (struct timespec){.tv_sec = nanos / NANOS_PER_SECOND, .tv_nsec = nanos % NANOS_PER_SECOND};
}

long linux_clock_gettime(clockid_t clock, struct timespec *out) {
    uint64_t now;
    long error = read_clock(clock, &now);
    if (!error) *out = timespec_of(now);
    return error;
}

long linux_clock_getres(clockid_t clock, struct timespec *out) {
    long error = read_clock(clock, &(uint64_t){0});
    if (!error && out) *out = timespec_of(1);
    return error;
}

long linux_clock_nanosleep(clockid_t clock, int flags, const struct wentle_time *time, struct timespec *left) {
    int64_t given = linux_timeout(time);
    uint64_t start, nanos = given;
    if (given < FOR_EVER || read_clock(clock, &start)) return -EINVAL;
    if (flags & TIMER_ABSTIME) nanos = nanos > start ? nanos - start : 0;

    struct wasi_subscription subscription = {.kind = WASI_CLOCK, .fd_or_clock = CLOCK_MONOTONIC, .timeout = nanos};
    long error = wasi_result(wasi_poll_oneoff(&subscription, &(struct wasi_event){0}, 1, &(size_t){0}));
    uint64_t now;
    if (error == -EINTR && left && !(flags & TIMER_ABSTIME) && !read_clock(clock, &now)) {
        *left = timespec_of(nanos > now - start ? nanos - (now - start) : 0);
    }
    return error;
}

// Linux's timers are pairs of seconds and microseconds: the interval, then the value.
static int64_t nanos_of(const long pair[2]) {
    return linux_timeout(&(struct wentle_time){pair[0], (int64_t)pair[1] * NANOS_PER_MICRO});
}

static void store_pair(long pair[2], uint64_t nanos) {
    // A timer that is about to expire must not look disarmed.
    nanos += NANOS_PER_MICRO - 1;
    pair[0] = nanos / NANOS_PER_SECOND;
    pair[1] = nanos % NANOS_PER_SECOND / NANOS_PER_MICRO;
}

long linux_setitimer(int which, const long given[4], long old[4]) {
    struct wentle_timer timer, previous;
    if (given) {
        int64_t interval = nanos_of(given), value = nanos_of(given + 2);
        if (interval < 0 || value < 0) return -EINVAL;
        timer = (struct wentle_timer){value, interval};
    }
    long error = wentle_result(sys_timer(which, given ? &timer : NULL, &previous));
    if (!error && old) {
        store_pair(old, previous.interval);
        store_pair(old + 2, previous.value);
    }
    return error;
}
