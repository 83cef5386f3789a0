using Microsoft.Diagnostics.Tracing;
using Microsoft.Diagnostics.Tracing.Analysis;
using Microsoft.Diagnostics.Tracing.Analysis.GC;
using Microsoft.Diagnostics.Tracing.Parsers.Clr;

namespace Peer;

/// <summary>The figures of GCStats for each complete collection, under perfglass's names, from one streaming pass.</summary>
static class GcCommand
{
    const double BytesPerMB = 1e6;

    public static object Run(string file)
    {
        using var source = new EventPipeEventSource(file);
        source.NeedLoadedDotNetRuntimes();
        source.Process();

        var collections = (
            from process in source.Processes()
            from gc in process.LoadedDotNetRuntime()?.GC.GCs ?? []
            where gc.IsComplete
            select (Pid: process.ProcessID, Gc: gc)).ToList();
        return new
        {
            collections.Count,
            TotalPauseMs = collections.Sum(each => each.Gc.PauseDurationMSec),
            Rows = collections.Select(each => Row(each.Pid, each.Gc)),
        };
    }

    static object Row(int pid, TraceGC gc) => new
    {
        Pid = pid,
        gc.Number,
        gc.Generation,
        Kind = gc.Type switch
        {
            GCType.BackgroundGC => "background",
            GCType.ForegroundGC => "foreground",
            _ => "blocking",
        },
        Reason = gc.Reason.ToString(),
        StartMs = gc.PauseStartRelativeMSec,
        PauseMs = gc.PauseDurationMSec,
        SuspendMs = gc.SuspendDurationMSec,
        FinalPauseMs = gc.BGCFinalPauseMSec,
        DurationMs = gc.DurationMSec,
        IntervalMs = gc.DurationSinceLastRestartMSec,
        PausePercent = Finite(gc.PauseTimePercentageSinceLastGC),
        Gen0AllocatedBytes = Bytes(gc.UserAllocated[(int)Gens.Gen0]),
        LohAllocatedBytes = Bytes(gc.UserAllocated[(int)Gens.GenLargeObj]),
        PohAllocatedBytes = Bytes(gc.UserAllocated[(int)Gens.GenPinObj]),
        HeapBeforeBytes = Bytes(gc.HeapSizeBeforeMB),
        PeakBytes = Bytes(gc.HeapSizePeakMB),
        HeapAfterBytes = Bytes(gc.HeapSizeAfterMB),
        PromotedBytes = Bytes(gc.PromotedMB),
        FinalizableBytes = gc.HeapStats?.FinalizationPromotedSize,
        FinalizableObjects = gc.HeapStats?.FinalizationPromotedCount,
        PinnedObjects = gc.HeapStats?.PinnedObjectCount,
        Handles = gc.HeapStats?.GCHandleCount,
        Heaps = gc.GlobalHeapHistory?.NumHeaps,
        HeapHistories = gc.PerHeapHistories.Count,
        Method = gc.GlobalHeapHistory?.GlobalMechanisms.HasFlag(GCGlobalMechanisms.Compaction) switch
        {
            true => "compact",
            false => "sweep",
            null => null,
        },
        RequestedGeneration = Condemned(gc, CondemnedReasonGroup.Initial_Generation),
        BudgetGeneration = Condemned(gc, CondemnedReasonGroup.Alloc_Exceeded),
        Generations = new[] { Gens.Gen0, Gens.Gen1, Gens.Gen2, Gens.GenLargeObj, Gens.GenPinObj }.Select(generation => new
        {
            Bytes = Bytes(gc.GenSizeAfterMB(generation)),
            PromotedBytes = gc.HeapStats is null ? null : Bytes(gc.GenPromotedMB(generation)),
            SurvivalPercent = Finite(gc.SurvivalPercent(generation)),
            FragmentationPercent = Finite(gc.GenFragmentationPercent(generation)),
        }),
    };

    static int? Condemned(TraceGC gc, CondemnedReasonGroup group) =>
        gc.PerHeapCondemnedReasons?.Max(heap => heap.CondemnedReasonGroups[(int)group]);

    static double? Finite(double value) => double.IsFinite(value) ? value : null;

    static double? Bytes(double megabytes) => Finite(Math.Round(megabytes * BytesPerMB));
}
