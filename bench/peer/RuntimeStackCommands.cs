using Microsoft.Diagnostics.Tracing.Computers;
using Microsoft.Diagnostics.Tracing.Etlx;
using Microsoft.Diagnostics.Tracing.Parsers.Clr;
using Microsoft.Diagnostics.Tracing.Stacks;

namespace Peer;

/// <summary>Milliseconds of waiting for locks, by frame.</summary>
static class ContentionCommand
{
    public static object Run(string file) => ConvertedTrace.Read(file, log =>
    {
        var stacks = new MutableTraceEventStackSource(log);
        new ContentionLatencyComputer(log, stacks).GenerateStacks();
        return ByName.Summarize(stacks, sample => sample.Metric);
    });
}

/// <summary>Milliseconds of waiting on handles, by frame.</summary>
static class WaitCommand
{
    public static object Run(string file) => ConvertedTrace.Read(file, log =>
    {
        var stacks = new MutableTraceEventStackSource(log);
        new WaitHandleWaitLatencyComputer(log, stacks).GenerateStacks();
        return ByName.Summarize(stacks, sample => sample.Metric);
    });
}

/// <summary>Throws, by frame.</summary>
static class ExceptionsCommand
{
    public static object Run(string file) => ConvertedTrace.Read(file, log =>
    {
        var stacks = new MutableTraceEventStackSource(log);
        foreach (ExceptionTraceData data in log.Events.ByEventType<ExceptionTraceData>())
        {
            var frame = stacks.Interner.FrameIntern($"Throw({data.ExceptionType}) {data.ExceptionMessage}");
            stacks.AddSample(new StackSourceSample(stacks)
            {
                StackIndex = stacks.Interner.CallStackIntern(frame, stacks.GetCallStack(data.CallStackIndex(), data)),
                TimeRelativeMSec = data.TimeStampRelativeMSec,
                Metric = 1,
            });
        }
        stacks.DoneAddingSamples();
        return ByName.Summarize(stacks, sample => sample.Metric);
    });
}
