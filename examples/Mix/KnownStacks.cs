namespace Mix;

/// <summary>What is true of every stack of this program, for counting the ones a profiler gets wrong.</summary>
static class KnownStacks
{
    /// <summary>The thread pool's outermost managed method: a stack is a worker's if its thread runs this.</summary>
    public const string WorkerRoot = "System.Threading.PortableThreadPool+WorkerThread.WorkerThreadStart";

    /// <summary>
    /// The only direct caller of each method. None of them is inlined, and the runtime does not let a
    /// NoInlining method make an implicit tail call, so each caller is on the stack at every tier.
    /// </summary>
    public static IEnumerable<object> Callers =>
    [
        .. Chain(typeof(Codec), nameof(Codec.RoundTrip), nameof(Codec.Encode)),
        .. Chain(typeof(Codec), nameof(Codec.RoundTrip), nameof(Codec.Decode)),
        .. Chain(typeof(Screening), nameof(Screening.Screen), nameof(Screening.IsWellFormed)),
        .. Chain(typeof(Screening), nameof(Screening.Screen), nameof(Screening.Redact)),
        .. Chain(typeof(Pricing), nameof(Pricing.Quote), nameof(Pricing.Subtotal)),
        .. Chain(typeof(Pricing), nameof(Pricing.Quote), nameof(Pricing.Discount)),
        .. Chain(typeof(Payment), nameof(Payment.TryCharge), nameof(Payment.Charge), nameof(Payment.Authorize),
            nameof(Payment.Reserve)),
        .. Chain(typeof(Payment), nameof(Payment.Authorize), nameof(Payment.Token), nameof(Payment.Round),
            nameof(Payment.Scramble)),
    ];

    /// <summary>On a worker, a frame that matches the regular expression has the method somewhere above it.</summary>
    public static IEnumerable<object> Ancestors =>
    [
        Under(@"!System\.Text\.Json\.", typeof(Codec), nameof(Codec.RoundTrip)),
        Under(@"!System\.Text\.RegularExpressions\.", typeof(Screening), nameof(Screening.Screen)),
        Under(@"!System\.Linq\.", typeof(Pricing), nameof(Pricing.Quote)),
        // Dispatch is managed code from .NET 9 on; before that it is the runtime's and the C++ unwinder's.
        Under(@"!(System\.Runtime\.EH\.|IL_Throw|DispatchManagedException|__cxa_throw|_Unwind_)",
            typeof(Payment), nameof(Payment.TryCharge)),
        // A catch block bears its method's name but is called by the runtime, so this is no direct pair.
        Under(@"!Mix\.Payment\.TryCharge\(", typeof(Payment), nameof(Payment.Settle)),
    ];

    static IEnumerable<object> Chain(Type type, params string[] outermostFirst) =>
        outermostFirst.Zip(outermostFirst.Skip(1),
            (caller, method) => new { method = $"{type}.{method}", caller = $"{type}.{caller}" });

    static object Under(string pattern, Type type, string method) => new { pattern, ancestor = $"{type}.{method}" };
}
