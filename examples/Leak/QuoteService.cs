namespace Leak;

sealed record Product(string Name, int Cents);

sealed record Quote(Product Product, string Text);

// Prices a product for every quantity up to a limit.
sealed class QuoteService
{
    public const int Quantities = 250;
    const int RecentLimit = 100;

    readonly Dictionary<int, Product> catalogue = Enumerable.Range(0, 2000)
        .ToDictionary(id => id, id => new Product($"Product {id}", 100 + id));
    readonly Queue<Quote> recent = new();
    readonly Random customers = new(1);

    public void Serve(int quotes)
    {
        for (int i = 0; i < quotes; i++)
        {
            recent.Enqueue(Price(catalogue[customers.Next(catalogue.Count)]));
            if (recent.Count > RecentLimit)
                recent.Dequeue();
        }
    }

    static Quote Price(Product product)
    {
        var prices = new int[Quantities];
        for (int quantity = 1; quantity <= Quantities; quantity++)
            prices[quantity - 1] = product.Cents * quantity * (1000 - quantity) / 1000;
        Audit.Remember(prices);
        return new Quote(product, $"{product.Name}: {string.Join(", ", prices.Take(5))}");
    }
}

static class Audit
{
    const int ArrayHeaderBytes = 24;

    // The leak: nothing ever takes from it.
    static readonly List<int[]> History = new();

    public static void Remember(int[] prices) => History.Add(prices);

    public static Holding Held => new(
        nameof(History), typeof(int[]), History.Count, ArrayHeaderBytes + sizeof(int) * QuoteService.Quantities);
}
