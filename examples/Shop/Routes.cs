using System.Diagnostics;
using System.Runtime.CompilerServices;

namespace Shop;

/// <summary>Each route takes about as many milliseconds as its path says.</summary>
static class Routes
{
    public static void Map(WebApplication app)
    {
        app.MapGet("/stock/{ms}", context => CheckStock(Receipt.Of(context), Ms(context)));
        app.MapGet("/price/{ms}", context => Quote(Receipt.Of(context), Ms(context)));
        app.MapGet("/invoice/{ms}", context => WriteInvoice(Receipt.Of(context), Ms(context)));
        app.MapGet("/checkout/{ms}", context => CheckOut(Ms(context)));
        app.MapGet("/refund", (RequestDelegate)(_ => throw new InvalidOperationException("No refunds.")));
        app.MapGet("/support", _ => Task.Delay(Timeout.Infinite));
    }

    static int Ms(HttpContext context) => int.Parse((string)context.Request.RouteValues["ms"]!);

    static async Task CheckStock(Receipt receipt, int ms)
    {
        await AskWarehouse(receipt, ms / 2);
        await AskWarehouse(receipt, ms - ms / 2);
    }

    static async Task AskWarehouse(Receipt receipt, int ms)
    {
        long start = Stopwatch.GetTimestamp();
        await Task.Delay(ms);
        receipt.AwaitMs += Receipt.MsSince(start);
    }

    static async Task Quote(Receipt receipt, int ms)
    {
        await AskWarehouse(receipt, 10);
        await Task.Run(() => ComputeDiscounts(receipt, ms));
    }

    [MethodImpl(MethodImplOptions.NoInlining | MethodImplOptions.AggressiveOptimization)]
    static ulong ComputeDiscounts(Receipt receipt, int ms)
    {
        ulong value = 1;
        for (long start = Libc.ThreadCpuNs(); receipt.CpuMs < ms; receipt.CpuMs = (Libc.ThreadCpuNs() - start) / 1e6)
        {
            for (int i = 0; i < 50_000; i++)
                value = value * 6364136223846793005 + 1;
        }
        return value;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static Task WriteInvoice(Receipt receipt, int ms)
    {
        long start = Stopwatch.GetTimestamp();
        Thread.Sleep(ms);
        receipt.SleepMs = Receipt.MsSince(start);
        return Task.CompletedTask;
    }

    // The pool adds threads quickly for a blocked Task.Wait, but cannot see into this wait.
    [MethodImpl(MethodImplOptions.NoInlining)]
    static Task CheckOut(int ms)
    {
        using var paid = new ManualResetEventSlim();
        Task.Delay(ms).ContinueWith(_ => paid.Set());
        paid.Wait();
        return Task.CompletedTask;
    }
}
