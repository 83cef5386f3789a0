using System.Diagnostics.Tracing;

namespace Trouble;

[EventSource(Name = "Trouble-Source")]
sealed class Source : EventSource
{
    public static readonly Source Log = new();
    PollingCounter? counter;

    [NonEvent] public void Watch(Func<double> level) => counter = new PollingCounter("level", this, level);

    // The two have no field in common, and are on different threads.
    [NonEvent]
    public async Task Query(int ms)
    {
        QueryStart("orders");
        await Task.Delay(ms);
        QueryStop(7);
    }

    [NonEvent]
    public async Task Job(int ms)
    {
        JobBegin(ms);
        await Task.Delay(ms);
        JobEnd(ms);
    }

    [Event(1)] public void Order(string name, int size) => WriteEvent(1, name, size);
    [Event(2)] void QueryStart(string table) => WriteEvent(2, table);
    [Event(3)] void QueryStop(int rows) => WriteEvent(3, rows);
    [Event(4)] void JobBegin(int id) => WriteEvent(4, id);
    [Event(5)] void JobEnd(int id) => WriteEvent(5, id);
}
