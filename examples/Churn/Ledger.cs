namespace Churn;

/// <summary>Counts the objects of one type, all of one size.</summary>
sealed class Account<T>(Func<T> make) where T : class
{
    long objectBytes, count;

    /// <summary>Asks the runtime what an object costs. The first one also pays for loading its type.</summary>
    public void Measure()
    {
        Ledger.Latest = Count(make());
        long before = GC.GetAllocatedBytesForCurrentThread();
        Ledger.Latest = Count(make());
        objectBytes = GC.GetAllocatedBytesForCurrentThread() - before;
    }

    public T Count(T made)
    {
        count++;
        return made;
    }

    public override string ToString() => $$"""
        "{{typeof(T).FullName}}": {"count": {{count}}, "bytes": {{count * objectBytes}}}
        """;
}

static class Ledger
{
    /// <summary>An object stored here has escaped, so the compiler cannot keep it off the heap.</summary>
    public static object? Latest;

    public static readonly Account<Token[]> Tokens = new(() => new Token[Parser.TokenCount]);
    public static readonly Account<Span[]> Spans = new(() => new Span[Parser.SpanCount]);
    public static readonly Account<Node> Nodes = new(() => new Node());
    public static readonly Account<Pixel[]> Pages = new(() => new Pixel[Reports.PixelCount]);
    public static readonly Account<Entry[]> Entries = new(() => new Entry[Cache.EntryCount]);
    public static readonly Account<Visit[]> Visits = new(() => new Visit[Sessions.VisitCount]);

    public static void Measure()
    {
        Tokens.Measure();
        Spans.Measure();
        Nodes.Measure();
        Pages.Measure();
        Entries.Measure();
        Visits.Measure();
    }

    public static string ToJson() => $"{{{Tokens}, {Spans}, {Nodes}, {Pages}, {Entries}, {Visits}}}";
}
