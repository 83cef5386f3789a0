namespace Split;

/// <summary>Keeps one method of <see cref="Work"/> at its share of the thread's CPU time.</summary>
sealed class Phase(string method, double share)
{
    // A round runs each phase once. Its length is random, so that no sampling period can lock on to it.
    public const long ShortestRoundNs = 400_000;
    public const long LongestRoundNs = 1_400_000;

    long totalSteps;

    public string Name => $"{typeof(Work)}.{method}";
    public long SpentNs { get; private set; }

    /// <summary>
    /// The CPU clock is a system call, so a phase is sized beforehand, from its speed so far, and the
    /// clock is read only between phases. Each phase makes up for its earlier errors.
    /// </summary>
    public long Begin(long plannedNs)
    {
        double owedNs = Math.Clamp(share * plannedNs - SpentNs, 0, share * LongestRoundNs);
        long steps = SpentNs == 0 ? 1 : 1 + (long)(owedNs * totalSteps / SpentNs);
        totalSteps += steps;
        return steps;
    }

    /// <summary>Charges this phase with the CPU time since the last reading, and moves the reading on.</summary>
    public void End(ref long cpuNs)
    {
        long now = Libc.ThreadCpuNs();
        SpentNs += now - cpuNs;
        cpuNs = now;
    }
}
