// `mmap`. Wasm has no virtual memory, so a mapping is a block of the heap, and a file is read into it.
//
// A shared mapping also keeps a twin: the bytes as the file last had them. Comparing with the twin shows what this
// process has stored, and what others have written. Both are passed on before and after a system call, so processes
// that order their accesses by any call, such as a lock, see what they would on Linux. To bound the cost, a large
// mapping is left out unless the call is about its file or is one that processes synchronise with.

#include <stdlib.h>
#include <sys/mman.h>

#include "../libc/malloc.h"
#include "linux.h"
#include "lock.h"

enum { PAGE = 4096, SMALL = 256 << 10 };

// Our own descriptors stay clear of the low numbers that programs count on.
enum { FIRST_PRIVATE_FD = 256 };

struct mapping {
    struct mapping *next;
    char *bytes;
    size_t len;
    // It is shared but anonymous, and needs no file until there is a child to share it with.
    bool awaits_file;
    // The rest is for a shared mapping of a file.
    char *twin;
    bool is_writable;
    // How many further calls of `mmap` have returned it.
    unsigned repeats;
    int fd;
    uint64_t offset;
    struct wentle_stat seen;
};

static struct mapping *private_mappings, *shared_mappings;
volatile int linux_mapping_lock[1];

static bool is_same_file(const struct wentle_stat *a, const struct wentle_stat *b) {
    return a->dev == b->dev && a->ino == b->ino;
}

// Returns how many bytes the file had.
static long read_fully(int fd, char *buffer, size_t len, uint64_t offset) {
    size_t done = 0;
    while (done < len) {
        long count = linux_read(fd, &(struct iovec){buffer + done, len - done}, 1, offset + done);
        if (count < 0) return count;
        if (!count) break;
        done += count;
    }
    return done;
}

// Writes exactly the bytes that were stored, since those between may be another process's.
static void write_stores(struct mapping *mapping, size_t start, size_t end) {
    while (start < end) {
        size_t run = start;
        for (; run < end && mapping->twin[run] != mapping->bytes[run]; run++) mapping->twin[run] = mapping->bytes[run];
        if (run == start) {
            start++;
            continue;
        }
        // As with Linux's write-back, nobody is there to hear of an error.
        linux_write(mapping->fd, &(struct iovec){mapping->twin + start, run - start}, 1, mapping->offset + start);
        start = run;
    }
}

static void read_writes(struct mapping *mapping, size_t start, size_t end) {
    char page[PAGE];
    long len = read_fully(mapping->fd, page, end - start, mapping->offset + start);
    if (len <= 0 || !memcmp(page, mapping->twin + start, len)) return;
    for (size_t i = start; i < start + len; i++) {
        if (page[i - start] != mapping->twin[i]) mapping->bytes[i] = mapping->twin[i] = page[i - start];
    }
}

// File times are coarse, so a change as recent as the last look may hide another.
static bool may_have_changed(struct mapping *mapping, const struct wentle_stat *stat) {
    struct timespec now;
    linux_clock_gettime(CLOCK_REALTIME, &now);
    bool is_same = !memcmp(&stat->ctime, &mapping->seen.ctime, sizeof stat->ctime);
    mapping->seen.ctime = now.tv_sec > stat->ctime.seconds + 1 ? stat->ctime : (struct wentle_time){0};
    return !is_same;
}

static void sync_mapping(struct mapping *mapping) {
    struct wentle_stat stat;
    // The program may have closed our descriptor, and opened another file under its number.
    if (linux_fstat(mapping->fd, &stat) || !is_same_file(&stat, &mapping->seen)) return;
    uint64_t in_file = stat.size > mapping->offset ? stat.size - mapping->offset : 0;
    size_t len = in_file < mapping->len ? in_file : mapping->len;
    bool must_read = may_have_changed(mapping, &stat);
    if (!must_read && !mapping->is_writable) return;
    for (size_t start = 0; start < len; start += PAGE) {
        size_t end = len - start > PAGE ? start + PAGE : len;
        if (memcmp(mapping->bytes + start, mapping->twin + start, end - start)) write_stores(mapping, start, end);
        if (must_read) read_writes(mapping, start, end);
    }
}

void linux_sync_mappings(int fd) {
    if (!shared_mappings) return;
    struct wentle_stat file;
    bool has_file = !linux_fstat(fd, &file);
    LOCK(linux_mapping_lock);
    for (struct mapping *mapping = shared_mappings; mapping; mapping = mapping->next) {
        bool is_of_file = has_file && is_same_file(&file, &mapping->seen);
        if (fd == ALL_MAPPINGS || mapping->len <= SMALL || is_of_file) sync_mapping(mapping);
    }
    UNLOCK(linux_mapping_lock);
}

static void release(struct mapping *mapping) {
    if (mapping->fd >= 0) wasi_fd_close(mapping->fd);
    free(mapping->twin);
    free(mapping->bytes);
    free(mapping);
}

static long read_file(struct mapping *mapping, int fd, bool is_shared) {
    long flags = wentle_result(sys_fd_flags(fd));
    if (flags < 0) return flags;
    bool is_refused = is_shared && mapping->is_writable && (!(flags & WENTLE_WRITE) || flags & O_APPEND);
    if (!(flags & WENTLE_READ) || is_refused) return -EACCES;
    if (linux_fstat(fd, &mapping->seen) || !S_ISREG(mapping->seen.mode)) return -ENODEV;
    long len = read_fully(fd, mapping->bytes, mapping->len, mapping->offset);
    if (len < 0) return len;
    if (!is_shared) return 0;

    mapping->twin = calloc(1, mapping->len);
    if (!mapping->twin) return -ENOMEM;
    memcpy(mapping->twin, mapping->bytes, len);
    mapping->seen.ctime = (struct wentle_time){0};
    mapping->fd = sys_dup(fd, FIRST_PRIVATE_FD, O_CLOEXEC);
    return mapping->fd < 0 ? -ENFILE : 0;
}

// A process that maps one range twice gets the same bytes, so that it sees its own stores at once.
static char *repeat(struct mapping *wanted) {
    for (struct mapping *mapping = shared_mappings; mapping; mapping = mapping->next) {
        if (!is_same_file(&mapping->seen, &wanted->seen)) continue;
        if (mapping->offset != wanted->offset || mapping->len != wanted->len) continue;
        sync_mapping(mapping);
        if (wanted->is_writable) {
            // The old descriptor may be for reading only.
            sys_dup2(wanted->fd, mapping->fd, O_CLOEXEC);
            mapping->is_writable = true;
        }
        mapping->repeats++;
        release(wanted);
        return mapping->bytes;
    }
    return NULL;
}

long linux_mmap(size_t len, int protection, int flags, int fd, uint64_t offset) {
    if (!len || !(flags & MAP_TYPE) || flags & MAP_FIXED) return -EINVAL;
    struct mapping *mapping = malloc(sizeof *mapping);
    if (!mapping) return -ENOMEM;
    len = (len + PAGE - 1) & -PAGE;
    *mapping = (struct mapping){
        .bytes = __allocate_zeroed(PAGE, len),
        .len = len,
        .awaits_file = flags & MAP_ANONYMOUS && flags & MAP_SHARED,
        .is_writable = protection & PROT_WRITE,
        .fd = -1,
        .offset = offset,
    };
    long error = !mapping->bytes ? -ENOMEM : flags & MAP_ANONYMOUS ? 0 : read_file(mapping, fd, flags & MAP_SHARED);
    if (error) {
        release(mapping);
        return error;
    }
    struct mapping **list = mapping->twin ? &shared_mappings : &private_mappings;
    LOCK(linux_mapping_lock);
    char *bytes = mapping->twin ? repeat(mapping) : NULL;
    if (!bytes) {
        bytes = mapping->bytes;
        mapping->next = *list;
        *list = mapping;
    }
    UNLOCK(linux_mapping_lock);
    return (long)bytes;
}

static long give_file(struct mapping *mapping) {
    long file = wentle_result(sys_tmpfile(O_CLOEXEC));
    if (file < 0) return file;
    long error = linux_ftruncate(file, mapping->len) ?: linux_fstat(file, &mapping->seen);
    long fd = error ?: wentle_result(sys_dup(file, FIRST_PRIVATE_FD, O_CLOEXEC));
    wasi_fd_close(file);
    if (fd < 0) return fd;
    mapping->twin = calloc(1, mapping->len);
    if (!mapping->twin) return wasi_fd_close(fd), -ENOMEM;
    mapping->fd = fd;
    mapping->seen.ctime = (struct wentle_time){0};
    return 0;
}

long linux_share_mappings(void) {
    for (struct mapping **link = &private_mappings, *mapping; (mapping = *link);) {
        if (!mapping->awaits_file) {
            link = &mapping->next;
            continue;
        }
        long error = give_file(mapping);
        if (error) return error;
        *link = mapping->next;
        mapping->next = shared_mappings;
        shared_mappings = mapping;
    }
    // Otherwise both processes would write what has been stored so far, the later over newer bytes.
    for (struct mapping *mapping = shared_mappings; mapping; mapping = mapping->next) sync_mapping(mapping);
    return 0;
}

// A part of a block cannot be freed, so a mapping that is only partly in the range stays.
static void remove_within(struct mapping **link, char *start, size_t len) {
    for (struct mapping *mapping; (mapping = *link);) {
        bool is_within = mapping->bytes >= start && (size_t)(mapping->bytes - start) + mapping->len <= len;
        if (is_within && mapping->twin) sync_mapping(mapping);
        if (is_within && !mapping->repeats--) {
            *link = mapping->next;
            release(mapping);
        } else {
            link = &mapping->next;
        }
    }
}

long linux_munmap(char *address, size_t len) {
    if (!len || (uintptr_t)address % PAGE) return -EINVAL;
    len = (len + PAGE - 1) & -PAGE;
    LOCK(linux_mapping_lock);
    remove_within(&private_mappings, address, len);
    remove_within(&shared_mappings, address, len);
    UNLOCK(linux_mapping_lock);
    return 0;
}
