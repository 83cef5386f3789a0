using Microsoft.Diagnostics.Symbols;
using Microsoft.Diagnostics.Tracing;
using Microsoft.Diagnostics.Tracing.Stacks;

namespace Peer;

/// <summary>Wall-clock milliseconds by frame, from the runtime sampler's events.</summary>
static class ThreadTimeCommand
{
    public static object Run(string file) => Compute(file, groupByActivity: false);

    public static object Compute(string file, bool groupByActivity) => ConvertedTrace.Read(file, log =>
    {
        // An empty path names no symbol server; null would take one from _NT_SYMBOL_PATH.
        using var symbols = new SymbolReader(TextWriter.Null, nt_symbol_path: "");
        var stacks = new MutableTraceEventStackSource(log);
        var computer = new SampleProfilerThreadTimeComputer(log, symbols)
        {
            // Otherwise every event with a stack counts as a sample, and ends in a frame of its own.
            IncludeEventSourceEvents = false,
            GroupByStartStopActivity = groupByActivity,
        };
        computer.GenerateThreadTimeStacks(stacks);
        return ByName.Summarize(stacks, sample => sample.Metric);
    });
}

/// <summary>The same: TraceEvent always puts tasks under the code that started them.</summary>
static class TaskTimeCommand
{
    public static object Run(string file) => ThreadTimeCommand.Compute(file, groupByActivity: false);
}

/// <summary>The same, grouped by start-stop activity.</summary>
static class RequestTimeCommand
{
    public static object Run(string file) => ThreadTimeCommand.Compute(file, groupByActivity: true);
}
