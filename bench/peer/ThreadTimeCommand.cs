using Microsoft.Diagnostics.Symbols;
using Microsoft.Diagnostics.Tracing;
using Microsoft.Diagnostics.Tracing.Stacks;

namespace Peer;

/// <summary>Wall-clock milliseconds by frame, from the runtime sampler's events. TraceEvent does this
/// only together with tasks and start-stop activities.</summary>
static class ThreadTimeCommand
{
    public static object Run(string file) => ConvertedTrace.Read(file, log =>
    {
        // An empty path names no symbol server; null would take one from _NT_SYMBOL_PATH.
        using var symbols = new SymbolReader(TextWriter.Null, nt_symbol_path: "");
        var stacks = new MutableTraceEventStackSource(log);
        // Otherwise every event with a stack counts as a sample, and ends in a frame of its own.
        var computer = new SampleProfilerThreadTimeComputer(log, symbols) { IncludeEventSourceEvents = false };
        computer.GenerateThreadTimeStacks(stacks);
        return ByName.Summarize(stacks, sample => sample.Metric);
    });
}
