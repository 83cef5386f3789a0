// Keeps the garbage collector busy in known ways, and prints what it did as one line of JSON.
//
// usage: Churn [ROUNDS] [shuffled]
//
// A round allocates about 4.5 MB. Most of it dies at once, in a fixed cycle of three types, or in
// random order if "shuffled" is given. Reports.Render allocates the large objects that trigger
// generation 2 collections, Cache.Remember leaks, and what Sessions.Open makes dies of old age.

using System.Runtime;

namespace Churn;

static class Program
{
    static void Main(string[] args)
    {
        int rounds = args.Length > 0 ? int.Parse(args[0]) : 1000;
        Random? order = args.Contains("shuffled") ? new Random(1) : null;
        Ledger.Measure();

        for (int round = 0; round < rounds; round++)
        {
            Parser.Parse(order);
            Reports.Render();
            Cache.Remember();
            Sessions.Open();
            Files.Forget();
        }

        // The first collection makes every session old. Both wait for a background one to end.
        GC.Collect();
        GC.WaitForPendingFinalizers();
        Sessions.CloseAll();
        GC.Collect();
        PrintTruth();
    }

    static void PrintTruth()
    {
        // The runtime counts a collection for its own generation and for every younger one.
        string counts = string.Join(", ", Enumerable.Range(0, 3).Select(GC.CollectionCount));
        Console.WriteLine(FormattableString.Invariant($$"""
            {"pid": {{Environment.ProcessId}}, "server": {{(GCSettings.IsServerGC ? "true" : "false")}},
             "collection_counts": [{{counts}}], "total_pause_ms": {{GC.GetTotalPauseDuration().TotalMilliseconds}},
             "allocated_bytes": {{GC.GetTotalAllocatedBytes(precise: true)}},
             "heap_bytes": {{GC.GetGCMemoryInfo().HeapSizeBytes}},
             "finalized": {{Handle.FinalizedCount}}, "types": {{Ledger.ToJson()}}}
            """).ReplaceLineEndings(""));
    }
}
