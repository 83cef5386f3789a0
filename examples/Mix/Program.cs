// An order service in miniature: JSON, regular expressions, LINQ, exceptions and async calls. It prints
// its throughput after a warm-up, and what is known about its stacks.

using System.Diagnostics;
using System.Runtime;
using System.Text.Json;

namespace Mix;

static class Program
{
    const int OrderCount = 500;

    readonly record struct Reading(long Timestamp, long Operations, double CpuMs, long AllocatedBytes, double JitMs)
    {
        public static Reading Of(Service service) => new(
            Stopwatch.GetTimestamp(),
            service.Handled,
            Process.GetCurrentProcess().TotalProcessorTime.TotalMilliseconds,
            GC.GetTotalAllocatedBytes(),
            JitInfo.GetCompilationTime().TotalMilliseconds);
    }

    static int Main(string[] args)
    {
        if (Options.Parse(args) is not { } options)
        {
            Console.Error.WriteLine(Options.Usage);
            return 2;
        }

        Order[] orders = SampleOrders.Create(OrderCount);
        // The libraries call each other as they initialise, which on a worker would contradict KnownStacks.
        Pricing.Quote(Screening.Screen(Codec.RoundTrip(orders[0])));

        ThreadPool.SetMinThreads(options.Threads, 1);
        var service = new Service(orders);
        using var stop = new CancellationTokenSource();
        Task[] clients = Enumerable.Range(0, options.Threads)
            .Select(client => service.ServeAsync(client * OrderCount / options.Threads, stop.Token))
            .ToArray();

        // The first reading loads and compiles code, which must not fall into the measured time.
        Reading.Of(service);
        Thread.Sleep(TimeSpan.FromSeconds(options.WarmupSeconds));
        Reading start = Reading.Of(service);
        Thread.Sleep(TimeSpan.FromSeconds(options.Seconds));
        Reading end = Reading.Of(service);
        stop.Cancel();
        Task.WaitAll(clients);

        PrintTruth(start, end);
        return 0;
    }

    static void PrintTruth(Reading start, Reading end)
    {
        double seconds = Stopwatch.GetElapsedTime(start.Timestamp, end.Timestamp).TotalSeconds;
        long operations = end.Operations - start.Operations;
        Console.WriteLine(JsonSerializer.Serialize(new
        {
            pid = Environment.ProcessId,
            seconds,
            operations,
            operations_per_second = operations / seconds,
            cpu_ms = end.CpuMs - start.CpuMs,
            allocated_bytes = end.AllocatedBytes - start.AllocatedBytes,
            jit_ms = end.JitMs - start.JitMs,
            total_cpu_ms = end.CpuMs,
            worker_root = KnownStacks.WorkerRoot,
            callers = KnownStacks.Callers,
            ancestors = KnownStacks.Ancestors,
        }));
    }
}
