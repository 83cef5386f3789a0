// Threads that get in each other's way, and print how long each slept, waited and ran.
//   bank  Tellers queue for a ledger. In the second second, an auditor keeps needing the archive.
//   spin  Two threads fight over a lock that is held for microseconds, so they spin, not sleep.

using System.Text.Json;

namespace Contend;

static class Program
{
    static int Main(string[] args)
    {
        Func<Clerk[]>? scene = args switch
        {
            [] or ["bank"] => Bank.Run,
            ["spin"] => Tally.Run,
            _ => null,
        };
        if (scene is null)
        {
            Console.Error.WriteLine("usage: dotnet Contend.dll [bank|spin]");
            return 2;
        }

        long before = Monitor.LockContentionCount;
        Clerk[] clerks = scene();
        var truth = new { Contentions = Monitor.LockContentionCount - before, Threads = clerks };
        Console.WriteLine(JsonSerializer.Serialize(truth, new JsonSerializerOptions
        {
            PropertyNamingPolicy = JsonNamingPolicy.SnakeCaseLower,
        }));
        return 0;
    }
}
