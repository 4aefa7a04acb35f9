// The machine and the user.

#include "linux.h"

long linux_uname(struct utsname *out) {
    *out = (struct utsname){"Linux", "wentle", "6.1.0-wentle", "#1 Wentle", "wasm32", "(none)"};
    return 0;
}

long linux_sysinfo(struct sysinfo *out) {
    enum { UNIT = 4096, PAGES_IN_REACH = 1 << 20, WASM_PAGE = 1 << 16 };
    struct wentle_rlimit memory;
    struct timespec now;
    long error = linux_prlimit(0, RLIMIT_AS, NULL, &memory) ?: linux_clock_gettime(CLOCK_MONOTONIC, &now);
    if (error) return error;
    unsigned long total = memory.hard / UNIT < PAGES_IN_REACH ? memory.hard / UNIT : PAGES_IN_REACH;
    unsigned long used = __builtin_wasm_memory_size(0) * (WASM_PAGE / UNIT);
    *out = (struct sysinfo){
        .uptime = now.tv_sec,
        .totalram = total,
        .freeram = total > used ? total - used : 0,
        .mem_unit = UNIT,
    };
    return 0;
}

// A process's threads never run in parallel.
long linux_sched_getaffinity(size_t len, unsigned char *set) {
    if (len < sizeof(long)) return -EINVAL;
    memcpy(set, &(long){1}, sizeof(long));
    return sizeof(long);
}

long linux_sched_setaffinity(size_t len, const unsigned char *set) {
    return len && *set & 1 ? 0 : -EINVAL;
}

// A process that has gone is taken to have been like this one.
struct wentle_credentials linux_credentials(pid_t pid) {
    struct wentle_credentials credentials;
    if (sys_credentials(pid, &credentials) < 0) sys_credentials(0, &credentials);
    return credentials;
}

long linux_getgroups(int capacity, gid_t *groups) {
    if (capacity < 0) return -EINVAL;
    if (capacity) *groups = linux_credentials(0).gid;
    return 1;
}

// There are no supplementary groups. A program that gives up root names none, or the one that it takes.
long linux_setgroups(size_t count) {
    return linux_credentials(0).uid ? -EPERM : count > 1 ? -EINVAL : 0;
}

long linux_get_ids(uid_t id, uid_t *real, uid_t *effective, uid_t *saved) {
    *real = *effective = *saved = id;
    return 0;
}

enum { KEEP_ID = -1 };

// A process has one id for all three, so a change must leave them equal.
static bool settle(uid_t *id, uid_t real, uid_t effective, uid_t saved) {
    uid_t ids[] = {real, effective, saved};
    for (int i = 0; i < 3; i++) {
        if (ids[i] == (uid_t)KEEP_ID) ids[i] = *id;
    }
    *id = ids[0];
    return ids[1] == *id && ids[2] == *id;
}

long linux_set_uids(uid_t real, uid_t effective, uid_t saved) {
    uid_t uid = linux_credentials(0).uid;
    return settle(&uid, real, effective, saved) ? wentle_result(sys_set_credentials(uid, KEEP_ID)) : -EPERM;
}

long linux_set_gids(gid_t real, gid_t effective, gid_t saved) {
    gid_t gid = linux_credentials(0).gid;
    return settle(&gid, real, effective, saved) ? wentle_result(sys_set_credentials(KEEP_ID, gid)) : -EPERM;
}
