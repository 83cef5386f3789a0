using System.Runtime.CompilerServices;

namespace Churn;

record struct Pixel(long Value);

record struct Entry(long Value);

record struct Visit(long Value);

/// <summary>Takes a new large object for each page, where one buffer would do.</summary>
static class Reports
{
    public const int PixelCount = 100_000;

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static void Render() => Ledger.Latest = Ledger.Pages.Count(new Pixel[PixelCount]);
}

/// <summary>Never lets go of anything.</summary>
static class Cache
{
    public const int EntryCount = 1000;
    static readonly List<Entry[]> kept = [];

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static void Remember()
    {
        for (int i = 0; i < 8; i++)
            kept.Add(Ledger.Entries.Count(new Entry[EntryCount]));
    }
}

/// <summary>Holds objects long enough for them to reach generation 2, and then drops them.</summary>
static class Sessions
{
    public const int VisitCount = 1000;
    const int OpenLimit = 4000;
    static readonly Queue<Visit[]> open = new();

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static void Open()
    {
        for (int i = 0; i < 8; i++)
            open.Enqueue(Ledger.Visits.Count(new Visit[VisitCount]));
        while (open.Count > OpenLimit)
            open.Dequeue();
    }

    public static void CloseAll() => open.Clear();
}

sealed class Handle
{
    public static int FinalizedCount;

    ~Handle() => FinalizedCount++;
}

/// <summary>Leaves its handles to the finalizer.</summary>
static class Files
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static void Forget() => _ = new Handle();
}
