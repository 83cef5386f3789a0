// An ASP.NET Core service on loopback. It starts a second process that sends it requests, and then
// prints what it measured of each request.
//   browse  Overlapping requests that await, sleep and compute for known times. One never ends.
//   rush    Requests that block on a task, and so starve the thread pool.
//   flood   Short requests, as fast as they are answered, for up to ten minutes.

using System.Diagnostics;
using System.Text.Json;
using Shop;

if (args is ["load", var chosen, var address])
{
    await Customers.Send(chosen, new Uri(address));
    return 0;
}
if (args is not ([] or ["browse"] or ["rush"] or ["flood"]))
{
    Console.Error.WriteLine("usage: dotnet Shop.dll [browse|rush|flood]");
    return 2;
}

WebApplicationBuilder builder = WebApplication.CreateEmptyBuilder(new());
builder.WebHost.UseKestrelCore().UseUrls("http://127.0.0.1:0");
builder.Services.AddRoutingCore();
WebApplication app = builder.Build();
var till = new Till();
app.Use(till.Measure);
Routes.Map(app);
await app.StartAsync();

string[] command = [typeof(Till).Assembly.Location, "load", args.FirstOrDefault("browse"), app.Urls.Single()];
var start = new ProcessStartInfo(Environment.ProcessPath!, command);
// A child that inherits this from dotnet-trace waits for ever at its start.
start.Environment.Remove("DOTNET_DiagnosticPorts");
using Process customers = Process.Start(start)!;
await customers.WaitForExitAsync();

Console.WriteLine(JsonSerializer.Serialize(new { Pid = Environment.ProcessId, Requests = till.Receipts },
    new JsonSerializerOptions { PropertyNamingPolicy = JsonNamingPolicy.SnakeCaseLower }));
return customers.ExitCode;
