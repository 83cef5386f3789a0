using Microsoft.Diagnostics.Tracing;
using Microsoft.Diagnostics.Tracing.Analysis;

namespace Peer;

/// <summary>JITStats, streamed: each compilation that finished.</summary>
static class JitCommand
{
    public static object Run(string file)
    {
        using var source = new EventPipeEventSource(file);
        source.NeedLoadedDotNetRuntimes();
        source.Process();

        var rows = source.Processes()
            .SelectMany(process => process.LoadedDotNetRuntime()?.JIT.Methods ?? [])
            .Where(method => method.NativeSize > 0)
            .Select(method => new
            {
                Name = method.MethodName,
                Ms = method.CompileCpuTimeMSec,
                Tier = method.OptimizationTier.ToString(),
                IlBytes = method.ILSize,
                NativeBytes = method.NativeSize,
                Trigger = method.CompilationThreadKind.ToString(),
            })
            .ToList();
        return new { rows.Count, TotalMs = rows.Sum(row => row.Ms), Rows = rows };
    }
}
