using System.Collections.Concurrent;
using System.Diagnostics;

namespace Shop;

/// <summary>What one request took, by its own measure.</summary>
sealed record Receipt(string Path)
{
    public double Ms { get; set; }
    public double AwaitMs { get; set; }
    public double SleepMs { get; set; }
    public double CpuMs { get; set; }

    public static Receipt Of(HttpContext context) => context.Features.Get<Receipt>()!;

    public static double MsSince(long timestamp) => Stopwatch.GetElapsedTime(timestamp).TotalMilliseconds;
}

sealed class Till
{
    const int MostReceipts = 10_000;

    public ConcurrentQueue<Receipt> Receipts { get; } = new();

    public async Task Measure(HttpContext context, RequestDelegate next)
    {
        var receipt = new Receipt(context.Request.Path);
        context.Features.Set(receipt);
        long start = Stopwatch.GetTimestamp();
        try
        {
            await next(context);
        }
        finally
        {
            receipt.Ms = Receipt.MsSince(start);
            if (Receipts.Count < MostReceipts)
                Receipts.Enqueue(receipt);
        }
    }
}
