// Included ahead of every file of CPython's. The patches refer to it.

#include <stdint.h>

// A process's threads never run in parallel, and one is preempted only at a call or at the head of a loop. So plain
// accesses are atomic, and they save the interpreter a fence in many hot places.
#define WASM_BARRIER() __asm__ __volatile__("" : : : "memory")
#define WASM_SHARED(pointer) (*(volatile __typeof__(*(pointer)) *)(pointer))
#define __atomic_load_n(pointer, order) ({ __auto_type value_ = WASM_SHARED(pointer); WASM_BARRIER(); value_; })
#define __atomic_store_n(pointer, value, order) ({ WASM_BARRIER(); WASM_SHARED(pointer) = (value); })
#define __atomic_thread_fence(order) WASM_BARRIER()

// A thread's stack has no guard page, so recursion is bounded by the room that is left as well as by a count.
// The floor is UINTPTR_MAX until the thread first looks.
extern _Thread_local uintptr_t wasm_stack_floor;
#define WASM_STACK_MAY_BE_LOW() ((uintptr_t)__builtin_frame_address(0) < wasm_stack_floor)
int wasm_stack_is_low(void);
