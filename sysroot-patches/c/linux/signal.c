// Signal handlers. The kernel keeps dispositions, masks and what is pending; the handlers are kept and called here.

#include "linux.h"
#include "pthread_impl.h"

static struct k_sigaction actions[_NSIG];

// The mask to go back to when the current call has run its handlers.
static _Thread_local struct {
    bool is_due;
    uint64_t mask;
} restore;

long linux_sigaction(int signal, const struct k_sigaction *action, struct k_sigaction *old) {
    int disposition = !action                      ? WENTLE_SIGNAL_ASK
                      : action->handler == SIG_DFL ? WENTLE_SIGNAL_DEFAULT
                      : action->handler == SIG_IGN ? WENTLE_SIGNAL_IGNORE
                                                   : WENTLE_SIGNAL_CATCH;
    long previous = wentle_result(sys_signal(signal, disposition));
    if (previous < 0) return previous;
    struct k_sigaction replaced = actions[signal];
    if (action) actions[signal] = *action;
    // The table does not know what was inherited.
    if (previous == WENTLE_SIGNAL_IGNORE) replaced.handler = SIG_IGN;
    if (old) *old = replaced;
    return 0;
}

void linux_mask_during_call(const uint64_t *mask) {
    if (mask) restore.is_due = !sys_signal_mask(SIG_SETMASK, mask, &restore.mask);
}

long linux_sigsuspend(const uint64_t *mask) {
    linux_mask_during_call(mask);
    return wentle_result(sys_wait_signal(&(uint64_t){0}, FOR_EVER, &(uint32_t){0}));
}

static siginfo_t describe(int signal, uint32_t sender) {
    siginfo_t info = {.si_signo = signal, .si_code = sender ? SI_USER : SI_KERNEL};
    info.si_pid = sender;
    info.si_uid = sender ? linux_credentials(sender).uid : 0;
    return info;
}

long linux_sigtimedwait(const uint64_t *set, siginfo_t *info, const struct wentle_time *timeout) {
    int64_t nanos = linux_timeout(timeout);
    if (nanos < FOR_EVER) return -EINVAL;
    uint32_t sender;
    long signal = wentle_result(sys_wait_signal(set, nanos, &sender));
    if (signal > 0 && info) *info = describe(signal, sender);
    return signal;
}

// A stack overflow is a trap, which no handler sees, so the other stack is only remembered.
long linux_sigaltstack(const stack_t *stack, stack_t *old) {
    static _Thread_local stack_t current = {.ss_flags = SS_DISABLE};
    stack_t replaced = current;
    if (stack) current = *stack;
    if (old) *old = replaced;
    return 0;
}

// Kept apart so that its large frame is not made for every system call.
__attribute__((noinline)) static enum linux_handled run_handler(int signal, uint32_t sender) {
    struct k_sigaction action = actions[signal];
    // Another thread has just changed it.
    if (action.handler == SIG_DFL || action.handler == SIG_IGN) return NO_HANDLER_RAN;
    if (action.flags & SA_RESETHAND) linux_sigaction(signal, &(struct k_sigaction){.handler = SIG_DFL}, NULL);

    uint64_t blocked = (uint64_t)action.mask[1] << 32 | action.mask[0];
    if (!(action.flags & SA_NODEFER)) blocked |= 1ULL << (signal - 1);
    ucontext_t context = {0};
    uint64_t *mask = (uint64_t *)&context.uc_sigmask;
    sys_signal_mask(SIG_BLOCK, &blocked, mask);
    linux_in_call = false;
    if (action.flags & SA_SIGINFO) {
        siginfo_t info = describe(signal, sender);
        ((void (*)(int, siginfo_t *, void *))(void *)action.handler)(signal, &info, &context);
    } else {
        action.handler(signal);
    }
    linux_in_call = true;
    sys_signal_mask(SIG_SETMASK, mask, NULL);
    // musl acts on a cancellation when the call fails.
    return action.flags & SA_RESTART && signal != SIGCANCEL ? HANDLERS_ASK_RESTART : HANDLERS_INTERRUPT;
}

enum linux_handled linux_run_handlers(void) {
    // The handlers' own calls come here too.
    bool must_restore = restore.is_due;
    uint64_t mask = restore.mask;
    restore.is_due = false;

    enum linux_handled all = NO_HANDLER_RAN;
    uint32_t sender;
    for (int signal; (signal = sys_take_signal(&sender)) > 0;) {
        enum linux_handled handled = run_handler(signal, sender);
        if (handled > all) all = handled;
    }
    if (must_restore) sys_signal_mask(SIG_SETMASK, &mask, NULL);
    return all;
}

// The kernel calls this on a thread that it has preempted with a signal pending.
__attribute__((export_name("wentle_signal_entry"))) void linux_signal_entry(void) {
    if (linux_in_call) return;
    linux_in_call = true;
    linux_run_handlers();
    linux_in_call = false;
}
