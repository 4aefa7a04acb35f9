// Sockets.

#include "../libc/resolver.h"
#include "linux.h"

enum { SOCKET_FLAGS = SOCK_CLOEXEC | SOCK_NONBLOCK };

static long pack(struct wentle_address *packed, const void *address, socklen_t len) {
    if (len > sizeof packed->bytes) return -EINVAL;
    if (len && !address) return -EFAULT;
    packed->len = len;
    memcpy(packed->bytes, address, len);
    return 0;
}

static long unpack(const struct wentle_address *packed, void *address, socklen_t *len) {
    if (!address) return 0;
    if (!len) return -EFAULT;
    memcpy(address, packed->bytes, *len < packed->len ? *len : packed->len);
    *len = packed->len;
    return 0;
}

long linux_socket(int domain, int type, int protocol) {
    if (type & ~SOCKET_FLAGS & ~0xf) return -EINVAL;
    // As for any user but root.
    if ((type & 0xf) == SOCK_RAW && (domain == AF_INET || domain == AF_INET6)) return -EPERM;
    return wentle_result(sys_socket(domain, type & ~SOCKET_FLAGS, protocol, type & SOCKET_FLAGS));
}

long linux_socketpair(int domain, int type, int protocol, int fds[2]) {
    if (domain != AF_UNIX) return domain == AF_INET || domain == AF_INET6 ? -EOPNOTSUPP : -EAFNOSUPPORT;
    if (protocol) return -EPROTONOSUPPORT;
    return wentle_result(sys_socket_pair(type & ~SOCKET_FLAGS, type & SOCKET_FLAGS, fds));
}

long linux_bind(int fd, const struct sockaddr *address, socklen_t len) {
    struct wentle_address packed;
    return pack(&packed, address, len) ?: wentle_result(sys_bind(fd, &packed));
}

long linux_listen(int fd, int backlog) {
    return wentle_result(sys_listen(fd, backlog));
}

long linux_accept4(int fd, struct sockaddr *address, socklen_t *len, int flags) {
    if (address && !len) return -EFAULT;
    struct wentle_socket socket;
    long accepted = wentle_result(sys_accept(fd, flags));
    if (accepted >= 0 && address && !sys_socket_info(accepted, &socket)) unpack(&socket.peer, address, len);
    return accepted;
}

long linux_connect(int fd, const struct sockaddr *address, socklen_t len) {
    struct wentle_address packed;
    struct wentle_socket socket;
    long result = pack(&packed, address, len) ?: wentle_result(sys_connect(fd, &packed));
    bool needs_grant = result == -ENETUNREACH && !sys_socket_info(fd, &socket) && socket.type == SOCK_STREAM;
    __note_refused_address(needs_grant ? address : NULL);
    return result;
}

long linux_getsockname(int fd, struct sockaddr *address, socklen_t *len) {
    struct wentle_socket socket;
    return wentle_result(sys_socket_info(fd, &socket)) ?: unpack(&socket.local, address, len);
}

long linux_getpeername(int fd, struct sockaddr *address, socklen_t *len) {
    struct wentle_socket socket;
    long error = wentle_result(sys_socket_info(fd, &socket));
    return error ?: socket.state == WENTLE_CONNECTED ? unpack(&socket.peer, address, len) : -ENOTCONN;
}

long linux_shutdown(int fd, int how) {
    // WASI has a bit for each direction, so its numbers are one more.
    return wasi_result(wasi_sock_shutdown(fd, how + 1u));
}

short linux_socket_events(int fd) {
    struct wentle_socket socket;
    if (sys_socket_info(fd, &socket)) return POLLNVAL;
    return socket.events | (socket.events & POLLIN ? POLLRDNORM : 0) | (socket.events & POLLOUT ? POLLWRNORM : 0);
}

long linux_sendto(int fd, const void *buffer, size_t len, int flags, const struct sockaddr *to, socklen_t to_len) {
    struct iovec data = {(void *)buffer, len};
    struct msghdr message = {.msg_name = (void *)to, .msg_namelen = to_len, .msg_iov = &data, .msg_iovlen = 1};
    return linux_sendmsg(fd, &message, flags);
}

long linux_recvfrom(int fd, void *buffer, size_t len, int flags, struct sockaddr *from, socklen_t *from_len) {
    if (from && !from_len) return -EFAULT;
    struct iovec data = {buffer, len};
    struct msghdr message = {.msg_name = from, .msg_namelen = from ? *from_len : 0, .msg_iov = &data, .msg_iovlen = 1};
    long result = linux_recvmsg(fd, &message, flags);
    if (result >= 0 && from) *from_len = message.msg_namelen;
    return result;
}

// Copies the descriptors of all SCM_RIGHTS into `fds`, and returns how many there are.
static long collect_fds(const struct msghdr *message, int fds[static WENTLE_MAX_PASSED_FDS]) {
    size_t count = 0;
    for (size_t at = 0; at + sizeof(struct cmsghdr) <= message->msg_controllen;) {
        const struct cmsghdr *header = (const void *)((const char *)message->msg_control + at);
        if (header->cmsg_len < sizeof *header || header->cmsg_len > message->msg_controllen - at) return -EINVAL;
        at += CMSG_ALIGN(header->cmsg_len);
        if (header->cmsg_level != SOL_SOCKET) continue;
        size_t added = (header->cmsg_len - sizeof *header) / sizeof *fds;
        if (header->cmsg_type != SCM_RIGHTS || added > WENTLE_MAX_PASSED_FDS - count) return -EINVAL;
        memcpy(fds + count, CMSG_DATA(header), added * sizeof *fds);
        count += added;
    }
    return count;
}

long linux_sendmsg(int fd, const struct msghdr *message, int flags) {
    int fds[WENTLE_MAX_PASSED_FDS];
    long count = collect_fds(message, fds);
    if (count < 0) return count;
    struct wentle_message packed = {{message->msg_iov, message->msg_iovlen}, {fds, count}, flags, {}};
    long error = pack(&packed.address, message->msg_name, message->msg_name ? message->msg_namelen : 0);
    return error ?: wentle_result(sys_send(fd, &packed));
}

long linux_recvmsg(int fd, struct msghdr *message, int flags) {
    struct cmsghdr *header = message->msg_control ? CMSG_FIRSTHDR(message) : NULL;
    struct wentle_message packed = {{message->msg_iov, message->msg_iovlen}, {}, flags, {}};
    if (header) packed.fds = (struct wentle_span){CMSG_DATA(header), (message->msg_controllen - sizeof *header) / sizeof(int)};
    long result = wentle_result(sys_receive(fd, &packed));
    if (result < 0) return result;

    message->msg_flags = packed.flags | (flags & MSG_CMSG_CLOEXEC);
    message->msg_controllen = packed.fds.len ? CMSG_LEN(packed.fds.len * sizeof(int)) : 0;
    if (packed.fds.len) {
        *header = (struct cmsghdr){.cmsg_len = message->msg_controllen, .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    }
    unpack(&packed.address, message->msg_name, &message->msg_namelen);
    return result;
}
