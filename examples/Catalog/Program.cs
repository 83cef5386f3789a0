// An ASP.NET Core service on loopback that searches a list of products and answers in JSON. It
// prints its address, and runs until it is killed. Try /search?text=lamp.
//
// Usage: dotnet Catalog.dll [IDLE_THREADS]

using System.Text.Json;

int idleThreads = args.Length > 0 ? int.Parse(args[0]) : 0;
for (int i = 0; i < idleThreads; i++)
    new Thread(() => Thread.Sleep(Timeout.Infinite), 256 * 1024) { IsBackground = true }.Start();

string[] kinds = ["lamp", "chair", "table", "shelf", "rug"];
string[] colours = ["red", "green", "blue", "black", "white", "grey", "oak"];
Product[] products = [.. Enumerable.Range(0, 1000).Select(id =>
    new Product(id, $"{colours[id % colours.Length]} {kinds[id % kinds.Length]} {id}", id * 7919 % 50_000 / 100m))];

WebApplicationBuilder builder = WebApplication.CreateEmptyBuilder(new());
builder.WebHost.UseKestrelCore().UseUrls("http://127.0.0.1:0");
builder.Services.AddRoutingCore();
WebApplication app = builder.Build();
app.MapGet("/search", async context =>
{
    Product[] found = Search(context.Request.Query["text"].ToString());
    await Task.Yield();
    context.Response.ContentType = "application/json";
    await JsonSerializer.SerializeAsync(context.Response.Body, found);
});
await app.StartAsync();
Console.WriteLine(app.Urls.Single());
await app.WaitForShutdownAsync();

Product[] Search(string text) => [.. products
    .Where(product => product.Name.Contains(text, StringComparison.OrdinalIgnoreCase))
    .OrderBy(product => product.Price)
    .Take(50)];

sealed record Product(int Id, string Name, decimal Price);
