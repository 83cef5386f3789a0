using System.Diagnostics.Tracing;

namespace Emitter;

enum Colour { Red, Green, Blue }

/// <summary>Events that a manifest describes.</summary>
[EventSource(Name = "Test-Plain")]
sealed class PlainSource : EventSource
{
    [Event(1)]
    public void Integers(sbyte i8, byte u8, short i16, ushort u16, int i32, uint u32, long i64, ulong u64) =>
        WriteEvent(1, i8, u8, i16, u16, i32, u32, i64, u64);

    [Event(2)]
    public void Reals(float single, double twice) => WriteEvent(2, single, twice);

    [Event(3)]
    public void Others(bool flag, char letter, Guid guid, DateTime time, Colour colour, string text) =>
        WriteEvent(3, flag, letter, guid, time, colour, text);

    [Event(4)]
    public void Blob(byte[] data) => WriteEvent(4, data);

    [Event(5)]
    public void OrderStart(int number) => WriteEvent(5, number);

    [Event(6)]
    public void OrderStop(int number) => WriteEvent(6, number);

    [Event(7, Keywords = Keywords.Rare, Level = EventLevel.Verbose)]
    public void Rare() => WriteEvent(7);

    public static class Keywords
    {
        public const EventKeywords Rare = (EventKeywords)0x10;
    }
}

[EventData]
sealed record Point(int X, string Label);

/// <summary>Events that describe themselves.</summary>
[EventSource(Name = "Test-Rich")]
sealed class RichSource() : EventSource(EventSourceSettings.EtwSelfDescribingEventFormat)
{
    [Event(1)]
    public void Arrays(int[] numbers, double[] reals, byte[] bytes) => WriteEvent(1, numbers, reals, bytes);

    [Event(2)]
    public void Flags(bool first, int between, bool last) => WriteEvent(2, first, between, last);

    [Event(3)]
    public void Points(Point[] points, int after) => WriteEvent(3, points, after);

    public void WriteAll(DateTime time)
    {
        Arrays([1, -2, 3], [], [7, 255]);
        Points([new(1, "one"), new(2, "two")], 1);
        Flags(true, 7, false);
        Write("Nested", new { Name = "outer", Inner = new Point(-5, "inner") });
        Write("Money", new { Price = 12.34m, After = 1 });
        Write("Moment", new { Time = time, After = 1 });
        Write("Switch", new { On = true, After = 1, Off = false });
    }
}
