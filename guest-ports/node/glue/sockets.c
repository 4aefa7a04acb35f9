// Sockets. An address is a buffer that holds a `struct sockaddr`.

#include <arpa/inet.h>
#include <netdb.h>
#include <sys/socket.h>

#include "calls.h"

#define ADDRESS(index) DATA(index), SIZE(index)
#define ADDRESS_RESULT(index) DATA(index), &(socklen_t){SIZE(index)}

static int get_option(int fd, int level, int name) {
    int value;
    return getsockopt(fd, level, name, &value, &(socklen_t){sizeof value}) ? -1 : value;
}

union control {
    struct cmsghdr header;
    char room[CMSG_SPACE(sizeof(int))];
};

// Sends `passed` too, unless it is negative.
static long send_bytes(int fd, void *bytes, size_t size, int passed) {
    union control control = {{.cmsg_len = CMSG_LEN(sizeof passed), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS}};
    memcpy(CMSG_DATA(&control.header), &passed, sizeof passed);
    struct msghdr message = {.msg_iov = &(struct iovec){bytes, size}, .msg_iovlen = 1};
    if (passed >= 0) message.msg_control = &control, message.msg_controllen = sizeof control;
    return sendmsg(fd, &message, MSG_DONTWAIT);
}

// Sets `passed` to a descriptor that came with the bytes, or to -1.
static long receive_bytes(int fd, void *bytes, size_t size, int *passed) {
    union control control;
    struct msghdr message = {.msg_iov = &(struct iovec){bytes, size}, .msg_iovlen = 1};
    message.msg_control = &control, message.msg_controllen = sizeof control;
    long result = recvmsg(fd, &message, MSG_DONTWAIT | MSG_CMSG_CLOEXEC);
    *passed = -1;
    if (result >= 0 && CMSG_FIRSTHDR(&message)) memcpy(passed, CMSG_DATA(&control.header), sizeof *passed);
    return result;
}

// Fills an array of `struct sockaddr_storage`. Returns how many, or one of the EAI_ errors, which are negative.
static int look_up(const char *name, int family, int flags, struct sockaddr_storage *addresses, size_t size) {
    struct addrinfo hints = {.ai_family = family, .ai_flags = flags, .ai_socktype = SOCK_STREAM}, *found;
    int error = getaddrinfo(name, NULL, &hints, &found), count = 0;
    if (error) return error;
    for (struct addrinfo *next = found; next && (count + 1) * sizeof *addresses <= size; next = next->ai_next) {
        memcpy(&addresses[count++], next->ai_addr, next->ai_addrlen);
    }
    freeaddrinfo(found);
    return count;
}

#define CALLS(CALL)                                                                                          \
    CALL(socket, CHECKED(socket(INT(0), INT(1) | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)))                          \
    CALL(socketpair, CHECKED(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, DATA(0))))                   \
    CALL(bind, CHECKED(bind(INT(0), ADDRESS(1))))                                                            \
    CALL(listen, CHECKED(listen(INT(0), INT(1))))                                                            \
    CALL(accept, CHECKED(accept4(INT(0), NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK)))                         \
    CALL(connect, CHECKED(connect(INT(0), ADDRESS(1))))                                                      \
    CALL(shutdown, CHECKED(shutdown(INT(0), SHUT_WR)))                                                       \
    CALL(getsockname, CHECKED(getsockname(INT(0), ADDRESS_RESULT(1))))                                       \
    CALL(getpeername, CHECKED(getpeername(INT(0), ADDRESS_RESULT(1))))                                       \
    CALL(getsockopt, CHECKED(get_option(INT(0), INT(1), INT(2))))                                            \
    CALL(setsockopt, CHECKED(setsockopt(INT(0), INT(1), INT(2), DATA(3), SIZE(3))))                          \
    CALL(send, CHECKED(send_bytes(INT(0), DATA_AT(1), INT(3), INT(4))))                                      \
    CALL(receive, CHECKED(receive_bytes(INT(0), DATA(1), SIZE(1), DATA(2))))                                 \
    CALL(sendto, CHECKED(sendto(INT(0), DATA(1), SIZE(1), 0, ADDRESS(2))))                                   \
    CALL(recvfrom, CHECKED(recvfrom(INT(0), DATA(1), SIZE(1), 0, ADDRESS_RESULT(2))))                        \
    /* (family, text, buffer, offset) and (family, buffer, offset, buffer for the text). */                  \
    CALL(parseAddress, inet_pton(INT(0), DATA(1), DATA_AT(2)))                                               \
    CALL(formatAddress, strlen(inet_ntop(INT(0), DATA_AT(1), DATA(3), SIZE(3)) ?: ""))                       \
    CALL(getaddrinfo, look_up(DATA(0), INT(1), INT(2), DATA(3), SIZE(3)))                                    \
    CALL(getnameinfo, getnameinfo(ADDRESS(0), DATA(1), SIZE(1), DATA(2), SIZE(2), NI_NAMEREQD))

DEFINE_CALLS(socket_calls, CALLS)
