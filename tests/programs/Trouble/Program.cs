// A web service that causes trouble on command: it reads "WORD NUMBER" lines from stdin. It prints
// its address once, and for each command the time at which it began, in seconds since 1970.

using System.Diagnostics.Metrics;
using System.Runtime.InteropServices;
using Trouble;

WebApplicationBuilder builder = WebApplication.CreateEmptyBuilder(new());
builder.WebHost.UseKestrelCore().UseUrls("http://127.0.0.1:0");
WebApplication app = builder.Build();
// The path is the milliseconds to take; -1 is for ever.
app.Run(context => Task.Delay(int.Parse(context.Request.Path.Value![1..]), context.RequestAborted));
await app.StartAsync();

int level = 0, spinners = 0;
using var meter = new Meter("Trouble.Meter");
meter.CreateObservableGauge("level", () => level);
Source.Log.Watch(() => level);
Console.WriteLine(app.Urls.Single());

while (Console.ReadLine()?.Split(' ') is [var word, var text])
{
    int number = int.Parse(text);
    DateTime began = DateTime.UtcNow;
    switch (word)
    {
        case "spin":
            Volatile.Write(ref spinners, number);
            for (int i = 0; i < number; i++)
                new Thread(() => { while (Volatile.Read(ref spinners) > 0) { } }) { IsBackground = true }.Start();
            break;
        case "grow":
            unsafe { NativeMemory.Fill(NativeMemory.Alloc((nuint)number * 1_000_000), (nuint)number * 1_000_000, 1); }
            break;
        case "level":
            level = number;
            break;
        case "throw":
            try { throw new TimeoutException($"Order {number} is late"); } catch (TimeoutException) { }
            break;
        case "collect":
            GC.Collect(number);
            break;
        case "stall":
            Pauses.Stall(number);
            break;
        case "stall-background":
            began = Pauses.StallBackground(number);
            break;
        case "order":
            Source.Log.Order($"customer-{number}", number);
            break;
        case "query":
            _ = Source.Log.Query(number);
            break;
        case "job":
            _ = Source.Log.Job(number);
            break;
        default:
            throw new ArgumentException(word);
    }
    Console.WriteLine((began - DateTime.UnixEpoch).TotalSeconds);
}
