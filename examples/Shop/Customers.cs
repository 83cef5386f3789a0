using System.Diagnostics;

namespace Shop;

/// <summary>The load generator.</summary>
static class Customers
{
const int MostRequests = 200_000; // of each customer

    public static async Task Send(string scene, Uri shop)
    {
        using var client = new HttpClient(new SocketsHttpHandler { UseProxy = false }) { BaseAddress = shop };
        // Each route's first request is slow while its code is compiled.
        foreach (string path in new[] { "/stock/2", "/price/1", "/invoice/1", "/refund" })
            await client.GetAsync(path);

        if (scene == "rush")
        {
            await Task.WhenAll(Enumerable.Range(0, Environment.ProcessorCount + 3).Select(_ => client.GetAsync("/checkout/100")));
            return;
        }
        if (scene == "flood")
        {
            await Task.WhenAll(Enumerable.Range(0, 64).Select(ms => KeepAsking(client, $"/stock/{ms % 8}")));
            return;
        }
        _ = client.GetAsync("/support");
        var replies = new List<Task>();
        for (int i = 0; i < 20; i++)
        {
            replies.Add(client.GetAsync($"/stock/{100 + 20 * i}"));
            replies.Add(client.GetAsync(i % 2 == 0 ? $"/price/{20 + i}" : $"/invoice/{30 + i}"));
            await Task.Delay(80);
        }
        await Task.WhenAll(replies);
    }

    static async Task KeepAsking(HttpClient client, string path)
    {
        try
        {
            var elapsed = Stopwatch.StartNew();
            for (int i = 0; i < MostRequests && elapsed.Elapsed.TotalMinutes < 10; i++)
                await client.GetAsync(path);
        }
        catch (HttpRequestException)
        {
            // The service has gone.
        }
    }
}
