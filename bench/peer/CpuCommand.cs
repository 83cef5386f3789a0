using Microsoft.Diagnostics.Tracing;
using Microsoft.Diagnostics.Tracing.Stacks;

namespace Peer;

/// <summary>Counts samples by frame: the kernel's where the file has them, else the runtime sampler's.</summary>
static class CpuCommand
{
    public static object Run(string file) => ConvertedTrace.Read(file, log =>
    {
        Predicate<TraceEvent> isSample = log.Events.Any(IsKernelSample) ? IsKernelSample : IsRuntimeSample;
        return ByName.Summarize(new TraceEventStackSource(log.Events.Filter(isSample)), _ => 1);
    });

    static bool IsKernelSample(TraceEvent data) => data is { ProviderName: "Universal.Events", EventName: "cpu" };

    public static bool IsRuntimeSample(TraceEvent data) =>
        data is { ProviderName: "Microsoft-DotNETCore-SampleProfiler", ID: 0 };
}
