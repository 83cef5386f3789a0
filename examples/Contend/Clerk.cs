using System.Diagnostics;

namespace Contend;

/// <summary>A thread, and its own account of its time.</summary>
sealed class Clerk(string name, Action<Clerk> work)
{
    public string Name => name;
    public int Tid { get; private set; }
    public double WallMs { get; private set; }
    public double CpuMs { get; private set; }
    public double SleepMs { get; set; }
    public double LockMs { get; set; }
    public double LockCpuMs { get; set; }

    public static Clerk[] RunAll(params Clerk[] clerks)
    {
        Thread[] threads = [.. clerks.Select(clerk => new Thread(clerk.Run) { Name = clerk.Name })];
        foreach (Thread thread in threads)
            thread.Start();
        foreach (Thread thread in threads)
            thread.Join();
        return clerks;
    }

    public static double MsSince(long timestamp) => Stopwatch.GetElapsedTime(timestamp).TotalMilliseconds;

    void Run()
    {
        long start = Stopwatch.GetTimestamp();
        Tid = Libc.gettid();
        work(this);
        WallMs = MsSince(start);
        CpuMs = Libc.ThreadCpuNs() / 1e6;
    }
}
