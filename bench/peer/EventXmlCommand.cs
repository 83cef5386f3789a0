using System.Text;

namespace Peer;

/// <summary>Streams every event to stdout with TraceEvent's own formatting, as PerfView's DumpEventsAsXml does.</summary>
static class EventXmlCommand
{
    public static object Run(string file)
    {
        var text = new StringBuilder();
        return EventRowsCommand.WriteEach(file, (output, data) => output.WriteLine(data.ToXml(text.Clear())));
    }
}
