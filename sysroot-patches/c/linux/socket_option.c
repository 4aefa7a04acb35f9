// `setsockopt` and `getsockopt`. To the kernel, every option is one number.

#include <sys/time.h>

#include "linux.h"

enum { MICROS_PER_SECOND = 1000000 };

// The kernel's numbers for the timeouts. The headers have those of the versions with 64-bit time.
enum { RECEIVE_TIMEOUT = 20, SEND_TIMEOUT = 21 };

union value {
    int number;
    struct linger linger;
    struct timeval timeout;
    struct ucred credentials;
};

static int kernel_name(int level, int name) {
    if (level != SOL_SOCKET) return name;
    return name == SO_RCVTIMEO ? RECEIVE_TIMEOUT : name == SO_SNDTIMEO ? SEND_TIMEOUT : name;
}

static size_t size_of(int level, int name) {
    switch (level == SOL_SOCKET ? name : 0) {
    case SO_LINGER: return sizeof(struct linger);
    case SO_PEERCRED: return sizeof(struct ucred);
    case SO_RCVTIMEO:
    case SO_SNDTIMEO: return sizeof(struct timeval);
    default: return sizeof(int);
    }
}

long linux_setsockopt(int fd, int level, int name, const void *given, socklen_t len) {
    union value value;
    if (len < size_of(level, name)) return -EINVAL;
    if (!given) return -EFAULT;
    memcpy(&value, given, size_of(level, name));

    int64_t number = value.number;
    switch (level == SOL_SOCKET ? name : 0) {
    case SO_LINGER: number = value.linger.l_onoff ? (int64_t)(unsigned)value.linger.l_linger : -1; break;
    case SO_RCVTIMEO:
    case SO_SNDTIMEO:
        if (value.timeout.tv_usec < 0 || value.timeout.tv_usec >= MICROS_PER_SECOND) return -EDOM;
        // A timeout that is too long to count is none, and one in the past is the shortest.
        if (value.timeout.tv_sec >= INT64_MAX / MICROS_PER_SECOND) number = 0;
        else if (value.timeout.tv_sec < 0) number = 1;
        else number = value.timeout.tv_sec * MICROS_PER_SECOND + value.timeout.tv_usec;
    }
    return wentle_result(sys_set_socket_option(fd, level, kernel_name(level, name), number));
}

long linux_getsockopt(int fd, int level, int name, void *buffer, socklen_t *len) {
    if (!buffer || !len) return -EFAULT;
    int64_t number;
    long error = wentle_result(sys_socket_option(fd, level, kernel_name(level, name), &number));
    if (error) return error;

    union value value = {.number = number};
    switch (level == SOL_SOCKET ? name : 0) {
    case SO_ERROR: value.number = -wentle_result(-number); break;
    case SO_LINGER: value.linger = (struct linger){number >= 0, number >= 0 ? number : 0}; break;
    case SO_PEERCRED: {
        struct wentle_credentials peer = linux_credentials(number);
        value.credentials = (struct ucred){number, peer.uid, peer.gid};
        break;
    }
    case SO_RCVTIMEO:
    case SO_SNDTIMEO: value.timeout = (struct timeval){number / MICROS_PER_SECOND, number % MICROS_PER_SECOND};
    }
    if (*len > size_of(level, name)) *len = size_of(level, name);
    memcpy(buffer, &value, *len);
    return 0;
}
