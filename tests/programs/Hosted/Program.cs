// Does a known amount of several things that a recording must show, and prints what it did.

using System.Reflection.Emit;
using System.Runtime.InteropServices;
using System.Text.Json;
using Xunit;

namespace Hosted;

public class Work
{
    const int Requests = 20, DynamicMethods = 6, ThreadCpuClock = 3;

    [DllImport("libc", EntryPoint = "clock_gettime")]
    static extern int ReadClock(int clock, [Out] long[] time);

    static double CpuMs()
    {
        long[] time = new long[2];
        Assert.Equal(0, ReadClock(ThreadCpuClock, time));
        return time[0] * 1e3 + time[1] / 1e6;
    }

    static void Burn(int ms)
    {
        for (double end = CpuMs() + ms; CpuMs() < end;)
        {
            Thread.SpinWait(1000);
        }
    }

    [Fact]
    public void Spin() => Burn(500);

    static void RunDynamicMethod(int number)
    {
        var method = new DynamicMethod($"Generated{number}", typeof(int), [typeof(Action<int>)], typeof(Work));
        ILGenerator code = method.GetILGenerator();
        code.Emit(OpCodes.Ldarg_0);
        code.Emit(OpCodes.Ldc_I4, 100);
        code.Emit(OpCodes.Callvirt, typeof(Action<int>).GetMethod("Invoke")!);
        code.Emit(OpCodes.Ldc_I4_0);
        code.Emit(OpCodes.Ret);
        method.CreateDelegate<Func<Action<int>, int>>()(Burn);
    }

    // The collections free each method's code, so that the next can take its address.
    static void RunDynamicMethods()
    {
        for (int number = 0; number < DynamicMethods; number++)
        {
            RunDynamicMethod(number);
            for (int round = 0; round < 3; round++)
            {
                GC.Collect();
                GC.WaitForPendingFinalizers();
            }
        }
    }

    static void Contend()
    {
        object gate = new();
        var waiter = new Thread(() =>
        {
            lock (gate)
            {
            }
        });
        lock (gate)
        {
            waiter.Start();
            Thread.Sleep(300);
        }
        waiter.Join();
    }

    static async Task ServeAsync()
    {
        WebApplicationBuilder builder = WebApplication.CreateBuilder();
        builder.Logging.ClearProviders();
        builder.WebHost.UseUrls("http://127.0.0.1:0");
        await using WebApplication service = builder.Build();
        service.MapGet("/", () => "hello");
        await service.StartAsync();
        using var client = new HttpClient(new HttpClientHandler { UseProxy = false });
        for (int request = 0; request < Requests; request++)
        {
            await client.GetStringAsync(service.Urls.First());
        }
        await service.StopAsync();
    }

    static async Task Main()
    {
        new Work().Spin();
        RunDynamicMethods();
        Contend();
        await ServeAsync();
        Console.WriteLine(JsonSerializer.Serialize(
            new { requests = Requests, dynamic_methods = DynamicMethods }));
    }
}
