# The sysroot's compiler, for a package's own build. A "shared library" is an object file, which link.py takes up later.

arguments=() shared=
for argument; do
    case $argument in
    -shared) shared=yes ;;
    # These are for ELF.
    -fPIC | -fpic | -Wl,--*-group | -Wl,--as-needed | -Wl,--*-undefined | -Wl,-soname* | -Wl,-rpath* | -Wl,--version-script*) ;;
    # The compiler always builds for threads, and adds flags for linking whether or not it links.
    -pthread | -Werror=unused-command-line-argument) ;;
    *) arguments+=("$argument") ;;
    esac
done

if [[ $shared && " $* " != *' -c '* ]]; then
    # The linker wants every thread-local variable defined by now. The C++ library's own replaces this one later.
    stand_in=$(mktemp) && trap 'rm "$stand_in"' EXIT
    "$SYSROOT/bin/cc" -c -x c - -o "$stand_in" <<<'__attribute__((weak)) _Thread_local int __wasm_lpad_context;'
    "$SYSROOT/bin/zig" clang --target=wasm32-unknown-unknown -fuse-ld="$SYSROOT/bin/wasm-ld" --no-wasm-opt -nostdlib \
        -Wno-unused-command-line-argument -L"$SYSROOT/lib" -Wl,--relocatable "${arguments[@]}" "$stand_in"
else
    exec "$SYSROOT/bin/cc" -ffile-prefix-map="$SOURCES/=" "${arguments[@]}"
fi
