using System.Diagnostics.Metrics;
using System.Diagnostics.Tracing;
using System.Runtime.CompilerServices;

namespace Emitter;

static class Scenes
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static void WaitQuietly(object gate) { lock (gate) { } }

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static void WaitBusily(object gate) { lock (gate) { } }

    // The lock is let go only once the waiter is asleep, so that each round is one contention.
    public static void Contend(string name, int rounds, Action<object> wait)
    {
        object gate = new();
        int started = 0, finished = 0;
        var waiter = new Thread(() =>
        {
            for (int round = 1; round <= rounds; round++)
            {
                while (Volatile.Read(ref started) < round)
                    Thread.Yield();
                wait(gate);
                Volatile.Write(ref finished, round);
            }
        }) { Name = name };
        waiter.Start();
        for (int round = 1; round <= rounds; round++)
        {
            lock (gate)
            {
                Volatile.Write(ref started, round);
                while (!waiter.ThreadState.HasFlag(ThreadState.WaitSleepJoin))
                    Thread.Sleep(1);
            }
            while (Volatile.Read(ref finished) < round)
                Thread.Yield();
        }
        waiter.Join();
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static void PlaceOrders(PlainSource source)
    {
        for (int number = 0; number < 100; number++)
        {
            source.OrderStart(number);
            source.OrderStop(number);
        }
    }

    public static void Measure(EventSource source)
    {
        var counterPolls = new SemaphoreSlim(0);
        var meterPolls = new SemaphoreSlim(0);
        using var latency = new EventCounter("latency", source) { DisplayUnits = "ms" };
        using var sales = new IncrementingEventCounter("sales", source);
        using var level = new PollingCounter("level", source, () => Signal(counterPolls, 42));
        using var meter = new Meter("Test.Shop");
        var orders = meter.CreateCounter<long>("orders", "{order}");
        var queue = meter.CreateUpDownCounter<int>("queue");
        var weight = meter.CreateHistogram<double>("weight", "kg");
        meter.CreateObservableGauge("temperature", () => Signal(meterPolls, -1.5), "Cel");

        for (int i = 1; i <= 100; i++)
        {
            latency.WriteMetric(i);
            sales.Increment(2);
            orders.Add(1, new KeyValuePair<string, object?>("region", i <= 30 ? "east" : "west"));
            weight.Record(i + 0.1);
        }
        queue.Add(10);
        queue.Add(-3);

        // The first poll after the last value may have begun before it. The second has not, and "level"
        // is the last counter that it writes. A meter's instruments have no order, so they get a third.
        foreach (SemaphoreSlim polls in new[] { counterPolls, meterPolls })
            while (polls.Wait(0)) { }
        foreach (var (polls, count) in new[] { (counterPolls, 2), (meterPolls, 3) })
            for (int i = 0; i < count; i++)
                if (!polls.Wait(TimeSpan.FromSeconds(60)))
                    throw new TimeoutException("nothing is listening");
    }

    static double Signal(SemaphoreSlim polls, double value)
    {
        polls.Release();
        return value;
    }
}
