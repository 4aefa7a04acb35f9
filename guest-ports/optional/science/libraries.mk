# The C libraries that matplotlib and Pillow use. Each is linked into the interpreter once.

freetype := $(SOURCES)/freetype
jpeg := $(SOURCES)/jpeg
qhull := $(SOURCES)/qhull

objects = $(patsubst $(SOURCES)/%.c,libraries/%.o,$1)
archive = rm -f $@ && $(SYSROOT)/bin/ar qcs $@ $^

libfreetype.a: flags := -DFT2_BUILD_LIBRARY -I$(freetype)/include
libfreetype.a: $(call objects,$(patsubst %,$(freetype)/src/%.c,\
    $(addprefix base/ft,base bbox bitmap debug glyph init mm stroke synth system type1) \
    $(foreach name,autofit bdf cff pcf pfr psaux pshinter psnames raster sdf sfnt smooth svg truetype type1 type42,$(name)/$(name)) \
    cid/type1cid gzip/ftgzip lzw/ftlzw winfonts/winfnt))
	$(archive)

libqhull_r.a: $(call objects,$(wildcard $(qhull)/src/libqhull_r/*.c))
	$(archive)

# The files that are left out are included by others, or are for other programs and options.
jpeg_objects := $(call objects,$(filter-out %ext.c %565.c %arith.c %-tj.c %test.c %/jpegtran.c %/jstdhuff.c,$(wildcard $(jpeg)/j*.c)))
libjpeg.a: flags := -Ijpeg
libjpeg.a: $(jpeg_objects)
	$(archive)
$(jpeg_objects): jpeg/jconfig.h

# What CMake would fill in.
jpeg/jconfig.h:
	mkdir -p jpeg
	for header in jversion.h jconfigint.h jconfig.h; do \
	    sed -e 's/#cmakedefine MEM_SRCDST/#define MEM_SRCDST/; /#cmakedefine/d; s/@JPEG_LIB_VERSION@/62/; s/@VERSION@/2.1.5/' \
	        -e 's/@LIBJPEG_TURBO_VERSION_NUMBER@/2001005/; s/@BITS_IN_JSAMPLE@/8/; s/@SIZE_T@/4/; s/@INLINE@/inline/; s/@[A-Z_]*@//' \
	        $(jpeg)/$$header.in >jpeg/$$header; \
	done

libraries/%.o: $(SOURCES)/%.c
	@mkdir -p $(@D)
	$(package_cc) -O2 -w -DNDEBUG $(flags) -c $< -o $@
