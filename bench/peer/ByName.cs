using Microsoft.Diagnostics.Tracing.Stacks;

namespace Peer;

/// <summary>Sums a stack source by frame name. A name counts once per sample, however often it recurs.</summary>
static class ByName
{
    sealed record Row(string Name)
    {
        public double Exclusive { get; set; }
        public double Inclusive { get; set; }
    }

    /// <remarks>PerfView's own CallTree sums in 32-bit floats, which is too coarse for an oracle.</remarks>
    public static object Summarize(StackSource source, Func<StackSourceSample, double> weigh)
    {
        var weights = new Dictionary<StackSourceCallStackIndex, double>();
        source.ForEach(sample => weights[sample.StackIndex] = weights.GetValueOrDefault(sample.StackIndex) + weigh(sample));

        var rows = new Dictionary<string, Row>();
        foreach (var (stack, weight) in weights)
        {
            bool isLeaf = true;
            foreach (string name in NamesFromLeaf(source, stack).Distinct())
            {
                if (!rows.TryGetValue(name, out Row? row))
                    rows[name] = row = new Row(name);
                row.Inclusive += weight;
                row.Exclusive += isLeaf ? weight : 0;
                isLeaf = false;
            }
        }

        return new
        {
            Total = weights.Values.Sum(),
            Broken = rows.GetValueOrDefault("BROKEN")?.Inclusive ?? 0,
            Rows = rows.Values.OrderByDescending(row => row.Exclusive).ThenByDescending(row => row.Inclusive),
        };
    }

    static IEnumerable<string> NamesFromLeaf(StackSource source, StackSourceCallStackIndex stack)
    {
        for (; stack != StackSourceCallStackIndex.Invalid; stack = source.GetCallerIndex(stack))
            yield return source.GetFrameName(source.GetFrameIndex(stack), verboseName: false);
    }
}
