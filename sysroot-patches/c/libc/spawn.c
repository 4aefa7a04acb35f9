// `posix_spawn`. musl's runs code in the child, whereas our kernel takes a list of actions.

#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "../linux/linux.h"
#include "process/fdop.h"

// What is gathered for one child. The arrays have room for all that the caller asked for.
struct child {
    struct wentle_action *actions;
    size_t action_count;
    // Files are opened here, above any descriptor that the actions name, and passed on.
    int *opened, first_free_fd;
    size_t opened_count;
    // Where the child will be at this point of the actions.
    int directory;
};

static void add(struct child *child, int kind, uint32_t a, uint32_t b) {
    child->actions[child->action_count++] = (struct wentle_action){kind, a, b};
}

static long open_for(struct child *child, const char *path, int flags, mode_t mode) {
    long fd = linux_openat(child->directory, path, flags | O_CLOEXEC, mode);
    if (fd < 0) return fd;
    long moved = linux_fcntl(fd, F_DUPFD_CLOEXEC, child->first_free_fd);
    wasi_fd_close(fd);
    if (moved >= 0) child->opened[child->opened_count++] = moved;
    return moved;
}

static long add_file_action(struct child *child, const struct fdop *op) {
    long fd;
    switch (op->cmd) {
    case FDOP_CLOSE: add(child, WENTLE_CLOSE, op->fd, 0); return 0;
    case FDOP_DUP2: add(child, WENTLE_DUP2, op->srcfd, op->fd); return 0;
    case FDOP_OPEN:
        if ((fd = open_for(child, op->path, op->oflag, op->mode)) < 0) return fd;
        add(child, WENTLE_DUP2, fd, op->fd);
        return 0;
    case FDOP_CHDIR:
        if ((fd = open_for(child, op->path, O_RDONLY | O_DIRECTORY, 0)) < 0) return fd;
        child->directory = fd;
        add(child, WENTLE_CHDIR, (uintptr_t)op->path, strlen(op->path));
        return 0;
    default: return -ENOTSUP;
    }
}

static void add_attributes(struct child *child, const posix_spawnattr_t *attributes) {
    int flags = attributes->__flags;
    for (int signal = 1; flags & POSIX_SPAWN_SETSIGDEF && signal < _NSIG; signal++) {
        bool is_fixed = signal == SIGKILL || signal == SIGSTOP;
        if (!is_fixed && sigismember(&attributes->__def, signal)) add(child, WENTLE_SIGNAL, signal, WENTLE_SIGNAL_DEFAULT);
    }
    const unsigned long *mask = attributes->__mask.__bits;
    if (flags & POSIX_SPAWN_SETSIGMASK) add(child, WENTLE_SIGNAL_MASK, mask[0], mask[1]);
    if (flags & POSIX_SPAWN_SETSID) add(child, WENTLE_NEW_SESSION, 0, 0);
    if (flags & POSIX_SPAWN_SETPGROUP) add(child, WENTLE_SET_GROUP, attributes->__pgrp, 0);
}

static long search_and_spawn(const char *name, char *const args[], char *const env[], const struct child *child) {
    long failure = -ENOENT;
    for (const char *entry = getenv("PATH") ?: "/usr/local/bin:/usr/bin:/bin", *end;; entry = end + 1) {
        end = strchrnul(entry, ':');
        char path[PATH_MAX];
        int len = snprintf(path, sizeof path, "%.*s%s%s", (int)(end - entry), entry, end > entry ? "/" : "", name);
        if (len >= PATH_MAX) return -ENAMETOOLONG;
        long result = wentle_spawn(path, args, env, child->actions, child->action_count);
        if (result == -EACCES) failure = result;
        else if (result != -ENOENT && result != -ENOTDIR) return result;
        if (!*end) return failure;
    }
}

int posix_spawn(pid_t *restrict pid, const char *restrict path, const posix_spawn_file_actions_t *file_actions,
                const posix_spawnattr_t *restrict attributes, char *const args[restrict], char *const env[restrict]) {
    // musl's list starts with the newest action.
    const struct fdop *oldest = NULL;
    size_t count = 0;
    int highest_fd = STDERR_FILENO;
    for (const struct fdop *op = file_actions ? file_actions->__actions : NULL; op; op = op->next) {
        oldest = op;
        count++;
        if (op->fd > highest_fd) highest_fd = op->fd;
        if (op->cmd == FDOP_DUP2 && op->srcfd > highest_fd) highest_fd = op->srcfd;
    }
    struct wentle_action actions[count + _NSIG + 3];
    int opened[count + 1];
    struct child child = {.actions = actions, .opened = opened, .first_free_fd = highest_fd + 1, .directory = AT_FDCWD};

    if (attributes) add_attributes(&child, attributes);
    long result = 0;
    for (const struct fdop *op = oldest; op && !result; op = op->prev) result = add_file_action(&child, op);
    if (!result) {
        // `posix_spawnp` sets this.
        bool must_search = attributes && attributes->__fn && *path && !strchr(path, '/');
        result = must_search ? search_and_spawn(path, args, env, &child)
                             : wentle_spawn(path, args, env, actions, child.action_count);
    }
    while (child.opened_count) wasi_fd_close(opened[--child.opened_count]);
    if (result < 0) return -result;
    if (pid) *pid = result;
    return 0;
}
