// Processes.

#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "linux.h"

enum { TICKS_PER_SECOND = 100, USAGE_FIELDS = 18 };

// The strings one after another, each with its NUL. The address is null if memory has run out.
static struct wentle_span join(char *const strings[]) {
    size_t len = 0;
    for (char *const *string = strings; string && *string; string++) len += strlen(*string) + 1;
    char *joined = malloc(len), *end = joined;
    for (char *const *string = strings; joined && string && *string; string++) end = stpcpy(end, *string) + 1;
    return (struct wentle_span){joined, len};
}

static long launch(int call(const struct wentle_exec *), const char *path, char *const args[], char *const env[],
                   struct wentle_span actions) {
    struct wentle_exec exec = {{path, strlen(path)}, join(args), join(env), actions};
    long result = exec.args.address && exec.env.address ? wentle_result(call(&exec)) : -ENOMEM;
    free((void *)exec.args.address);
    free((void *)exec.env.address);
    return result;
}

long linux_execve(const char *path, char *const args[], char *const env[]) {
    return launch(sys_exec, path, args, env, (struct wentle_span){0});
}

long wentle_spawn(const char *path, char *const args[], char *const env[], const struct wentle_action *actions,
                  size_t count) {
    msync(NULL, 0, MS_ASYNC);
    return launch(sys_spawn, path, args, env, (struct wentle_span){actions, count});
}

static struct wentle_process this_process(void) {
    struct wentle_process process;
    sys_process_info(0, &process);
    return process;
}

// Linux's `struct rusage` is all `long`s: user time, system time, the largest resident size, and counts.
static void store_usage(long usage[USAGE_FIELDS], uint64_t cpu, uint64_t memory) {
    memset(usage, 0, USAGE_FIELDS * sizeof *usage);
    usage[0] = cpu / NANOS_PER_SECOND;
    usage[1] = cpu % NANOS_PER_SECOND / 1000;
    usage[4] = memory / 1024;
}

long linux_wait4(int pid, int *status, int flags, long usage[]) {
    if (flags & ~(WNOHANG | WUNTRACED | WCONTINUED)) return -EINVAL;
    uint64_t before = usage ? this_process().children_cpu : 0;
    int reported;
    long child = wentle_result(sys_wait(pid, flags, &reported));
    if (child > 0 && status) *status = reported;
    if (child > 0 && usage) store_usage(usage, this_process().children_cpu - before, 0);
    return child;
}

static siginfo_t describe_change(pid_t child, int status) {
    siginfo_t info = {.si_signo = SIGCHLD};
    info.si_pid = child;
    info.si_uid = getuid();
    if (WIFCONTINUED(status)) info.si_code = CLD_CONTINUED, info.si_status = SIGCONT;
    else if (WIFSTOPPED(status)) info.si_code = CLD_STOPPED, info.si_status = WSTOPSIG(status);
    else if (WIFSIGNALED(status)) info.si_code = CLD_KILLED, info.si_status = WTERMSIG(status);
    else info.si_code = CLD_EXITED, info.si_status = WEXITSTATUS(status);
    return info;
}

long linux_waitid(int kind, int id, siginfo_t *info, int flags) {
    enum { CHANGES = WEXITED | WSTOPPED | WCONTINUED };
    bool has_id = kind == P_ALL || (kind == P_PID && id > 0) || (kind == P_PGID && id >= 0);
    if (!has_id || !(flags & CHANGES) || flags & ~(CHANGES | WNOHANG | WNOWAIT)) return -EINVAL;
    // No process is in group 1, and to `wait` its negation means any child.
    if (kind == P_PGID && id == 1) return -ECHILD;
    int status, wanted = flags & (WNOHANG | WSTOPPED | WCONTINUED);
    wanted |= (flags & WEXITED ? 0 : WENTLE_NO_EXITS) | (flags & WNOWAIT ? WENTLE_NOWAIT : 0);
    long child = wentle_result(sys_wait(kind == P_ALL ? -1 : kind == P_PID ? id : -id, wanted, &status));
    if (child < 0) return child;
    if (info) *info = child ? describe_change(child, status) : (siginfo_t){0};
    return 0;
}

long linux_getrusage(int who, long usage[]) {
    struct wentle_process process = this_process();
    switch (who) {
    case RUSAGE_THREAD: wasi_clock_time_get(CLOCK_THREAD_CPUTIME_ID, 0, &process.cpu); break;
    case RUSAGE_CHILDREN: process = (struct wentle_process){.cpu = process.children_cpu}; break;
    case RUSAGE_SELF: break;
    default: return -EINVAL;
    }
    store_usage(usage, process.cpu, process.memory);
    return 0;
}

long linux_times(struct tms *out) {
    const uint64_t tick = NANOS_PER_SECOND / TICKS_PER_SECOND;
    struct wentle_process process = this_process();
    if (out) *out = (struct tms){.tms_utime = process.cpu / tick, .tms_cutime = process.children_cpu / tick};
    uint64_t now;
    wasi_clock_time_get(CLOCK_MONOTONIC, 0, &now);
    return now / tick & INT32_MAX;
}

long linux_getppid(void) {
    return this_process().parent;
}

long linux_getpgid(int pid) {
    struct wentle_process process;
    return wentle_result(sys_process_info(pid, &process)) ?: (long)process.group;
}

long linux_getsid(int pid) {
    struct wentle_process process;
    return wentle_result(sys_process_info(pid, &process)) ?: (long)process.session;
}

long linux_prlimit(int pid, int resource, const struct wentle_rlimit *limit, struct wentle_rlimit *old) {
    if (pid && pid != sys_getpid()) return linux_getsid(pid) < 0 ? -ESRCH : -EPERM;
    return wentle_result(sys_rlimit(resource, limit, old ?: &(struct wentle_rlimit){0}));
}
