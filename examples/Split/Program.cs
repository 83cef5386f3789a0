// Splits one thread's CPU time 60/30/10 between three methods while four other threads sleep, and
// prints the split that the thread's CPU clock measured. ../split.c is the same program in C.

using System.Diagnostics;

namespace Split;

static class Program
{
    const int Sleepers = 4;

    static int Main(string[] args)
    {
        double seconds = 3;
        if (args.Length > 1 || (args.Length == 1 && !(double.TryParse(args[0], out seconds) && seconds > 0)))
        {
            Console.Error.WriteLine("usage: dotnet Split.dll [SECONDS]");
            return 2;
        }

        for (int i = 0; i < Sleepers; i++)
            new Thread(SleepForever) { Name = "sleeper", IsBackground = true }.Start();

        // A thread of its own keeps the runtime's start-up out of the measured CPU time.
        string truth = "";
        var splitter = new Thread(() => truth = Truth(RunRounds(seconds))) { Name = "splitter" };
        splitter.Start();
        splitter.Join();
        Console.WriteLine(truth);
        return 0;
    }

    static void SleepForever()
    {
        while (true)
            Thread.Sleep(1000);
    }

    static Phase[] RunRounds(double seconds)
    {
        var work = new Work();
        var spin = new Phase(nameof(Work.SpinLoop), 0.6);
        var copy = new Phase(nameof(Work.CopyAndRead), 0.3);
        var allocate = new Phase(nameof(Work.AllocateBlocks), 0.1);

        // Compiling the methods now keeps the JIT's time from being measured as theirs.
        work.SpinLoop(1);
        work.CopyAndRead(1);
        work.AllocateBlocks(1);

        var elapsed = Stopwatch.StartNew();
        long plannedNs = 0;
        long cpuNs = Libc.ThreadCpuNs();
        do
        {
            plannedNs += Random.Shared.NextInt64(Phase.ShortestRoundNs, Phase.LongestRoundNs);
            work.SpinLoop(spin.Begin(plannedNs));
            spin.End(ref cpuNs);
            work.CopyAndRead(copy.Begin(plannedNs));
            copy.End(ref cpuNs);
            work.AllocateBlocks(allocate.Begin(plannedNs));
            allocate.End(ref cpuNs);
        } while (elapsed.Elapsed.TotalSeconds < seconds);
        return [spin, copy, allocate];
    }

    // Loading a JSON library would take a visible share of a short profile.
    static string Truth(Phase[] phases)
    {
        double cpuMs = Libc.ThreadCpuNs() / 1e6;
        var (userMs, systemMs) = Libc.ThreadUsage();
        double totalNs = phases.Sum(phase => phase.SpentNs);
        string functions = string.Join(',', phases.Select(phase =>
            $$"""{"name":"{{phase.Name}}","ms":{{phase.SpentNs / 1e6:F1}},"percent":{{100 * phase.SpentNs / totalNs:F2}}}"""));
        return $"{{\"pid\":{Environment.ProcessId},\"tid\":{Libc.gettid()},\"cpu_ms\":{cpuMs:F1},"
            + $"\"user_ms\":{userMs:F1},\"system_ms\":{systemMs:F1},\"functions\":[{functions}]}}";
    }
}
