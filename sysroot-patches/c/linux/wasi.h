// The calls of WASI preview 1 that the kernel has no wider form of. Each returns zero or one of WASI's error numbers.

#pragma once

#include <stddef.h>
#include <stdint.h>
#include <sys/uio.h>
#include <wentle/kernel.h>

#define WASI_CALL(name) __attribute__((import_module("wasi_snapshot_preview1"), import_name(#name))) wasi_##name

// Turns what a call returned into zero, or one of Linux's error numbers negated.
static inline long wasi_result(int returned) {
    return wentle_result(-returned);
}

enum { WASI_APPEND = 1, WASI_NONBLOCK = 4 };
enum { WASI_FOLLOW = 1 };
enum { WASI_CLOCK, WASI_READABLE, WASI_WRITABLE };
enum { WASI_ABSOLUTE_TIME = 1 };
enum { WASI_HUNG_UP = 1 };

struct wasi_dirent {
    uint64_t next, ino;
    uint32_t name_len;
    uint8_t type;
};

struct wasi_subscription {
    uint64_t tag;
    uint8_t kind;
    _Alignas(8) uint32_t fd_or_clock;
    uint64_t timeout, precision;
    uint16_t clock_flags;
};

struct wasi_event {
    uint64_t tag;
    uint16_t error;
    uint8_t kind;
    uint64_t bytes;
    uint16_t flags;
};

int WASI_CALL(args_sizes_get)(size_t *count, size_t *len);
int WASI_CALL(args_get)(char **pointers, char *strings);
int WASI_CALL(environ_sizes_get)(size_t *count, size_t *len);
int WASI_CALL(environ_get)(char **pointers, char *strings);
int WASI_CALL(clock_time_get)(uint32_t clock, uint64_t precision, uint64_t *nanos);
int WASI_CALL(random_get)(void *buffer, size_t len);
int WASI_CALL(sched_yield)(void);
int WASI_CALL(poll_oneoff)(const struct wasi_subscription *, struct wasi_event *, size_t count, size_t *met);
_Noreturn void WASI_CALL(proc_exit)(int code);

int WASI_CALL(fd_read)(int fd, const struct iovec *, size_t count, size_t *done);
int WASI_CALL(fd_write)(int fd, const struct iovec *, size_t count, size_t *done);
int WASI_CALL(fd_pread)(int fd, const struct iovec *, size_t count, uint64_t offset, size_t *done);
int WASI_CALL(fd_pwrite)(int fd, const struct iovec *, size_t count, uint64_t offset, size_t *done);
int WASI_CALL(fd_seek)(int fd, int64_t offset, int whence, int64_t *position);
int WASI_CALL(fd_close)(int fd);
int WASI_CALL(fd_sync)(int fd);
int WASI_CALL(fd_advise)(int fd, uint64_t offset, uint64_t len, int advice);
int WASI_CALL(fd_fdstat_set_flags)(int fd, int flags);
int WASI_CALL(fd_filestat_set_size)(int fd, int64_t size);
int WASI_CALL(fd_readdir)(int fd, void *buffer, size_t len, uint64_t position, size_t *used);

int WASI_CALL(sock_shutdown)(int fd, uint32_t directions);

int WASI_CALL(path_link)(int from_at, int flags, const char *from, size_t from_len, int at, const char *path, size_t len);
int WASI_CALL(path_rename)(int from_at, const char *from, size_t from_len, int at, const char *path, size_t len);
int WASI_CALL(path_symlink)(const char *target, size_t target_len, int at, const char *path, size_t len);
int WASI_CALL(path_readlink)(int at, const char *path, size_t len, char *buffer, size_t capacity, size_t *used);
int WASI_CALL(path_remove_directory)(int at, const char *path, size_t len);
int WASI_CALL(path_unlink_file)(int at, const char *path, size_t len);
