using Microsoft.Diagnostics.Tracing.Etlx;

namespace Peer;

static class ConvertedTrace
{
    /// <summary>Converts the file to ETLX in a temporary folder, as strictly as PerfView does, and reads that.</summary>
    public static object Read(string file, Func<TraceLog, object> read)
    {
        DirectoryInfo folder = Directory.CreateTempSubdirectory("perfglass-peer-");
        try
        {
            var options = new TraceLogOptions
            {
                ContinueOnError = false,
                LocalSymbolsOnly = true,
                // The default cuts a trace off, silently, at 20 million events.
                MaxEventCount = int.MaxValue,
            };
            string etlx = Path.Combine(folder.FullName, "trace.etlx");
            using var log = new TraceLog(TraceLog.CreateFromEventPipeDataFile(file, etlx, options));
            return read(log);
        }
        finally
        {
            folder.Delete(recursive: true);
        }
    }
}
