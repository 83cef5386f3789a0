using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Leak;

// One object of each of these is held in the way that its name says, and in no other.
sealed class InLocal;
sealed class InStatic;
sealed class InStaticStruct;
sealed class InGenericStatic;
sealed class InThreadStatic;
sealed class InStrongHandle;
sealed class InDependentHandle;
struct InPinnedHandle;

sealed class ByInteriorPointer
{
    public long First, Second;
}

// A static and a weak handle refer to it.
sealed class AlsoWeaklyHeld;

// A static holds it, and it keeps the InDependentHandle alive.
sealed class DependentKey;

// It is collected, since only a weak handle refers to it.
sealed class OnlyWeaklyHeld;

// An array of each, on the heaps of large and of pinned objects.
struct OnLargeHeap;
struct OnPinnedHeap;

// Two of these die. One holds up the finalizer's thread, so the other stays in the queue.
sealed class InFinalizerQueue
{
    public static readonly ManualResetEventSlim Entered = new(), Released = new();

    ~InFinalizerQueue()
    {
        Entered.Set();
        Released.Wait();
        GC.KeepAlive(this);
    }
}

static class Generic<T>
{
    public static T? Value;
}

sealed class Outer<T>
{
    public sealed class Inner<U>;
}

static class Roots
{
    static InStatic? Plain;
    static KeyValuePair<int, InStaticStruct> Struct;
    static AlsoWeaklyHeld? Watched;
    static DependentKey? Key;
    static ConditionalWeakTable<DependentKey, InDependentHandle>? Table;
    static OnLargeHeap[]? Large;
    static OnPinnedHeap[]? Pinned;

    // Literals are on the frozen heap, which the collector does not manage.
    static string? Literal;
    static string[]? Literals;

    // Types whose names take some spelling.
    static object[]? Named;

    [ThreadStatic]
    static InThreadStatic? PerThread;

    public static void While(Action<Holding> wait)
    {
        FillStatics();
        FillHandles();
        AbandonFinalizable();
        GC.Collect();
        InFinalizerQueue.Entered.Wait();

        var local = new InLocal();
        ref long inside = ref NewInterior();
        wait(new(nameof(Plain), Plain!.GetType(), 1, 24));
        Volatile.Write(ref inside, 1);
        GC.KeepAlive(local);
        InFinalizerQueue.Released.Set();
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static ref long NewInterior() => ref new ByInteriorPointer { First = 1 }.Second;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void FillStatics()
    {
        Plain = new();
        Struct = KeyValuePair.Create(1, new InStaticStruct());
        Generic<InGenericStatic>.Value = new();
        PerThread = new();
        Large = new OnLargeHeap[100_000];
        Pinned = GC.AllocateArray<OnPinnedHeap>(1000, pinned: true);
        Literal = "a literal";
        Literals = [Literal, "another", Literal];
        Named =
        [
            new InStatic[1, 1],
            new InStatic[1][],
            new InStatic[1][,,],
            new Dictionary<string, List<InStatic[]>>(),
            new Outer<int>.Inner<string>[1],
        ];
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void FillHandles()
    {
        GCHandle.Alloc(new InStrongHandle());
        GCHandle.Alloc(new InPinnedHandle[8], GCHandleType.Pinned);
        GCHandle.Alloc(Watched = new(), GCHandleType.Weak);
        GCHandle.Alloc(new OnlyWeaklyHeld(), GCHandleType.Weak);
        Table = new() { { Key = new(), new() } };
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void AbandonFinalizable()
    {
        _ = new InFinalizerQueue();
        _ = new InFinalizerQueue();
    }
}
