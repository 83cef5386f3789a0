// Holds memory in known ways, for heap snapshots.
//
//   (nothing)       A service that leaks 2 MB a second, for five minutes. Each quote leaves an int[]
//                   in the static list Audit.History. Its catalogue and recent quotes do not grow.
//   steps           The same service. It gives 1,000 quotes at the start and for each line of input.
//   objects N [1|2] N objects with one or two references each, under the static Shapes.Chains.
//   list N          A linked list N deep, under the static Shapes.Head.
//   roots           One object of a type of its own for each kind of root: see Roots.cs.
//
// Whenever it has grown, it prints "ready" and a line of JSON with its pid and what it holds. All
// but the first mode then wait, and exit at the end of input.

namespace Leak;

static class Program
{
    const int QuotesPerStep = 1000;

    static int Main(string[] args)
    {
        Action? scene = args switch
        {
            [] => Serve,
            ["steps"] => ServeInSteps,
            ["objects", var count] => () => Hold(Shapes.MakeSingles(int.Parse(count))),
            ["objects", var count, "1"] => () => Hold(Shapes.MakeSingles(int.Parse(count))),
            ["objects", var count, "2"] => () => Hold(Shapes.MakePairs(int.Parse(count))),
            ["list", var count] => () => Hold(Shapes.MakeList(int.Parse(count))),
            ["roots"] => () => Roots.While(Hold),
            _ => null,
        };
        if (scene is null)
        {
            Console.Error.WriteLine("usage: dotnet Leak.dll [steps | objects N [1|2] | list N | roots]");
            return 2;
        }
        scene();
        return 0;
    }

    static void Serve()
    {
        var service = new QuoteService();
        for (int second = 0; second < 300; second++)
        {
            service.Serve(2 * QuotesPerStep);
            Report(Audit.Held);
            Thread.Sleep(1000);
        }
    }

    static void ServeInSteps()
    {
        var service = new QuoteService();
        do
        {
            service.Serve(QuotesPerStep);
            Report(Audit.Held);
        } while (Console.ReadLine() is not null);
    }

    static void Hold(Holding held)
    {
        Report(held);
        while (Console.ReadLine() is not null)
        {
        }
    }

    static void Report(Holding held) => Console.WriteLine(FormattableString.Invariant($$"""
        ready {"pid": {{Environment.ProcessId}}, "field": "{{held.Field}}", "type": "{{held.Type}}", "count": {{held.Count}}, "bytes": {{held.Count * held.BytesEach}}}
        """));
}

// So many objects of a type, under a static field. Sizes are those of a 64-bit runtime.
readonly record struct Holding(string Field, Type Type, long Count, long BytesEach);
