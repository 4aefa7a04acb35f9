# Builds SQLite's own shell.

sqlite := $(SOURCES)/sqlite/source
cc := $(SYSROOT)/bin/cc -O2 -ffile-prefix-map=$(SOURCES)/=

# The barrier is where SQLite needs the shared index of a write-ahead log to be in step with its file.
flags := -DNDEBUG -D_GNU_SOURCE -include sys/mman.h '-DSQLITE_MEMORY_BARRIER=msync(0, 0, MS_ASYNC)' -DSQLITE_MAX_MMAP_SIZE=0 \
    -DHAVE_MREMAP=0 -DHAVE_USLEEP -DHAVE_LOCALTIME_R -DSQLITE_OMIT_LOAD_EXTENSION -DSQLITE_THREADSAFE=0 \
    -DSQLITE_MAX_VARIABLE_NUMBER=250000 $(addprefix -DSQLITE_ENABLE_,COLUMN_METADATA DBPAGE_VTAB DBSTAT_VTAB \
    EXPLAIN_COMMENTS FTS3_PARENTHESIS FTS4 FTS5 MATH_FUNCTIONS RTREE STMTVTAB)

$(OUT)/module.wasm: shell.o sqlite3.o $(SYSROOT)/lib/libc.a
	mkdir -p $(@D)
	$(cc) $(filter %.o,$^) -Wl,--strip-all -o $@

%.o: $(sqlite)/%.c
	$(cc) $(flags) -c $< -o $@
