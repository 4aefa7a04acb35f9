# Builds the C sysroot: `bin/cc`, musl's headers and `libc.a`. README.md says how wentle-build runs a recipe.

musl := $(SOURCES)/musl
riscv := $(musl)/arch/riscv32
cc := $(OUT)/bin/cc

# musl's files that libc/ replaces, or that make sense only with ELF.
replaced := \
    env/__init_tls env/__reset_tls thread/clone thread/__unmapself thread/__set_thread_area thread/__tls_get_addr \
    thread/sem_open thread/sem_unlink process/fork process/posix_spawn \
    signal/siglongjmp signal/sigsetjmp_tail \
    malloc/calloc malloc/free malloc/libc_calloc malloc/lite_malloc malloc/realloc \
    string/memcmp string/memcpy string/memmove string/memset ldso/dl_iterate_phdr
theirs := $(filter-out $(replaced:%=$(musl)/src/%.c),$(wildcard $(musl)/src/*/*.c))
ours := $(filter-out %/start.c,$(wildcard $(RECIPE)/libc/*.c $(RECIPE)/linux/*.c))
objects := $(ours:$(RECIPE)/%.c=ours/%.o) $(theirs:$(musl)/src/%.c=musl/%.o)

# The headers inside musl come first, since some wrap the public ones.
includes := $(RECIPE)/arch $(musl)/src/include $(musl)/src/internal $(musl)/src generated $(SOURCES)/dlmalloc/src
flags := -O2 -ffreestanding -fno-strict-aliasing $(includes:%=-isystem %) -ffile-prefix-map=$(SOURCES)/=

empty_libraries := $(patsubst %,$(OUT)/lib/lib%.a,m rt pthread crypt util resolv dl)

all: $(OUT)/lib/libc.a $(OUT)/lib/crt1.o $(OUT)/lib/libbuiltins.a $(OUT)/include/wentle/kernel.h $(empty_libraries) \
    $(OUT)/share/doc/musl/copyright

$(cc): $(RECIPE)/cc
	mkdir -p $(OUT)/bin $(OUT)/lib
	ln -sf $(SOURCES)/zig/ziglang/zig $(OUT)/bin/zig
	ln -sfn $(SOURCES)/zig/ziglang/lib/include $(OUT)/clang-include
	for tool in ar ranlib wasm-ld; do \
	    printf '#!/bin/sh\nexec "$${0%%/*}/zig" %s "$$@"\n' $$tool >$(OUT)/bin/$$tool; chmod +x $(OUT)/bin/$$tool; \
	done
	install -m 755 $< $@

# We borrow the types and call numbers of 32-bit RISC-V, which match Wasm's but for the name of `size_t`'s type. We add
# `wait4`, which it lacks, and drop its rounding modes.
headers: $(wildcard $(musl)/include/*.h)
	mkdir -p $(OUT)/include/bits generated
	cp -R $(musl)/include/. $(OUT)/include
	cp $(musl)/arch/generic/bits/*.h $(OUT)/include/bits
	cp $(filter-out %/fenv.h,$(wildcard $(riscv)/bits/*.h)) $(OUT)/include/bits
	sed -E 's/^(#define _(Addr|Reg)) int/\1 long/' $(riscv)/bits/alltypes.h.in $(musl)/include/alltypes.h.in | \
	    sed -f $(musl)/tools/mkalltypes.sed >$(OUT)/include/bits/alltypes.h
	echo '#define __NR_wait4 260' | cat $(riscv)/bits/syscall.h.in - | sed 'p; s/__NR_/SYS_/' >$(OUT)/include/bits/syscall.h
	cp $(musl)/arch/generic/fp_arch.h $(riscv)/reloc.h generated
	echo "#define VERSION \"$$(cat $(musl)/VERSION)\"" >generated/version.h
	touch $@

$(OUT)/include/wentle/kernel.h: $(RECIPE)/include/wentle/kernel.h
	mkdir -p $(@D)
	cp $< $@

# The kernel's errors, with the texts that glibc has for them.
generated/errors.h: $(ABI)/errno.rs | headers
	sed -En '/ENOTCAPABLE/d; s/^ *(E[A-Z0-9]+) = ([0-9]+), (".*");/ERROR(\1, \2, \3)/p' $< >$@

musl/%.o: $(musl)/src/%.c $(wildcard $(RECIPE)/arch/*.h) | $(cc) headers generated/errors.h
	@mkdir -p $(@D)
	$(cc) $(flags) -std=c99 -D_XOPEN_SOURCE=700 -w -c $< -o $@

ours/%.o: $(RECIPE)/%.c $(wildcard $(RECIPE)/*/*.h) $(OUT)/include/wentle/kernel.h generated/errors.h | $(cc) headers
	@mkdir -p $(@D)
	$(cc) $(flags) -std=gnu23 -D_GNU_SOURCE -Wall -Wextra -Werror -c $< -o $@

$(OUT)/lib/libc.a: $(objects)
	rm -f $@
	$(OUT)/bin/ar qcs $@ $^

$(OUT)/lib/crt1.o: ours/libc/start.o
	cp $< $@

# Arithmetic on wide numbers, which Rust's toolchain has compiled for Wasm already.
$(OUT)/lib/libbuiltins.a: | $(cc)
	cp $(RUST_LIBRARIES)/libcompiler_builtins-*.rlib $@

$(empty_libraries): | $(cc)
	$(OUT)/bin/ar rc $@

$(OUT)/share/doc/musl/copyright: $(musl)/COPYRIGHT
	mkdir -p $(@D)
	cp $< $@
