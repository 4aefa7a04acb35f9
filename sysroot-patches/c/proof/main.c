// `proof` lists the checks, and `proof NAME` runs one.

#include <spawn.h>
#include <sys/wait.h>

#include "check.h"

static struct check {
    const char *name;
    void (*run)(void);
} checks[64], *end = checks;

static char *program;

void add_check(const char *name, void run(void)) {
    *end++ = (struct check){name, run};
}

pid_t start_child(const char *name) {
    char *full_name;
    pid_t pid;
    EXPECT(asprintf(&full_name, "child_%s", name) > 0);
    EXPECT(!posix_spawnp(&pid, program, NULL, NULL, (char *[]){program, full_name, NULL}, environ));
    return pid;
}

int finish(pid_t pid) {
    int status;
    EXPECT(waitpid(pid, &status, 0) == pid);
    return status;
}

int main(int count, char **args) {
    program = args[0];
    for (struct check *check = checks; check < end; check++) {
        if (count == 1 && strncmp(check->name, "child_", 6)) puts(check->name);
        if (count == 2 && !strcmp(check->name, args[1])) return check->run(), 0;
    }
    return count != 1;
}
