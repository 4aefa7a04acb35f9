// Sockets.

#pragma clang diagnostic ignored "-Wunused-parameter"
#pragma clang diagnostic ignored "-Wc23-extensions"

#include "linux.h"

long linux_socket(int domain, int type, int protocol) {
    return -ENOSYS;
}

long linux_socketpair(int domain, int type, int protocol, int fds[2]) {
    return -ENOSYS;
}

long linux_bind(int fd, const struct sockaddr *, socklen_t) {
    return -ENOSYS;
}

long linux_listen(int fd, int backlog) {
    return -ENOSYS;
}

long linux_accept4(int fd, struct sockaddr *, socklen_t *, int flags) {
    return -ENOSYS;
}

long linux_connect(int fd, const struct sockaddr *, socklen_t) {
    return -ENOSYS;
}

long linux_getsockname(int fd, struct sockaddr *, socklen_t *) {
    return -ENOSYS;
}

long linux_getpeername(int fd, struct sockaddr *, socklen_t *) {
    return -ENOSYS;
}

long linux_sendto(int fd, const void *buffer, size_t len, int flags, const struct sockaddr *, socklen_t) {
    return -ENOSYS;
}

long linux_recvfrom(int fd, void *buffer, size_t len, int flags, struct sockaddr *, socklen_t *) {
    return -ENOSYS;
}

long linux_sendmsg(int fd, const struct msghdr *, int flags) {
    return -ENOSYS;
}

long linux_recvmsg(int fd, struct msghdr *, int flags) {
    return -ENOSYS;
}

long linux_setsockopt(int fd, int level, int name, const void *value, socklen_t) {
    return -ENOSYS;
}

long linux_getsockopt(int fd, int level, int name, void *value, socklen_t *) {
    return -ENOSYS;
}

long linux_shutdown(int fd, int how) {
    return -ENOSYS;
}
