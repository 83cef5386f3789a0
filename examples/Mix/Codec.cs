using System.Runtime.CompilerServices;
using System.Text.Json;

namespace Mix;

static class Codec
{
    static readonly JsonSerializerOptions Options = new(JsonSerializerDefaults.Web);

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static Order RoundTrip(Order order) => Decode(Encode(order));

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static byte[] Encode(Order order) => JsonSerializer.SerializeToUtf8Bytes(order, Options);

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static Order Decode(byte[] json) => JsonSerializer.Deserialize<Order>(json, Options)!;
}
