// `ioctl`, which is nearly all about terminals.

#include <sys/ioctl.h>
#include <termios.h>

#include "linux.h"

// Linux's own `struct termios` ends after this many control characters, before musl's does.
enum { KERNEL_NCCS = 19 };

static long get_modes(int fd, struct termios *out) {
    struct wentle_termios modes;
    long error = wentle_result(sys_tcgetattr(fd, &modes));
    if (error) return error;
    out->c_iflag = modes.iflag;
    out->c_oflag = modes.oflag;
    out->c_cflag = modes.cflag;
    out->c_lflag = modes.lflag;
    out->c_line = 0;
    memcpy(out->c_cc, modes.cc, KERNEL_NCCS);
    return 0;
}

static long set_modes(int fd, int when, const struct termios *given) {
    struct wentle_termios modes = {given->c_iflag, given->c_oflag, given->c_cflag, given->c_lflag, {0}};
    memcpy(modes.cc, given->c_cc, KERNEL_NCCS);
    return wentle_result(sys_tcsetattr(fd, when, &modes));
}

static long get_size(int fd, struct winsize *out) {
    struct wentle_window size;
    long error = wentle_result(sys_tcgetwinsize(fd, &size));
    if (!error) *out = (struct winsize){.ws_row = size.rows, .ws_col = size.columns};
    return error;
}

static long set_size(int fd, const struct winsize *size) {
    return wentle_result(sys_tcsetwinsize(fd, &(struct wentle_window){size->ws_row, size->ws_col}));
}

static long put_number(long number, int *out) {
    if (number < 0) return number;
    *out = number;
    return 0;
}

long linux_ioctl(int fd, int request, void *argument) {
    switch (request) {
    case TCGETS: return get_modes(fd, argument);
    case TCSETS:
    case TCSETSW:
    case TCSETSF: return set_modes(fd, request - TCSETS, argument);
    // Output is processed as it is written, so there is nothing to drain, and there is no line to send a break on.
    case TCSBRK: return get_size(fd, &(struct winsize){0});
    case TCFLSH: return wentle_result(sys_tcflush(fd, (uintptr_t)argument));
    case TIOCGWINSZ: return get_size(fd, argument);
    case TIOCSWINSZ: return set_size(fd, argument);
    case TIOCGPGRP: return put_number(wentle_result(sys_tcgetpgrp(fd)), argument);
    case TIOCSPGRP: return wentle_result(sys_tcsetpgrp(fd, *(pid_t *)argument));
    case TIOCSCTTY: return wentle_result(sys_tcsetsid(fd));
    case (int)TIOCGPTN: return put_number(wentle_result(sys_ptsname(fd)), argument);
    // A new terminal is never locked, so there is nothing to unlock.
    case TIOCSPTLCK: return put_number(wentle_result(sys_ptsname(fd)), &(int){0});

    case FIONREAD: return linux_readable_bytes(fd, argument);
    case FIONBIO: return linux_set_nonblocking(fd, *(int *)argument);
    case FIOCLEX: return linux_fcntl(fd, F_SETFD, FD_CLOEXEC);
    case FIONCLEX: return linux_fcntl(fd, F_SETFD, 0);
    default: return sys_fd_flags(fd) < 0 ? -EBADF : -ENOTTY;
    }
}
