using Microsoft.Diagnostics.Tracing;

namespace Peer;

/// <summary>Follows the objects of allocation ticks through one process's collections.</summary>
/// <remarks>
/// PerfView's simulator is not part of TraceEvent. This one has its rule, that what a collection does not report is
/// dead, but gives each object its tick's weight and finds it by binary search, where PerfView probes every word.
/// </remarks>
sealed class HeapReplay(HeapReplay.Death onDeath)
{
    public delegate void Death(Tick tick, double timeMs, int collectedGeneration);

    sealed record Followed(Tick Tick)
    {
        public ulong Address = Tick.Address;
        public bool HasSurvived;
    }

    readonly List<Followed>[] generations = [[], [], []];
    Followed[] condemned = [];
    ulong[] addresses = [];
    int collected;

    public static void Follow(AllocationStacks stacks, Death onDeath)
    {
        var replays = new Dictionary<int, HeapReplay>();
        HeapReplay Of(int pid) => replays.GetValueOrDefault(pid) ?? (replays[pid] = new HeapReplay(onDeath));

        stacks.Born += tick => Of(tick.Pid).generations[tick.IsSmall ? 0 : 2].Add(new Followed(tick));
        stacks.Events.Clr.GCStart += data => Of(data.ProcessID).Begin(data.Depth);
        stacks.Events.Clr.GCStop += data => Of(data.ProcessID).End(data);
        stacks.Events.Clr.GCBulkMovedObjectRanges += data =>
        {
            for (int i = 0; i < data.Count; i++)
            {
                var range = data.Values(i);
                Of(data.ProcessID).Survive(range.OldRangeBase, range.NewRangeBase, range.RangeLength);
            }
        };
        stacks.Events.Clr.GCBulkSurvivingObjectRanges += data =>
        {
            for (int i = 0; i < data.Count; i++)
            {
                var range = data.Values(i);
                Of(data.ProcessID).Survive(range.RangeBase, range.RangeBase, range.RangeLength);
            }
        };
    }

    void Begin(int generation)
    {
        collected = generation;
        condemned = [.. condemned, .. generations[..(generation + 1)].SelectMany(objects => objects)];
        Array.ForEach(generations[..(generation + 1)], objects => objects.Clear());
        addresses = [.. condemned.Select(followed => followed.Address)];
        Array.Sort(addresses, condemned);
    }

    void Survive(ulong from, ulong to, ulong size)
    {
        int found = Array.BinarySearch(addresses, from);
        for (int i = found < 0 ? ~found : found; i < addresses.Length && addresses[i] - from < size; i++)
            (condemned[i].Address, condemned[i].HasSurvived) = (to + (addresses[i] - from), true);
    }

    void End(TraceEvent stop)
    {
        foreach (Followed followed in condemned)
        {
            if (followed.HasSurvived)
                generations[Math.Min(collected + 1, 2)].Add(followed);
            else
                onDeath(followed.Tick, stop.TimeStampRelativeMSec, collected);
            followed.HasSurvived = false;
        }
        (condemned, addresses) = ([], []);
    }
}
