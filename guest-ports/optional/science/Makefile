# Builds Python with numpy, pandas, matplotlib and Pillow linked in, and all the files that go with it.
#
# PYTHON is where the port of that name was built. TOOL_PYTHON is a native Python 3.13.

packages := contourpy kiwisolver matplotlib numpy pandas pillow
other_packages := $(patsubst %.done,%,$(wildcard $(PYTHON)/build/packages/*.done))
native_python := $(TOOL_PYTHON)
cpython_includes := -I$(PYTHON)/sources/cpython/Include -I$(PYTHON)/build/wasm

.PHONY: all
all: linked/table.o float_flags.o libcxx.a libfreetype.a libjpeg.a libqhull_r.a
	sh $(PYTHON)/build/link $(CURDIR)/linked/*.o $(abspath $(filter-out linked/%,$^)) -o $(CURDIR)/python.wasm
	PYTHONPATH=$(tools) $(TOOL_PYTHON) -B $(RECIPE)/assemble.py $(packages:%=packages/%)

include $(PYTHON)/recipe/extensions/rules.mk $(addprefix $(RECIPE)/,cxx.mk libraries.mk meson.mk)

packages/numpy.done: $(SOURCES)/numpy.hash | cross.ini
	$(call meson_package,numpy,$(SOURCES)/numpy/vendored-meson/meson/meson.py,\
	    -Dblas=none -Dlapack=none -Dcpu-baseline=none -Dcpu-dispatch=none -Ddisable-highway=true)
	touch $@

float_flags.o: $(RECIPE)/float_flags.c
	$(package_cc) -O2 -Wall -Wextra -Werror -c $< -o $@

# pandas asks numpy for its headers, and Cython reads its declarations. Ours cannot be imported, so this has only those.
tools/numpy: packages/numpy.done
	mkdir -p $@ && cp packages/numpy/numpy/*.pxd $@
	echo 'get_include = lambda: "$(CURDIR)/packages/numpy/numpy/_core/include"' >$@/__init__.py

packages/pandas.done: $(SOURCES)/pandas.hash | tools/numpy
	$(call meson_package,pandas,-m mesonbuild.mesonmain)
	touch $@

packages/matplotlib.done: $(SOURCES)/matplotlib.hash | cross.ini
	$(call meson_package,matplotlib,-m mesonbuild.mesonmain,\
	    -Doptimization=s -Db_lto=false -Dsystem-freetype=true -Dsystem-qhull=true -DrcParams-backend=Agg)
	rm -r packages/matplotlib/matplotlib/tests packages/matplotlib/mpl_toolkits/*/tests
	cp $(freetype)/docs/FTL.TXT packages/matplotlib/metadata/licenses
	cp $(qhull)/COPYING.txt packages/matplotlib/metadata/licenses/QHULL
	cp $(SOURCES)/pybind11/*.dist-info/licenses/LICENSE packages/matplotlib/metadata/licenses/PYBIND11
	touch $@

packages/contourpy.done: $(SOURCES)/contourpy.hash | cross.ini
	$(call meson_package,contourpy,-m mesonbuild.mesonmain,-Doptimization=s -Dwerror=false -Dunity=on -Dunity_size=20)
	touch $@

packages/kiwisolver.done: $(SOURCES)/kiwisolver.hash
	$(call start_package,kiwisolver,py/kiwisolver)
	$(call extension,kiwisolver/kiwisolver/_cext,$(wildcard $(SOURCES)/kiwisolver/py/src/*.cpp),\
	    $(cxx_flags) -I$(SOURCES)/kiwisolver -I$(SOURCES)/cppy/cppy/include)
	touch $@

pillow := $(SOURCES)/pillow/src
pillow_flags = -DHAVE_LIBJPEG -DHAVE_LIBZ -DPILLOW_VERSION=\"$$(sed -n 's/^Version: //p' $(pillow)/../PKG-INFO)\" \
    -I$(pillow)/libImaging -I$(jpeg) -I$(CURDIR)/jpeg -I$(freetype)/include -I$(PYTHON)/sources/zlib/src/zlib
imaging := $(patsubst %,$(pillow)/%.c,_imaging decode display encode map outline path) $(wildcard $(pillow)/libImaging/*.c)

packages/pillow.done: $(SOURCES)/pillow.hash | jpeg/jconfig.h
	$(call start_package,pillow,src/PIL)
	$(call extension,pillow/PIL/_imaging,$(imaging),$(pillow_flags))
	$(call extension,pillow/PIL/_imagingft,$(pillow)/_imagingft.c $(pillow)/libImaging/Mode.c,$(pillow_flags))
	$(call extension,pillow/PIL/_imagingmath,$(pillow)/_imagingmath.c $(pillow)/libImaging/Mode.c,$(pillow_flags))
	$(call extension,pillow/PIL/_imagingmorph,$(pillow)/_imagingmorph.c $(pillow)/libImaging/Mode.c,$(pillow_flags))
	cp $(jpeg)/LICENSE.md $(jpeg)/README.ijg packages/pillow/metadata/licenses
	touch $@
