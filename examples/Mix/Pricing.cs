using System.Runtime.CompilerServices;

namespace Mix;

/// <summary>Prices an order with LINQ. Bundles nest, so the stacks vary in depth.</summary>
static class Pricing
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static int Quote(Order order) => Subtotal(order) - Discount(order);

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static int Subtotal(Order order) => Products(order.Items).Sum(item => item.Quantity * item.Cents);

    /// <summary>A tenth off the dearest product in each of the three largest categories.</summary>
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static int Discount(Order order) => Products(order.Items)
        .Where(item => item.Cents >= 500)
        .GroupBy(item => item.Category)
        .OrderByDescending(category => category.Sum(item => item.Quantity))
        .ThenBy(category => category.Key, StringComparer.Ordinal)
        .Take(3)
        .Sum(category => category.Max(item => item.Cents)) / 10;

    static IEnumerable<Item> Products(IEnumerable<Item> items) =>
        items.SelectMany(item => item.Parts is null ? [item] : Products(item.Parts));
}
