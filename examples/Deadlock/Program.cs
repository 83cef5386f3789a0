// Seats threads in a ring, where each takes its own lock and then its neighbour's, so that all wait
// for ever. One more thread queues behind them. Prints their ids, and exits after a while.
//   --lock       Uses System.Threading.Lock, which came with .NET 9, instead of Monitor.
//   --impatient  They give up on the second lock after 200 ms, so there is no deadlock.

using System.Runtime.CompilerServices;

namespace Deadlock;

static class Program
{
    const int PatienceMs = 200;

    static int Main(string[] args)
    {
        string[] words = [.. args.Where(word => word is not ("--lock" or "--impatient"))];
        if (words.Length > 2 || !int.TryParse(words.ElementAtOrDefault(0) ?? "2", out int seats) || seats < 2
            || !double.TryParse(words.ElementAtOrDefault(1) ?? "1", out double seconds))
        {
            Console.Error.WriteLine("usage: dotnet Deadlock.dll [THREADS [SECONDS]] [--lock] [--impatient]");
            return 2;
        }

        Fork[] forks = [.. Enumerable.Range(0, seats).Select(_ => new Fork(args.Contains("--lock")))];
        int patienceMs = args.Contains("--impatient") ? PatienceMs : Timeout.Infinite;
        var seated = new Barrier(seats + 2);
        int[] tids = new int[seats + 1];
        foreach (int seat in Enumerable.Range(0, seats))
        {
            Start($"diner-{seat}", () =>
            {
                tids[seat] = Libc.gettid();
                Dine(forks[seat], forks[(seat + 1) % seats], seated, patienceMs);
            });
        }
        Start("waiter", () =>
        {
            tids[seats] = Libc.gettid();
            seated.SignalAndWait();
            ClearTable(forks[0]);
        });

        seated.SignalAndWait();
        Console.WriteLine($$"""{"pid":{{Environment.ProcessId}},"ring":[{{string.Join(',', tids[..seats])}}],"behind":{{tids[seats]}}}""");
        Thread.Sleep(TimeSpan.FromSeconds(seconds));
        return 0;
    }

    static void Start(string name, Action work) => new Thread(() =>
    {
        work();
        Thread.Sleep(Timeout.Infinite);
    })
    { Name = name, IsBackground = true }.Start();

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Dine(Fork left, Fork right, Barrier seated, int patienceMs)
    {
        left.Take(Timeout.Infinite);
        seated.SignalAndWait();
        if (right.Take(patienceMs))
            right.PutDown();
        Thread.Sleep(PatienceMs);
        left.PutDown();
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void ClearTable(Fork fork)
    {
        fork.Take(Timeout.Infinite);
        fork.PutDown();
    }
}
