using Microsoft.Diagnostics.Tracing.Etlx;
using Microsoft.Diagnostics.Tracing.Parsers.Clr;
using Microsoft.Diagnostics.Tracing.Stacks;

namespace Peer;

/// <summary>Bytes by frame, as in "GC Heap Alloc Ignore Free (Coarse Sampling)".</summary>
static class AllocCommand
{
    public static object Run(string file) =>
        AllocationStacks.Summarize(file, stacks => stacks.Born += stacks.Add);
}

/// <summary>Bytes by frame, as in "GC Heap Net Mem (Coarse Sampling)".</summary>
static class NetMemoryCommand
{
    public static object Run(string file) => AllocationStacks.Summarize(file, stacks =>
    {
        stacks.Born += stacks.Add;
        HeapReplay.Follow(stacks, (tick, timeMs, _) => stacks.Add(tick with { TimeMs = timeMs, Bytes = -tick.Bytes }));
    });
}

/// <summary>Bytes by frame, as in "Gen 2 Object Deaths (Coarse Sampling)".</summary>
static class Gen2DeathsCommand
{
    public static object Run(string file) => AllocationStacks.Summarize(file, stacks =>
        HeapReplay.Follow(stacks, (tick, _, collected) =>
        {
            if (collected == 2)
                stacks.Add(tick);
        }));
}

sealed record Tick(int Pid, double TimeMs, StackSourceCallStackIndex Stack, long Bytes, ulong Address, bool IsSmall);

/// <summary>Gives each allocation tick its stack, which ends in its type. Like PerfView, it ignores AllocationSampled.</summary>
sealed class AllocationStacks
{
    readonly MutableTraceEventStackSource source;
    readonly StackSourceSample sample;
    bool hasFaultyTicks;

    public TraceLogEventSource Events { get; }
    public event Action<Tick>? Born;

    AllocationStacks(TraceLog log)
    {
        source = new MutableTraceEventStackSource(log);
        sample = new StackSourceSample(source);
        Events = log.Events.GetSource();
        Events.Clr.GCAllocationTick += OnTick;
    }

    public static object Summarize(string file, Action<AllocationStacks> subscribe) => ConvertedTrace.Read(file, log =>
    {
        var stacks = new AllocationStacks(log);
        subscribe(stacks);
        stacks.Events.Process();
        stacks.source.DoneAddingSamples();
        return ByName.Summarize(stacks.source, sample => sample.Metric);
    });

    public void Add(Tick tick)
    {
        (sample.TimeRelativeMSec, sample.StackIndex, sample.Metric) = (tick.TimeMs, tick.Stack, tick.Bytes);
        source.AddSample(sample);
    }

    void OnTick(GCAllocationTickTraceData data)
    {
        StackSourceCallStackIndex stack = source.GetCallStack(data.CallStackIndex(), data);
        if (data.TypeName is { Length: > 0 } type)
            stack = Push(stack, $"Type {type}");
        if (data.AllocationKind == GCAllocationKind.Large)
            stack = Push(stack, "LargeObject");
        Born?.Invoke(new Tick(data.ProcessID, data.TimeStampRelativeMSec, stack, data.GetAllocAmount(ref hasFaultyTicks),
            data.Address, data.AllocationKind == GCAllocationKind.Small));
    }

    StackSourceCallStackIndex Push(StackSourceCallStackIndex caller, string name) =>
        source.Interner.CallStackIntern(source.Interner.FrameIntern(name), caller);
}
