// Wasm has no thread register, but it has thread-local variables.

extern __thread uintptr_t __thread_pointer;

static inline uintptr_t __get_tp(void) {
    return __thread_pointer;
}

// A handler's context has no program counter: this is always zero.
#define MC_PC __gregs[0]
