// `longjmp` throws a Wasm exception. The compiler turns each function that calls `setjmp` into one that catches it,
// and names the three functions that it needs for that.

#include <setjmp.h>
#include <signal.h>
#include <stdint.h>

enum { LONGJMP_TAG = 1 };

// What we keep in a `jmp_buf`.
struct target {
    // The call of a function, and which of its `setjmp`s.
    void *frame;
    uint32_t label;
    // The exception's payload, in the layout that the compiler reads.
    struct {
        struct target *target;
        int value;
    } thrown;
};

void __wasm_setjmp(struct target *target, uint32_t label, void *frame) {
    *target = (struct target){.frame = frame, .label = label};
}

uint32_t __wasm_setjmp_test(const struct target *target, void *frame) {
    return target->frame == frame ? target->label : 0;
}

void __wasm_longjmp(struct target *target, int value) {
    target->thrown.target = target;
    target->thrown.value = value ?: 1;
    __builtin_wasm_throw(LONGJMP_TAG, &target->thrown);
}

struct __jmp_buf_tag *__save_signal_mask(sigjmp_buf buffer, int is_wanted) {
    buffer->__fl = is_wanted;
    if (is_wanted) pthread_sigmask(SIG_BLOCK, 0, (sigset_t *)buffer->__ss);
    return buffer;
}

void siglongjmp(sigjmp_buf buffer, int value) {
    if (buffer->__fl) pthread_sigmask(SIG_SETMASK, (sigset_t *)buffer->__ss, 0);
    __wasm_longjmp((struct target *)buffer, value);
    __builtin_unreachable();
}
