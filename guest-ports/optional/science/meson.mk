# Runs a package's own Meson build for the sandbox.

export PATH := $(CURDIR)/tools:$(wildcard $(SOURCES)/ninja/*.data/scripts):$(PATH)
export PYTHONPATH := $(CURDIR)/tools:$(SOURCES)/cython:$(SOURCES)/meson:$(SOURCES)/versioneer

meson_list = [$(foreach word,$1,'$(word)',)]
define cross_file
[binaries]
c = $(call meson_list,$(package_cc) $(cpython_includes))
cpp = $(call meson_list,$(package_cc) $(cpython_includes) $(cxx_flags))
ar = '$(SYSROOT)/bin/ar'
cython = 'cython'
pkg-config = 'pkg-config'
python = '$(TOOL_PYTHON)'

[properties]
needs_exe_wrapper = true
longdouble_format = 'IEEE_QUAD_LE'
pkg_config_libdir = '$(CURDIR)/tools'

[host_machine]
system = 'linux'
cpu_family = 'wasm32'
cpu = 'wasm32'
endian = 'little'
endef

# A library's symbols are left for the last link to find, so pkg-config gives only its headers.
headers = printf '%s\n' 'Name: $1' 'Description:' 'Version: $2' 'Cflags: -I$3' >tools/$1.pc

cross.ini:
	mkdir -p tools
	ln -sf $(TOOL_PYTHON) tools/python3
	printf '%s\n' '#!/bin/sh' 'exec $(TOOL_PYTHON) -m cython "$$@"' >tools/cython && chmod +x tools/cython
	$(call headers,freetype2,26.2.20,$(freetype)/include)
	$(call headers,qhull_r,8.0.2,$(qhull)/src)
	$(call headers,pybind11,3.1.0,$(SOURCES)/pybind11/pybind11/include)
	$(file >$@,$(cross_file))

# Fills packages/$1 by running Meson as `python $2`, with the options $3.
define meson_package
$(call start_package,$1)
$(TOOL_PYTHON) $2 setup --reconfigure meson/$1 $(SOURCES)/$1 --cross-file cross.ini --wrap-mode nodownload --prefix / \
    -Dpython.platlibdir=/ -Dpython.purelibdir=/ -Dpython.bytecompile=-1 -Ddebug=false -Db_ndebug=true -Doptimization=2 $3
$(TOOL_PYTHON) $2 install -C meson/$1 --quiet --destdir $(CURDIR)/packages/$1
endef
