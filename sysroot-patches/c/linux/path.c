// The calls that take a path. Where Linux has a twin that takes a descriptor, a null path stands for it.

#include <sys/statvfs.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "linux.h"

// The kernel's arguments for a path, and for a path or a descriptor with its flags.
#define PATH(at, path) directory(at), (path), strlen(path)
#define PATH_OR_FD(at, path, flags) \
    (path) ? directory(at) : (at) < 0 ? -1 : (at), (path), (path) ? strlen(path) : 0, (flags) | ((path) ? 0 : AT_EMPTY_PATH)

enum { BLOCK_SIZE = 4096 };

static int directory(int at) {
    return at == AT_FDCWD ? WENTLE_AT_FDCWD : at < 0 ? -1 : at;
}

long linux_openat(int at, const char *path, int flags, mode_t mode) {
    static const int accesses[] = {WENTLE_READ, WENTLE_WRITE, WENTLE_READ | WENTLE_WRITE, 0};
    if ((flags & O_TMPFILE) == O_TMPFILE) return -EOPNOTSUPP;
    int kept = O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC;
    int access = flags & O_PATH ? 0 : accesses[flags & 3];
    if (access) kept |= O_CREAT | O_EXCL | O_TRUNC | O_APPEND | O_NONBLOCK;
    return wentle_result(sys_open(PATH(at, path), access | (flags & kept), mode & 07777));
}

static struct statx_timestamp timestamp(struct wentle_time time) {
    return (struct statx_timestamp){.tv_sec = time.seconds, .tv_nsec = time.nanos};
}

long linux_statx(int at, const char *path, int flags, struct statx *out) {
    struct wentle_stat stat;
    long error = wentle_result(sys_stat(PATH(at, path), flags & (AT_SYMLINK_NOFOLLOW | AT_EMPTY_PATH), &stat));
    if (error) return error;
    *out = (struct statx){
        .stx_mask = STATX_BASIC_STATS,
        .stx_blksize = BLOCK_SIZE,
        .stx_nlink = stat.nlink,
        .stx_uid = stat.uid,
        .stx_gid = stat.gid,
        .stx_mode = stat.mode,
        .stx_ino = stat.ino,
        .stx_size = stat.size,
        .stx_blocks = stat.blocks,
        .stx_atime = timestamp(stat.atime),
        .stx_ctime = timestamp(stat.ctime),
        .stx_mtime = timestamp(stat.mtime),
        .stx_rdev_major = major(stat.rdev),
        .stx_rdev_minor = minor(stat.rdev),
        .stx_dev_major = major(stat.dev),
        .stx_dev_minor = minor(stat.dev),
    };
    return 0;
}

long linux_statfs(int at, const char *path, struct statfs *out) {
    struct wentle_statfs room;
    long error = wentle_result(sys_statfs(PATH_OR_FD(at, path, 0), &room));
    if (error) return error;
    *out = (struct statfs){
        .f_bsize = BLOCK_SIZE,
        .f_blocks = room.total_bytes / BLOCK_SIZE,
        .f_bfree = room.free_bytes / BLOCK_SIZE,
        .f_bavail = room.free_bytes / BLOCK_SIZE,
        .f_files = room.total_inodes,
        .f_ffree = room.free_inodes,
        .f_namelen = 255,
        .f_flags = room.read_only ? ST_RDONLY : 0,
    };
    return 0;
}

long linux_faccessat(int at, const char *path, int access, int flags) {
    return wentle_result(sys_access(PATH(at, path), flags & ~AT_EACCESS, access));
}

long linux_fchmodat(int at, const char *path, mode_t mode, int flags) {
    return wentle_result(sys_chmod(PATH_OR_FD(at, path, flags), mode & 07777));
}

long linux_fchownat(int at, const char *path, uid_t owner, gid_t group, int flags) {
    return wentle_result(sys_chown(PATH_OR_FD(at, path, flags), owner, group));
}

long linux_utimensat(int at, const char *path, const struct wentle_time times[2], int flags) {
    static const struct wentle_time now[] = {{0, UTIME_NOW}, {0, UTIME_NOW}};
    return wentle_result(sys_utimes(PATH_OR_FD(at, path, flags), times ?: now));
}

long linux_truncate(const char *path, int64_t size) {
    long fd = linux_openat(AT_FDCWD, path, O_WRONLY | O_NONBLOCK | O_CLOEXEC, 0);
    if (fd < 0) return fd;
    long error = linux_ftruncate(fd, size);
    wasi_fd_close(fd);
    return error;
}

long linux_mkdirat(int at, const char *path, mode_t mode) {
    return wentle_result(sys_mkdir(PATH(at, path), mode & 01777));
}

long linux_mknodat(int at, const char *path, mode_t mode) {
    if (S_ISFIFO(mode)) return wentle_result(sys_mkfifo(PATH(at, path), mode & 07777));
    if (mode & S_IFMT && !S_ISREG(mode)) return -EPERM;
    long fd = linux_openat(at, path, O_CREAT | O_EXCL | O_CLOEXEC, mode);
    return fd < 0 ? fd : wasi_result(wasi_fd_close(fd));
}

long linux_unlinkat(int at, const char *path, int flags) {
    return wasi_result(flags & AT_REMOVEDIR ? wasi_path_remove_directory(PATH(at, path))
                                            : wasi_path_unlink_file(PATH(at, path)));
}

long linux_renameat2(int from_at, const char *from, int at, const char *path, int flags) {
    return flags ? -EINVAL : wasi_result(wasi_path_rename(PATH(from_at, from), PATH(at, path)));
}

long linux_linkat(int from_at, const char *from, int at, const char *path, int flags) {
    int follow = flags & AT_SYMLINK_FOLLOW ? WASI_FOLLOW : 0;
    return wasi_result(wasi_path_link(directory(from_at), follow, from, strlen(from), PATH(at, path)));
}

long linux_symlinkat(const char *target, int at, const char *path) {
    return wasi_result(wasi_path_symlink(target, strlen(target), PATH(at, path)));
}

long linux_readlinkat(int at, const char *path, char *buffer, size_t capacity) {
    size_t used;
    return wasi_result(wasi_path_readlink(PATH(at, path), buffer, capacity, &used)) ?: (long)used;
}

long linux_chdir(int at, const char *path) {
    return wentle_result(sys_chdir(PATH_OR_FD(at, path, 0)));
}

long linux_getcwd(char *buffer, size_t capacity) {
    long len = capacity ? wentle_result(sys_getcwd(buffer, capacity - 1)) : -ERANGE;
    if (len < 0) return len;
    buffer[len] = 0;
    return len + 1;
}
