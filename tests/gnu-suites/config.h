/* The few results of `configure` that tests look for. */
#define HAVE_OPENAT 1
#define HAVE_UTIMENSAT 1
#define HAVE_LUTIMES 1
#define HAVE_LINKAT 1
#define LINK_FOLLOWS_SYMLINKS 0
