// Where musl's system calls arrive. Those that are not listed fail with ENOSYS.

#include <sys/syscall.h>

#include "linux.h"
#include "syscall_arch.h"

#define POINTER(argument) ((void *)(argument))
#define WIDE(low, high) ((int64_t)((uint64_t)(uint32_t)(high) << 32 | (uint32_t)(low)))
#define BUFFER(address, len) &(struct iovec){POINTER(address), (len)}, 1

enum { MMAP2_UNIT = 4096 };

_Thread_local volatile bool linux_in_call;

long wentle_result(int returned) {
    static const unsigned char errors[] = {
#define ERROR(name, code, text) [code] = name,
#include "errors.h"
    };
    if (returned >= 0) return returned;
    return (unsigned)-returned < sizeof errors ? -errors[-returned] : -EPERM;
}

static long perform(long number, long a, long b, long c, long d, long e, long f) {
    switch (number) {
    case SYS_read: return linux_read(a, BUFFER(b, c), AT_FILE_OFFSET);
    case SYS_write: return linux_write(a, BUFFER(b, c), AT_FILE_OFFSET);
    case SYS_readv: return linux_read(a, POINTER(b), c, AT_FILE_OFFSET);
    case SYS_writev: return linux_write(a, POINTER(b), c, AT_FILE_OFFSET);
    case SYS_pread64: return e < 0 ? -EINVAL : linux_read(a, BUFFER(b, c), WIDE(d, e));
    case SYS_pwrite64: return e < 0 ? -EINVAL : linux_write(a, BUFFER(b, c), WIDE(d, e));
    case SYS_preadv: return e < 0 ? -EINVAL : linux_read(a, POINTER(b), c, WIDE(d, e));
    case SYS_pwritev: return e < 0 ? -EINVAL : linux_write(a, POINTER(b), c, WIDE(d, e));
    case SYS__llseek: return wasi_result(wasi_fd_seek(a, WIDE(c, b), e, POINTER(d)));
    case SYS_close: return wasi_result(wasi_fd_close(a));
    case SYS_fsync:
    case SYS_fdatasync: return wasi_result(wasi_fd_sync(a));
    case SYS_fadvise64_64: return wasi_result(wasi_fd_advise(a, 0, 0, f));
    case SYS_ftruncate64: return linux_ftruncate(a, WIDE(b, c));
    case SYS_fallocate: return linux_fallocate(a, b, WIDE(c, d), WIDE(e, f));
    case SYS_dup: return wentle_result(sys_dup(a, 0, 0));
    case SYS_dup3: return linux_dup3(a, b, c);
    case SYS_pipe2: return wentle_result(sys_pipe(POINTER(a), b));
    case SYS_fcntl64: return linux_fcntl(a, b, c);
    case SYS_flock: return wentle_result(sys_flock(a, b));
    case SYS_ioctl: return linux_ioctl(a, b, POINTER(c));
    case SYS_getdents64: return linux_getdents(a, POINTER(b), c, WIDE(d, e));
    case SYS_ppoll_time64: return linux_ppoll(POINTER(a), b, POINTER(c), POINTER(d));
    case SYS_pselect6_time64:
        return linux_pselect6(a, (fd_set *[]){POINTER(b), POINTER(c), POINTER(d)}, POINTER(e), *(void **)f);

    case SYS_openat: return linux_openat(a, POINTER(b), c, d);
    case SYS_statx: return linux_statx(a, POINTER(b), c, POINTER(e));
    case SYS_statfs64: return linux_statfs(AT_FDCWD, POINTER(a), POINTER(c));
    case SYS_fstatfs64: return linux_statfs(a, NULL, POINTER(c));
    case SYS_faccessat: return linux_faccessat(a, POINTER(b), c, 0);
    case SYS_faccessat2: return linux_faccessat(a, POINTER(b), c, d);
    case SYS_fchmod: return linux_fchmodat(a, NULL, b, 0);
    case SYS_fchmodat: return linux_fchmodat(a, POINTER(b), c, 0);
    case SYS_fchmodat2: return linux_fchmodat(a, POINTER(b), c, d);
    case SYS_fchown: return linux_fchownat(a, NULL, b, c, 0);
    case SYS_fchownat: return linux_fchownat(a, POINTER(b), c, d, e);
    case SYS_utimensat_time64: return linux_utimensat(a, POINTER(b), POINTER(c), d);
    case SYS_truncate64: return linux_truncate(POINTER(a), WIDE(b, c));
    case SYS_mkdirat: return linux_mkdirat(a, POINTER(b), c);
    case SYS_mknodat: return linux_mknodat(a, POINTER(b), c);
    case SYS_unlinkat: return linux_unlinkat(a, POINTER(b), c);
    case SYS_renameat2: return linux_renameat2(a, POINTER(b), c, POINTER(d), e);
    case SYS_linkat: return linux_linkat(a, POINTER(b), c, POINTER(d), e);
    case SYS_symlinkat: return linux_symlinkat(POINTER(a), b, POINTER(c));
    case SYS_readlinkat: return linux_readlinkat(a, POINTER(b), POINTER(c), d);
    case SYS_chdir: return linux_chdir(AT_FDCWD, POINTER(a));
    case SYS_fchdir: return linux_chdir(a, NULL);
    case SYS_getcwd: return linux_getcwd(POINTER(a), b);
    case SYS_umask: return sys_umask(a & 0777);

    case SYS_socket: return linux_socket(a, b, c);
    case SYS_socketpair: return linux_socketpair(a, b, c, POINTER(d));
    case SYS_bind: return linux_bind(a, POINTER(b), c);
    case SYS_listen: return linux_listen(a, b);
    case SYS_accept: return linux_accept4(a, POINTER(b), POINTER(c), 0);
    case SYS_accept4: return linux_accept4(a, POINTER(b), POINTER(c), d);
    case SYS_connect: return linux_connect(a, POINTER(b), c);
    case SYS_getsockname: return linux_getsockname(a, POINTER(b), POINTER(c));
    case SYS_getpeername: return linux_getpeername(a, POINTER(b), POINTER(c));
    case SYS_sendto: return linux_sendto(a, POINTER(b), c, d, POINTER(e), f);
    case SYS_recvfrom: return linux_recvfrom(a, POINTER(b), c, d, POINTER(e), POINTER(f));
    case SYS_sendmsg: return linux_sendmsg(a, POINTER(b), c);
    case SYS_recvmsg: return linux_recvmsg(a, POINTER(b), c);
    case SYS_setsockopt: return linux_setsockopt(a, b, c, POINTER(d), e);
    case SYS_getsockopt: return linux_getsockopt(a, b, c, POINTER(d), POINTER(e));
    case SYS_shutdown: return linux_shutdown(a, b);

    case SYS_clock_getres_time64: return linux_clock_getres(a, POINTER(b));
    case SYS_clock_nanosleep_time64: return linux_clock_nanosleep(a, b, POINTER(c), POINTER(d));
    case SYS_setitimer: return linux_setitimer(a, POINTER(b), POINTER(c));
    case SYS_getitimer: return linux_setitimer(a, NULL, POINTER(b));

    case SYS_rt_sigaction: return linux_sigaction(a, POINTER(b), POINTER(c));
    case SYS_rt_sigprocmask: return wentle_result(sys_signal_mask(a, POINTER(b), POINTER(c)));
    case SYS_rt_sigpending: return wentle_result(sys_pending_signals(POINTER(a)));
    case SYS_rt_sigsuspend: return linux_sigsuspend(POINTER(a));
    case SYS_rt_sigtimedwait_time64: return linux_sigtimedwait(POINTER(a), POINTER(b), POINTER(c));
    case SYS_sigaltstack: return linux_sigaltstack(POINTER(a), POINTER(b));
    case SYS_kill: return wentle_result(sys_kill(a, b));
    case SYS_tkill: return wentle_result(sys_thread_kill(a, b));

    case SYS_execve: return linux_execve(POINTER(a), POINTER(b), POINTER(c));
    case SYS_exit_group: wasi_proc_exit(a);
    case SYS_wait4: return linux_wait4(a, POINTER(b), c, POINTER(d));
    case SYS_waitid: return linux_waitid(a, b, POINTER(c), d);
    case SYS_getrusage: return linux_getrusage(a, POINTER(b));
    case SYS_times: return linux_times(POINTER(a));
    case SYS_prlimit64: return linux_prlimit(a, b, POINTER(c), POINTER(d));
    case SYS_getpid: return sys_getpid();
    case SYS_getppid: return linux_getppid();
    case SYS_getpgid: return linux_getpgid(a);
    case SYS_getsid: return linux_getsid(a);
    case SYS_setpgid: return wentle_result(sys_setpgid(a, b));
    case SYS_setsid: return wentle_result(sys_setsid());

    case SYS_gettid: return sys_thread_id();
    case SYS_set_tid_address: return linux_set_tid_address(POINTER(a));
    case SYS_exit: linux_exit_thread();
    case SYS_futex_time64: return linux_futex(POINTER(a), b, c, POINTER(d));
    case SYS_sched_yield: return wasi_result(wasi_sched_yield());

    case SYS_mmap2: return linux_mmap(b, c, d, e, (uint64_t)(uint32_t)f * MMAP2_UNIT);
    case SYS_munmap: return linux_munmap(POINTER(a), b);
    // Memory has no protection, and the caller of this function brings mappings in step.
    case SYS_mprotect:
    case SYS_sync: return 0;
    case SYS_msync: return a % MMAP2_UNIT ? -EINVAL : 0;

    case SYS_getuid:
    case SYS_geteuid: return linux_credentials(0).uid;
    case SYS_getgid:
    case SYS_getegid: return linux_credentials(0).gid;
    case SYS_getresuid: return linux_get_ids(linux_credentials(0).uid, POINTER(a), POINTER(b), POINTER(c));
    case SYS_getresgid: return linux_get_ids(linux_credentials(0).gid, POINTER(a), POINTER(b), POINTER(c));
    case SYS_setuid: return linux_set_uids(a, a, a);
    case SYS_setgid: return linux_set_gids(a, a, a);
    case SYS_setreuid: return linux_set_uids(a, b, b);
    case SYS_setregid: return linux_set_gids(a, b, b);
    case SYS_setresuid: return linux_set_uids(a, b, c);
    case SYS_setresgid: return linux_set_gids(a, b, c);
    case SYS_getgroups: return linux_getgroups(a, POINTER(b));
    case SYS_setgroups: return linux_setgroups(a);
    case SYS_chroot:
    case SYS_sethostname:
    case SYS_clock_settime64: return -EPERM;
    case SYS_uname: return linux_uname(POINTER(a));
    case SYS_sysinfo: return linux_sysinfo(POINTER(a));
    case SYS_sched_getaffinity: return linux_getsid(a) < 0 ? -ESRCH : linux_sched_getaffinity(b, POINTER(c));
    case SYS_sched_setaffinity: return linux_getsid(a) < 0 ? -ESRCH : linux_sched_setaffinity(b, POINTER(c));
    case SYS_getrandom: return wasi_result(wasi_random_get(POINTER(a), b)) ?: b;

    default: return -ENOSYS;
    }
}

// Which shared mappings a call may be ordered with: see mapping.c.
static int mappings_ordered_by(long number, long a, long b) {
    switch (number) {
    case SYS_fcntl64: return b == F_GETFD || b == F_SETFD ? SMALL_MAPPINGS : ALL_MAPPINGS;
    case SYS_flock:
    case SYS_msync:
    case SYS_sync:
    case SYS_execve:
    case SYS_wait4:
    case SYS_waitid:
    case SYS_exit_group: return ALL_MAPPINGS;
    case SYS_read:
    case SYS_readv:
    case SYS_pread64:
    case SYS_write:
    case SYS_writev:
    case SYS_pwrite64:
    case SYS_fsync:
    case SYS_fdatasync: return a < 0 ? SMALL_MAPPINGS : a;
    default: return SMALL_MAPPINGS;
    }
}

// Whether SA_RESTART applies, as signal(7) lists.
static bool can_restart(long number, long d) {
    switch (number) {
    case SYS_ppoll_time64:
    case SYS_pselect6_time64:
    case SYS_clock_nanosleep_time64:
    case SYS_rt_sigsuspend:
    case SYS_rt_sigtimedwait_time64: return false;
    case SYS_futex_time64: return !d;
    default: return true;
    }
}

long __linux_call(long number, long a, long b, long c, long d, long e, long f) {
    // Linux reads a clock without entering the kernel, so no program expects handlers to run then.
    if (number == SYS_clock_gettime64) return linux_clock_gettime(a, POINTER(b));
    // A lock that this layer takes.
    if (linux_in_call) return perform(number, a, b, c, d, e, f);

    int mappings = mappings_ordered_by(number, a, b);
    for (;;) {
        linux_in_call = true;
        linux_sync_mappings(mappings);
        long result = perform(number, a, b, c, d, e, f);
        linux_sync_mappings(mappings);
        enum linux_handled handled = linux_run_handlers();
        linux_in_call = false;
        if (result != -EINTR || handled == HANDLERS_INTERRUPT) return result;
        if (handled == HANDLERS_ASK_RESTART && !can_restart(number, d)) return result;
    }
}
