// Writes known events. With "measure" it then reports counters and metrics, and with "contend" it
// waits for locks.

using Emitter;
using static Emitter.Scenes;

// The runtime can deadlock if a poll of counters is first to use the pool while a source is being made.
System.Buffers.ArrayPool<char>.Shared.Rent(1);

using var plain = new PlainSource();
using var rich = new RichSource();
var time = new DateTime(2024, 2, 29, 12, 34, 56, DateTimeKind.Utc).AddTicks(1234567);

plain.Integers(sbyte.MinValue, byte.MaxValue, short.MinValue, ushort.MaxValue, int.MinValue, uint.MaxValue,
    long.MinValue, ulong.MaxValue);
plain.Reals(0.1f, 1e-9 / 3);
plain.Reals(float.NegativeInfinity, double.NaN);
plain.Others(true, 'é', new Guid("00112233-4455-6677-8899-aabbccddeeff"), time, Colour.Blue, "=1+1,\"名\"\n\u001b[2J😀");
plain.Blob([1, 2, 255]);
plain.Rare();
rich.WriteAll(time);
PlaceOrders(plain);
if (args is ["measure"])
    Measure(plain);
if (args is ["contend"])
{
    Contend("Quiet", 3, WaitQuietly);
    Thread.Sleep(1000);
    Contend("Busy", 40, WaitBusily);
}
