using System.Runtime.InteropServices;

/// <summary>The parts of the C library that the examples call, as 64-bit Linux lays them out.</summary>
static unsafe class Libc
{
    const int ThreadCpuClock = 3;
    const int ThisThread = 1;

    public static long ThreadCpuNs()
    {
        long* time = stackalloc long[2];
        clock_gettime(ThreadCpuClock, time);
        return time[0] * 1_000_000_000 + time[1];
    }

    public static (double UserMs, double SystemMs) ThreadUsage()
    {
        // struct rusage is two timevals and fourteen counters.
        long* usage = stackalloc long[18];
        getrusage(ThisThread, usage);
        return (usage[0] * 1e3 + usage[1] / 1e3, usage[2] * 1e3 + usage[3] / 1e3);
    }

/// <summary>Keeps this thread to one of the CPUs that it may use, counted from 0, if there are enough.</summary>
    public static void KeepToCpu(int index)
    {
        ulong cpus = 0;
        sched_getaffinity(0, sizeof(ulong), &cpus);
        for (; index > 0; index--)
            cpus &= cpus - 1;
        cpus &= ~(cpus - 1);
        sched_setaffinity(0, sizeof(ulong), &cpus);
    }

    [DllImport("libc")] public static extern int gettid();
    [DllImport("libc")] public static extern nint read(int fd, void* buffer, nint size);
    [DllImport("libc")] public static extern void* memcpy(void* destination, void* source, nint size);
    [DllImport("libc")] static extern int clock_gettime(int clock, long* time);
    [DllImport("libc")] static extern int sched_getaffinity(int tid, nint size, ulong* cpus);
    [DllImport("libc")] static extern int sched_setaffinity(int tid, nint size, ulong* cpus);
    [DllImport("libc")] static extern int getrusage(int who, long* usage);
}
