# The built-in rules. Their variables are in defaults.rs.
.SUFFIXES: .out .a .ln .o .c .cc .C .cpp .p .f .F .m .r .y .l .ym .yl .s .S .mod .sym .def .h .info .dvi .tex
.SUFFIXES: .texinfo .texi .txinfo .w .ch .web .sh .elc .el
.o: ; $(LINK.o) $^ $(LOADLIBES) $(LDLIBS) -o $@
.c: ; $(LINK.c) $^ $(LOADLIBES) $(LDLIBS) -o $@
.cc .C .cpp: ; $(LINK.cc) $^ $(LOADLIBES) $(LDLIBS) -o $@
.c.o: ; $(COMPILE.c) $(OUTPUT_OPTION) $<
.cc.o .C.o .cpp.o: ; $(COMPILE.cc) $(OUTPUT_OPTION) $<
.s.o: ; $(COMPILE.s) -o $@ $<
.S.o: ; $(COMPILE.S) -o $@ $<
.sh:
	cat $< >$@
	chmod a+x $@
