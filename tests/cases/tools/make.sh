#### recipes are printed and run, once
cat > Makefile <<'END'
all: a b
	@echo all: $^
a b: c
	echo made > $@
c:
	touch $@
END
make; make; make a; make -s b
## status: 0
## stdout:
touch c
echo made > a
echo made > b
all: a b
all: a b
make: 'a' is up to date.

#### a newer prerequisite remakes its target
cat > Makefile <<'END'
out: x y
	@echo newer: $?; touch $@
END
touch -d 2001-01-01 x; touch -d 2002-01-01 out; touch -d 2003-01-01 y
make -q; echo $?; make; make -q; echo $?; make -B; make -W x; make -o y -W x -n
## status: 0
## stdout:
1
newer: y
0
newer: x y
newer: x
echo newer: x; touch out

#### nothing to do, no rule, no makefile
cat > Makefile <<'END'
all:
needs: absent
END
make; make needs; make other; mkdir d; cd d; make; make -f none; touch Makefile; make
## status: 2
## stdout:
make: Nothing to be done for 'all'.
## stderr:
make: *** No rule to make target 'absent', needed by 'needs'.  Stop.
make: *** No rule to make target 'other'.  Stop.
make: *** No targets specified and no makefile found.  Stop.
make: none: No such file or directory
make: *** No rule to make target 'none'.  Stop.
make: *** No targets.  Stop.

#### a failing command stops the recipe
cat > Makefile <<'END'
all: a b
a:
	-false
	@exit 3
	echo never
b:
	@echo b
END
make; make -k; make -i; make -s
## status: 2
## stdout:
false
false
b
false
echo never
never
b
## stderr:
make: [Makefile:3: a] Error 1 (ignored)
make: *** [Makefile:4: a] Error 3
make: [Makefile:3: a] Error 1 (ignored)
make: *** [Makefile:4: a] Error 3
make: Target 'all' not remade because of errors.
make: [Makefile:3: a] Error 1 (ignored)
make: [Makefile:4: a] Error 3 (ignored)
make: *** [Makefile:4: a] Error 3

#### a command that is missing or killed
cat > Makefile <<'END'
a:
	no-such-command x
b:
	@kill -TERM $$$$
END
make a; make b
## status: 2
## stdout:
no-such-command x
## stderr:
make: no-such-command: No such file or directory
make: *** [Makefile:2: a] Error 127
make: *** [Makefile:4: b] Terminated

#### flavours of variables
cat > Makefile <<'END'
a = $(b) one
b := early
c := $(a)
b := late
c += $(b)
a += $(d)
d ?= set
d ?= again
e != printf '1\n2\n\n'
f ::= $$x
$(d)_name = computed
empty :=
empty += x
all: ; @echo '$(a)|$(c)|$(e)|$f|${set_name}|$(empty)|$(flavor a) $(flavor c) $(flavor z)'
END
make
## status: 0
## stdout:
late one set|early one late|1 2 |$x|computed|x|recursive simple undefined

#### the command line, the environment and override
cat > Makefile <<'END'
a = file
b = file
override c += file
d ?= file
undefine e
all: ; @echo $(a) $(b) $(c) $(d) [$(e)] $(foreach v,a b c d e CC @,$(origin $v),); echo $$a $$b $$d
END
b=env d=env e=env make a=line c=line; b=env make -e
## status: 0
## stdout:
line file line file env [] command line, file, override, environment, undefined, default, automatic,
line file env
file env file file [] file, environment override, override, file, undefined, default, automatic,
env

#### export and unexport
cat > Makefile <<'END'
export a = 1
b = $(a)2
c = 3
export b
unexport d
all: export e = 5
all: f = 6
all: ; @echo "$$a $$b [$$c] [$$d] $$e [$$f] $$g"
END
d=4 g='$(a)' make; echo export >> Makefile; make
## status: 0
## stdout-escaped:
1 12 [] [] 5 [] $(a)\n
1 12 [3] [] 5 [6] \n

#### comments, continuations and blanks
cat > Makefile <<'END'
a = one \
    two\
three # trailing
b = \#not \\# comment
c = $(subst x,#,axb) \
  # more
# a comment \
that goes on
all:
	@echo '[$(a)] [$(b)] [$(c)]' # the shell's
	echo a \
	  b 'c \
	d'

# between
	@echo $(words a \
	  b)
END
make
## status: 0
## stdout:
[one two three ] [#not \] [a#b ]
echo a \
  b 'c \
d'
a b c \
d
2

#### CRLF and a byte order mark
printf '\xef\xbb\xbfa = 1 \\\r\n 2\r\nall:\r\n\t@echo "[$(a)]"' > Makefile; make
## status: 0
## stdout:
[1 2]

#### define
cat > Makefile <<'END'
define two
echo $(1)
@echo second
endef
define now :=
$(x)
endef
x = 1
define outer
define inner
in
endef
endef
$(eval $(outer))
define now +=
more
endef
all:
	$(call two,first)
	@$(call two,quiet)
	@echo [$(strip $(now))] $(inner)
END
make
## status: 0
## stdout:
echo first
first
second
quiet
second
[more] in

#### conditionals
cat > Makefile <<'END'
a = 1
ifeq ($(a),1)
r += eq
else
r += no
endif
ifneq "$(a)" '2'
  ifdef b
    r += no
  else ifndef a
    r += no
  else ifeq ($(subst 1,2,$(a)), 2)
    r += chain
  else
    r += no
  endif
endif
ifeq (a,b)
define skipped
endif
endef
$(error never)
endif
all:
ifdef a
	@echo $(r)
else
	@echo no
endif
	@echo after
END
make
## status: 0
## stdout:
eq chain
after

#### functions on text
cat > Makefile <<'END'
l = b.c  a.c dir/c.o a.c
$(info $(subst .c,.x,$(l)) | $(patsubst %.c,o/%.o,$(l)) | $(l:.c=.h) | $(l:%.c=%) | $(patsubst a.c,z%,a.c b.c))
$(info $(strip  a   b ) | $(findstring a,bab)$(findstring z,a) | $(filter %.o a.c,$(l)) | $(filter-out %.c,$(l)))
$(info $(sort $(l)) | $(word 2,$(l))$(word 9,$(l)) | $(wordlist 2,3,$(l)) | $(words $(l)) | $(firstword $(l)) $(lastword $(l)))
$(info $(dir $(l)) | $(notdir $(l) d/) | $(suffix $(l) a.b/c) | $(basename $(l) a.b/c) | $(join a b c,1 2))
$(info $(addprefix p,a b) $(addsuffix s,a b) | $(patsubst \%%,%,%a b) | $(subst ,x,ab) | $(patsubst %.c,,$(l)) | a,b)
all: ; @:
END
make
## status: 0
## stdout:
b.x  a.x dir/c.o a.x | o/b.o o/a.o dir/c.o o/a.o | b.h a.h dir/c.o a.h | b a dir/c.o a | z% b.c
a b | a | a.c dir/c.o a.c | dir/c.o
a.c b.c dir/c.o | a.c | a.c dir/c.o | 4 | b.c a.c
./ ./ dir/ ./ | b.c a.c c.o a.c  | .c .c .o .c | b a dir/c a a.b/c | a1 b2 c
pa pb as bs | a b | abx | dir/c.o | a,b

#### functions that choose and repeat
cat > Makefile <<'END'
reverse = $(if $1,$(call reverse,$(wordlist 2,$(words $1),$1)) $(firstword $1))
outer = $(call inner,x)
inner = [$0 $1 $2]
v = $$raw $(x)
$(info $(call reverse,a b c) | $(call outer,1,2) | $(call words,a b) | $(value v))
$(info $(if ,a,b,c) $(if $(v),y) | $(or ,,c,$(error no)) | $(and a,b) [$(and a,,$(error no))])
$(info $(foreach x,1 2,$(foreach y,a b,$x$y)) [$(foreach x,1 2,)] [$x])
all: ; @:
END
make
## status: 0
## stdout:
 c b a | [inner x ] | 2 | $$raw $(x)
b,c y | c | b []
1a 1b 2a 2b [ ] []

#### functions on files
cat > Makefile <<'END'
$(file >out,one)
$(file >>out,two)
$(info $(file <out)|$(file <absent)|$(wildcard *.c d/*.c */ absent d/../b.c .*.c))
$(info $(abspath ./d/../x/ /a//b) $(realpath link absent))
$(info [$(shell printf 'a\nb\n\n'; exit 3)] $(.SHELLSTATUS))
all: *.c ; @echo $^
END
mkdir d; touch b.c a.c .h.c d/e.c; ln -s d link; make
## status: 0
## stdout:
one
two||a.c b.c d/e.c d/ link/ d/../b.c .h.c
/workspace/x /a/b /workspace/d
[a b] 3
a.c b.c

#### warning and error
cat > Makefile <<'END'
$(warning careful $(MAKEFILE_LIST))
all:
	@echo never
	$(error stop, now)
END
make
## status: 2
## stdout:
## stderr:
Makefile:1: careful Makefile
Makefile:4: *** stop, now.  Stop.

#### eval makes rules
cat > Makefile <<'END'
define program
$(1): $$($(1)_parts)
	@echo $$@ from $$^
all_parts += $$($(1)_parts)
endef
a_parts = x y
b_parts = z
$(foreach p,a b,$(eval $(call program,$p)))
$(all_parts): ; $(eval seen += $@)
last: a b ; @echo $(seen)
END
make last; make
## status: 0
## stdout:
a from x y
b from z
x y z
a from x y

#### automatic variables
cat > Makefile <<'END'
d/out.o: a b a | c b
d/out.o: first ; @echo '$@ $< [$^] [$+] [$?] [$|] $* $(@D) $(@F) $(<D) $(^F)'
a b c first: ;
END
make
## status: 0
## stdout:
d/out.o first [first a b] [first a b a] [first a b] [c] d/out d out.o . first a b

#### pattern rules choose the shortest stem
cat > Makefile <<'END'
%.out: %.in ; @echo general $* $<
lib%.out: %.in extra ; @echo specific $* $^
d/%.out: src/%.in ; @echo directory $* $<
%.x: %.no ; @echo no
%.x: %.in ; @echo second $@
END
mkdir src e; touch a.in liba.in src/b.in e/c.in extra; make a.out liba.out d/b.out e/libc.out a.x z.out
## status: 2
## stdout:
general a a.in
specific a a.in extra
directory b src/b.in
specific e/c e/c.in extra
second a.x
## stderr:
make: *** No rule to make target 'z.out'.  Stop.

#### a chain of rules removes its intermediate files
cat > Makefile <<'END'
%.b: %.a ; cp $< $@
%.c2: %.b ; cp $< $@
END
touch -d 2001-01-01 x.a y.a z.a; make -n x.c2; make x.c2; make x.c2; touch -d 2000-01-01 x.c2; make -s x.c2
echo '.PRECIOUS: %.b' | make -f Makefile -f - y.c2; echo '.SECONDARY:' | make -f Makefile -f - z.c2; ls
## status: 0
## stdout:
cp x.a x.b
cp x.b x.c2
rm x.b
cp x.a x.b
cp x.b x.c2
rm x.b
make: 'x.c2' is up to date.
cp y.a y.b
cp y.b y.c2
cp z.a z.b
cp z.b z.c2
Makefile
x.a
x.c2
y.a
y.b
y.c2
z.a
z.b
z.c2

#### INTERMEDIATE and SECONDARY
cat > Makefile <<'END'
out: mid kept ; touch $@
mid kept: src ; touch $@
.INTERMEDIATE: mid
.SECONDARY: kept
END
touch -d 2001-01-01 src; make; rm kept; make; ls
## status: 0
## stdout:
touch mid
touch kept
touch out
rm mid
make: 'out' is up to date.
Makefile
out
src

#### one recipe for several targets
cat > Makefile <<'END'
all: a.h a.c x y p q
%.c %.h: %.y ; @echo pattern $@; touch $*.c $*.h
x y &: ; @echo grouped $@
p q: ; @echo each $@
END
touch a.y; make; rm a.[ch]; make -j4 a.c a.h
## status: 0
## stdout:
pattern a.h
grouped x
each p
each q
pattern a.c
make: Nothing to be done for 'a.h'.

#### static pattern rules
cat > Makefile <<'END'
objects = a.o d/b.o
$(objects) odd: %.o: %.src common | dir ; @echo $@ $* $^ $|
%.src: ;
common dir: ;
END
make a.o d/b.o
## status: 0
## stdout:
a.o a a.src common dir
d/b.o d/b d/b.src common dir
## stderr:
Makefile:2: target 'odd' doesn't match the target pattern

#### suffix rules and built-in rules
cat > Makefile <<'END'
.SUFFIXES: .in .out
.in.out: ; @echo $< to $@
.in: ; @echo $< to plain $@
CFLAGS = -O
END
touch a.in p.c q.cpp; echo 'echo hi' > s.sh; make a.out a; make -n p.o p q.o; make -s s; ./s; make -r p.o
echo '%.o: %.c' >> Makefile; make p.o
## status: 2
## stdout:
a.in to a.out
a.in to plain a
cc -O   -c -o p.o p.c
cc   p.o   -o p
g++    -c -o q.o q.cpp
hi
## stderr:
make: *** No rule to make target 'p.o'.  Stop.
make: *** No rule to make target 'p.o'.  Stop.

#### rules that match anything
cat > Makefile <<'END'
%:: %.tmpl ; @echo from $<
%: ; @echo fallback $@
Makefile: ;
END
touch a.tmpl; make a b; make c.c; make -f - x <<< '.DEFAULT: ; @echo default $@ $<'
## status: 0
## stdout:
from a.tmpl
fallback b
default x x
## stderr:
make: *** No rule to make target 'c.c'.  Stop.

#### double colons
cat > Makefile <<'END'
log:: a ; @echo from a; touch $@
log:: b ; @echo from b
log:: ; @echo always
END
touch -d 2001-01-01 a; touch -d 2002-01-01 log; touch -d 2003-01-01 b; make; rm log; make
## status: 0
## stdout:
from b
always
from a
from b
always

#### order-only prerequisites, PHONY and FORCE
cat > Makefile <<'END'
out: | dir ; touch $@
dir: ; mkdir $@
forced: FORCE ; @echo forced
FORCE:
.PHONY: clean bare
clean: ; @echo cleaning
END
make; touch -d 2001-01-01 out; make; touch forced clean; make forced clean bare
## status: 0
## stdout:
mkdir dir
touch out
make: 'out' is up to date.
forced
cleaning
make: Nothing to be done for 'bare'.

#### a target without a recipe passes a change on
cat > Makefile <<'END'
top: middle ; @echo top
middle: bottom
bottom: source ; @touch bottom
END
touch -d 2001-01-01 middle source; touch -d 2002-01-01 bottom; touch -d 2003-01-01 top; make
touch -d 2004-01-01 source; make -n; make
## status: 0
## stdout:
make: 'top' is up to date.
touch bottom

#### variables of targets and patterns
cat > Makefile <<'END'
v = global
all: v += all
all: private p = secret
all: s := $(v)
all: child x.o lib_y.o ; @echo $@: $(v) $(p) $(s)
child: v += child
child: w ?= a;b # c
child: ; @echo '$@: $(v) [$(p)] $(w)'
%.o: v = pattern
lib_%.o: v += longer
x.o: override o = forced
%.o: ; @echo $@: $(v) $(o)
END
make; make child; make v=line o=line child x.o
## status: 0
## stdout:
child: global all child [] a;b # c
x.o: pattern forced
lib_y.o: pattern longer
all: global all secret global all
child: global child [] a;b # c
child: line [] a;b # c
x.o: line forced

#### second expansion
cat > Makefile <<'END'
.SECONDEXPANSION:
a_parts = 1 2
a b: $$($$@_parts) ; @echo $@: $^
b_parts = 3
c.x: %.x: $$(addsuffix .y,% $$*2) ; @echo $@: $^
%.z: $$(subst q,,$$*) %.y | $$(@D)/dir ; @echo $@: $^ $|
1 2 3 dir: ;
%.y: ;
END
make a b c.x q1.z
## status: 0
## stdout:
a: 1 2
b: 3
c.x: c.y c2.y
q1.z: 1 q1.y dir

#### includes are sought, remade and read again
cat > Makefile <<'END'
all: ; @echo $(a) $(b) $(MAKEFILE_LIST) [$(MAKE_RESTARTS)]
include made.mk other.mk
-include absent.mk
sinclude *.none
made.mk: ; echo 'a = made' > $@
END
mkdir inc; echo 'b = found' > inc/other.mk; make -n -I inc; make -I inc; make
## status: 2
## stdout:
echo 'a = made' > made.mk
echo made found Makefile made.mk inc/other.mk [1]
made found Makefile made.mk inc/other.mk []
## stderr:
Makefile:2: other.mk: No such file or directory
make: *** No rule to make target 'other.mk'.  Stop.

#### an optional include may fail
cat > Makefile <<'END'
all: ; @echo fine
-include bad.mk needs.mk
bad.mk: ; @false
needs.mk: absent ; touch $@
END
make; make needs.mk
## status: 2
## stdout:
fine
## stderr:
make: *** No rule to make target 'absent', needed by 'needs.mk'.  Stop.

#### the default goal
cat > Makefile <<'END'
.hidden: ; @echo hidden
%.x: ; @echo pattern
first second: ; @echo $@ [$(MAKECMDGOALS)]
$(info $(.DEFAULT_GOAL))
END
make; make ./second; echo '.DEFAULT_GOAL := second' >> Makefile; make
## status: 0
## stdout:
first
first []
first
second [second]
first
second []

#### vpath and VPATH
cat > Makefile <<'END'
VPATH = one:two
vpath %.h include
out: a.c b.c c.h old gen ; @echo $^
old: a.c ; @echo remake $@
two/gen: ; @echo making $@
%.p: %.c ; @echo $<
END
mkdir one two include; touch -d 2001-01-01 two/old; touch one/a.c two/b.c include/c.h; make out b.p
## status: 0
## stdout:
remake old
making two/gen
one/a.c two/b.c include/c.h old two/gen
two/b.c

#### sub-makes inherit flags and variables
cat > Makefile <<'END'
export e = exported
all:
	@printf '%s\n' '$(MAKELEVEL) [$(MAKEFLAGS)] [$(MFLAGS)]'
	$(MAKE) -C sub
END
mkdir sub; printf 'v = own\nall:\n\t@echo $(MAKELEVEL) "[$(MFLAGS)]" $(e) '\''$(v)'\''\n' > sub/Makefile
make; make -ks 'v=a b$$c' w=1; make -n --no-print-directory; make -C sub -s; make -C absent
## status: 2
## stdout:
0 [] []
make -C sub
make[1]: Entering directory '/workspace/sub'
1 [-w] exported own
make[1]: Leaving directory '/workspace/sub'
0 [ks -- w=1 v=a\ b$$$$c] [-ks]
1 [-ks] exported a b$c
printf '%s\n' '0 [n --no-print-directory] [-n --no-print-directory]'
make -C sub
echo 1 "[-n --no-print-directory]" exported 'own'
0 [-s] own
## stderr:
make: *** absent: No such file or directory.  Stop.

#### a failure in a sub-make
cat > Makefile <<'END'
all: ; @$(MAKE) inner
inner: ; @exit 5
END
make
## status: 2
## stdout:
make[1]: Entering directory '/workspace'
make[1]: Leaving directory '/workspace'
## stderr:
make[1]: *** [Makefile:2: inner] Error 5
make: *** [Makefile:1: all] Error 2

#### a makefile sets flags
cat > Makefile <<'END'
MAKEFLAGS += -srR --warn-undefined-variables --no-print-directory
all: ; echo $(CC) $(MAKEFLAGS)
END
make
## status: 0
## stdout:
rRs --no-print-directory --warn-undefined-variables
## stderr:
Makefile:2: warning: undefined variable 'CC'

#### -n, -t and +
cat > Makefile <<'END'
out: in
	echo plain
	+@echo always
.PHONY: p
p: ; echo p
END
touch in; make -n; make -t out p; make; ls
## status: 0
## stdout:
echo plain
echo always
always
always
touch out
make: Nothing to be done for 'p'.
make: 'out' is up to date.
Makefile
in
out

#### ONESHELL, SHELL and RECIPEPREFIX
cat > Makefile <<'END'
.ONESHELL:
.RECIPEPREFIX = >
SHELL = bash
.SHELLFLAGS = -eu -o pipefail -c
all:
> @x=1
> if [[ $$x ]]; then
>   @echo $$x
> fi
> false | true
> echo never
awk: SHELL = awk
awk: .SHELLFLAGS =
awk:
> BEGIN { print 6 * 7 }
END
make; make awk
## status: 0
## stdout:
1
BEGIN { print 6 * 7 }
42
## stderr:
make: *** [Makefile:6: all] Error 1

#### SILENT, IGNORE, POSIX and EXTRA_PREREQS
cat > Makefile <<'END'
.POSIX:
.SILENT: a
.IGNORE: b
a: .EXTRA_PREREQS = tool
a: ; echo a [$^]
b: ; false; echo never
tool: ; echo tool
END
make a b
## status: 0
## stdout:
echo tool
tool
a []
false; echo never
## stderr:
make: [Makefile:6: b] Error 1 (ignored)

#### half-made targets are removed
cat > Makefile <<'END'
.DELETE_ON_ERROR:
.PRECIOUS: kept
gone kept: ; @touch $@; false
untouched: gone2 ; @false
gone2: ;
END
touch untouched; make -k gone kept untouched; ls
## status: 0
## stdout:
Makefile
kept
untouched
## stderr:
make: *** [Makefile:3: gone] Error 1
make: *** Deleting file 'gone'
make: *** [Makefile:3: kept] Error 1
make: *** [Makefile:4: untouched] Error 1

#### a signal removes the target that is being made
cat > Makefile <<'END'
out: ; @touch $@; echo > started; exec sleep 30
END
mkfifo started; make & read < started; kill $!; wait $!; echo $?; ls
## status: 0
## stdout:
143
Makefile
started
## stderr:
make: *** Deleting file 'out'
make: *** [Makefile:1: out] Terminated

#### -j runs recipes at once, in sub-makes too
cat > Makefile <<'END'
all: a sub ; @echo done
a: ; @echo meet > pipe
sub: ; @$(MAKE) -s b c
b: ; @cat pipe; echo again > second
c: ; @cat second
END
mkfifo pipe second; timeout 20 make -j 3; timeout 20 make -j
## status: 0
## stdout:
meet
again
done
meet
again
done

#### -j keeps to its limit
cat > Makefile <<'END'
all: 1 2 sub
sub: ; @$(MAKE) -s 3 4 5
1 2 3 4 5: ; @touch running.$@; sleep 0.05; ls running.* | wc -l >> counts; rm running.$@
END
make -j2 2> /dev/null; awk '$1 > 2 { over++ } END { print NR, over + 0 }' counts
## status: 0
## stdout:
5 0

#### -j waits for running jobs after a failure
cat > Makefile <<'END'
all: slow bad later
slow: ; @until grep -q Waiting log; do sleep 0.01; done; echo slow
bad: ; @false
later: slow ; @echo never
END
make -j2 2> log; cat log
## status: 0
## stdout:
slow
make: *** [Makefile:3: bad] Error 1
make: *** Waiting for unfinished jobs....

#### -O keeps a target's output together
cat > Makefile <<'END'
all: a b
a: ; @echo a1; echo > one; until grep -q b2 log; do sleep 0.01; done; echo a2
b: ; @cat one; echo b1; echo b2
END
mkfifo one; make -j2 -O > log; cat log
## status: 0
## stdout:

b1
b2
a1
a2

#### cycles
cat > Makefile <<'END'
a: b ; @echo a
b: a ; @echo b
v = $(w)
w = $(v)
c: ; @echo $(v)
END
make; make c
## status: 2
## stdout:
b
a
## stderr:
make: Circular b <- a dependency dropped.
Makefile:3: *** Recursive variable 'v' references itself (eventually).  Stop.

#### a second recipe replaces the first
cat > Makefile <<'END'
a: ; @echo one
a: ; @echo two
END
make
## status: 0
## stdout:
two
## stderr:
Makefile:2: warning: overriding recipe for target 'a'
Makefile:1: warning: ignoring old recipe for target 'a'

#### mistakes in makefiles are named
for text in 'all:\n        echo' 'nonsense' '\techo' 'ifdef a' 'endif' 'else' 'define a' 'a = $(b\nc := $(a' '= 1' \
    'a:\na::' '%.o a: b' 'a: b: c' 'ifeq a\nendif' '$(word 0,a)' '$(word x,a)' '$(subst a,b)' '$(if a' 'include no'; do
  printf '%b\n' "$text" > Makefile; make
done
## status: 2
## stdout:
## stderr:
Makefile:2: *** missing separator (did you mean TAB instead of 8 spaces?).  Stop.
Makefile:1: *** missing separator.  Stop.
Makefile:1: *** recipe commences before first target.  Stop.
Makefile:2: *** missing 'endif'.  Stop.
Makefile:1: *** extraneous 'endif'.  Stop.
Makefile:1: *** extraneous 'else'.  Stop.
Makefile:1: *** missing 'endef', unterminated 'define'.  Stop.
Makefile:2: *** unterminated variable reference.  Stop.
Makefile:1: *** empty variable name.  Stop.
Makefile:2: *** target file 'a' has both : and :: entries.  Stop.
Makefile:1: *** mixed implicit and normal rules.  Stop.
Makefile:1: *** target pattern contains no '%'.  Stop.
Makefile:1: *** invalid syntax in conditional.  Stop.
Makefile:1: *** first argument to 'word' function must be greater than 0.  Stop.
Makefile:1: *** non-numeric first argument to 'word' function: 'x'.  Stop.
Makefile:1: *** insufficient number of arguments (2) to function 'subst'.  Stop.
Makefile:1: *** unterminated call to function 'if': missing ')'.  Stop.
Makefile:1: no: No such file or directory
make: *** No rule to make target 'no'.  Stop.

#### names with blanks and colons
cat > Makefile <<'END'
all: a\ b c\:d ; @echo '$^'
a\ b c\:d: ; @echo '[$@]'
END
make
## status: 0
## stdout:
[a b]
[c:d]
a b c:d

#### --trace and --eval
cat > Makefile <<'END'
a: b ; @echo a $(v)
b: ; @echo b
END
make --trace --eval 'v = 1'
## status: 0
## stdout:
Makefile:2: target 'b' does not exist
echo b
b
Makefile:1: update target 'a' due to: b
echo a 1
a 1

#### -p lists the targets
cat > Makefile <<'END'
build: dep ; @echo
dep test: ;
.PHONY: build
END
make -pRrq : 2> /dev/null | awk -v RS= -F: '/(^|\n)# Files(\n|$)/,/(^|\n)# Finished Make data base/ { if ($1 !~ "^[#.]") print $1 }' | sort
## status: 0
## stdout:
build
dep
test

#### the usual help target
cat > Makefile <<'END'
.DEFAULT_GOAL := help
ROOT := $(dir $(abspath $(lastword $(MAKEFILE_LIST))))
help: ## Show this
	@grep -E '^[a-z]+:.*## ' $(MAKEFILE_LIST) | awk -F ':.*## ' '{ printf "%-6s %s\n", $$1, $$2 }'; echo $(ROOT) $(CURDIR)
test: help ## Run the tests
END
make; make --version | head -1 | cut -d' ' -f1-3
## status: 0
## stdout:
help   Show this
test   Run the tests
/workspace/ /workspace
GNU Make 4.3

#### -k goes on without a makefile that cannot be made
printf 'all: ; @echo all\ninclude absent.mk\n' > Makefile; make -k
## status: 2
## stdout:
all
## stderr:
Makefile:2: absent.mk: No such file or directory
make: *** No rule to make target 'absent.mk'.
make: Failed to remake makefile 'absent.mk'.

#### endless recursion is an error
printf 'f = $(call f)\nall: ; $(f)\n' > Makefile; make; echo 'include Makefile' > Makefile; make
{ seq 2000 | awk '{ print "t" $1 ": t" $1 + 1 }'; } > Makefile; make
## differs: GNU make crashes, or has a higher limit
## status: 2
## stdout:
## stderr:
Makefile:2: *** references, includes or prerequisites nest more than 1500 deep.  Stop.
make: *** references, includes or prerequisites nest more than 1500 deep.  Stop.
make: *** references, includes or prerequisites nest more than 1500 deep.  Stop.

#### -q is silent in a sub-make too
mkdir sub; echo 'all: ; @echo all' > sub/Makefile; echo 'all: ; @$(MAKE) -C sub' > Makefile; make -q; echo $?
## status: 0
## stdout:
1

#### a pattern rule's order-only prerequisite gets no directory
mkdir d; touch d/a.c
printf '%%.o: %%.c|stamp\n\t@echo $@ from $^ after $|\nstamp:;@:\n' > Makefile; make d/a.o
## status: 0
## stdout:
d/a.o from d/a.c after stamp

#### a makefile that is included twice is made once
printf 'all:;@echo $(X)\ninclude inc\ninclude inc\ninc:;echo X += x > $@\n' > Makefile; make
## status: 0
## stdout:
echo X += x > inc
x x

#### -W counts for makefiles and for files that VPATH finds
mkdir d; touch -d 2001-01-01 d/x; touch y
echo 'y: x; @echo from $<' > Makefile; make -W d/x VPATH=d
## status: 0
## stdout:
from d/x

#### a dry run looks at what recursive lines really did
printf 'a: b; echo a\nb: c; +@:\n' > Makefile
touch -d 2001-01-01 b; touch -d 2002-01-01 a; touch c; make -n
## status: 0
## stdout:
:

#### second expansion sees each static rule's stem, and the list with the recipe
cat > Makefile <<'END'
.SECONDEXPANSION:
a.b.c: %.b.c: $$*-one
a.b.c: %.c: $$*-two
a.b.c: first; @echo $^
a.b.c: $$<-again $$(@\:%=%.x)
.DEFAULT:;@:
END
make | tr ' ' '\n' | sort
## status: 0
## stdout:
a-one
a.b-two
a.b.c.x
first
first-again

#### a target's variable may be named by another of its own
printf 't: K = x\nt: V$(K) = set\nt:;@echo $(Vx)\n' > Makefile; make
## status: 0
## stdout:
set

#### extra prerequisites apply to a target of a pattern rule
printf '.PHONY: all\nall: a.o\na.o: .EXTRA_PREREQS = tool\n%%.o:;@echo $@ [$^]\ntool:;@echo $@\n' > Makefile; make
## status: 0
## stdout:
tool
a.o []

#### -e shows in the origin only of what it has defended
printf 'A = 1\nall:;@echo $(A) $(origin A), $(origin B)\n' > Makefile; A=2 B=3 make -e
## status: 0
## stdout:
2 environment override, environment

#### a fault in a variable is reported where that is defined
printf 'X = $(word x,a)\n\nall:;@echo $(X)\n' > Makefile; make
## status: 2
## stdout:
## stderr:
Makefile:1: *** non-numeric first argument to 'word' function: 'x'.  Stop.

#### VPATH gives a path as it was written
mkdir d; touch d/x; echo 'y: x; @echo from $<' > Makefile; make VPATH=./d
## status: 0
## stdout:
from ./d/x
