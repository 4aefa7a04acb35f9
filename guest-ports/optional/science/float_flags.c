// Wasm has no floating-point flags. These stand in, for the errors that numpy's modules raise themselves.

int *npy_wasm_float_flags(void) {
    static _Thread_local int flags;
    return &flags;
}
