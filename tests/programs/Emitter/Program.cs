// Writes known events, counters and metrics. It ends only when every value has been reported.

using System.Diagnostics.Metrics;
using System.Diagnostics.Tracing;
using System.Runtime.CompilerServices;
using Emitter;

using var plain = new PlainSource();
using var rich = new RichSource();
var time = new DateTime(2024, 2, 29, 12, 34, 56, DateTimeKind.Utc).AddTicks(1234567);

plain.Integers(sbyte.MinValue, byte.MaxValue, short.MinValue, ushort.MaxValue, int.MinValue, uint.MaxValue,
    long.MinValue, ulong.MaxValue);
plain.Reals(0.1f, 1e-9 / 3);
plain.Reals(float.NegativeInfinity, double.NaN);
plain.Others(true, 'é', new Guid("00112233-4455-6677-8899-aabbccddeeff"), time, Colour.Blue, "=1+1,\"名\"\n\u001b[2J😀");
plain.Blob([1, 2, 255]);
plain.Rare();
rich.WriteAll(time);
PlaceOrders(plain);
if (args is ["measure"])
    Measure(plain);

[MethodImpl(MethodImplOptions.NoInlining)]
static void PlaceOrders(PlainSource source)
{
    for (int number = 0; number < 100; number++)
    {
        source.OrderStart(number);
        source.OrderStop(number);
    }
}

static void Measure(EventSource source)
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
