# Builds Perl for the sandbox, with its library. Perl is built inside its source tree, so each build has a copy.

perl := $(SOURCES)/perl
cc := $(SYSROOT)/bin/cc

# The parts of the library that are in C, and those that are not.
export EXTENSIONS := B Cwd Data/Dumper Digest/MD5 Digest/SHA Encode Encode/Byte Encode/Symbol Encode/Unicode Fcntl \
    File/Glob Filter/Util/Call Hash/Util Hash/Util/FieldHash IO List/Util MIME/Base64 POSIX PerlIO/encoding PerlIO/via \
    Socket Storable Sys/Hostname Time/HiRes Time/Piece attributes mro re
export MODULES := Attribute/Handlers AutoLoader CPAN/Meta/YAML Carp Digest Dumpvalue Env Errno Exporter \
    File/Find File/Path File/Temp FileCache Filter/Simple FindBin Getopt/Long HTTP/Tiny IO/Socket/IP JSON/PP Math/BigInt \
    Math/Complex Memoize Module/Load PerlIO/scalar Pod/Escapes Pod/Simple Pod/Usage Search/Dict SelfLoader Term/ANSIColor \
    Term/ReadLine Test/Simple Text/Abbrev Text/Balanced Text/ParseWords Text/Tabs Tie/File Tie/Hash/NamedCapture \
    Tie/RefHash Time/Local XSLoader autodie autouse base bignum constant experimental if lib parent podlators version
# These build the extensions, and are not installed.
MODULES += $(addprefix ExtUtils/,Constant Install MakeMaker Manifest Miniperl ParseXS)
# C.UTF-8 is the sandbox's only locale.
export FLAGS := -D_GNU_SOURCE -DNO_ENV_ARRAY_IN_MAIN -DNO_LOCALE -DNO_MATHOMS -fwrapv -fno-strict-aliasing
export NATIVE := $(CURDIR)/native
export TIME_HIRES_DONT_RUN_PROBES := 1

.PHONY: all module files
all: module files

# The Perl that runs the build. It runs too little to be worth optimising.
native/miniperl:
	rm -rf native && cp -Rp $(perl) native
	cd native && sh Configure -dEs -Doptimize=-O0 -Ulocincpth -Uloclibpth </dev/null && sh Configure -S </dev/null
	$(MAKE) -C native -f Makefile miniperl >/dev/null

# As Configure would, this makes config.h and the Makefile. The East Asian encodings would double the module's size.
wasm/config.h: $(RECIPE)/configure | native/miniperl
	rm -rf wasm && cp -Rp $(perl) wasm
	cd wasm && rm -r $(addprefix cpan/Encode/,CN EBCDIC JP KR TW) && sh $< >config.sh
	cd wasm && sh Makefile.SH && sh cflags.SH >/dev/null && sh config_h.SH

spawn.o: $(RECIPE)/spawn.c wasm/config.h
	$(cc) -O2 $(FLAGS) -DPERL_CORE -isystem wasm -Wall -Wextra -Werror -c $< -o $@

module: wasm/config.h spawn.o
	cp -p $(perl)/*.c wasm
	rm -f wasm/perl
	$(MAKE) -C wasm -f Makefile perl miniperl_dep= libs=../spawn.o \
	    CLDFLAGS=-Wl,-z,stack-size=8388608,--strip-all >/dev/null
	mkdir -p $(OUT)
	cp wasm/perl $(OUT)/module.wasm

files: module
	cd wasm && ./miniperl -Ilib $(RECIPE)/install.pl
