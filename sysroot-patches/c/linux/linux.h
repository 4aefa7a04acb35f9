// Linux's system calls, by the file that has them. Each returns zero or more, or an error number negated.

#pragma once

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/sysinfo.h>
#include <sys/times.h>
#include <sys/utsname.h>
#include <time.h>

#include "ksigaction.h"
#include "wasi.h"

enum { NANOS_PER_SECOND = 1000000000 };

// In place of a timeout.
enum { FOR_EVER = -1 };

// call.c
// Set while a thread is inside a system call, when no handler may run.
extern _Thread_local volatile bool linux_in_call;

// descriptor.c
long linux_read(int fd, const struct iovec *, int count, int64_t offset);
long linux_write(int fd, const struct iovec *, int count, int64_t offset);
long linux_ftruncate(int fd, int64_t size);
long linux_fallocate(int fd, int mode, int64_t offset, int64_t len);
long linux_dup3(int fd, int target, int flags);
long linux_fcntl(int fd, int command, long argument);
long linux_set_nonblocking(int fd, bool nonblocking);
long linux_getdents(int fd, char *buffer, size_t capacity, uint64_t position);
long linux_fstat(int fd, struct wentle_stat *);
// In place of an offset: use the file's own, and move it.
enum { AT_FILE_OFFSET = -1 };

// path.c
long linux_openat(int at, const char *path, int flags, mode_t);
long linux_statx(int at, const char *path, int flags, struct statx *);
long linux_statfs(int at, const char *path, struct statfs *);
long linux_faccessat(int at, const char *path, int access, int flags);
long linux_fchmodat(int at, const char *path, mode_t, int flags);
long linux_fchownat(int at, const char *path, uid_t, gid_t, int flags);
long linux_utimensat(int at, const char *path, const struct wentle_time[2], int flags);
long linux_truncate(const char *path, int64_t size);
long linux_mkdirat(int at, const char *path, mode_t);
long linux_mknodat(int at, const char *path, mode_t);
long linux_unlinkat(int at, const char *path, int flags);
long linux_renameat2(int from_at, const char *from, int at, const char *path, int flags);
long linux_linkat(int from_at, const char *from, int at, const char *path, int flags);
long linux_symlinkat(const char *target, int at, const char *path);
long linux_readlinkat(int at, const char *path, char *buffer, size_t capacity);
long linux_chdir(int at, const char *path);
long linux_getcwd(char *buffer, size_t capacity);

// terminal.c
long linux_ioctl(int fd, int request, void *argument);

// poll.c
long linux_ppoll(struct pollfd *, size_t count, const struct wentle_time *timeout, const uint64_t *mask);
long linux_pselect6(int count, fd_set *sets[3], const struct wentle_time *timeout, const uint64_t *mask);
long linux_readable_bytes(int fd, int *bytes);

// time.c
// The nanoseconds of a timeout: FOR_EVER if there is none or it is too long to count, and below that if it is invalid.
int64_t linux_timeout(const struct wentle_time *);
long linux_clock_gettime(clockid_t, struct timespec *);
long linux_clock_getres(clockid_t, struct timespec *);
long linux_clock_nanosleep(clockid_t, int flags, const struct wentle_time *, struct timespec *left);
long linux_setitimer(int which, const long set[4], long old[4]);

// signal.c
long linux_sigaction(int signal, const struct k_sigaction *, struct k_sigaction *old);
long linux_sigsuspend(const uint64_t *mask);
long linux_sigtimedwait(const uint64_t *set, siginfo_t *, const struct wentle_time *timeout);
long linux_sigaltstack(const stack_t *, stack_t *old);
// Sets the thread's mask, unless it is null, until the handlers have run at the end of this call.
void linux_mask_during_call(const uint64_t *mask);
// Runs the handlers of all pending signals, and says what they make of a call that they interrupted.
enum linux_handled { NO_HANDLER_RAN, HANDLERS_ASK_RESTART, HANDLERS_INTERRUPT } linux_run_handlers(void);

// process.c
long linux_execve(const char *path, char *const args[], char *const env[]);
long linux_wait4(int pid, int *status, int flags, long usage[]);
long linux_waitid(int kind, int id, siginfo_t *, int flags);
long linux_getrusage(int who, long usage[]);
long linux_times(struct tms *);
long linux_getppid(void);
long linux_getpgid(int pid);
long linux_getsid(int pid);
long linux_prlimit(int pid, int resource, const struct wentle_rlimit *, struct wentle_rlimit *old);

// system.c
long linux_uname(struct utsname *);
long linux_sysinfo(struct sysinfo *);
long linux_sched_getaffinity(size_t len, unsigned char *set);
long linux_sched_setaffinity(size_t len, const unsigned char *set);
struct wentle_credentials linux_credentials(pid_t);
long linux_getgroups(int capacity, gid_t *groups);
long linux_setgroups(size_t count);
long linux_get_ids(uid_t id, uid_t *real, uid_t *effective, uid_t *saved);
long linux_set_uids(uid_t real, uid_t effective, uid_t saved);
long linux_set_gids(gid_t real, gid_t effective, gid_t saved);

// thread.c
long linux_futex(volatile int *address, int operation, int value, const struct wentle_time *timeout);
long linux_set_tid_address(volatile int *address);
_Noreturn void linux_exit_thread(void);

// mapping.c
long linux_mmap(size_t len, int protection, int flags, int fd, uint64_t offset);
long linux_munmap(char *address, size_t len);
// In place of a descriptor: the small mappings alone, or all of them.
enum { SMALL_MAPPINGS = -1, ALL_MAPPINGS = -2 };
// Brings the small shared mappings, and those of the file that `fd` is open on, in step with their files.
void linux_sync_mappings(int fd);
// Makes the shared mappings ready for a child to inherit. The caller holds the lock.
long linux_share_mappings(void);
extern volatile int linux_mapping_lock[1];

// socket.c
long linux_socket(int domain, int type, int protocol);
long linux_socketpair(int domain, int type, int protocol, int fds[2]);
long linux_bind(int fd, const struct sockaddr *, socklen_t);
long linux_listen(int fd, int backlog);
long linux_accept4(int fd, struct sockaddr *, socklen_t *, int flags);
long linux_connect(int fd, const struct sockaddr *, socklen_t);
long linux_getsockname(int fd, struct sockaddr *, socklen_t *);
long linux_getpeername(int fd, struct sockaddr *, socklen_t *);
long linux_sendto(int fd, const void *buffer, size_t len, int flags, const struct sockaddr *, socklen_t);
long linux_recvfrom(int fd, void *buffer, size_t len, int flags, struct sockaddr *, socklen_t *);
long linux_sendmsg(int fd, const struct msghdr *, int flags);
long linux_recvmsg(int fd, struct msghdr *, int flags);
long linux_shutdown(int fd, int how);
// All that `poll` could report of a socket.
short linux_socket_events(int fd);

// socket_option.c
long linux_setsockopt(int fd, int level, int name, const void *value, socklen_t);
long linux_getsockopt(int fd, int level, int name, void *value, socklen_t *);
