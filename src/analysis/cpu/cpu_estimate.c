#include "analysis/cpu/cpu_estimate.h"

enum leaf_role {
    ROLE_UNSET,
    ROLE_WORK,
    ROLE_GC_POLL,
    ROLE_WAIT,
    ROLE_WAIT_IF_EXTERNAL
};

// By the start of "Namespace.Type.Method(". Which frame is innermost in a wait differs between
// versions and systems, and with what the JIT inlines, so each family is listed to its callers.
static const struct {
    const char *prefix;
    enum leaf_role role;
} roles[] = {
    {"System.Threading.Thread.PollGC", ROLE_GC_POLL},
    {"System.Threading.Thread.<PollGC>", ROLE_GC_POLL},
    {"System.Threading.Thread.Sleep", ROLE_WAIT},
    {"System.Threading.Thread.<Sleep", ROLE_WAIT},
    {"System.Threading.Thread.UninterruptibleSleep", ROLE_WAIT},
#define WAIT(prefix)                                                                               \
    {                                                                                              \
        prefix, ROLE_WAIT_IF_EXTERNAL                                                              \
    }
    WAIT("System.Threading.Thread.Join"),
    WAIT("System.Threading.Thread.<Join"),
    WAIT("System.Threading.Thread.StartCore"),
    WAIT("System.Threading.Monitor."),
    WAIT("System.Threading.Lock."),
    WAIT("System.Threading.Condition.Wait"),
    WAIT("System.Threading.WaitHandle."),
    WAIT("System.Threading.WaitSubsystem"),
    WAIT("System.Threading.LowLevelLifoSemaphore."),
    WAIT("System.Threading.LowLevelMonitor."),
    WAIT("System.Threading.LowLevelLock."),
    WAIT("System.Threading.ManualResetEventSlim.Wait"),
    WAIT("System.Threading.SemaphoreSlim.Wait"),
    WAIT("System.Threading.CountdownEvent.Wait"),
    WAIT("System.Threading.Barrier."),
    WAIT("System.Threading.ReaderWriterLockSlim."),
    WAIT("System.Threading.SpinWait."),
    WAIT("System.Threading.PortableThreadPool+"),
    WAIT("System.Threading.TimerQueue.TimerThread"),
    WAIT("System.Threading.Tasks.Task.SpinThenBlockingWait"),
    WAIT("System.Threading.Tasks.Task.InternalWait"),
    WAIT("System.Threading.Tasks.Task.Wait"),
    WAIT("System.GC.WaitFor"),
    WAIT("System.GC.<WaitFor"),
    WAIT("System.Diagnostics.Process.WaitForExit"),
    WAIT("System.Diagnostics.Tracing.EventPipeInternal.WaitForSessionSignal"),
    WAIT("System.IO.StdInReader.Read"),
    WAIT("System.IO.Pipes.PipeStream.ReadCore"),
    WAIT("System.IO.Pipes.NamedPipeServerStream.WaitForConnection"),
    WAIT("System.IO.FileSystemWatcher+RunningInstance.TryReadEvent"),
    WAIT("System.ConsolePal.ReadKey"),
    WAIT("System.ConsolePal.Read("),
    WAIT("System.ConsolePal+UnixConsoleStream.Read"),
    WAIT("System.ConsolePal+WindowsConsoleStream.Read"),
    WAIT("System.Net.Sockets.SocketAsyncEngine.EventLoop"),
    WAIT("System.Net.Sockets.SocketPal.Accept"),
    WAIT("System.Net.Sockets.SocketPal.Poll"),
    WAIT("System.Net.Sockets.SocketPal.Select"),
    WAIT("System.Net.Sockets.SocketPal.Receive"),
    WAIT("System.Net.Sockets.SocketPal.SysRe"),
    WAIT("Interop+Sys.WaitFor"),
    WAIT("Interop+Sys.LowLevelMonitor_"),
    WAIT("Interop+Sys.Poll"),
    WAIT("Interop+Sys.Select"),
    WAIT("Interop+Sys.Accept"),
    WAIT("Interop+Sys.Connect"),
    WAIT("Interop+Sys.Receive"),
    WAIT("Interop+Sys.Read("),
    WAIT("Interop+Sys.ReadStdin"),
    WAIT("Interop+Sys.GetHostEntryForName"),
    WAIT("Interop+Kernel32.GetQueuedCompletionStatus"),
    WAIT("Interop+Kernel32.WaitFor"),
    WAIT("Interop+Kernel32.Sleep"),
    WAIT("Interop+Kernel32.ReadFile"),
    WAIT("Interop+Kernel32.ReadConsole"),
    WAIT("Interop+Kernel32.ConnectNamedPipe"),
    WAIT("Interop+Winsock.accept"),
    WAIT("Interop+Winsock.recv"),
    WAIT("Interop+Winsock.select"),
    WAIT("MS.Win32.UnsafeNativeMethods.GetMessage"),
    WAIT("System.Windows.Threading.Dispatcher.GetMessage"),
#undef WAIT
};

static enum leaf_role role_of(const struct frame_name *name)
{
    const char *bang = strchr(name->short_name, '!');
    for (size_t i = 0; bang && i < G_N_ELEMENTS(roles); i++) {
        if (g_str_has_prefix(bang + 1, roles[i].prefix))
            return roles[i].role;
    }
    return ROLE_WORK;
}

// `known` holds a role for each name, found when it is first needed.
static enum leaf_role leaf_role(const struct stack_table *table, stack_id stack, uint8_t *known)
{
    name_id name = stack_table_leaf_name(table, stack);
    if (known[name] == ROLE_UNSET)
        known[name] = role_of(&table->names.items[name]);
    return known[name];
}

void cpu_estimate_apply(struct stack_source *source, const bool *is_external)
{
    const struct stack_table *table = &source->table;
    g_autofree uint8_t *known = g_new0(uint8_t, table->names.count);
    double kept_ms = 0, external_ms = 0;
    size_t kept = 0;
    for (size_t i = 0; i < source->samples.count; i++) {
        struct sample sample = source->samples.items[i];
        bool was_external = is_external[i];
        enum leaf_role role;
        while ((role = leaf_role(table, sample.stack, known)) == ROLE_GC_POLL &&
               table->stacks.items[sample.stack].caller != NO_ID) {
            sample.stack = table->stacks.items[sample.stack].caller;
            was_external = false; // it left managed code only to be sampled
        }
        if (role == ROLE_WAIT || (role == ROLE_WAIT_IF_EXTERNAL && was_external))
            continue;
        kept_ms += sample.metric;
        external_ms += was_external ? sample.metric : 0;
        source->samples.items[kept++] = sample;
    }
    source->samples.count = kept;

    source->estimate = "CPU time is estimated from the runtime's sampler, which stops threads only "
                       "at safe points and cannot tell running from waiting. Known waits are left "
                       "out. `perfglass run` measures it with the kernel's sampler.";
    if (external_ms >= kept_ms / 100 && external_ms > 0) {
        source->remark = arena_printf(&source->arena,
                                      "%.0f%% of the whole trace's estimate was spent outside "
                                      "managed code, where a thread may also have been waiting.",
                                      100 * external_ms / kept_ms);
    }
}
