using System.Globalization;
using Microsoft.Diagnostics.Tracing;
using Microsoft.Diagnostics.Tracing.EventPipe;
using Microsoft.Diagnostics.Tracing.Parsers;
using Microsoft.Diagnostics.Tracing.Parsers.Clr;

namespace Peer;

/// <summary>Streams every event to stdout as CSV, before the JSON line: time, pid, tid, provider, id, name, activity,
/// then a Field=value cell each.</summary>
static class EventRowsCommand
{
    static readonly CultureInfo Invariant = CultureInfo.InvariantCulture;

    public static object Run(string file)
    {
        long rows = 0;
        using var output = new StreamWriter(Console.OpenStandardOutput(), new System.Text.UTF8Encoding(false), 1 << 16);
        using var source = new EventPipeEventSource(file);
        source.Clr.All += _ => { };
        new ClrRundownTraceEventParser(source).All += _ => { };
        new ClrPrivateTraceEventParser(source).All += _ => { };
        new SampleProfilerTraceEventParser(source).All += _ => { };
        source.Dynamic.All += _ => { };
        source.AllEvents += data =>
        {
            WriteRow(output, data);
            rows++;
        };
        source.Process();
        return new { Rows = rows };
    }

    static void WriteRow(StreamWriter output, TraceEvent data)
    {
        Span<char> start = stackalloc char[96];
        start.TryWrite(Invariant, $"{data.TimeStampRelativeMSec:F6},{data.ProcessID},{data.ThreadID},", out int length);
        output.Write(start[..length]);
        output.Write(data.ProviderName);
        start.TryWrite(Invariant, $",{(int)data.ID},", out length);
        output.Write(start[..length]);
        output.Write(data.EventName);
        output.Write(',');
        if (data.ActivityID != Guid.Empty)
            output.Write(data.ActivityID.ToString());

        string[] names = data.PayloadNames;
        for (int i = 0; i < names.Length; i++)
        {
            output.Write(",\"");
            output.Write(names[i]);
            output.Write('=');
            // PayloadString is slower, since it groups digits and guesses what to show in hexadecimal.
            object? value = data.PayloadValue(i);
            string? text = value switch
            {
                DateTime time => time.ToUniversalTime().ToString("O"),
                Enum named => named.ToString("D"),
                Array => data.PayloadString(i, Invariant),
                _ => Convert.ToString(value, Invariant),
            };
            output.Write(text?.Replace("\"", "\"\""));
            output.Write('"');
        }
        WriteRanges(output, data);
        output.Write('\n');
    }

    /// <summary>These arrays are most of a GC trace's bytes, and are not among their events' payload names.</summary>
    static void WriteRanges(StreamWriter output, TraceEvent data)
    {
        if (data is not (GCBulkMovedObjectRangesTraceData or GCBulkSurvivingObjectRangesTraceData))
            return;
        Span<char> text = stackalloc char[128];
        output.Write(",\"Values=");
        for (int i = 0; data is GCBulkMovedObjectRangesTraceData moved && i < moved.Count; i++)
        {
            var range = moved.Values(i);
            text.TryWrite(Invariant, $"OldRangeBase=0x{range.OldRangeBase:x} NewRangeBase=0x{range.NewRangeBase:x} RangeLength={range.RangeLength};", out int length);
            output.Write(text[..length]);
        }
        for (int i = 0; data is GCBulkSurvivingObjectRangesTraceData kept && i < kept.Count; i++)
        {
            var range = kept.Values(i);
            text.TryWrite(Invariant, $"RangeBase=0x{range.RangeBase:x} RangeLength={range.RangeLength};", out int length);
            output.Write(text[..length]);
        }
        output.Write('"');
    }
}
