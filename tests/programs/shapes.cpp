// Spends 300 ms of CPU under each of several stacks that are hard to walk or to name.
#include <csignal>
#include <cstdlib>
#include <ctime>
#include <sys/wait.h>
#include <unistd.h>

#define APART __attribute__((noipa))

static volatile unsigned sink;

static bool has_time_left(clock_t start)
{
    return clock() - start < CLOCKS_PER_SEC * 3 / 10;
}

APART static void burn()
{
    for (clock_t start = clock(); has_time_left(start);) {
        for (unsigned i = 0; i < 1000000; i++)
            sink = i;
    }
}

namespace shapes
{
template <typename T> struct Box {
    APART void open(const T *, int)
    {
        burn();
        sink = 0;
    }
};

APART void handler(int)
{
    burn();
    sink = 0;
}

APART void interrupted()
{
    signal(SIGUSR1, handler);
    raise(SIGUSR1);
    sink = 0;
}

APART void recurse(int depth)
{
    depth > 0 ? recurse(depth - 1) : burn();
    sink = 0;
}

// The stack is far larger than the copy that the kernel takes.
APART void too_deep()
{
    recurse(20000);
    sink = 0;
}

APART void parse_numbers()
{
    for (clock_t start = clock(); has_time_left(start);) {
        for (int i = 0; i < 1000; i++)
            sink = (unsigned)strtod("3.14159265358979323846264338327950288e-120", nullptr);
    }
}

APART void forked()
{
    if (fork() == 0) {
        burn();
        _exit(0);
    }
    wait(nullptr);
}
} // namespace shapes

int main()
{
    shapes::Box<double>().open(nullptr, 0);
    shapes::interrupted();
    shapes::recurse(500);
    shapes::too_deep();
    shapes::parse_numbers();
    shapes::forked();
    return 0;
}
