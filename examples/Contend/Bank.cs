using System.Diagnostics;
using System.Runtime.CompilerServices;

namespace Contend;

static class Bank
{
    const int OpenMs = 3500, AuditFromMs = 1200, AuditToMs = 2000;

    static readonly object Ledger = new(), Archive = new();
    static readonly Stopwatch Open = new();

    public static Clerk[] Run()
    {
        Open.Start();
        return Clerk.RunAll(
            new("teller-1", Serve), new("teller-2", Serve), new("teller-3", Serve),
            new("auditor", Audit), new("archivist", Tidy));
    }

    static void Serve(Clerk clerk)
    {
        while (Open.ElapsedMilliseconds < OpenMs)
        {
            Deposit(clerk);
            Rest(clerk, 25);
        }
    }

    static void Audit(Clerk clerk)
    {
        Rest(clerk, AuditFromMs);
        while (Open.ElapsedMilliseconds < AuditToMs)
        {
            CheckRecord(clerk);
            Rest(clerk, 1);
        }
    }

    static void Tidy(Clerk clerk)
    {
        while (Open.ElapsedMilliseconds < OpenMs)
        {
            lock (Archive)
                Rest(clerk, 4);
            Rest(clerk, 1);
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Deposit(Clerk clerk)
    {
        long start = Stopwatch.GetTimestamp();
        lock (Ledger)
        {
            clerk.LockMs += Clerk.MsSince(start);
            Rest(clerk, 20);
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void CheckRecord(Clerk clerk)
    {
        long start = Stopwatch.GetTimestamp();
        lock (Archive)
            clerk.LockMs += Clerk.MsSince(start);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Rest(Clerk clerk, int ms)
    {
        long start = Stopwatch.GetTimestamp();
        Thread.Sleep(ms);
        clerk.SleepMs += Clerk.MsSince(start);
    }
}
