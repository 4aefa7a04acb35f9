#!/bin/sh
# Lists the C library's constants for glue/main.c. The arguments are the command of a C compiler.

headers='dirent.h errno.h fcntl.h netdb.h netinet/in.h netinet/tcp.h poll.h signal.h sys/socket.h sys/stat.h unistd.h'
# shellcheck disable=SC2086
includes=$(printf '#include <%s>\n' $headers)
names=$(echo "$includes" | "$@" -dM -E -x c - | awk '{ print $2 }' | LC_ALL=C sort)

group() {
    echo "GROUP(\"$1\")"
    echo "$names" | grep -Ex "$2" | sed 's/.*/CONSTANT(&)/'
}

echo "#ifdef INCLUDES"
echo "$includes"
echo "#else"
group errno 'E[A-Z0-9]+'
group signals 'SIG(HUP|INT|QUIT|ILL|TRAP|ABRT|IOT|BUS|FPE|KILL|USR[12]|SEGV|PIPE|ALRM|TERM|CHLD|STKFLT|CONT|STOP|TSTP|TTIN|TTOU|URG|XCPU|XFSZ|VTALRM|PROF|WINCH|IO|POLL|PWR|SYS)'
group fs 'O_(RDONLY|WRONLY|RDWR|CREAT|EXCL|NOCTTY|TRUNC|APPEND|DIRECTORY|NOATIME|NOFOLLOW|D?SYNC|DIRECT|NONBLOCK)|S_IF[A-Z]+|S_I(RWX[UGO]|[RWX](USR|GRP|OTH))|[FRWX]_OK'
group system 'POLL(IN|OUT)|AF_(INET6?|UNIX)|SOCK_(STREAM|DGRAM)|SOL_SOCKET|SO_(TYPE|ERROR|REUSEADDR|REUSEPORT|KEEPALIVE|LINGER|BROADCAST|RCVBUF|SNDBUF)|IPPROTO_(IP|IPV6|TCP)|IP_TTL|IPV6_V6ONLY|TCP_NODELAY|AI_[A-Z4]+|EAI_[A-Z]+|DT_[A-Z]+'
echo "#endif"
