using System.Diagnostics;
using System.Runtime.CompilerServices;

namespace Contend;

static class Tally
{
    const int RunMs = 2000, Steps = 20_000;

    static readonly object Gate = new();
    static ulong total = 1;

    public static Clerk[] Run() => Clerk.RunAll(new("counter-1", Count), new("counter-2", Count));

    static void Count(Clerk clerk)
    {
        for (long start = Stopwatch.GetTimestamp(); Clerk.MsSince(start) < RunMs;)
            Add(clerk);
    }

    [MethodImpl(MethodImplOptions.NoInlining | MethodImplOptions.AggressiveOptimization)]
    static void Add(Clerk clerk)
    {
        long cpuNs = Libc.ThreadCpuNs();
        lock (Gate)
        {
            clerk.LockCpuMs += (Libc.ThreadCpuNs() - cpuNs) / 1e6;
            total = Mix(total);
            cpuNs = Libc.ThreadCpuNs();
        }
        clerk.LockCpuMs += (Libc.ThreadCpuNs() - cpuNs) / 1e6;
        Mix((ulong)cpuNs, Steps / 4);
    }

    [MethodImpl(MethodImplOptions.NoInlining | MethodImplOptions.AggressiveOptimization)]
    static ulong Mix(ulong value, int steps = Steps)
    {
        for (int i = 0; i < steps; i++)
            value = value * 6364136223846793005 + 1;
        return value;
    }
}
