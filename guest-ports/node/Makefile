# Builds `node`: QuickJS with our glue, Node's library as bytecode, and npm.

quickjs := $(SOURCES)/quickjs/quickjs
zlib := $(SOURCES)/zlib/src/zlib
brotli := $(SOURCES)/brotli/c
llhttp := $(SOURCES)/llhttp/vendor/llhttp
tomcrypt := $(SOURCES)/libtomcrypt/src

root := $(OUT)/root
library := /usr/lib/node

cc := $(SYSROOT)/bin/cc -O2 -ffile-prefix-map=$(SOURCES)/= -ffile-prefix-map=$(RECIPE)/=
flags := -D_GNU_SOURCE -DNDEBUG -DLTC_SOURCE -DLTC_NO_TEST -DLTC_NO_ASM -DLTC_NO_FILE -DARGTYPE=4 -DLIBRARY='"$(library)"' -I. \
    -I$(RECIPE)/engine $(patsubst %,-isystem %,$(quickjs) $(zlib) $(brotli)/include $(llhttp)/include $(tomcrypt)/headers) \
    -isystem $(SOURCES)/node/deps/uv/include

.PHONY: all
all: $(OUT)/module.wasm node.stamp packages.stamp native.stamp npm.stamp licences.stamp

# The module

engine := $(RECIPE)/engine/engine.c $(RECIPE)/engine/wording.c $(patsubst %,$(quickjs)/%.c,dtoa libregexp libunicode)
libraries := $(patsubst %,$(zlib)/%.c,adler32 crc32 deflate inffast inflate inftrees trees zutil) \
    $(wildcard $(brotli)/common/*.c $(brotli)/dec/*.c $(brotli)/enc/*.c $(llhttp)/src/*.c $(tomcrypt)/hashes/sha2/*.c) \
    $(patsubst %,$(tomcrypt)/%.c,$(addprefix hashes/,blake2b blake2s md5 rmd160 sha1 sha3 sha3_test) misc/zeromem)
objects = $(patsubst $(RECIPE)/%.c,$1/ours/%.o,$(patsubst $(SOURCES)/%.c,$1/%.o,$2))

$(OUT)/module.wasm: $(call objects,wasm,$(engine) $(wildcard $(RECIPE)/glue/*.c) $(libraries)) $(SYSROOT)/lib/libc.a
	@mkdir -p $(@D)
	$(cc) $(filter %.o,$^) -Wl,-z,stack-size=4194304,--strip-all -o $@

wasm/%.o: $(SOURCES)/%.c
	@mkdir -p $(@D)
	$(cc) $(flags) -w -c $< -o $@

wasm/ours/%.o: $(RECIPE)/%.c $(RECIPE)/engine/engine.h
	@mkdir -p $(@D)
	$(cc) $(flags) -Wall -Wextra -Werror -c $< -o $@

$(call objects,wasm,$(wildcard $(RECIPE)/glue/*.c)): $(RECIPE)/glue/calls.h
wasm/ours/glue/main.o: constants.h uv_errors.h
wasm/ours/engine/engine.o host/ours/engine/engine.o: $(filter-out %/wording.c,$(wildcard $(RECIPE)/engine/*.c)) $(quickjs)/quickjs.c

constants.h: $(RECIPE)/constants.sh
	sh $< $(cc) -D_GNU_SOURCE >$@

uv_errors.h:
	sed -n '/define UV_ERRNO_MAP/,/^$$/p' $(SOURCES)/node/deps/uv/include/uv.h | sed '1d; s/XX(/UV_ERROR(/; s/\\$$//' >$@

# The bytecode. Its compiler runs too little to be worth optimising.

compile: $(call objects,host,$(engine) $(RECIPE)/compile.c)
	cc $^ -lm -lpthread -o $@

host/%.o: $(SOURCES)/%.c
	@mkdir -p $(@D)
	cc $(flags) -w -c $< -o $@

host/ours/%.o: $(RECIPE)/%.c
	@mkdir -p $(@D)
	cc $(flags) -c $< -o $@

# $(call bytecode,DIRECTORY,FILES,PARAMETERS,PREFIX,PART OF THE LIBRARY)
bytecode = mkdir -p $(addprefix $(root)$(library)/$5/,$(sort $(dir $2))) && cd $1 && $(CURDIR)/compile '$3' '$4' $(root)$(library)/$5 $2
find = $(sort $(shell cd $1 && find $2 -name '*.js'))

node_files := $(filter-out inspector.js internal/tls/wrap.js quic.js internal/quic/% internal/debugger/% internal/v8_prof%,\
    $(subst ./,,$(call find,$(SOURCES)/node/lib,.)))
per_context := $(filter internal/per_context/%,$(node_files))
realm := internal/bootstrap/realm.js
node_modules := $(filter-out $(per_context) $(realm),$(node_files))

node_parameters := exports, require, module, process, internalBinding, primordials
realm_parameters := process, getLinkedBinding, getInternalBinding, primordials
per_context_parameters := exports, primordials, privateSymbols, perIsolateSymbols

node.stamp: compile $(addprefix $(SOURCES)/node/lib/,$(node_files))
	$(call bytecode,$(SOURCES)/node/lib,$(node_modules),$(node_parameters),node:,lib)
	$(call bytecode,$(SOURCES)/node/lib,$(realm),$(realm_parameters),node:,lib)
	$(call bytecode,$(SOURCES)/node/lib,$(per_context),$(per_context_parameters),node:,lib)
	touch $@

package_files := acorn/dist/acorn.js acorn-walk/dist/walk.js balanced-match/index.js brace-expansion/index.js \
    cjs-module-lexer/lexer.js punycode/punycode.js tr46/index.js tr46/lib/mappingTable.json undici/index-fetch.js \
    $(patsubst %,whatwg-url/lib/%.js,encoding infra percent-encoding url-state-machine) \
    $(filter-out undici/lib/mock/% %_simd-wasm.js sucrase/dist/esm/% sucrase/dist/cli.js,\
        $(call find,$(SOURCES),minimatch/dist/commonjs sucrase/dist tr46/lib undici/lib))
package_parameters := exports, require, module, process, __filename

# polywasm is an ES module with one export.
packages.stamp: compile
	$(call bytecode,$(SOURCES),$(package_files),$(package_parameters),node:internal/deps/,packages)
	mkdir -p polywasm
	sed 's/^export {/module.exports = {/; s/wasmAPI as WebAssembly/WebAssembly: wasmAPI/' $(SOURCES)/polywasm/index.js >polywasm/index.js
	$(call bytecode,.,polywasm/index.js,$(package_parameters),node:internal/deps/,packages)
	touch $@

native_files := $(subst ./,,$(call find,$(RECIPE)/lib,.))
native_parameters := engine, require, module
list = echo '["$(subst $() ,"$(comma)",$(basename $1))"]'
comma := ,

native.stamp: compile $(addprefix $(RECIPE)/lib/,$(native_files))
	$(call list,$(node_modules) $(realm)) >builtin_ids.json
	$(call list,$(package_files)) >package_ids.json
	$(call bytecode,.,builtin_ids.json package_ids.json,$(native_parameters),native:,native)
	$(call bytecode,$(RECIPE)/lib,$(native_files),$(native_parameters),native:,native)
	touch $@

# npm, without its manual in two of its three forms, and without what node-gyp needs to build addons.

npm := $(root)/usr/lib/node_modules/npm

npm.stamp: $(RECIPE)/npmrc
	rm -rf $(npm)
	mkdir -p $(npm) $(root)/usr/bin
	cp -R $(SOURCES)/npm/. $< $(npm)
	cd $(npm) && rm -r man docs/output node_modules/node-gyp/gyp
	find $(npm)/node_modules -type f \( -name '*.map' -o -name '*.d.ts' -o -iname 'readme.md' -o -iname 'changelog.md' \) -delete
	for name in npm npx; do ln -sf ../lib/node_modules/npm/bin/$$name-cli.js $(root)/usr/bin/$$name; done
	chmod +x $(npm)/bin/*-cli.js
	touch $@

licences := node:node/LICENSE quickjs:quickjs/quickjs/LICENSE zlib:zlib/src/zlib/LICENSE brotli:brotli/LICENSE \
    llhttp:llhttp/vendor/llhttp/LICENSE libtomcrypt:libtomcrypt/LICENSE \
    $(foreach name,acorn acorn-walk balanced-match brace-expansion cjs-module-lexer minimatch npm polywasm punycode sucrase tr46 \
        undici whatwg-url,$(name):$(name)/LICENSE*)

# Python ships zlib too, so these go in a directory of their own.
licences.stamp:
	for pair in $(licences); do \
	    folder=$(root)/usr/share/doc/node-$${pair%%:*}; mkdir -p $$folder && cat $(SOURCES)/$${pair#*:} >$$folder/copyright || exit; \
	done
	touch $@
