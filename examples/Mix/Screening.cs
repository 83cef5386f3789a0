using System.Runtime.CompilerServices;
using System.Text.RegularExpressions;

namespace Mix;

/// <summary>Checks an order's text, with both compiled and interpreted regular expressions.</summary>
static class Screening
{
    static readonly Regex Email = new(@"^[\w.+-]+@(?:[\w-]+\.)+[a-z]{2,}$", RegexOptions.IgnoreCase);
    static readonly Regex Sku = new(@"^[A-Z]{2}-\d{4}$");
    static readonly Regex Private = new(@"\b(?:\d{3}-\d{3}-\d{4}|ORD-\d+)\b", RegexOptions.Compiled);

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static Order Screen(Order order) =>
        IsWellFormed(order) ? order with { Note = Redact(order.Note) } : throw new FormatException();

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static bool IsWellFormed(Order order) =>
        Email.IsMatch(order.Customer.Email) && order.Items.TrueForAll(item => Sku.IsMatch(item.Sku));

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static string Redact(string note) => Private.Replace(note, match => new string('*', match.Length));
}
