using System.Runtime.CompilerServices;

namespace Deadlock;

sealed class Fork
{
    readonly Func<int, bool>? tryEnter;
    readonly Action? enter, exit;

    public Fork(bool usesLock)
    {
        if (!usesLock)
            return;
        // The examples are built against .NET 8, which lacks the type.
        Type type = Type.GetType("System.Threading.Lock", throwOnError: true)!;
        object gate = Activator.CreateInstance(type)!;
        tryEnter = type.GetMethod("TryEnter", [typeof(int)])!.CreateDelegate<Func<int, bool>>(gate);
        enter = type.GetMethod("Enter")!.CreateDelegate<Action>(gate);
        exit = type.GetMethod("Exit")!.CreateDelegate<Action>(gate);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    public bool Take(int patienceMs)
    {
        if (patienceMs != Timeout.Infinite)
            return tryEnter?.Invoke(patienceMs) ?? Monitor.TryEnter(this, patienceMs);
        if (enter is null)
            Monitor.Enter(this);
        else
            enter();
        return true;
    }

    public void PutDown()
    {
        if (exit is null)
            Monitor.Exit(this);
        else
            exit();
    }
}
