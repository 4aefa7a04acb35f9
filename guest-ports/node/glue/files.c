// Files, descriptors and terminals.

#include <dirent.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <termios.h>
#include <unistd.h>

#include "calls.h"

// Of a path or else of a descriptor, in the order of Node's `Stats`.
static int get_status(const char *path, int fd, int flags, double *fields) {
    struct stat s;
    if (path ? fstatat(AT_FDCWD, path, &s, flags) : fstat(fd, &s)) return -1;
    COPY_NUMBERS(fields, s.st_dev, s.st_mode, s.st_nlink, s.st_uid, s.st_gid, s.st_rdev, s.st_blksize, s.st_ino,
                 s.st_size, s.st_blocks, s.st_atim.tv_sec, s.st_atim.tv_nsec, s.st_mtim.tv_sec, s.st_mtim.tv_nsec,
                 s.st_ctim.tv_sec, s.st_ctim.tv_nsec, s.st_ctim.tv_sec, s.st_ctim.tv_nsec);
    return 0;
}

static int get_file_system(const char *path, double *fields) {
    struct statfs s;
    if (statfs(path, &s)) return -1;
    COPY_NUMBERS(fields, s.f_type, s.f_bsize, s.f_blocks, s.f_bfree, s.f_bavail, s.f_files, s.f_ffree);
    return 0;
}

// libuv keeps microseconds.
static struct timespec time_of(double seconds) {
    double whole = floor(seconds);
    return (struct timespec){whole, (long)((seconds - whole) * 1e9) / 1000 * 1000};
}

#define TIMES(index) ((struct timespec[]){time_of(NUMBER(index)), time_of(NUMBER(index + 1))})

// Writes each entry as a byte with its type, its name and a null. Returns the size that they need, which may not fit.
static long list_directory(const char *path, char *buffer, size_t room) {
    DIR *directory = opendir(path);
    if (!directory) return -1;
    size_t size = 0;
    for (struct dirent *entry; errno = 0, (entry = readdir(directory));) {
        if (!strcmp(entry->d_name, ".") || !strcmp(entry->d_name, "..")) continue;
        size_t length = strlen(entry->d_name) + 1;
        if (size + 1 + length <= room) {
            buffer[size] = entry->d_type;
            memcpy(buffer + size + 1, entry->d_name, length);
        }
        size += 1 + length;
    }
    int error = errno;
    closedir(directory);
    return (errno = error) ? -1 : (long)size;
}

static int set_blocking(int fd, bool blocks) {
    int flags = fcntl(fd, F_GETFL);
    return flags < 0 ? -1 : fcntl(fd, F_SETFL, blocks ? flags & ~O_NONBLOCK : flags | O_NONBLOCK);
}

static int get_window_size(int fd) {
    struct winsize size;
    return ioctl(fd, TIOCGWINSZ, &size) ? -1 : size.ws_row << 16 | size.ws_col;
}

// The terminal whose mode was changed, to be put back at exit.
static int raw_terminal = -1;
static struct termios first_mode;

void restore_terminal(void) {
    if (raw_terminal >= 0) tcsetattr(raw_terminal, TCSANOW, &first_mode);
}

static int set_raw(int fd, bool is_raw) {
    if (raw_terminal < 0 && tcgetattr(fd, &first_mode)) return -1;
    struct termios mode = first_mode;
    if (is_raw) {
        mode.c_iflag &= ~(BRKINT | ICRNL | INPCK | ISTRIP | IXON);
        mode.c_oflag |= ONLCR;
        mode.c_lflag &= ~(ECHO | ICANON | IEXTEN | ISIG);
        mode.c_cc[VMIN] = 1, mode.c_cc[VTIME] = 0;
    }
    raw_terminal = is_raw ? fd : -1;
    return tcsetattr(fd, TCSADRAIN, &mode);
}

#define CALLS(CALL)                                                                                                 \
    CALL(open, CHECKED(open(DATA(0), INT(1) | O_CLOEXEC, INT(2))))                                                  \
    CALL(close, close(INT(0)) ? -errno : 0)                                                                         \
    /* (fd, buffer, offset, length), and for the next two a position. */                                            \
    CALL(read, CHECKED(read(INT(0), DATA_AT(1), INT(3))))                                                           \
    CALL(write, CHECKED(write(INT(0), DATA_AT(1), INT(3))))                                                         \
    CALL(pread, CHECKED(pread(INT(0), DATA_AT(1), INT(3), WIDE(4))))                                                \
    CALL(pwrite, CHECKED(pwrite(INT(0), DATA_AT(1), INT(3), WIDE(4))))                                              \
    CALL(stat, CHECKED(get_status(DATA(0), -1, 0, DATA(1))))                                                        \
    CALL(lstat, CHECKED(get_status(DATA(0), -1, AT_SYMLINK_NOFOLLOW, DATA(1))))                                     \
    CALL(fstat, CHECKED(get_status(NULL, INT(0), 0, DATA(1))))                                                      \
    CALL(statfs, CHECKED(get_file_system(DATA(0), DATA(1))))                                                        \
    CALL(access, CHECKED(access(DATA(0), INT(1))))                                                                  \
    CALL(scandir, CHECKED(list_directory(DATA(0), DATA(1), SIZE(1))))                                               \
    CALL(mkdir, CHECKED(mkdir(DATA(0), INT(1))))                                                                    \
    CALL(mkdtemp, mkdtemp(DATA(0)) ? 0 : -errno)                                                                    \
    CALL(rmdir, CHECKED(rmdir(DATA(0))))                                                                            \
    CALL(unlink, CHECKED(unlink(DATA(0))))                                                                          \
    CALL(rename, CHECKED(rename(DATA(0), DATA(1))))                                                                 \
    CALL(link, CHECKED(link(DATA(0), DATA(1))))                                                                     \
    CALL(symlink, CHECKED(symlink(DATA(0), DATA(1))))                                                               \
    CALL(readlink, CHECKED(readlink(DATA(0), DATA(1), SIZE(1))))                                                    \
    CALL(realpath, realpath(DATA(0), DATA(1)) ? (int)strlen(DATA(1)) : -errno)                                      \
    CALL(chmod, CHECKED(chmod(DATA(0), INT(1))))                                                                    \
    CALL(fchmod, CHECKED(fchmod(INT(0), INT(1))))                                                                   \
    CALL(chown, CHECKED(chown(DATA(0), INT(1), INT(2))))                                                            \
    CALL(lchown, CHECKED(lchown(DATA(0), INT(1), INT(2))))                                                          \
    CALL(fchown, CHECKED(fchown(INT(0), INT(1), INT(2))))                                                           \
    CALL(utime, CHECKED(utimensat(AT_FDCWD, DATA(0), TIMES(1), 0)))                                                 \
    CALL(lutime, CHECKED(utimensat(AT_FDCWD, DATA(0), TIMES(1), AT_SYMLINK_NOFOLLOW)))                              \
    CALL(futime, CHECKED(futimens(INT(0), TIMES(1))))                                                               \
    CALL(ftruncate, CHECKED(ftruncate(INT(0), WIDE(1))))                                                            \
    CALL(fsync, CHECKED(fsync(INT(0))))                                                                             \
    CALL(fdatasync, CHECKED(fdatasync(INT(0))))                                                                     \
    CALL(chdir, CHECKED(chdir(DATA(0))))                                                                            \
    CALL(getcwd, getcwd(DATA(0), SIZE(0)) ? (int)strlen(DATA(0)) : -errno)                                          \
    CALL(umask, umask(INT(0)))                                                                                      \
    /* (array of struct pollfd, count, milliseconds). A signal ends the wait. */                                    \
    CALL(poll, poll(DATA(0), INT(1), INT(2)))                                                                       \
    CALL(setBlocking, CHECKED(set_blocking(INT(0), INT(1))))                                                        \
    CALL(isatty, isatty(INT(0)))                                                                                    \
    CALL(windowSize, CHECKED(get_window_size(INT(0))))                                                              \
    CALL(setRaw, CHECKED(set_raw(INT(0), INT(1))))                                                                  \
    /* For Buffer: (buffer, offset) twice, and a length. */                                                            \
    CALL(memcmp, memcmp(DATA_AT(0), DATA_AT(2), INT(4)))                                                            \
    CALL(memmove, !memmove(DATA_AT(0), DATA_AT(2), INT(4)))                                                         \
    CALL(memmem, ({                                                                                                 \
        char *found = memmem(DATA_AT(0), SIZE(0) - WIDE(1), DATA(2), SIZE(2));                                      \
        found ? found - (char *)DATA(0) : -1;                                                                       \
    }))

DEFINE_CALLS(file_calls, CALLS)
