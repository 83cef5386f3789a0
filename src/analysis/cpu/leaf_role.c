#include "analysis/cpu/leaf_role.h"

// By the start of "Namespace.Type.Method(". Which frame is innermost in a wait differs between
// versions and systems, and with what the JIT inlines, so each family is listed to its callers.
static const struct {
    const char *prefix;
    enum leaf_role role;
} roles[] = {
    {"System.Threading.Thread.PollGC", ROLE_GC_POLL},
    {"System.Threading.Thread.Sleep", ROLE_WAIT},
    {"System.Threading.Thread.UninterruptibleSleep", ROLE_WAIT},
#define WAIT(prefix)                                                                               \
    {                                                                                              \
        prefix, ROLE_WAIT_IF_EXTERNAL                                                              \
    }
    WAIT("System.Threading.Thread.Join"),
    WAIT("System.Threading.Thread.StartCore"),
    WAIT("System.Threading.Monitor.Wait"),
    WAIT("System.Threading.Monitor.ObjWait"),
    WAIT("System.Threading.Monitor.Enter"),
    WAIT("System.Threading.Monitor.TryEnter"),
    WAIT("System.Threading.Monitor.ReliableEnter"),
    WAIT("System.Threading.Lock.Enter"),
    WAIT("System.Threading.Lock.TryEnter"),
    WAIT("System.Threading.Condition.Wait"),
    WAIT("System.Threading.WaitHandle."),
    WAIT("System.Threading.WaitSubsystem"),
    WAIT("System.Threading.LowLevelLifoSemaphore.Wait"),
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
    WAIT("System.Net.Sockets.SocketPal.SysSend"),
    WAIT("System.Net.Sockets.SocketPal.SysWrite"),
    WAIT("System.Net.Sockets.SocketPal.TryComplete"),
    WAIT("Interop+Sys.WaitFor"),
    WAIT("Interop+Sys.LowLevelMonitor_"),
    WAIT("Interop+Sys.Poll"),
    WAIT("Interop+Sys.Select"),
    WAIT("Interop+Sys.Accept"),
    WAIT("Interop+Sys.Connect"),
    WAIT("Interop+Sys.Receive"),
    WAIT("Interop+Sys.Send"),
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

// A generated stub "Type.<Method>g____PInvoke|1_0(...)" counts as "Type.Method(".
static char *function_of(const struct frame_name *name)
{
    const char *bang = strchr(name->short_name, '!');
    GString *function = g_string_new(bang ? bang + 1 : "");
    if (strstr(function->str, ">g__")) {
        g_string_replace(function, ".<", ".", 1);
        g_string_replace(function, ">g__", "(", 1);
    }
    return g_string_free(function, FALSE);
}

enum leaf_role leaf_role_of(const struct frame_name *name)
{
    g_autofree char *function = function_of(name);
    for (size_t i = 0; i < G_N_ELEMENTS(roles); i++) {
        if (g_str_has_prefix(function, roles[i].prefix))
            return roles[i].role;
    }
    return ROLE_WORK;
}
