// From the module's entry to `main`.

#include <elf.h>
#include <stdlib.h>

#include "../linux/wasi.h"
#include "libc.h"

void __wasm_call_ctors(void);

// Clang gives `main` one of these names, by its parameters.
int __main_argc_argv(int count, char **args);
int __main_void(void);

static size_t arg_count;
static char **args;

weak int __main_void(void) {
    return __main_argc_argv(arg_count, args);
}

void _start(void) {
    static const size_t auxiliary[] = {AT_PAGESZ, 4096, AT_NULL};
    size_t args_len, env_count, env_len;
    wasi_args_sizes_get(&arg_count, &args_len);
    wasi_environ_sizes_get(&env_count, &env_len);

    // musl expects what Linux puts on the stack: both arrays, each ended by a null, then the auxiliary vector.
    args = calloc(1, (arg_count + env_count + 2) * sizeof *args + sizeof auxiliary + args_len + env_len);
    if (!args) __builtin_trap();
    char **env = args + arg_count + 1;
    char *strings = __builtin_mempcpy(env + env_count + 1, auxiliary, sizeof auxiliary);
    wasi_args_get(args, strings);
    wasi_environ_get(env, strings + args_len);

    __init_libc(env, *args);
    __wasm_call_ctors();
    exit(__main_void());
}
