namespace Mix;

/// <param name="Threads">How many orders are in hand at once, each with a pool thread to run on.</param>
sealed record Options(double Seconds, double WarmupSeconds, int Threads)
{
    public const string Usage = "usage: dotnet Mix.dll [SECONDS] [--warmup SECONDS] [--threads N]";

    /// <returns>Null if the arguments are wrong.</returns>
    public static Options? Parse(ReadOnlySpan<string> args) => args switch
    {
        [] => new Options(Seconds: 3, WarmupSeconds: 1, Threads: Environment.ProcessorCount),
        ["--warmup", var text, .. var rest] when double.TryParse(text, out double warmup) && warmup >= 0 =>
            Parse(rest) is { } others ? others with { WarmupSeconds = warmup } : null,
        ["--threads", var text, .. var rest] when int.TryParse(text, out int threads) && threads > 0 =>
            Parse(rest) is { } others ? others with { Threads = threads } : null,
        [var text, .. var rest] when double.TryParse(text, out double seconds) && seconds > 0 =>
            Parse(rest) is { } others ? others with { Seconds = seconds } : null,
        _ => null,
    };
}
