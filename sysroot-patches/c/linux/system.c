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

long linux_getgroups(int capacity, gid_t *groups) {
    if (capacity < 0) return -EINVAL;
    if (capacity) *groups = WENTLE_USER_ID;
    return 1;
}

long linux_get_ids(uid_t *real, uid_t *effective, uid_t *saved) {
    *real = *effective = *saved = WENTLE_USER_ID;
    return 0;
}

static bool keeps_id(uid_t id) {
    return id == WENTLE_USER_ID || id == (uid_t)-1;
}

long linux_set_ids(uid_t real, uid_t effective, uid_t saved) {
    return keeps_id(real) && keeps_id(effective) && keeps_id(saved) ? 0 : -EPERM;
}
