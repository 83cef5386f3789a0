using System.Diagnostics;
using System.Text.Json;
using Diagnostics.Tracing.StackSources;
using Microsoft.Diagnostics.Tracing.Stacks;

namespace Peer;

/// <summary>Times the work behind each change in PerfView's stack window, without the drawing. The
/// standard input is a JSON list of changes, each an object of perfglass's options.</summary>
static class UpdatesCommand
{
    const int WarmUpRounds = 2;

    sealed record Update(double Ms, double Total, double? TopExclusive = null, double? FocusInclusive = null);

    public static object Run(string file) => ConvertedTrace.Read(file, log =>
    {
        var changes = JsonSerializer.Deserialize<Dictionary<string, string>[]>(Console.In.ReadToEnd())!;
        // As PerfView does for these traces. Otherwise each stack counts as broken, for lack of a native root.
        var events = new TraceEventStackSource(log.Events.Filter(CpuCommand.IsRuntimeSample)) { OnlyManagedCodeStacks = true };
        StackSource samples = CopyStackSource.Clone(events);
        double durationMs = log.SessionDuration.TotalMilliseconds;
        CallTree whole = Rebuild(samples, [], durationMs).Tree;

        Update Apply(Dictionary<string, string> options)
        {
            // No change pays for the garbage of the one before.
            GC.Collect();
            var clock = Stopwatch.StartNew();
            if (options.TryGetValue("focus", out string? part))
            {
                CallTreeNodeBase node = whole.ByID.First(each => each.Name.Contains(part));
                Focus(whole, node);
                return new Update(clock.Elapsed.TotalMilliseconds, whole.Root.InclusiveCount, FocusInclusive: node.InclusiveCount);
            }
            var (tree, byName) = Rebuild(samples, options, durationMs);
            return new Update(clock.Elapsed.TotalMilliseconds, tree.Root.InclusiveCount, byName[0].ExclusiveCount);
        }

        // The JIT optimises a method only after it has run for a while.
        var oneOfEachKind = changes.DistinctBy(options => options.Keys.FirstOrDefault()).ToList();
        for (int round = 0; round < WarmUpRounds; round++)
            oneOfEachKind.ForEach(options => Apply(options));
        return changes.Select(Apply).ToList();
    });

    /// <remarks>On one thread, because PerfView leaves CallTree's parallelism off.</remarks>
    static (CallTree Tree, List<CallTreeNodeBase> ByName) Rebuild(StackSource samples, Dictionary<string, string> options, double durationMs)
    {
        var filter = new FilterParams
        {
            GroupRegExs = options.GetValueOrDefault("group", ""),
            FoldRegExs = options.GetValueOrDefault("fold", ""),
            IncludeRegExs = options.GetValueOrDefault("include", ""),
            ExcludeRegExs = options.GetValueOrDefault("exclude", ""),
            StartTimeRelativeMSec = options.GetValueOrDefault("from", "0"),
            EndTimeRelativeMSec = options.GetValueOrDefault("to", $"{durationMs}"),
        };
        var tree = new CallTree(ScalingPolicyKind.TimeMetric);
        tree.TimeHistogramController = new TimeHistogramController(
            tree, double.Parse(filter.StartTimeRelativeMSec), double.Parse(filter.EndTimeRelativeMSec));
        tree.StackSource = new FilterStackSource(filter, samples, ScalingPolicyKind.TimeMetric);
        return (tree, tree.ByIDSortedExclusiveMetric());
    }

    /// <summary>PerfView keeps its tree, and fills the three views that have a focus from it.</summary>
    static void Focus(CallTree tree, CallTreeNodeBase node)
    {
        _ = new CallerCalleeNode(node.Name, tree);
        Open(AggregateCallTreeNode.CallerTree(node));
        Open(AggregateCallTreeNode.CalleeTree(node));
    }

    /// <summary>A node computes its children when they are first read. PerfView reads those of the root,
    /// and goes on for as long as there is only one.</summary>
    static void Open(CallTreeNode node)
    {
        while (node.Callees is [var only])
            node = only;
    }
}
