// The calls on a descriptor.

#include <dirent.h>
#include <limits.h>
#include <unistd.h>

#include "linux.h"

long linux_read(int fd, const struct iovec *buffers, int count, int64_t offset) {
    size_t done;
    int error = offset == AT_FILE_OFFSET ? wasi_fd_read(fd, buffers, count, &done)
                                         : wasi_fd_pread(fd, buffers, count, offset, &done);
    return wasi_result(error) ?: (long)done;
}

long linux_write(int fd, const struct iovec *buffers, int count, int64_t offset) {
    size_t done;
    int error = offset == AT_FILE_OFFSET ? wasi_fd_write(fd, buffers, count, &done)
                                         : wasi_fd_pwrite(fd, buffers, count, offset, &done);
    return wasi_result(error) ?: (long)done;
}

long linux_fstat(int fd, struct wentle_stat *stat) {
    return fd < 0 ? -EBADF : wentle_result(sys_stat(fd, "", 0, AT_EMPTY_PATH, stat));
}

long linux_ftruncate(int fd, int64_t size) {
    return wasi_result(wasi_fd_filestat_set_size(fd, size));
}

long linux_fallocate(int fd, int mode, int64_t offset, int64_t len) {
    struct wentle_stat stat;
    long error = linux_fstat(fd, &stat);
    if (error) return error;
    if (mode) return -EOPNOTSUPP;
    if (offset < 0 || len <= 0) return -EINVAL;
    if (offset > INT64_MAX - len) return -EFBIG;
    return (uint64_t)(offset + len) > stat.size ? linux_ftruncate(fd, offset + len) : 0;
}

long linux_dup3(int fd, int target, int flags) {
    return fd == target ? -EINVAL : wentle_result(sys_dup2(fd, target, flags));
}

static long get_status_flags(int fd) {
    long flags = wentle_result(sys_fd_flags(fd));
    if (flags < 0) return flags;
    int access = !(flags & WENTLE_WRITE) ? O_RDONLY : flags & WENTLE_READ ? O_RDWR : O_WRONLY;
    return access | (flags & (O_APPEND | O_NONBLOCK));
}

static long set_status_flags(int fd, int flags) {
    int wasi_flags = (flags & O_APPEND ? WASI_APPEND : 0) | (flags & O_NONBLOCK ? WASI_NONBLOCK : 0);
    return wasi_result(wasi_fd_fdstat_set_flags(fd, wasi_flags));
}

long linux_set_nonblocking(int fd, bool nonblocking) {
    long flags = get_status_flags(fd);
    return flags < 0 ? flags : set_status_flags(fd, nonblocking ? flags | O_NONBLOCK : flags & ~O_NONBLOCK);
}

// The offset that `whence` counts from.
static int64_t origin(int fd, int whence) {
    int64_t position;
    struct wentle_stat stat;
    switch (whence) {
    case SEEK_SET: return 0;
    case SEEK_CUR: return wasi_result(wasi_fd_seek(fd, 0, SEEK_CUR, &position)) ?: position;
    case SEEK_END: return linux_fstat(fd, &stat) ?: (int64_t)stat.size;
    default: return -EINVAL;
    }
}

static long lock_range(int fd, int command, struct flock *given) {
    int64_t start = origin(fd, given->l_whence), len = given->l_len;
    if (start < 0) return start;
    if (__builtin_add_overflow(start, given->l_start, &start)) return -EOVERFLOW;
    if (start < 0 || (len < 0 && start + len < 0)) return -EINVAL;

    struct wentle_lock lock = {len < 0 ? start + len : start, len < 0 ? -len : len, given->l_type, given->l_pid};
    // The kernel has the numbers of 64-bit Linux.
    long error = wentle_result(sys_lock(fd, command <= F_SETLKW ? command - F_GETLK + WENTLE_GETLK : command, &lock));
    if (error || (command != F_GETLK && command != F_OFD_GETLK)) return error;
    if (lock.kind == F_UNLCK) {
        given->l_type = F_UNLCK;
    } else {
        *given = (struct flock){lock.kind, SEEK_SET, lock.start, lock.len, lock.pid};
    }
    return 0;
}

long linux_fcntl(int fd, int command, long argument) {
    long result;
    switch (command) {
    case F_DUPFD: return wentle_result(sys_dup(fd, argument, 0));
    case F_DUPFD_CLOEXEC: return wentle_result(sys_dup(fd, argument, O_CLOEXEC));
    case F_GETFD:
        result = wentle_result(sys_fd_flags(fd));
        return result < 0 ? result : result & O_CLOEXEC ? FD_CLOEXEC : 0;
    case F_SETFD:
        result = wentle_result(sys_dup2(fd, fd, argument & FD_CLOEXEC ? O_CLOEXEC : 0));
        return result < 0 ? result : 0;
    case F_GETFL: return get_status_flags(fd);
    case F_SETFL: return set_status_flags(fd, argument);
    case F_GETLK:
    case F_SETLK:
    case F_SETLKW:
    case F_OFD_GETLK:
    case F_OFD_SETLK:
    case F_OFD_SETLKW: return lock_range(fd, command, (struct flock *)argument);
    default: return sys_fd_flags(fd) < 0 ? -EBADF : -EINVAL;
    }
}

// WASI keeps no position in a directory, so our `readdir` passes one. Entries are converted in place.
long linux_getdents(int fd, char *buffer, size_t capacity, uint64_t position) {
    static const unsigned char types[] = {DT_UNKNOWN, DT_BLK, DT_CHR, DT_DIR, DT_REG, DT_SOCK, DT_SOCK, DT_LNK};
    // Padding makes an entry at most three bytes longer, which this much room in front absorbs.
    size_t gap = capacity / 8, used, filled = 0;
    long error = wasi_result(wasi_fd_readdir(fd, buffer + gap, capacity - gap, position, &used));
    if (error) return error;

    struct wasi_dirent entry;
    for (char *next = buffer + gap, *end = next + used; (size_t)(end - next) >= sizeof entry;) {
        memcpy(&entry, next, sizeof entry);
        char *name = next + sizeof entry;
        if (entry.name_len > (size_t)(end - name)) break;
        next = name + entry.name_len;

        struct dirent *converted = (struct dirent *)(buffer + filled);
        memmove(converted->d_name, name, entry.name_len);
        converted->d_name[entry.name_len] = 0;
        converted->d_ino = entry.ino;
        converted->d_off = entry.next;
        converted->d_type = types[entry.type];
        converted->d_reclen = (offsetof(struct dirent, d_name) + entry.name_len + 1 + 7) & ~7;
        filled += converted->d_reclen;
    }
    return filled;
}
