// Keeps starting threads, and compiling and unloading code, while what is live stays the same.
//   dotnet Restless.dll [SECONDS [IDLE_THREADS]]
// Prints its pid once it has been through each of those, and at the end how many rounds it made.

using System.Diagnostics;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Runtime.Loader;

namespace Restless;

public static class Program
{
    const int RoundsPerAssembly = 10, RoundsPerCollection = 50;

    static void Main(string[] args)
    {
        double seconds = double.Parse(args.ElementAtOrDefault(0) ?? "60");
        for (int left = int.Parse(args.ElementAtOrDefault(1) ?? "0"); left > 0; left--)
            new Thread(() => Thread.Sleep(Timeout.Infinite)) { IsBackground = true }.Start();

        var elapsed = Stopwatch.StartNew();
        int round = 0;
        for (; elapsed.Elapsed.TotalSeconds < seconds; round++)
        {
            var worker = new Thread(() => Work(round)) { Name = $"round-{round}" };
            worker.Start();
            worker.Join();
            if (round == 0)
                Console.WriteLine($$"""{"pid":{{Environment.ProcessId}}}""");
            if (round % RoundsPerCollection == 0)
                GC.Collect();
            Thread.Sleep(5);
        }
        Console.WriteLine($$"""{"rounds":{{round}}}""");
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Work(int round)
    {
        var method = new DynamicMethod($"Generated{round}", typeof(int), [typeof(int)]);
        ILGenerator code = method.GetILGenerator();
        code.Emit(OpCodes.Ldarg_0);
        code.Emit(OpCodes.Call, typeof(Program).GetMethod(nameof(Spin))!);
        code.Emit(OpCodes.Ldc_I4_1);
        code.Emit(OpCodes.Add);
        code.Emit(OpCodes.Ret);
        method.CreateDelegate<Func<int, int>>()(round);
        if (round % RoundsPerAssembly != 0)
            return;

        var context = new AssemblyLoadContext(null, isCollectible: true);
        Assembly copy = context.LoadFromAssemblyPath(typeof(Program).Assembly.Location);
        copy.GetType(typeof(Program).FullName!)!.GetMethod(nameof(Spin))!.Invoke(null, [round]);
        context.Unload();
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static int Spin(int value)
    {
        for (int i = 0; i < 500_000; i++)
            value = value * 31 + i;
        return value;
    }
}
