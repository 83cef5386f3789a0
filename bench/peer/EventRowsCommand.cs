using System.Globalization;
using Microsoft.Diagnostics.Tracing;
using Microsoft.Diagnostics.Tracing.EventPipe;
using Microsoft.Diagnostics.Tracing.Parsers;
using Microsoft.Diagnostics.Tracing.Parsers.Clr;

namespace Peer;

/// <summary>Streams every event to FILE.rows.csv: time, pid, tid, provider, name, activity, then a Field=value cell each.</summary>
static class EventRowsCommand
{
    static readonly CultureInfo Invariant = CultureInfo.InvariantCulture;

    public static object Run(string file)
    {
        long rows = 0;
        using var output = new StreamWriter(file + ".rows.csv", append: false, new System.Text.UTF8Encoding(false), 1 << 16);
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
        output.Write(',');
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
            string? text = value is Array ? data.PayloadString(i, Invariant) : Convert.ToString(value, Invariant);
            output.Write(text?.Replace("\"", "\"\""));
            output.Write('"');
        }
        output.Write('\n');
    }
}
