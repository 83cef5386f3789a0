using Microsoft.Diagnostics.Tracing;

namespace Peer;

/// <summary>Follows the objects of allocation ticks through one process's collections.</summary>
/// <remarks>
/// PerfView's simulator is not part of TraceEvent. Like it, this one looks up every word of a surviving range, and takes
/// the rest for dead. Unlike it, it gives each object its tick's weight.
/// </remarks>
sealed class HeapReplay(HeapReplay.Death onDeath)
{
    public delegate void Death(Tick tick, double timeMs, int collectedGeneration);

    readonly Dictionary<ulong, Tick>[] generations = [[], [], []];
    readonly List<Tick> survivors = [];
    int collected;

    public static void Follow(AllocationStacks stacks, Death onDeath)
    {
        var replays = new Dictionary<int, HeapReplay>();
        HeapReplay Of(int pid) => replays.GetValueOrDefault(pid) ?? (replays[pid] = new HeapReplay(onDeath));

        stacks.Born += tick => Of(tick.Pid).generations[tick.IsSmall ? 0 : 2][tick.Address] = tick;
        stacks.Events.Clr.GCStart += data => Of(data.ProcessID).collected = data.Depth;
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

    void Survive(TraceEvent data, ulong from, ulong to, ulong size)
    {
        uint wordBytes = (uint)data.PointerSize;
        for (ulong offset = 0; offset < size; offset += wordBytes)
        {
            // An object may be in a younger generation than it was taken to have reached.
            foreach (Dictionary<ulong, Tick> objects in generations)
            {
                if (objects.Remove(from + offset, out Tick? tick))
                    survivors.Add(tick with { Address = to + offset });
            }
        }
    }

    void End(TraceEvent stop)
    {
        foreach (Dictionary<ulong, Tick> objects in generations[..(collected + 1)])
        {
            foreach (Tick tick in objects.Values)
                onDeath(tick, stop.TimeStampRelativeMSec, collected);
            objects.Clear();
        }
        survivors.ForEach(tick => generations[Math.Min(collected + 1, 2)][tick.Address] = tick);
        survivors.Clear();
    }
}
