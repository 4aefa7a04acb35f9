// The kernel's calls, as C sees them. crates/wentle-abi documents each. Programs use the C library instead.

#ifndef WENTLE_KERNEL_H
#define WENTLE_KERNEL_H

#include <stddef.h>
#include <stdint.h>

// Returns zero or more, or one of WASI's error numbers negated.
#define WENTLE_CALL(name) __attribute__((import_module("wentle"), import_name(#name))) name

// Turns what a call returned into zero or more, or one of Linux's error numbers negated.
long wentle_result(int returned);

enum { WENTLE_AT_FDCWD = -2 };
// The other flags of `open` have Linux's values.
enum { WENTLE_READ = 1, WENTLE_WRITE = 2 };
enum { WENTLE_GETLK = 5 };
enum { WENTLE_SIGNAL_ASK = -1, WENTLE_SIGNAL_DEFAULT, WENTLE_SIGNAL_IGNORE, WENTLE_SIGNAL_CATCH };

struct wentle_time {
    int64_t seconds, nanos;
};

struct wentle_stat {
    uint64_t dev, ino, rdev, size, blocks;
    uint32_t mode, nlink, uid, gid;
    struct wentle_time atime, mtime, ctime;
};

struct wentle_statfs {
    uint64_t total_bytes, free_bytes, total_inodes, free_inodes, read_only;
};

struct wentle_lock {
    uint64_t start, len;
    uint32_t kind;
    int32_t pid;
};

struct wentle_span {
    const void *address;
    size_t len;
};

struct wentle_action {
    enum {
        WENTLE_DUP2,
        WENTLE_CLOSE,
        WENTLE_CHDIR,
        WENTLE_SET_GROUP,
        WENTLE_SIGNAL = 5,
        WENTLE_NEW_SESSION,
        WENTLE_CLOSE_RANGE = 9,
        WENTLE_UMASK,
        WENTLE_SIGNAL_MASK,
        WENTLE_CREDENTIALS,
    } kind;
    uint32_t a, b;
};

struct wentle_exec {
    struct wentle_span path, args, env, actions;
};

struct wentle_fork {
    void *argument;
    uint32_t heap_end;
    struct wentle_span actions;
};

// The other flags of `wait` have Linux's values.
enum { WENTLE_NO_EXITS = 16, WENTLE_NOWAIT = 32 };

struct wentle_credentials {
    uint32_t uid, gid;
};

struct wentle_process {
    uint32_t pid, parent, group, session;
    int32_t terminal;
    uint32_t state;
    uint64_t memory, cpu, children_cpu, started;
};

struct wentle_rlimit {
    uint64_t soft, hard;
};

struct wentle_timer {
    uint64_t value, interval;
};

struct wentle_address {
    uint32_t len;
    unsigned char bytes[128];
};

enum { WENTLE_MAX_PASSED_FDS = 253 };

struct wentle_message {
    struct wentle_span data, fds;
    uint32_t flags;
    struct wentle_address address;
};

struct wentle_socket {
    uint64_t id;
    uint32_t type;
    enum { WENTLE_CONNECTED = 1 } state;
    uint32_t events, unread, backlog;
    int32_t pid;
    struct wentle_address local, peer;
};

struct wentle_termios {
    uint32_t iflag, oflag, cflag, lflag;
    uint8_t cc[20];
};

struct wentle_window {
    uint16_t rows, columns;
};

int WENTLE_CALL(sys_open)(int at, const char *path, size_t len, uint32_t flags, uint32_t mode);
int WENTLE_CALL(sys_stat)(int at, const char *path, size_t len, uint32_t flags, struct wentle_stat *);
int WENTLE_CALL(sys_statfs)(int at, const char *path, size_t len, uint32_t flags, struct wentle_statfs *);
int WENTLE_CALL(sys_access)(int at, const char *path, size_t len, uint32_t flags, uint32_t access);
int WENTLE_CALL(sys_chmod)(int at, const char *path, size_t len, uint32_t flags, uint32_t mode);
int WENTLE_CALL(sys_chown)(int at, const char *path, size_t len, uint32_t flags, uint32_t uid, uint32_t gid);
int WENTLE_CALL(sys_utimes)(int at, const char *path, size_t len, uint32_t flags, const struct wentle_time[2]);
int WENTLE_CALL(sys_mkdir)(int at, const char *path, size_t len, uint32_t mode);
int WENTLE_CALL(sys_mkfifo)(int at, const char *path, size_t len, uint32_t mode);
int WENTLE_CALL(sys_chdir)(int at, const char *path, size_t len, uint32_t flags);
int WENTLE_CALL(sys_getcwd)(char *buffer, size_t capacity);
int WENTLE_CALL(sys_umask)(uint32_t mask);

int WENTLE_CALL(sys_pipe)(int fds[2], uint32_t flags);
int WENTLE_CALL(sys_dup)(int fd, int lowest, uint32_t flags);
int WENTLE_CALL(sys_dup2)(int fd, int target, uint32_t flags);
int WENTLE_CALL(sys_fd_flags)(int fd);
int WENTLE_CALL(sys_tmpfile)(uint32_t flags);
int WENTLE_CALL(sys_flock)(int fd, uint32_t operation);
int WENTLE_CALL(sys_lock)(int fd, uint32_t command, struct wentle_lock *);

int WENTLE_CALL(sys_socket)(uint32_t family, uint32_t type, uint32_t protocol, uint32_t flags);
int WENTLE_CALL(sys_socket_pair)(uint32_t type, uint32_t flags, int fds[2]);
int WENTLE_CALL(sys_accept)(int fd, uint32_t flags);
int WENTLE_CALL(sys_bind)(int fd, const struct wentle_address *);
int WENTLE_CALL(sys_listen)(int fd, int backlog);
int WENTLE_CALL(sys_connect)(int fd, const struct wentle_address *);
int WENTLE_CALL(sys_send)(int fd, const struct wentle_message *);
int WENTLE_CALL(sys_receive)(int fd, struct wentle_message *);
int WENTLE_CALL(sys_socket_option)(int fd, uint32_t level, uint32_t name, int64_t *value);
int WENTLE_CALL(sys_set_socket_option)(int fd, uint32_t level, uint32_t name, int64_t value);
int WENTLE_CALL(sys_socket_info)(int fd, struct wentle_socket *);
int WENTLE_CALL(sys_resolve)(const char *name, size_t len, unsigned char address[4]);
int WENTLE_CALL(sys_host_name)(const unsigned char address[4], char *buffer, size_t capacity);

int WENTLE_CALL(sys_fork)(const struct wentle_fork *);
int WENTLE_CALL(sys_spawn)(const struct wentle_exec *);
int WENTLE_CALL(sys_exec)(const struct wentle_exec *);
int WENTLE_CALL(sys_wait)(int pid, uint32_t flags, int *status);
int WENTLE_CALL(sys_getpid)(void);
int WENTLE_CALL(sys_setpgid)(int pid, int group);
int WENTLE_CALL(sys_setsid)(void);
int WENTLE_CALL(sys_credentials)(int pid, struct wentle_credentials *);
int WENTLE_CALL(sys_set_credentials)(uint32_t uid, uint32_t gid);
int WENTLE_CALL(sys_process_info)(int pid, struct wentle_process *);
int WENTLE_CALL(sys_rlimit)(uint32_t resource, const struct wentle_rlimit *set, struct wentle_rlimit *old);

int WENTLE_CALL(sys_thread_spawn)(void *stack, void *argument);
int WENTLE_CALL(sys_thread_id)(void);
_Noreturn void WENTLE_CALL(sys_thread_exit)(volatile int *clear);
int WENTLE_CALL(sys_futex_wait)(volatile int *address, int expected, int64_t nanos);
int WENTLE_CALL(sys_futex_wake)(volatile int *address, uint32_t count);
int WENTLE_CALL(sys_memory_grow)(uint32_t pages);

int WENTLE_CALL(sys_kill)(int pid, uint32_t signal);
int WENTLE_CALL(sys_thread_kill)(int thread, uint32_t signal);
int WENTLE_CALL(sys_signal)(uint32_t signal, int disposition);
int WENTLE_CALL(sys_signal_mask)(uint32_t how, const uint64_t *set, uint64_t *old);
int WENTLE_CALL(sys_take_signal)(uint32_t *sender);
int WENTLE_CALL(sys_pending_signals)(uint64_t *set);
int WENTLE_CALL(sys_wait_signal)(const uint64_t *set, int64_t nanos, uint32_t *sender);
int WENTLE_CALL(sys_timer)(uint32_t which, const struct wentle_timer *set, struct wentle_timer *old);

int WENTLE_CALL(sys_tcgetattr)(int fd, struct wentle_termios *);
int WENTLE_CALL(sys_tcsetattr)(int fd, uint32_t when, const struct wentle_termios *);
int WENTLE_CALL(sys_tcgetwinsize)(int fd, struct wentle_window *);
int WENTLE_CALL(sys_tcsetwinsize)(int fd, const struct wentle_window *);
int WENTLE_CALL(sys_tcgetpgrp)(int fd);
int WENTLE_CALL(sys_tcsetpgrp)(int fd, int group);
int WENTLE_CALL(sys_tcsetsid)(int fd);
int WENTLE_CALL(sys_ptsname)(int fd);
int WENTLE_CALL(sys_tcflush)(int fd, uint32_t queue);

// Starts a program in a new process, for callers that need actions which `posix_spawn` lacks.
// Returns its pid, or one of Linux's error numbers negated.
long wentle_spawn(const char *path, char *const args[], char *const env[], const struct wentle_action *, size_t count);

// As `fork`, but the child cannot return from the call. It runs `child`, and exits with what that returns.
int wentle_fork(int child(void *), void *argument);

#endif
