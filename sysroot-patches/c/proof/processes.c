#include <fcntl.h>
#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>
#include <spawn.h>
#include <sys/select.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/wait.h>

#include "check.h"

static volatile sig_atomic_t caught;

static void catch(int signal, void handler(int), int flags) {
    EXPECT(!sigaction(signal, &(struct sigaction){.sa_handler = handler, .sa_flags = flags}, NULL));
}

static void note(int signal) {
    caught = signal;
}

static void set_alarm(int interval_micros) {
    EXPECT(!setitimer(ITIMER_REAL, &(struct itimerval){{0, interval_micros}, {0, 1000}}, NULL));
}

CHECK(a_child_is_set_up_in_order) {
    posix_spawn_file_actions_t actions;
    pid_t pid;
    EXPECT(!mkdir("inner", 0777) && !posix_spawn_file_actions_init(&actions));
    EXPECT(!posix_spawn_file_actions_addchdir_np(&actions, "inner"));
    EXPECT(!posix_spawn_file_actions_addopen(&actions, 3, "out", O_WRONLY | O_CREAT, 0666));
    EXPECT(!posix_spawn_file_actions_adddup2(&actions, 3, 1));
    char *args[] = {"sh", "-c", "echo $WORD ${PWD##*/}; exit 7", NULL}, line[32];
    EXPECT(!posix_spawnp(&pid, "sh", &actions, NULL, args, (char *[]){"WORD=in", NULL}));
    EXPECT(WEXITSTATUS(finish(pid)) == 7);
    EXPECT(fgets(line, sizeof line, popen("cat inner/out", "r")) && !strcmp(line, "in inner\n"));
    EXPECT(posix_spawnp(&pid, "absent", NULL, NULL, args, environ) == ENOENT);
    EXPECT(WTERMSIG(system("kill $$")) == SIGTERM);
}

CHILD(stops_and_exits) {
    raise(SIGSTOP);
    exit(7);
}

CHECK(waitid_reports_what_is_asked_and_can_leave_it) {
    siginfo_t info;
    pid_t child = start_child("stops_and_exits");
    EXPECT(!waitid(P_PID, child, &info, WSTOPPED) && info.si_code == CLD_STOPPED && info.si_status == SIGSTOP);
    EXPECT(!waitid(P_ALL, 0, &info, WEXITED | WNOHANG) && !info.si_pid);
    EXPECT_ERROR(waitid(P_PID, child, &info, WNOHANG), EINVAL);
    EXPECT(!kill(child, SIGCONT) && !waitid(P_PGID, getpgrp(), &info, WEXITED | WNOWAIT));
    EXPECT(info.si_pid == child && info.si_code == CLD_EXITED && info.si_status == 7);
    EXPECT_ERROR(waitid(P_PID, child, &info, WSTOPPED), ECHILD);
    EXPECT(WEXITSTATUS(finish(child)) == 7);
}

CHECK(a_blocked_signal_waits) {
    sigset_t set, pending, none;
    EXPECT(!sigemptyset(&none) && !sigemptyset(&set) && !sigaddset(&set, SIGUSR1));
    EXPECT(!sigprocmask(SIG_BLOCK, &set, NULL) && !kill(getpid(), SIGUSR1));
    EXPECT(!sigpending(&pending) && sigismember(&pending, SIGUSR1));
    catch(SIGUSR1, note, 0);
    EXPECT(!caught);
    EXPECT_ERROR(pselect(0, NULL, NULL, NULL, NULL, &none), EINTR);
    EXPECT(caught == SIGUSR1 && !raise(SIGUSR1) && sigwaitinfo(&set, NULL) == SIGUSR1);
}

CHECK(a_handler_reaches_a_spinning_program) {
    catch(SIGALRM, note, 0);
    set_alarm(0);
    while (!caught) {}
}

static int fds[2];

static void write_a_byte(int) {
    EXPECT(write(fds[1], "x", 1) == 1);
}

CHECK(an_interrupted_call_fails_or_restarts) {
    EXPECT(!pipe(fds));
    catch(SIGALRM, note, 0);
    set_alarm(1000);
    EXPECT_ERROR(read(fds[0], (char[1]){0}, 1), EINTR);
    catch(SIGALRM, write_a_byte, SA_RESTART);
    EXPECT(read(fds[0], (char[1]){0}, 1) == 1);
}

static sigjmp_buf target;

static void jump(int signal) {
    siglongjmp(target, signal);
}

CHECK(a_jump_leaves_a_handler_and_restores_the_mask) {
    catch(SIGUSR2, jump, 0);
    static int jumps;
    if (sigsetjmp(target, 1) == SIGUSR2) jumps++;
    if (jumps < 3) raise(SIGUSR2);
    EXPECT(jumps == 3);
}

static const char *semaphore_name(pid_t pid) {
    static char name[32];
    sprintf(name, "/proof-%d", pid);
    return name;
}

CHILD(posts) {
    sem_t *semaphore = sem_open(semaphore_name(getppid()), 0);
    for (int i = 0; i < 100; i++) EXPECT(!sem_post(semaphore));
}

CHECK(processes_share_a_named_semaphore) {
    sem_t *semaphore = sem_open(semaphore_name(getpid()), O_CREAT | O_EXCL, 0600, 1);
    EXPECT(semaphore != SEM_FAILED);
    pid_t child = start_child("posts");
    for (int i = 0; i < 101; i++) EXPECT(!sem_wait(semaphore));
    EXPECT_ERROR(sem_timedwait(semaphore, &(struct timespec){0}), ETIMEDOUT);
    EXPECT(!finish(child) && !sem_unlink(semaphore_name(getpid())) && !sem_close(semaphore));
}
