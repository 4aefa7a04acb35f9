# bc, with GNU bc as the reference.

#### each operator has its own scale
bc <<< '7/2; -7/2; 1.50+2; 1.5*1.25; -7%3; 1.5^3; 2^-1; sqrt(17); scale=3; 1/3; -1/8; 1.25*1.25; 10%3; 2^-2; sqrt(2); sqrt(1); 0.000'
## status: 0
## stdout:
3
-3
3.50
1.87
-1
3.3
0
4
.333
-.125
1.562
.001
.250
1.414
1
0

#### precedence, comparisons and assignments
bc <<< '-2^2; 2^3^2; 1-2-3; a=3<5; a; (a=2); a++; ++a; a*=2; a; !0+1; 1.0==1; 2>=3; 1!=2; 0&&a++; 0||3; last; .+1'
## status: 0
## stdout:
4
512
-4
1
3
2
2
4
8
0
1
0
1
0
1
1
2

#### length and scale
bc <<< 'length(100.10); length(.0012); length(0); scale(1.250); scale'
## status: 0
## stdout:
5
4
1
3
0

#### bases
bc <<< 'obase=16; 255.5; -10; obase=2; .625; obase=20; 399.5; obase=1000; 1234567.1234; obase=A; ibase=16; FF; 1.8; ibase=2; 12; .11'
## status: 0
## stdout:
FF.8
-A
.1010000000
 19 19.10
 001 234 567.123 400
255
1.5
3
.75

#### long numbers wrap, and can be read back
bc <<< '2^300' | tee wrapped; bc < wrapped; BC_LINE_LENGTH=0 bc <<< '2^300'; BC_LINE_LENGTH=20 bc <<< '2^100'
## status: 0
## stdout:
20370359763344860862684456884093781610514683936659362506361404493543\
81299763336706183397376
20370359763344860862684456884093781610514683936659362506361404493543\
81299763336706183397376
2037035976334486086268445688409378161051468393665936250636140449354381299763336706183397376
126765060022822940\
1496703205376

#### the math library
bc -l <<< 's(1); c(1); c(0); 4*a(1); a(-30); l(2); l(.001); l(1); l(0); e(1); e(-3); e(50); j(1,2); s(100); e(l(2)/2); scale=50; 4*a(1)'
## status: 0
## stdout:
.84147098480789650665
.54030230586813971740
1.00000000000000000000
3.14159265358979323844
-1.53747533091664942207
.69314718055994530941
-6.90775527898213705205
0
-99999999999999999999.00000000000000000000
2.71828182845904523536
.04978706836786394297
5184705528587072464087.45332293348538482746
.57672480775687338720
-.50636564110975879365
1.41421356237309504878
3.14159265358979323846264338327950288419716939937508

#### control flow, strings and comments
bc <<'END'
for (i = 0; i < 9; i++) { if (i == 1) continue; if (i > 3) break else print i, "\t\q\n" } /* two
lines */ while (i) i -= 2 # note
"raw\n"; i
if (0) halt
halt
1
END
## status: 0
## stdout:
raw\n0
## stderr:
(standard_in) 2: syntax error

#### functions, arrays and dynamic scope
bc <<'END'
define f(n) { if (n < 2) return (1); return n * f(n - 1) }
define inner() { return x }
define outer(a[], *b[]) {
  auto x
  x = 5; a[0] = 1; b[0] = 2; return inner()
}
define void say(n) { print n, "!\n" }
f(25); length(f(900)); outer(p[], q[]); p[0]; q[0]; x; say(3)
END
## status: 0
## stdout:
15511210043330985984000000
2270
5
0
2
0
3!

#### loops with continue, break and else
bc <<'END'
for (i = 0; i < 9; i++) { if (i == 1) continue; if (i > 3) break else print i, "\t\q\n" }; /* two
lines */ while (i) i -= 2 # note
i
END
## status: 0
## stdout:
0	"
2	"
3	"
0

#### files come before standard input
echo 'x = read(); x * 2; quit' | tr ';' '\n' > program; echo 21 | bc -q program; echo 'y = 3' > lib; echo 'y' | bc lib; bc absent
## status: 1
## stdout:
42
3
## stderr:
File absent is unavailable.
## wentle-stderr: the message begins with the name of the program
bc: File absent is unavailable.

#### a sum of many terms
seq 5000 | paste -sd+ | bc
## status: 0
## stdout:
12502500

#### an error abandons only its line
printf '1/0; 2\n3\n1 2\n4\nnope(1)\nsqrt(-1)\na[-1]\n5\n' | bc
## status: 0
## stdout:
3
4
5
## stderr:
Runtime error (func=(main), adr=3): Divide by zero
(standard_in) 3: syntax error
Runtime error (func=(main), adr=3): Function nope not defined.
Runtime error (func=(main), adr=4): Square root of a negative number
Runtime error (func=(main), adr=4): Array a subscript out of bounds.
## wentle-stderr: there is no bytecode, and so no address
Runtime error (func=(main)): Divide by zero
(standard_in) 3: syntax error
Runtime error (func=(main)): Function nope not defined.
Runtime error (func=(main)): Square root of a negative number
Runtime error (func=(main)): Array a subscript out of bounds.

#### a letter after leading zeros stands alone
printf '%s\n' 0A 00G 1A A. .A A.0 ibase=2 02 012 | bc
## status: 0
## stdout:
10
16
19
10
.9
9.0
2
3

#### the sine and cosine of truncated angles
printf '%s\n' 'p=4*a(1)' 'c(p)' 's(p/2)' 's(-p/2)' 's(p)' 's(1000)' 'c(0)' | bc -l
## status: 0
## stdout:
-1.00000000000000000000
1.00000000000000000000
-1.00000000000000000000
.00000000000000000002
.82687954053200256025
1.00000000000000000000
