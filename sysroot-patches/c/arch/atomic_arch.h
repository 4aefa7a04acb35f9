// A process's threads never run in parallel, and one is preempted only at a call or at the head of a loop. So straight
// code is atomic, and only the compiler has to be kept from reordering it.

#define a_barrier a_barrier
static inline void a_barrier(void) {
    __asm__ __volatile__("" : : : "memory");
}

#define a_cas a_cas
__attribute__((always_inline)) static inline int a_cas(volatile int *address, int expected, int replacement) {
    __asm__ __volatile__("" : : : "memory");
    int found = *address;
    if (found == expected) *address = replacement;
    __asm__ __volatile__("" : : : "memory");
    return found;
}

#define a_crash a_crash
static inline void a_crash(void) {
    __builtin_trap();
}

#define a_ctz_32 __builtin_ctz
#define a_ctz_64 __builtin_ctzll
#define a_clz_32 __builtin_clz
#define a_clz_64 __builtin_clzll
