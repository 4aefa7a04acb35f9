#include <dirent.h>
#include <fcntl.h>
#include <poll.h>
#include <pwd.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <termios.h>
#include <time.h>

#include "check.h"

CHECK(errors_have_linuxs_numbers_and_texts) {
    EXPECT_ERROR(open("absent", O_RDONLY), 2);
    EXPECT(!symlink("loop", "loop"));
    EXPECT_ERROR(open("loop", O_RDONLY), 40);
    EXPECT(!strcmp(strerror(errno), "Too many levels of symbolic links"));
    EXPECT_ERROR(tcgetattr(open(".", O_RDONLY), &(struct termios){0}), ENOTTY);
}

CHECK(modes_owners_and_times_are_kept) {
    struct stat status;
    umask(027);
    int fd = creat("file", 0666);
    EXPECT(!fstat(fd, &status) && status.st_mode == (S_IFREG | 0640) && status.st_uid == getuid());
    EXPECT(!fchmod(fd, 0751) && !futimens(fd, (struct timespec[]){{.tv_nsec = UTIME_OMIT}, {.tv_sec = 5000000000, .tv_nsec = 7}}));
    EXPECT(!stat("file", &status) && status.st_mode == (S_IFREG | 0751));
    EXPECT(status.st_mtim.tv_sec == 5000000000 && status.st_mtim.tv_nsec == 7);
    EXPECT(getpwuid(getuid())->pw_uid == getuid());
}

CHECK(descriptors_are_copied_with_their_flags) {
    int fds[2];
    EXPECT(!pipe2(fds, O_CLOEXEC | O_NONBLOCK) && fcntl(fds[0], F_GETFD) == FD_CLOEXEC);
    EXPECT(dup2(fds[1], 9) == 9 && !fcntl(9, F_GETFD) && fcntl(9, F_GETFL) == (O_WRONLY | O_NONBLOCK));
    EXPECT_ERROR(read(fds[0], (char[1]){0}, 1), EAGAIN);
}

CHECK(poll_reports_data_and_the_end) {
    int fds[2], bytes;
    EXPECT(!pipe(fds));
    struct pollfd polled[] = {{.fd = fds[0], .events = POLLIN}, {.fd = -1}, {.fd = 99, .events = POLLIN}};
    EXPECT(poll(polled, 2, 1) == 0);
    EXPECT(write(fds[1], "abc", 3) == 3 && !close(fds[1]) && !ioctl(fds[0], FIONREAD, &bytes) && bytes == 3);
    EXPECT(poll(polled, 3, -1) == 2 && polled[0].revents == (POLLIN | POLLHUP) && polled[2].revents == POLLNVAL);
    EXPECT(read(fds[0], (char[3]){0}, 3) == 3 && poll(polled, 1, -1) == 1 && polled[0].revents == POLLHUP);
}

CHECK(the_writing_end_of_a_pipe_tells_when_its_reader_has_gone) {
    int fds[2];
    EXPECT(!pipe(fds));
    struct pollfd polled[] = {{.fd = fds[1], .events = POLLIN}, {.fd = fds[0], .events = POLLOUT}};
    EXPECT(poll(polled, 2, 0) == 0);
    EXPECT(!close(fds[0]) && poll(polled, 1, -1) == 1 && polled->revents == POLLERR);
}

CHECK(a_long_directory_is_listed_whole_and_again) {
    char name[256];
    for (int len = 1; len < 256; len++) {
        memset(name, 'x', len);
        name[len] = 0;
        EXPECT(!mkdir(name, 0777));
    }
    DIR *directory = opendir(".");
    for (int round = 0; round < 2; round++, rewinddir(directory)) {
        size_t total = 0;
        for (struct dirent *entry; (entry = readdir(directory));) total += strspn(entry->d_name, "x");
        EXPECT(total == 255 * 256 / 2);
    }
}

CHECK(a_time_zone_applies) {
    setenv("TZ", "JST-9", 1);
    EXPECT(localtime(&(time_t){0})->tm_hour == 9);
}

CHILD(finds_locks) {
    int fd = open("file", O_RDWR);
    struct flock lock = {.l_type = F_WRLCK};
    EXPECT(!fcntl(fd, F_GETLK, &lock) && lock.l_start == 2 && lock.l_len == 3 && lock.l_pid == getppid());
    EXPECT_ERROR(flock(fd, LOCK_SH | LOCK_NB), EWOULDBLOCK);
}

CHECK(locks_keep_other_processes_out) {
    int fd = creat("file", 0666);
    EXPECT(write(fd, "12345", 5) == 5 && !flock(fd, LOCK_EX));
    EXPECT(!fcntl(fd, F_SETLK, &(struct flock){.l_type = F_WRLCK, .l_whence = SEEK_END, .l_len = -3}));
    EXPECT(!finish(start_child("finds_locks")));
}

static char *map_file(size_t len) {
    int fd = open("file", O_RDWR | O_CREAT, 0666);
    EXPECT(!ftruncate(fd, len));
    char *bytes = mmap(NULL, len, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    EXPECT(bytes != MAP_FAILED && !close(fd));
    return bytes;
}

CHILD(stores) {
    char *bytes = map_file(1 << 20);
    bytes[1] = bytes[0] + 1;
}

CHECK(processes_share_a_mapping) {
    char *bytes = map_file(1 << 20), read_back[3];
    bytes[0] = 'a';
    pid_t child = start_child("stores");
    bytes[2] = 'c';
    EXPECT(!finish(child) && !memcmp(bytes, "abc", 3));
    bytes[0] = 'A';
    EXPECT(read(open("file", O_RDONLY), read_back, 3) == 3 && !memcmp(read_back, "Abc", 3));
}

CHECK(a_file_that_is_mapped_twice_shows_a_store_at_once) {
    char *first = map_file(100);
    volatile char *second = map_file(100);
    *(volatile char *)first = 'a';
    EXPECT(*second == 'a' && !munmap(first, 100));
    *second = 'b';
    char stored;
    EXPECT(!munmap((char *)second, 100) && read(open("file", O_RDONLY), &stored, 1) == 1 && stored == 'b');
}

CHECK(new_memory_is_zero_even_when_reused) {
    for (size_t len = 1000; len < 4000000; len *= 3) {
        char *volatile dirty = malloc(len);
        free(memset(dirty, 1, len));
        char *volatile clean = calloc(2, len);
        EXPECT(!clean[0] && !memcmp(clean, clean + 1, 2 * len - 1));
        free(memset(clean, 1, 2 * len));
    }
}

CHECK(short_copies_may_overlap) {
    for (size_t len = 0; len < 100; len++) {
        for (int shift = -1; shift <= 1; shift += 2) {
            unsigned char bytes[128];
            for (size_t i = 0; i < sizeof bytes; i++) bytes[i] = i;
            memmove(bytes + 1 + shift, bytes + 1, len);
            for (size_t i = 0; i < sizeof bytes; i++) EXPECT(bytes[i] == (i - 1 - shift < len ? i - shift : i));
        }
    }
}
