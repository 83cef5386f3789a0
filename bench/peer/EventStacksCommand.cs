using Microsoft.Diagnostics.Tracing.Parsers.Clr;
using Microsoft.Diagnostics.Tracing.Stacks;

namespace Peer;

/// <summary>Counts the GC/AllocationTick events by frame, as PerfView's Any Stacks view does.</summary>
static class EventStacksCommand
{
    public static object Run(string file) => ConvertedTrace.Read(file, log =>
        ByName.Summarize(new TraceEventStackSource(log.Events.Filter(data => data is GCAllocationTickTraceData)), _ => 1));
}
