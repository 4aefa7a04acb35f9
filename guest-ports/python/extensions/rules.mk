# What the recipes of extensions share. A recipe fills packages/NAME as if that were `site-packages`, from the source NAME.
#
# The makefile that includes this sets `packages`, `native_python`, and `cpython_includes` for the compiler. It may set
# `other_packages` to the directories of packages that are built already.

tools := $(dir $(lastword $(MAKEFILE_LIST)))

package_cc := bash $(tools)cc.sh
extension_cc = $(package_cc) -O2 -DNDEBUG $(cpython_includes)

# Starts packages/$1 afresh, with the metadata of its source package and these files and directories of that.
define start_package
rm -rf packages/$1 && mkdir -p packages/$1/metadata/licenses
cp $(SOURCES)/$1/PKG-INFO packages/$1/metadata/METADATA
cp -R $(SOURCES)/$1/LICENSE* packages/$1/metadata/licenses
$(if $2,cp -R $(addprefix $(SOURCES)/$1/,$2) packages/$1)
endef

# Compiles the C or C++ files $2 with the flags $3, and the archives $4, into the module $1. Its `.so` is an object file for link.py.
define extension
mkdir -p objects/$1
cd objects/$1 && $(extension_cc) $3 -c $(abspath $2)
$(package_cc) -shared objects/$1/*.o $4 -o packages/$1.so
endef

# Compiles the crate of the source $1 into the module $2.
#
# Of Rust's targets, Emscripten's is the one that expects musl. Its standard library is compiled again, for threads.
cargo = MAKEFLAGS= PATH=$(RUST)/bin:$$PATH RUSTC_BOOTSTRAP=1 PYO3_CONFIG_FILE=$(tools)pyo3.config CARGO_PROFILE_RELEASE_LTO=fat \
    CARGO_TARGET_DIR=$(CURDIR)/cargo RUSTFLAGS='$(rust_flags)' cargo
rust_flags = -Ctarget-cpu=lime1 -Ctarget-feature=+atomics,+bulk-memory,+simd128 -Crelocation-model=static -Cpanic=abort \
    --remap-path-prefix=$(HOME)= --remap-path-prefix=$(SOURCES)/=
rust_target := wasm32-unknown-emscripten
define rust_extension
$(cargo) rustc --quiet --locked --release --manifest-path $(SOURCES)/$1/Cargo.toml --lib --crate-type staticlib \
    --target $(rust_target) -Zbuild-std=std,panic_abort
$(call extension,$1/$2,$(tools)emscripten.c,-Wall -Wextra -Werror -DENTRY=PyInit_$(notdir $2),\
    cargo/$(rust_target)/release/lib$(notdir $2).a)
$(cargo) metadata --quiet --locked --format-version=1 --filter-platform $(rust_target) \
    --manifest-path $(SOURCES)/$1/Cargo.toml >packages/$1.json
$(native_python) $(tools)crate_licences.py <packages/$1.json >packages/$1/metadata/licenses/CRATES
endef

# The objects to link, and their table.
linked/table.o: $(packages:%=packages/%.done) $(other_packages:=.done) $(tools)link.py
	rm -rf linked && mkdir linked
	$(native_python) $(tools)link.py linked $(other_packages) $(packages:%=packages/%)
	$(native_python) -B $(tools)check_arguments.py linked/*.o
	$(SYSROOT)/bin/cc -I$(tools) -c linked/table.c -o $@
