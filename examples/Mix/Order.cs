namespace Mix;

sealed record Order(int Id, DateTime Placed, Customer Customer, string Note, List<Item> Items);

sealed record Customer(string Name, string Email, long Card, int CreditCents, Dictionary<string, string> Tags);

/// <summary>A product, or a bundle of further items.</summary>
sealed record Item(string Sku, string Category, int Quantity, int Cents, List<Item>? Parts);

/// <summary>Made-up orders of varied size and depth, the same in every run.</summary>
static class SampleOrders
{
    static readonly string[] Categories = ["books", "garden", "kitchen", "music", "tools", "toys"];
    static readonly string[] Words =
        ["please", "leave", "at", "the", "door", "gift", "call", "555-014-2368", "before", "ORD-20417", "café"];

    public static Order[] Create(int count)
    {
        var random = new Random(1);
        return Enumerable.Range(0, count).Select(id => NewOrder(random, id)).ToArray();
    }

    static Order NewOrder(Random random, int id)
    {
        var customer = new Customer(
            Name: $"Customer {id}",
            Email: $"customer.{id}@example.com",
            Card: random.NextInt64(1_000_000_000_000_000, 9_999_999_999_999_999),
            CreditCents: random.Next(10) == 0 ? 0 : int.MaxValue,
            Tags: new() { ["tier"] = $"{random.Next(3)}", ["region"] = $"r{random.Next(12)}" });
        string note = string.Join(' ', random.GetItems(Words, random.Next(5, 60)));
        return new Order(id, DateTime.UnixEpoch.AddHours(id), customer, note, NewItems(random, random.Next(1, 12)));
    }

    static List<Item> NewItems(Random random, int count) =>
        Enumerable.Range(0, count).Select(_ => new Item(
            Sku: $"{(char)('A' + random.Next(26))}X-{random.Next(10_000):D4}",
            Category: Categories[random.Next(Categories.Length)],
            Quantity: random.Next(1, 5),
            Cents: random.Next(100, 20_000),
            Parts: random.Next(4) == 0 ? NewItems(random, random.Next(1, 4)) : null)).ToList();
}
