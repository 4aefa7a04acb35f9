#include <netdb.h>
#include <netinet/in.h>
#include <poll.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/un.h>

#include "check.h"

static short events(int fd) {
    struct pollfd polled = {fd, POLLIN | POLLOUT | POLLRDHUP, 0};
    EXPECT(poll(&polled, 1, -1) == 1);
    return polled.revents;
}

CHECK(tcp_connects_is_refused_and_is_reset) {
    struct addrinfo *found;
    struct sockaddr_in server, client, seen;
    socklen_t len = sizeof server;
    EXPECT(!getaddrinfo("localhost", "0", &(struct addrinfo){.ai_family = AF_INET}, &found));
    int listener = socket(AF_INET, SOCK_STREAM, 0), fd = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0), error;
    EXPECT(!bind(listener, found->ai_addr, found->ai_addrlen) && !getsockname(listener, (void *)&server, &len));
    EXPECT_ERROR(connect(fd, (void *)&server, len), EINPROGRESS);
    EXPECT(events(fd) & POLLERR && !getsockopt(fd, SOL_SOCKET, SO_ERROR, &error, &(socklen_t){sizeof error}));
    EXPECT(error == ECONNREFUSED);

    fd = socket(AF_INET, SOCK_STREAM, 0);
    EXPECT(!listen(listener, 1) && !connect(fd, (void *)&server, len) && events(fd) == POLLOUT);
    int accepted = accept(listener, (void *)&seen, &len);
    EXPECT(!getsockname(fd, (void *)&client, &len) && seen.sin_port == client.sin_port);
    EXPECT(!setsockopt(accepted, SOL_SOCKET, SO_LINGER, &(struct linger){1, 0}, sizeof(struct linger)) && !close(accepted));
    EXPECT_ERROR(read(fd, (char[1]){0}, 1), ECONNRESET);
}

CHECK(a_socket_times_out_shuts_down_and_raises_sigpipe) {
    int fds[2], unread;
    char text[4];
    sigset_t pipe;
    EXPECT(!socketpair(AF_UNIX, SOCK_STREAM, 0, fds));
    EXPECT(!setsockopt(fds[0], SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){0, 1000}, sizeof(struct timeval)));
    EXPECT_ERROR(read(fds[0], text, 1), EAGAIN);
    EXPECT(write(fds[1], "abc", 3) == 3 && !shutdown(fds[1], SHUT_WR) && !ioctl(fds[0], FIONREAD, &unread) && unread == 3);
    EXPECT(events(fds[0]) == (POLLIN | POLLOUT | POLLRDHUP) && recv(fds[0], text, 4, MSG_WAITALL) == 3);

    EXPECT(!sigemptyset(&pipe) && !sigaddset(&pipe, SIGPIPE) && !sigprocmask(SIG_BLOCK, &pipe, NULL));
    EXPECT_ERROR(send(fds[1], "x", 1, MSG_NOSIGNAL), EPIPE);
    EXPECT_ERROR(sigtimedwait(&pipe, NULL, &(struct timespec){0}), EAGAIN);
    EXPECT_ERROR(write(fds[1], "x", 1), EPIPE);
    EXPECT(sigtimedwait(&pipe, NULL, &(struct timespec){0}) == SIGPIPE);
}

CHECK(a_datagram_carries_a_descriptor_to_a_path) {
    struct sockaddr_un address = {AF_UNIX, "name"};
    struct stat status;
    int receiver = socket(AF_UNIX, SOCK_DGRAM, 0), sender = socket(AF_UNIX, SOCK_DGRAM, 0), fds[2];
    EXPECT(!bind(receiver, (void *)&address, sizeof address) && !stat("name", &status) && S_ISSOCK(status.st_mode));
    EXPECT(!pipe(fds));

    struct {
        struct cmsghdr header;
        int fd;
    } control = {{.cmsg_len = CMSG_LEN(sizeof(int)), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS}, fds[1]};
    char text[3] = "ab";
    struct iovec parts[] = {{text, 1}, {text + 1, 2}};
    struct msghdr message = {.msg_name = &address, .msg_namelen = sizeof address, .msg_iov = parts, .msg_iovlen = 2,
                             .msg_control = &control, .msg_controllen = sizeof control};
    EXPECT(sendmsg(sender, &message, 0) == 3 && !close(fds[1]));
    parts[1].iov_len = 1;
    EXPECT(recvmsg(receiver, &message, 0) == 2 && message.msg_flags == MSG_TRUNC && !message.msg_namelen);
    EXPECT(write(control.fd, "z", 1) == 1 && read(fds[0], text, 3) == 1 && !strcmp(text, "zb"));
}
