# Builds CPython for the sandbox, and the files that go with it.

cpython := $(SOURCES)/cpython
sqlite := $(SOURCES)/sqlite/sqlite3
zlib := $(SOURCES)/zlib/src/zlib
bzip2 := $(wildcard $(SOURCES)/bzip2/bzip2-*)
lzma := $(SOURCES)/xz/xz/src/liblzma

cc := $(SYSROOT)/bin/cc -ffile-prefix-map=$(SOURCES)/=
native_python := $(CURDIR)/native/python3

# The date of CPython's release, for `sys.version`.
export SOURCE_DATE_EPOCH := 1749656217

.PHONY: all glue link module files
all: module files

# A cross-build needs a Python of the same version, to freeze modules, compile the library and run Cython. It runs too
# little to be worth optimising.
native_modules := _blake2 _contextvars _md5 _opcode _posixsubprocess _random _sha1 _sha2 _sha3 _socket _struct array \
    binascii fcntl math select unicodedata
$(native_python):
	mkdir -p native
	cd native && $(cpython)/configure --without-mimalloc --with-pkg-config=no OPT='-O0 -DNDEBUG'
	cd native/Modules && { echo '*static*'; grep $(native_modules:%=-e '^% ') Setup.stdlib; } >Setup.local
	$(MAKE) -C native Makefile
	$(MAKE) -C native pybuilddir.txt
	ln -sf "$$(ls native/python.exe native/python 2>/dev/null | sed 's|.*/||; q')" $@

libraries := libz.a libbz2.a liblzma.a libsqlite3.a
objects = $(patsubst $(SOURCES)/%.c,libraries/%.o,$1)
lzma_parts := $(addprefix $(lzma)/,check common delta lz lzma rangecoder simple)

libz.a: $(call objects,$(wildcard $(zlib)/*.c))
libbz2.a: $(call objects,$(patsubst %,$(bzip2)/%.c,blocksort bzlib compress crctable decompress huffman randtable))
liblzma.a: $(call objects,$(filter-out %_mt.c %_small.c %_tablegen.c,$(wildcard $(lzma_parts:=/*.c))))
libsqlite3.a: $(call objects,$(sqlite)/sqlite3.c)

libz.a: flags := -DHAVE_UNISTD_H
liblzma.a: flags := -DHAVE_CONFIG_H -DTUKLIB_FAST_UNALIGNED_ACCESS -I$(SOURCES)/xz \
    $(addprefix -I,$(lzma_parts) $(lzma)/api $(lzma)/../common)
# The barrier is where SQLite needs the shared index of a write-ahead log to be in step with its file.
libsqlite3.a: flags := -D_GNU_SOURCE -include sys/mman.h '-DSQLITE_MEMORY_BARRIER=msync(0, 0, MS_ASYNC)' -DSQLITE_MAX_MMAP_SIZE=0 \
    -DHAVE_MREMAP=0 -DHAVE_USLEEP -DHAVE_LOCALTIME_R -DSQLITE_OMIT_LOAD_EXTENSION -DSQLITE_MAX_VARIABLE_NUMBER=250000 \
    $(addprefix -DSQLITE_ENABLE_,COLUMN_METADATA FTS3_PARENTHESIS FTS4 FTS5 MATH_FUNCTIONS RTREE)

libraries/%.o: $(SOURCES)/%.c
	@mkdir -p $(@D)
	$(cc) -O2 -DNDEBUG $(flags) -c $< -o $@

$(libraries):
	rm -f $@
	$(SYSROOT)/bin/ar qcs $@ $^

glue := $(wildcard $(RECIPE)/glue/*.c)
# CPython's build gives -W to the linker, unless it is in a variable with such a name as this.
glue_flags := GLUE_CFLAGS=-I$(cpython)/Modules -I$(cpython)/Modules/_hacl/include -Wall -Wextra -Werror

wasm/Makefile: $(RECIPE)/config.site | $(native_python) $(libraries)
	mkdir -p wasm
	cd wasm && CONFIG_SITE=$< $(cpython)/configure \
	    --host=wasm32-unknown-linux-musl --build=$$($(cpython)/config.guess) --with-build-python=$(native_python) \
	    --prefix=/usr --with-suffix=.wasm --with-wheel-pkg-dir=/usr/share/python-wheels --with-pkg-config=no \
	    --enable-ipv6 --disable-test-modules --without-mimalloc --without-system-libmpdec --without-computed-gotos \
	    MODULE_BUILDTYPE=static DYNLOADFILE=loader.o CC='$(SYSROOT)/bin/cc' AR=$(SYSROOT)/bin/ar OPT='-O2 -DNDEBUG' \
	    CPPFLAGS='$(addprefix -I,$(zlib) $(bzip2) $(lzma)/api $(sqlite))' LDFLAGS=-L$(CURDIR)

# Each file in glue/ is a built-in module, which CPython's build expects among its own.
glue: wasm/Makefile
	ln -sf $(tools)loader.[ch] $(cpython)/Python
	ln -sf $(glue) $(cpython)/Modules
	printf '%s\n' '$(glue_flags)' '*static*' $(foreach file,$(notdir $(glue)),'$(file:.c=) $(file) $$(GLUE_CFLAGS)') \
	    '_ctypes $(patsubst %,_ctypes/%.c,_ctypes callbacks callproc cfield stgdict) -I$(RECIPE)/glue' >Setup.local
	cmp -s Setup.local wasm/Modules/Setup.local || { cp Setup.local wasm/Modules && $(MAKE) -C wasm Makefile; }

# A call costs more in Wasm, so inlining between files pays. If pointers may wrap, as CPython's flags allow, no offset can
# be folded into a load.
compile_flags := -flto=thin -fno-wrapv-pointer -include $(RECIPE)/glue/wasm.h -ffile-prefix-map=$(SOURCES)/=
link_flags := -Wl,--thinlto-cache-dir=lto,-z,stack-size=4194304,--strip-all

# `link` makes an interpreter of CPython and the objects that it is given. The science build uses it too.
link: glue
	$(MAKE) -C wasm libpython3.13.a Programs/python.o pybuilddir.txt CFLAGS_NODIST='$(compile_flags)'
	! grep -E '^MODULE_(ZLIB|_BZ2|_LZMA|_SQLITE3)_STATE=[^y]' wasm/Makefile
	$(MAKE) -C wasm --eval 'print: ; @echo $$(LIBS) $$(MODLIBS)' print >wasm/libraries
	printf '%s\n' 'cd $(CURDIR)/wasm' 'exec $(cc) $(link_flags) -L.. Programs/python.o libpython3.13.a "$$@" @libraries' >$@

cpython_includes := -I$(cpython)/Include -I$(CURDIR)/wasm
include $(RECIPE)/packages.mk $(RECIPE)/extensions/rules.mk

module: link linked/table.o
	mkdir -p $(OUT)
	sh link $(CURDIR)/linked/*.o -o $(OUT)/module.wasm

files: module
	PYTHONPATH=$(RECIPE)/lib:$(tools) $(native_python) -B $(RECIPE)/install.py wasm $(packages:%=packages/%)
