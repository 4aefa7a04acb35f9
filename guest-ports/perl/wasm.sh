# Changes to Cross/config.sh-arm-linux, which describes an old 32-bit Linux with glibc.

# The machine.
archname='wasm32-linux'
myarchname=$archname
myuname='linux wasm32'
osvers=''
assign wentle '' cf_by myhostname
assign '' '' cf_email cf_time perladmin mydomain gnulibc_version ccsymbols cppsymbols cppccsymbols full_csh libc libpth \
    libs perllibs
alignbytes=8
longdblsize=16 longdblkind=1 longdblmantbits=112
longdblinfbytes='0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0x7f'
longdblnanbytes='0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0x80, 0xff, 0x7f'
st_dev_size=8 st_ino_size=8
assign 67768036160140799.0 s GMTIME_max LOCALTIME_max
assign -62167219200.0 s GMTIME_min LOCALTIME_min

# Integers have 64 bits, as they do where scripts are written.
use64bitint='define' archname64='64int' byteorder=12345678
ivtype='long long' uvtype='unsigned long long' ivsize=8 uvsize=8 nv_preserves_uv_bits=53
ivdformat='"lld"' uvuformat='"llu"' uvoformat='"llo"' uvxformat='"llx"' uvXUformat='"llX"'
sPRId64=$ivdformat sPRIi64='"lli"' sPRIu64=$uvuformat sPRIo64=$uvoformat sPRIx64=$uvxformat sPRIXU64=$uvXUformat
i32type='int' u32type='unsigned int'
i32dformat='"d"' u32uformat='"u"' u32oformat='"o"' u32xformat='"x"' u32XUformat='"X"' uidformat='"u"' gidformat='"u"'
lacks nv_preserves_uv casti32 castneg

# The compiler.
cc=$SYSROOT/bin/cc
ld=$cc cpprun="$cc -E" cppstdin="$cc -E" ccname='gcc' gccversion='Clang'
ar=$SYSROOT/bin/ar full_ar=$SYSROOT/bin/ar full_sed='sed' lns='ln -s' issymlink='test -h'
usrinc=$SYSROOT/include
ccflags='-D_GNU_SOURCE -DNO_MATHOMS -DNO_LOCALE_COLLATE -fwrapv -fno-strict-aliasing'
cppflags=$ccflags
perl_static_inline='static inline'
has attribute_always_inline attribute_format attribute_malloc attribute_nonnull attribute_noreturn attribute_pure \
    attribute_unused builtin_add_overflow builtin_mul_overflow builtin_sub_overflow c99_variadic_macros static_inline
usecrosscompile='define'
hostperl=$NATIVE/miniperl
hostgenerate=$NATIVE/generate_uudmap
hostosname='linux'

# The C library.
has accept4 asinh atanh cbrt copysign dup3 erf erfc exp2 expm1 fchmodat fdim fma fmax fmin fpclassify futimes \
    gai_strerror getaddrinfo getnameinfo hypot ilogb inetntop inetpton ip_mreq ipv6_mreq isblank isfinite isless \
    isnormal lgamma linkat llrint llround log1p log2 logb lrint lround mbrlen mbrtowc memmem memrchr mkostemp nan \
    nanosleep nearbyint nextafter nv_zero_is_allbits_zero openat pipe2 remainder remquo renameat rint round scalbn setenv \
    sin6_scope_id snprintf sockaddr_in6 sockaddr_storage strlcat strlcpy strnlen tgamma towlower towupper trunc unlinkat \
    wcrtomb perl_lc_all_separator setlocale_accepts_any_locale_name
lacks crypt csh dlerror dlopen faststdio finitel fork getspnam gnulibc inc_version_list j0l libm_lib_version msg prctl \
    prctl_set_name qgcvt sem shm sigsetjmp stdio_ptr_lval stdio_ptr_lval_sets_cnt stdiobase stdstdio strtoq strtouq \
    syscall syserrlst ustat perl_lc_all_uses_name_value_pairs
assign define i_ fcntl stdbool wchar wctype
assign undef i_ crypt dlfcn shadow ustat
d_Gconvert='sprintf((b),"%.*g",(n),(x))'
perl_lc_all_separator='";"'
perl_lc_all_category_positions_init='{ 0, 1, 2, 3, 4, 5 }'
usefaststdio='undef'
sh='/bin/sh'

# Where modules are found.
assign /usr/lib/perl5 '' privlib privlibexp archlib archlibexp
assign /usr/local/lib/perl5 '' sitelib sitelibexp sitelib_stem sitearch sitearchexp
default_inc_excludes_dot='define'

# Nothing can be loaded at run time, so extensions are linked in.
usedl='undef' useshrplib='false' libperl='libperl.a' dlsrc='dl_none.xs' dlext='none'
assign '' '' cccdlflags ccdlflags lddlflags ldflags dynamic_ext
static_ext=$EXTENSIONS
nonxs_ext=$MODULES
extensions="$static_ext $nonxs_ext"
known_extensions=$extensions
