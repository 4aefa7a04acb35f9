// The ways in which Perl starts a program, built on posix_spawn since there is no fork.

#include "EXTERN.h"
#include "perl.h"

#include <spawn.h>

// The arrays that these return last until the end of the statement.
static char **new_arguments(size_t count) {
    char **arguments = (char **)SvPVX(sv_2mortal(newSV((count + 1) * sizeof *arguments)));
    return memset(arguments, 0, (count + 1) * sizeof *arguments);
}

static char **arguments_of_list(SV **values, size_t count) {
    char **arguments = new_arguments(count);
    for (size_t i = 0; i < count; i++) arguments[i] = SvPV_nolen(sv_mortalcopy(values[i]));
    return arguments;
}

// Plain words are run without a shell, so that a missing program is reported in `$!`.
static char **arguments_of_line(const char *line) {
    size_t length = strlen(line);
    char *copy = SvPVX(newSVpvn_flags(line, length, SVs_TEMP)), *rest;
    char **words = new_arguments(length / 2 + 3);
    size_t count = 0;
    for (char *word; (word = strtok_r(count ? NULL : copy, " \t", &rest));) words[count++] = word;
    bool is_for_shell = count && (strchr(words[0], '=') || strEQ(words[0], ".") || strEQ(words[0], "exec"));
    if (!is_for_shell && !strpbrk(line, "\n\"$&'()*;<>?[\\]`{|}~")) return words;
    return memcpy(words, (const char *[]){PL_sh_path, "-c", line, NULL}, 4 * sizeof *words);
}

static pid_t start(const char *program, char **arguments, posix_spawn_file_actions_t *actions, posix_spawnattr_t *attributes) {
    pid_t pid;
    errno = program ? posix_spawnp(&pid, program, actions, attributes, arguments, environ) : ENOENT;
    return errno ? -1 : pid;
}

// As system(3) does, this leaves the keyboard's signals to the child.
static int run(const char *program, char **arguments) {
    const int signals[] = {SIGINT, SIGQUIT};
    struct sigaction saved[2];
    sigset_t to_reset;
    sigemptyset(&to_reset);
    for (int i = 0; i < 2; i++) {
        sigaction(signals[i], &(struct sigaction){.sa_handler = SIG_IGN}, &saved[i]);
        if (saved[i].sa_handler != SIG_IGN) sigaddset(&to_reset, signals[i]);
    }
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &to_reset);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);

    int status = -1;
    pid_t pid = start(program, arguments, NULL, &attributes);
    while (pid > 0 && wait4pid(pid, &status, 0) < 0 && errno == EINTR) {}
    for (int i = 0; i < 2; i++) sigaction(signals[i], &saved[i], NULL);
    return status;
}

int do_aspawn(SV *program, void **before_first, void **last) {
    char **arguments = arguments_of_list((SV **)before_first + 1, last - before_first);
    return run(program ? SvPV_nolen(program) : arguments[0], arguments);
}

int do_spawn(char *line) {
    char **arguments = arguments_of_line(line);
    return run(arguments[0], arguments);
}

static PerlIO *open_pipe(char **arguments, const char *mode) {
    PERL_FLUSHALL_FOR_CHILD;
    if (TAINTING_get) {
        taint_env();
        taint_proper("Insecure %s%s", "EXEC");
    }
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) < 0) return NULL;
    int child_fd = *mode == 'w' ? STDIN_FILENO : STDOUT_FILENO, theirs = ends[child_fd], ours = ends[!child_fd];
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, theirs, child_fd);
    pid_t pid = start(arguments[0], arguments, &actions, NULL);
    posix_spawn_file_actions_destroy(&actions);
    close(theirs);
    if (pid < 0) {
        close(ours);
        return NULL;
    }
    // Closing the handle waits for the process that is noted here.
    SV *noted = *av_fetch(PL_fdpid, ours, TRUE);
    SvUPGRADE(noted, SVt_IV);
    SvIV_set(noted, pid);
    PL_forkprocess = pid;
    return PerlIO_fdopen(ours, mode);
}

PerlIO *Perl_my_popen_list(const char *mode, int count, SV **values) {
    return open_pipe(arguments_of_list(values, count), mode);
}

PerlIO *Perl_my_popen(const char *line, const char *mode) {
    if (strEQ(line, "-")) Perl_croak(PL_no_func, "fork");
    return open_pipe(arguments_of_line(line), mode);
}
