namespace Leak;

sealed class Single(Single? next)
{
    public readonly Single? Next = next;
}

sealed class Pair(Pair? next, Pair? other)
{
    public readonly Pair? Next = next, Other = other;
}

// Large heaps of a known shape.
static class Shapes
{
    const int ChainLength = 100;

    static object?[]? Chains;
    static Single? Head;

    // Chains of objects, whose heads are in an array.
    public static Holding MakeSingles(int count)
    {
        Chains = new object[(count + ChainLength - 1) / ChainLength];
        for (int i = 0; i < count; i++)
            Chains[i / ChainLength] = new Single((Single?)Chains[i / ChainLength]);
        return new(nameof(Chains), typeof(Single), count, 24);
    }

    // The same, and each also refers to the head of any earlier chain.
    public static Holding MakePairs(int count)
    {
        var random = new Random(1);
        Chains = new object[(count + ChainLength - 1) / ChainLength];
        for (int i = 0; i < count; i++)
        {
            int chain = i / ChainLength;
            Chains[chain] = new Pair((Pair?)Chains[chain], (Pair?)Chains[random.Next(chain)]);
        }
        return new(nameof(Chains), typeof(Pair), count, 32);
    }

    public static Holding MakeList(int count)
    {
        for (int i = 0; i < count; i++)
            Head = new Single(Head);
        return new(nameof(Head), typeof(Single), count, 24);
    }
}
