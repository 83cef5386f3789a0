using Microsoft.Diagnostics.Tracing;
using Microsoft.Diagnostics.Tracing.EventPipe;
using Microsoft.Diagnostics.Tracing.Parsers.Clr;

namespace Peer;

/// <summary>Counts every event in the file, by provider and id.</summary>
static class EventsCommand
{
    sealed record Row(string Provider, int Id, string Name)
    {
        public long Count { get; set; }
    }

    public static object Run(string file)
    {
        var rows = new Dictionary<(Guid, TraceEventID), Row>();
        using var source = new EventPipeEventSource(file);
        // An event has a name, and so does its provider, only if some parser has a subscriber for it.
        source.Clr.All += _ => { };
        new ClrRundownTraceEventParser(source).All += _ => { };
        new SampleProfilerTraceEventParser(source).All += _ => { };
        source.Dynamic.All += _ => { };
        source.AllEvents += data =>
        {
            if (!rows.TryGetValue((data.ProviderGuid, data.ID), out Row? row))
                rows[(data.ProviderGuid, data.ID)] = row = new Row(data.ProviderName, (int)data.ID, data.EventName);
            row.Count++;
        };
        source.Process();

        return new
        {
            Total = rows.Values.Sum(row => row.Count),
            Lost = source.EventsLost,
            Rows = rows.Values.OrderByDescending(row => row.Count),
        };
    }
}
