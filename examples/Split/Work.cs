using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using Microsoft.Win32.SafeHandles;

namespace Split;

/// <summary>Three kinds of work, each of which misleads some profilers.</summary>
sealed unsafe class Work
{
    const int BufferBytes = 64 * 1024;

    readonly SafeFileHandle zero = File.OpenHandle("/dev/zero");
    readonly void* source = NativeMemory.AlignedAlloc(BufferBytes, 4096);
    readonly void* destination = NativeMemory.AlignedAlloc(BufferBytes, 4096);
    readonly byte[][] blocks = new byte[64][];
    ulong result;

    /// <summary>Makes no calls, so it needs no frame and never polls for a GC.</summary>
    [MethodImpl(MethodImplOptions.NoInlining)]
    public void SpinLoop(long steps)
    {
        ulong state = result;
        for (long i = 0; i < steps * 256; i++)
            state = state * state + 3;
        result = state;
    }

    /// <summary>Runs in the kernel and in libc, which keeps no frame pointers.</summary>
    [MethodImpl(MethodImplOptions.NoInlining)]
    public void CopyAndRead(long steps)
    {
        int fd = (int)zero.DangerousGetHandle();
        for (long i = 0; i < steps; i++)
        {
            nint size = Libc.read(fd, source, BufferBytes);
            if (size < 0)
                throw new IOException("cannot read /dev/zero");
            Libc.memcpy(destination, source, size);
        }
    }

    /// <summary>Runs in the runtime's allocator and collector.</summary>
    [MethodImpl(MethodImplOptions.NoInlining)]
    public void AllocateBlocks(long steps)
    {
        for (long i = 0; i < steps * 16; i++)
            blocks[i % blocks.Length] = new byte[16 + i * 37 % 200];
    }
}
