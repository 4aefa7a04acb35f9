// The heap is dlmalloc's. musl's own allocator needs virtual memory.

#include "malloc.h"

#include <errno.h>
#include <stdint.h>
#include <wentle/kernel.h>

#include "lock.h"

enum { WASM_PAGE = 1 << 16 };

// Where the heap ends. No byte beyond has ever been written.
static uintptr_t heap_end;

static void *extend_heap(intptr_t increment) {
    extern char __heap_base[];
    if (!heap_end) heap_end = (uintptr_t)__heap_base;
    uint64_t end = (uint64_t)heap_end + increment, pages = (end + WASM_PAGE - 1) / WASM_PAGE;
    size_t present = __builtin_wasm_memory_size(0);
    if (increment < 0 || end > UINTPTR_MAX - WASM_PAGE) return (void *)-1;
    if (pages > present && sys_memory_grow(pages - present) < 0) return (void *)-1;
    heap_end = end;
    return (void *)(heap_end - increment);
}

#define USE_DL_PREFIX
#define DLMALLOC_EXPORT static
#define MORECORE extend_heap
#define MORECORE_CANNOT_TRIM
#define HAVE_MMAP 0
#define HAVE_MREMAP 0
#define MALLOC_ALIGNMENT 16
#define DEFAULT_GRANULARITY WASM_PAGE
#define malloc_getpagesize 4096
#define NO_MALLINFO 1
#define NO_MALLOC_STATS 1
#define LACKS_TIME_H
#define USE_LOCKS 0
#include <dlmalloc.c>

volatile int __heap_lock[1];

#define LOCKED(expression)                 \
    ({                                     \
        LOCK(__heap_lock);                 \
        __auto_type result = (expression); \
        UNLOCK(__heap_lock);               \
        result;                            \
    })

void *malloc(size_t size) {
    return LOCKED(dlmalloc(size));
}

void *realloc(void *block, size_t size) {
    return LOCKED(dlrealloc(block, size));
}

void free(void *block) {
    LOCKED((dlfree(block), 0));
}

void *aligned_alloc(size_t alignment, size_t size) {
    if (alignment & (alignment - 1)) return errno = EINVAL, NULL;
    return LOCKED(dlmemalign(alignment, size));
}

size_t malloc_usable_size(void *block) {
    return dlmalloc_usable_size(block);
}

void *__allocate_zeroed(size_t alignment, size_t size) {
    LOCK(__heap_lock);
    char *unwritten = extend_heap(0), *block = dlmemalign(alignment, size);
    UNLOCK(__heap_lock);
    if (block && block < unwritten) {
        size_t written = unwritten - block;
        memset(block, 0, written < size ? written : size);
    }
    return block;
}

void *calloc(size_t count, size_t size) {
    if (__builtin_mul_overflow(count, size, &size)) return errno = ENOMEM, NULL;
    return __allocate_zeroed(MALLOC_ALIGNMENT, size);
}

weak_alias(malloc, __libc_malloc);
weak_alias(calloc, __libc_calloc);
weak_alias(realloc, __libc_realloc);
weak_alias(free, __libc_free);
