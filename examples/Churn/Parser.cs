using System.Runtime.CompilerServices;

namespace Churn;

record struct Token(long Value);

record struct Span(long Value);

[InlineArray(34)]
struct Children
{
    long first;
}

sealed class Node
{
    public Children Children = default;
}

/// <summary>Short-lived objects, in a cycle of 1,024 bytes that divides the runtime's allocation buffer.</summary>
static class Parser
{
    public const int TokenCount = 49, SpanCount = 37;
    const int ObjectsPerRound = 3 * 3500;

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static void Parse(Random? order)
    {
        for (int i = 0; i < ObjectsPerRound; i++)
        {
            Ledger.Latest = (order?.Next(3) ?? i % 3) switch
            {
                0 => Scan(),
                1 => Locate(),
                _ => Build(),
            };
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static Token[] Scan() => Ledger.Tokens.Count(new Token[TokenCount]);

    [MethodImpl(MethodImplOptions.NoInlining)]
    static Span[] Locate() => Ledger.Spans.Count(new Span[SpanCount]);

    [MethodImpl(MethodImplOptions.NoInlining)]
    static Node Build() => Ledger.Nodes.Count(new Node());
}
