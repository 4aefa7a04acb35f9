// This process, its children and its signals.

#include <fcntl.h>
#include <pwd.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "calls.h"

// A caught signal writes its number to this pipe, which the event loop reads.
static int signal_pipe[2] = {-1, -1};

static void report_signal(int number) {
    int error = errno;
    if (number == SIGINT) engine_interrupted = true;
    // If the pipe is full, the loop has enough to wake for.
    (void)!write(signal_pipe[1], &(uint8_t){number}, 1);
    errno = error;
}

// Returns the end of the pipe to read.
static int catch_signal(int number) {
    if (signal_pipe[0] < 0 && pipe2(signal_pipe, O_CLOEXEC | O_NONBLOCK)) return -1;
    struct sigaction action = {.sa_handler = report_signal, .sa_flags = SA_RESTART};
    return sigaction(number, &action, NULL) ? -1 : signal_pipe[0];
}

static void die_with_terminal_restored(int number) {
    restore_terminal();
    raise(number);
}

static int guard_terminal(int number) {
    struct sigaction action = {.sa_handler = die_with_terminal_restored, .sa_flags = SA_RESETHAND | SA_NODEFER};
    return sigaction(number, &action, NULL);
}

// An array, for `free`, of the strings in a block. Each has a null after it.
static char **split(const struct argument *block) {
    size_t count = 0;
    char *next = block->data, *end = next + block->size;
    for (char *byte = next; byte < end; byte++) count += !*byte;
    char **strings = calloc(count + 1, sizeof *strings);
    for (size_t i = 0; strings && i < count; next += strlen(next) + 1) strings[i++] = next;
    return strings;
}

// Takes (path, arguments, environment, directory, descriptors, isDetached). The child's descriptor N is the Nth of
// `descriptors`, unless that is negative. Returns its pid, or an error negated.
static int spawn(const struct argument *arguments) {
    const int32_t *fds = DATA(4);
    int count = SIZE(4) / sizeof *fds, spare = count;
    for (int fd = 0; fd < count; fd++) spare = fds[fd] >= spare ? fds[fd] + 1 : spare;

    // They move through spare numbers, since one may have the number that another is to get.
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int fd = 0; fd < count; fd++) {
        if (fds[fd] >= 0) posix_spawn_file_actions_adddup2(&actions, fds[fd], spare + fd);
    }
    for (int fd = 0; fd < count; fd++) {
        if (fds[fd] < 0) continue;
        posix_spawn_file_actions_adddup2(&actions, spare + fd, fd);
        posix_spawn_file_actions_addclose(&actions, spare + fd);
    }
    if (SIZE(3)) posix_spawn_file_actions_addchdir_np(&actions, DATA(3));

    posix_spawnattr_t attributes;
    sigset_t all;
    sigfillset(&all);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF | (INT(5) ? POSIX_SPAWN_SETSID : 0));

    pid_t pid;
    char **args = split(&arguments[1]), **env = split(&arguments[2]);
    int error = args && env ? posix_spawn(&pid, DATA(0), &actions, &attributes, args, env) : ENOMEM;
    free(args);
    free(env);
    posix_spawn_file_actions_destroy(&actions);
    return error ? -error : pid;
}

// Fills in a child's exit code and its signal. Returns 0 if it is running.
static int reap(pid_t pid, bool waits, int32_t *ending) {
    int status, result = waitpid(pid, &status, waits ? 0 : WNOHANG);
    ending[0] = result > 0 && WIFEXITED(status) ? WEXITSTATUS(status) : 0;
    ending[1] = result > 0 && WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    return result;
}

static double nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1e9 + now.tv_nsec;
}

// Microseconds of user and system time, and the most kibibytes of memory.
static int get_usage(double *fields) {
    struct rusage usage;
    if (getrusage(RUSAGE_SELF, &usage)) return -1;
    COPY_NUMBERS(fields, usage.ru_utime.tv_sec * 1e6 + usage.ru_utime.tv_usec,
                 usage.ru_stime.tv_sec * 1e6 + usage.ru_stime.tv_usec, usage.ru_maxrss);
    return 0;
}

static int get_system(double *fields) {
    struct sysinfo info;
    if (sysinfo(&info)) return -1;
    double unit = info.mem_unit, load = 1 << SI_LOAD_SHIFT;
    COPY_NUMBERS(fields, info.uptime, info.totalram * unit, info.freeram * unit, info.loads[0] / load,
                 info.loads[1] / load, info.loads[2] / load, sysconf(_SC_NPROCESSORS_ONLN));
    return 0;
}

// These two write a line for each field.
static int get_names(char *buffer, size_t room) {
    struct utsname n;
    if (uname(&n)) return -1;
    return snprintf(buffer, room, "%s\n%s\n%s\n%s\n%s", n.sysname, n.version, n.release, n.machine, n.nodename);
}

static int get_user(char *buffer, size_t room) {
    struct passwd *user = getpwuid(geteuid());
    return user ? snprintf(buffer, room, "%s\n%s\n%s", user->pw_name, user->pw_dir, user->pw_shell) : -ENOENT;
}

#define CALLS(CALL)                                                                              \
    CALL(exit, (restore_terminal(), _exit(INT(0)), 0))                                           \
    CALL(abort, (restore_terminal(), abort(), 0))                                                \
    CALL(execve, CHECKED(execve(DATA(0), split(&arguments[1]), split(&arguments[2]))))           \
    CALL(spawn, spawn(arguments))                                                                \
    CALL(reap, CHECKED(reap(INT(0), INT(1), DATA(2))))                                           \
    CALL(kill, CHECKED(kill(INT(0), INT(1))))                                                    \
    CALL(catchSignal, CHECKED(catch_signal(INT(0))))                                             \
    CALL(releaseSignal, signal(INT(0), INT(0) == SIGPIPE ? SIG_IGN : SIG_DFL) == SIG_ERR)        \
    CALL(guardTerminal, CHECKED(guard_terminal(INT(0))))                                         \
    CALL(getpid, getpid())                                                                       \
    CALL(getppid, getppid())                                                                     \
    CALL(getuid, getuid())                                                                       \
    CALL(geteuid, geteuid())                                                                     \
    CALL(getgid, getgid())                                                                       \
    CALL(getegid, getegid())                                                                     \
    CALL(getgroups, CHECKED(getgroups(SIZE(0) / sizeof(gid_t), DATA(0))))                        \
    CALL(setuid, CHECKED(setuid(INT(0))))                                                        \
    CALL(seteuid, CHECKED(seteuid(INT(0))))                                                      \
    CALL(setgid, CHECKED(setgid(INT(0))))                                                        \
    CALL(setegid, CHECKED(setegid(INT(0))))                                                      \
    CALL(setTimeZone, (DATA(0) ? setenv("TZ", DATA(0), true) : unsetenv("TZ"), tzset(), 0))      \
    CALL(nanoseconds, nanoseconds())                                                             \
    CALL(getrandom, CHECKED(getrandom(DATA_AT(0), INT(2), 0)))                                   \
    CALL(usage, CHECKED(get_usage(DATA(0))))                                                     \
    CALL(sysinfo, CHECKED(get_system(DATA(0))))                                                  \
    CALL(uname, CHECKED(get_names(DATA(0), SIZE(0))))                                            \
    CALL(user, get_user(DATA(0), SIZE(0)))

DEFINE_CALLS(process_calls, CALLS)
