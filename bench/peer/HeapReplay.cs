using Microsoft.Diagnostics.Tracing;

namespace Peer;

/// <summary>Follows the objects of allocation ticks through one process's collections.</summary>
/// <remarks>
/// PerfView's simulator is not part of TraceEvent. Like it, this one looks up every word of a surviving range, and takes
/// the rest for dead. Unlike it, it looks in one table instead of three, and gives each object its tick's weight.
/// </remarks>
sealed class HeapReplay(HeapReplay.Death onDeath)
{
    public delegate void Death(Tick tick, double timeMs, int collectedGeneration);

    readonly List<Tick>[] generations = [[], [], []];
    readonly Dictionary<ulong, Tick> condemned = [];
    int collected;

    public static void Follow(AllocationStacks stacks, Death onDeath)
    {
        var replays = new Dictionary<int, HeapReplay>();
        HeapReplay Of(int pid) => replays.GetValueOrDefault(pid) ?? (replays[pid] = new HeapReplay(onDeath));

        stacks.Born += tick => Of(tick.Pid).generations[tick.IsSmall ? 0 : 2].Add(tick);
        stacks.Events.Clr.GCStart += data => Of(data.ProcessID).Begin(data.Depth);
        stacks.Events.Clr.GCStop += data => Of(data.ProcessID).End(data);
        stacks.Events.Clr.GCBulkMovedObjectRanges += data =>
        {
            for (int i = 0; i < data.Count; i++)
            {
                var range = data.Values(i);
                Of(data.ProcessID).Survive(data, range.OldRangeBase, range.NewRangeBase, range.RangeLength);
            }
        };
        stacks.Events.Clr.GCBulkSurvivingObjectRanges += data =>
        {
            for (int i = 0; i < data.Count; i++)
            {
                var range = data.Values(i);
                Of(data.ProcessID).Survive(data, range.RangeBase, range.RangeBase, range.RangeLength);
            }
        };
    }

    void Begin(int generation)
    {
        collected = generation;
        foreach (List<Tick> objects in generations[..(generation + 1)])
        {
            objects.ForEach(tick => condemned[tick.Address] = tick);
            objects.Clear();
        }
    }

    void Survive(TraceEvent data, ulong from, ulong to, ulong size)
    {
        uint wordBytes = (uint)data.PointerSize;
        for (ulong offset = 0; offset < size; offset += wordBytes)
        {
            if (condemned.Remove(from + offset, out Tick? tick))
                generations[Math.Min(collected + 1, 2)].Add(tick with { Address = to + offset });
        }
    }

    void End(TraceEvent stop)
    {
        foreach (Tick tick in condemned.Values)
            onDeath(tick, stop.TimeStampRelativeMSec, collected);
        condemned.Clear();
    }
}
