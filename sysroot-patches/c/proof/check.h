// Checks of the C sysroot. They pass on Linux too, so that what they expect is what Linux does.

#pragma once

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define EXPECT(condition) \
    ((condition) ? (void)0 : (fprintf(stderr, "%s:%d: %s (%m)\n", __FILE__, __LINE__, #condition), exit(1)))

#define EXPECT_ERROR(call, error) EXPECT((call) == -1 && errno == (error))

// Defines a check, which runs in an empty directory and a process of its own.
#define CHECK(name)                                                              \
    static void name(void);                                                      \
    __attribute__((constructor)) static void add_##name(void) {                  \
        add_check(#name, name);                                                  \
    }                                                                            \
    static void name(void)

// Defines the part that a check's child plays.
#define CHILD(name) CHECK(child_##name)

void add_check(const char *name, void run(void));

// Starts a CHILD, which inherits all descriptors.
pid_t start_child(const char *name);

// Waits for a child, and returns its status as `waitpid` gives it.
int finish(pid_t);
