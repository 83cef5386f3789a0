using System.Diagnostics;
using System.Runtime.CompilerServices;

namespace Contend;

static class Tally
{
    const int RunMs = 2000, Steps = 500, Batch = 1000;

    static readonly object Gate = new();
    static ulong total = 1;

    public static Clerk[] Run() => 
        Clerk.RunAll(new("counter-1", clerk => Count(clerk, 0)), new("counter-2", clerk => Count(clerk, 1)));

    // Reading the CPU clock costs more than taking the lock. So each batch is done twice, and what
    // the shared lock costs beyond one that nobody else wants is the price of contention.
    static void Count(Clerk clerk, int cpu)
    {
        Libc.KeepToCpu(cpu);
        object own = new();
        for (long start = Stopwatch.GetTimestamp(); Clerk.MsSince(start) < RunMs;)
            clerk.LockCpuMs += CpuMsOf(Add, Gate, 10 * Batch) - 10 * CpuMsOf(Add, own, Batch);
    }

    static double CpuMsOf(Action<object> work, object gate, int times)
    {
        long start = Libc.ThreadCpuNs();
        for (int i = 0; i < times; i++)
            work(gate);
        return (Libc.ThreadCpuNs() - start) / 1e6;
    }

    [MethodImpl(MethodImplOptions.NoInlining | MethodImplOptions.AggressiveOptimization)]
    static void Add(object gate)
    {
        ulong amount = Mix(total, Steps / 2);
        lock (gate)
            total = Mix(amount, Steps);
    }

    [MethodImpl(MethodImplOptions.NoInlining | MethodImplOptions.AggressiveOptimization)]
    static ulong Mix(ulong value, int steps)
    {
        for (int i = 0; i < steps; i++)
            value = value * 6364136223846793005 + 1;
        return value;
    }
}
