using System.Runtime.InteropServices;

namespace Trouble;

/// <summary>Pauses of a known length: the collector must wait for a thread that sleeps in managed mode.</summary>
static unsafe class Pauses
{
    static object[]? chain;

    /// <summary>On a busy machine the collector may come late, so this tries until it has waited most of the time.</summary>
    public static void Stall(int ms)
    {
        TimeSpan enough = TimeSpan.FromMilliseconds(ms * 0.75), before;
        DateTime asked = default, woken;
        do
        {
            before = GC.GetTotalPauseDuration();
            var collector = new Thread(() => { Thread.Sleep(10); asked = DateTime.UtcNow; GC.Collect(0); });
            collector.Start();
            woken = DateTime.UtcNow.AddMilliseconds(ms);
            SleepManaged(ms);
            collector.Join();
        } while (woken - asked < enough || GC.GetTotalPauseDuration() - before < enough);
    }

    /// <summary>Stalls the final pause of a background collection, and gives when that began.</summary>
    public static DateTime StallBackground(int ms)
    {
        for (int i = 0; i < 1_000_000; i++)
            chain = [chain!];
        // A collection may be over before the sleep begins.
        while (true)
        {
            long before = GC.GetGCMemoryInfo(GCKind.Background).Index;
            GC.Collect(2, GCCollectionMode.Forced, blocking: false);
            DateTime began = DateTime.UtcNow;
            SleepManaged(ms);
            SpinWait.SpinUntil(() => GC.GetGCMemoryInfo(GCKind.Background).Index > before, 2000);
            GCMemoryInfo last = GC.GetGCMemoryInfo(GCKind.Background);
            if (last.Index > before && last.PauseDurations[1].TotalMilliseconds > ms / 2)
            {
                chain = null;
                return began;
            }
        }
    }

    // Unlike a sleep, a read goes on after the signal with which the runtime tries to stop a thread.
    static void SleepManaged(int ms)
    {
        const int Monotonic = 1;
        int timer = timerfd_create(Monotonic, 0);
        long* times = stackalloc long[] { 0, 0, ms / 1000, ms % 1000 * 1_000_000 };
        timerfd_settime(timer, 0, times, null);
        read(timer, times, sizeof(long));
        close(timer);
    }

    [DllImport("libc"), SuppressGCTransition] static extern nint read(int fd, void* buffer, nint size);
    [DllImport("libc")] static extern int timerfd_create(int clock, int flags);
    [DllImport("libc")] static extern int timerfd_settime(int fd, int flags, long* times, long* before);
    [DllImport("libc")] static extern int close(int fd);
}
