#pragma once

#include <stddef.h>

// A block for `free`, without touching the pages that are zero already.
void *__allocate_zeroed(size_t alignment, size_t size);

extern volatile int __heap_lock[1];
