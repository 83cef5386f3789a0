// Does I/O, maps memory and takes faults in the folder that it is given, and counts all of it.
// Each line of its output is: source, function, innermost frame, amount, calls; with tabs between.
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <assert.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/resource.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define SCENE __attribute__((noinline, used)) static void
#define TELL(source, amount, calls, ...)                                                           \
    (printf("%s\t%s\t", source, __func__), printf(__VA_ARGS__),                                    \
     printf("\t%ld\t%d\n", (long)(amount), calls))
#define TELL_FILE(name, amount, calls) TELL("file-io", amount, calls, "File: %s/%s", folder, name)

enum {
    PAGE = 4096,
    CREATE = O_RDWR | O_CREAT | O_TRUNC
};

static const char *program, *folder;
static char data[1 << 16] __attribute__((aligned(PAGE)));

static void child_wait(void)
{
    int status;
    assert(wait(&status) > 0 && status == 0);
}

SCENE every_form(void)
{
    int fd = open("forms", CREATE, 0600), copy = creat("copy", 0600);
    struct iovec parts[] = {{data, 100}, {data, 11}};
    long bytes = write(fd, data, 1000) + pwrite(fd, data, 500, 1000) + writev(fd, parts, 2) +
                 pwritev(fd, parts, 2, 0) + pwritev2(fd, parts, 2, 0, 0);
    assert(fsync(fd) == 0 && fdatasync(fd) == 0 && lseek(fd, 0, SEEK_SET) == 0);
    bytes += readv(fd, parts, 2) + preadv(fd, parts, 2, 0) + pread(fd, data, 9000, 0);
    long copied = sendfile(copy, fd, NULL, 200);
    copied += copy_file_range(fd, NULL, copy, NULL, 300, 0);
    bytes += read(fd, data, 9000); // short
    assert(read(copy, data, 10) == -1 && open("absent", O_RDONLY) == -1);
    close(fd), close(copy);
    TELL_FILE("forms", bytes + copied, 14);
    TELL_FILE("copy", copied, 4);
    TELL_FILE("absent", 0, 1);
}

// One number is three files and a pipe in turn, each for microseconds.
SCENE number_reused(void)
{
    const char *names[] = {"a", "b", "c"};
    for (int i = 0; i < 12; i++) {
        int fd = open(names[i % 3], CREATE, 0600), ends[2];
        assert(write(fd, data, 10 + i % 3) > 0 && close(fd) == 0);
        assert(pipe(ends) == 0 && write(ends[1], data, 77) == 77 && read(ends[0], data, 77) == 77);
        close(ends[0]), close(ends[1]);
    }
    for (int i = 0; i < 3; i++)
        TELL_FILE(names[i], 4 * (10 + i), 8);
}

// A seeded walk over a few numbers, each of which is now one file, now another, now a pipe.
SCENE shuffled(void)
{
    enum {
        FILES = 4,
        NUMBERS = 5,
        FIRST = 80
    };
    const char *names[FILES] = {"s0", "s1", "s2", "s3"};
    int holds[NUMBERS] = {0}, calls[FILES + 1] = {0}, ends[2]; // a file counts from 1
    long bytes[FILES + 1] = {0};
    assert(pipe(ends) == 0);
    srand(6);
    for (int step = 0; step < 150; step++) {
        int at = rand() % NUMBERS, other = rand() % NUMBERS, choice = rand() % 10;
        if (step < FILES || choice < 2) {
            int fd = open(names[step % FILES], O_WRONLY | O_CREAT, 0600);
            assert(dup2(fd, FIRST + at) > 0 && close(fd) == 0);
            calls[holds[at] = step % FILES + 1]++;
        } else if (choice < 4) {
            holds[at] = dup2(FIRST + other, FIRST + at) < 0 ? holds[at] : holds[other];
        } else if (choice < 5) {
            step % 2 ? dup2(ends[1], FIRST + at) : close_range(FIRST + at, FIRST + at, 0);
            holds[at] = 0;
        } else {
            bytes[holds[at]] += write(FIRST + at, data, step);
            calls[holds[at]]++;
        }
    }
    close(ends[0]), close(ends[1]), close_range(FIRST, FIRST + NUMBERS, 0);
    for (int i = 0; i < FILES; i++)
        TELL_FILE(names[i], bytes[i + 1], calls[i + 1]);
}

SCENE not_files(void)
{
    int event = eventfd(0, 0), null = open("/dev/null", O_WRONLY);
    assert(mkfifo("fifo", 0600) == 0);
    int fifo = open("fifo", O_RDWR), fd = open("real", CREATE, 0600);
    assert(eventfd_write(event, 1) == 0 && write(null, data, 5) == 5 && write(fifo, data, 5) == 5);
    close(event), close(null), close(fifo), close(fd);
    TELL_FILE("real", 0, 1);
}

SCENE duplicated(void)
{
    int fd = open("dup", CREATE, 0600), other = open("replaced", CREATE, 0600);
    int copies[] = {dup(fd), fcntl(fd, F_DUPFD_CLOEXEC, 50), dup2(fd, other), dup3(fd, 60, 0)};
    close(fd);
    for (int i = 0; i < 4; i++)
        assert(write(copies[i], data, 100) == 100 && close(copies[i]) == 0);
    TELL_FILE("dup", 400, 5);
    TELL_FILE("replaced", 0, 1);
}

SCENE relative(void)
{
    assert(mkdir("sub", 0700) == 0);
    int here = open(".", O_PATH), sub = open("sub", O_PATH), fd = openat(sub, "./at", CREATE, 0600);
    assert(write(fd, data, 21) == 21 && close(fd) == 0 && chdir("sub") == 0);
    fd = open("moved", CREATE, 0600);
    assert(write(fd, data, 22) == 22 && close(fd) == 0 && fchdir(here) == 0);
    fd = open("back", CREATE, 0600);
    assert(write(fd, data, 23) == 23 && close(fd) == 0 && close(here) == 0 && close(sub) == 0);
    TELL("file-io", 0, 1, "File: %s", folder);
    TELL_FILE("sub", 0, 1);
    TELL_FILE("sub/at", 21, 2);
    TELL_FILE("sub/moved", 22, 2);
    TELL_FILE("back", 23, 2);
}

// Far longer than what the kernel passes on. The one on the heap stays open.
SCENE long_paths(void)
{
    char name[201] = "", on_stack[1000], *on_heap;
    snprintf(on_stack, sizeof on_stack, "%s/%s", folder, (char *)memset(name, 's', 200));
    int fd = open(on_stack, CREATE, 0600);
    assert(write(fd, data, 31) == 31 && close(fd) == 0);
    TELL_FILE(name, 31, 2);
    assert(asprintf(&on_heap, "%s/%s", folder, (char *)memset(name, 'h', 200)) > 0);
    assert(write(open(on_heap, CREATE | O_CLOEXEC, 0600), data, 32) == 32);
    TELL_FILE(name, 32, 2);
}

SCENE opened_before(void)
{
    assert(write(STDERR_FILENO, "to the log\n", 11) == 11);
    TELL_FILE("log", 11, 1);
}

// The pipe takes the number of a file that the exec has closed.
SCENE after_exec(void)
{
    int ends[2];
    assert(write(70, data, 41) == 41 && pipe(ends) == 0);
    assert(ends[0] == 3 && write(ends[1], data, 9) == 9 && read(ends[0], data, 9) == 9);
    TELL_FILE("kept", 41, 1);
}

SCENE inherited(void)
{
    fflush(stdout);
    int closed = open("closed", CREATE | O_CLOEXEC, 0600), kept = open("kept", CREATE, 0600);
    if (fork() == 0) {
        assert(dup2(kept, 70) == 70 && write(closed, data, 40) == 40);
        execl(program, program, "exec", folder, NULL);
    }
    child_wait();
    close(closed), close(kept);
    TELL_FILE("closed", 40, 2);
    TELL_FILE("kept", 0, 1);
}

SCENE other_namespace(void)
{
    assert(mkdir("mount", 0700) == 0);
    if (fork() == 0) {
        assert(unshare(CLONE_NEWNS) == 0 && mount("", "/", "", MS_REC | MS_PRIVATE, NULL) == 0);
        assert(mount("", "mount", "tmpfs", 0, NULL) == 0);
        _exit(write(open("mount/inside", CREATE, 0600), data, 51) != 51);
    }
    child_wait();
    TELL_FILE("mount/inside", 51, 2);
}

SCENE direct(void)
{
    int fd = open("direct", CREATE | O_DIRECT, 0600);
    assert(write(fd, data, sizeof data) == sizeof data && fsync(fd) == 0);
    assert(pread(fd, data, 8 * PAGE, 0) == 8 * PAGE && close(fd) == 0);
    TELL_FILE("direct", sizeof data + 8 * PAGE, 4);
}

static int bound(int type, struct sockaddr_in *address)
{
    *address = (struct sockaddr_in){AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof *address;
    int fd = socket(AF_INET, type, 0);
    assert(bind(fd, address, size) == 0 && getsockname(fd, address, &size) == 0);
    return fd;
}

#define TELL_PEER(protocol, address, amount, calls)                                                \
    TELL("network-io", amount, calls, "Socket: " protocol " 127.0.0.1:%d",                         \
         ntohs((address).sin_port))

// The second connection takes the numbers of the first, and its server only sends.
SCENE streams(void)
{
    for (int round = 0; round < 2; round++) {
        struct sockaddr_in server, client;
        int listener = bound(SOCK_STREAM, &server), near = bound(SOCK_STREAM, &client);
        assert(listen(listener, 1) == 0 && connect(near, &server, sizeof server) == 0);
        int far = accept(listener, NULL, NULL);
        assert(write(far, data, 300) == 300 &&
               recv(near, data, 300, MSG_PEEK | MSG_WAITALL) == 300);
        assert(read(near, data, 1000) == 300);
        if (round == 0)
            assert(send(near, data, 45, 0) == 45 && recv(far, data, 45, MSG_WAITALL) == 45);
        close(far), close(near), close(listener);
        TELL_PEER("TCP", server, round == 0 ? 345 : 300, round == 0 ? 3 : 2);
        TELL_PEER("TCP", client, round == 0 ? 345 : 300, round == 0 ? 2 : 1);
    }
}

SCENE datagrams(void)
{
    struct sockaddr_in server;
    int far = bound(SOCK_DGRAM, &server), near = socket(AF_INET, SOCK_DGRAM, 0), pair[2];
    struct iovec part = {data, 60};
    struct mmsghdr messages[2] = {{{.msg_iov = &part, .msg_iovlen = 1}},
                                  {{.msg_iov = &part, .msg_iovlen = 1}}};
    assert(sendto(near, data, 50, 0, &server, sizeof server) == 50 && read(far, data, 99) == 50);
    assert(socketpair(AF_UNIX, SOCK_DGRAM, 0, pair) == 0 && sendmmsg(pair[0], messages, 2, 0) == 2);
    assert(read(pair[1], data, 99) == 60);
    close(far), close(near), close(pair[0]), close(pair[1]);
    TELL_PEER("UDP", server, 50, 1);
    TELL("network-io", 50, 1, "Socket: UDP");
    TELL("network-io", 180, 2, "Socket: Unix");
}

SCENE mappings(void)
{
    int fd = open("direct", O_RDONLY);
    void *file = mmap(NULL, 3 * PAGE, PROT_READ, MAP_PRIVATE, fd, 0);
    void *plain = mmap(NULL, PAGE + 1, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    void *reserved = mmap(NULL, 1L << 33, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    plain = mremap(plain, 2 * PAGE, 9 * PAGE, MREMAP_MAYMOVE);
    assert(mmap(NULL, 0, PROT_READ, MAP_PRIVATE, fd, 0) == MAP_FAILED && close(fd) == 0);
    assert((long)sbrk(5 * PAGE) != -1 && (long)sbrk(-5 * PAGE) != -1);
    munmap(file, 3 * PAGE), munmap(plain, 9 * PAGE), munmap(reserved, 1L << 33);
    TELL_FILE("direct", 0, 1);
    TELL("mmap", 3 * PAGE, 1, "File: %s/direct", folder);
    TELL("mmap", 2 * PAGE, 1, "Mapping: Anonymous");
    TELL("mmap", 1L << 33, 1, "Mapping: Reserved");
    TELL("mmap", 7 * PAGE, 1, "Mapping: Resized");
    TELL("mmap", 5 * PAGE, 1, "Mapping: Heap");
    TELL("munmap", 5 * PAGE, 1, "Mapping: Heap");
    TELL("munmap", (1L << 33) + 12 * PAGE, 3, "Mapping: Unmapped");
}

SCENE touch(volatile char *pages, int count)
{
    for (int i = 0; i < count; i++)
        pages[i * PAGE] = 1;
}

SCENE faults(void)
{
    char *pages = mmap(NULL, 150 * PAGE, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(pages, 150 * PAGE, MADV_NOHUGEPAGE);
    struct rusage before, after;
    getrusage(RUSAGE_THREAD, &before);
    touch(pages, 150);
    getrusage(RUSAGE_THREAD, &after);
    long count = after.ru_minflt - before.ru_minflt;
    printf("page-faults\ttouch\tFault: Minor\t%ld\t%ld\n", count, count);
    TELL("address", pages, 1, "pages");
}

static long now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

static void on_signal(int number)
{
    (void)number;
}

SCENE calls(void)
{
    long start_ns = now_ns();
    for (int i = 0; i < 3; i++)
        usleep(10000);
    TELL("time", now_ns() - start_ns, 3, "Syscall: clock_nanosleep");
    for (int i = 0; i < 7; i++)
        assert(access("absent", F_OK) == -1);
    signal(SIGUSR1, on_signal);
    assert(kill(getpid(), SIGUSR1) == 0);
}

SCENE flood(long count)
{
    int fd = open("flood", CREATE, 0600);
    for (long i = 0; i < count; i++)
        assert(pwrite(fd, data, 3, 0) == 3);
    TELL_FILE("flood", 3 * count, (int)count + 1);
}

// Before a recorder comes, its file and its connection are open, and it waits on its input socket.
SCENE attached(void)
{
    struct sockaddr_in server, client;
    int listener = bound(SOCK_STREAM, &server), near = bound(SOCK_STREAM, &client);
    assert(listen(listener, 1) == 0 && connect(near, &server, sizeof server) == 0);
    int fd = open("early", CREATE, 0600);
    assert(write(STDOUT_FILENO, "ready\n", 6) == 6 && read(STDIN_FILENO, data, 99) == 3);
    assert(write(fd, data, 61) == 61 && close(fd) == 0 && write(near, data, 62) == 62);
    TELL_FILE("early", 61, 1);
    TELL_PEER("TCP", server, 62, 1);
    TELL("network-io", 3, 1, "Socket: Unix");
}

int main(int count, char **words)
{
    assert(count > 2);
    const char *mode = words[1];
    program = words[0], folder = words[2];
    setvbuf(stdout, malloc(1 << 16), _IOFBF, 1 << 16);
    if (strcmp(mode, "io") == 0) {
        void (*const scenes[])(void) = {every_form, number_reused, not_files, duplicated,
                                        relative,   opened_before, inherited, other_namespace,
                                        direct,     streams,       datagrams, mappings,
                                        shuffled,   long_paths};
        for (size_t i = 0; i < sizeof scenes / sizeof *scenes; i++)
            scenes[i]();
    } else if (strcmp(mode, "exec") == 0) {
        after_exec();
    } else if (strcmp(mode, "calls") == 0) {
        faults(), calls();
    } else if (strcmp(mode, "flood") == 0) {
        flood(atol(words[3]));
    } else {
        attached();
    }
    // It stays for as long as its input does.
    if (strcmp(mode, "exec") != 0)
        fclose(stdout), getchar();
    return 0;
}
