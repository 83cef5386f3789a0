// Prints, as JSON, what PerfView's engine (TraceEvent) makes of a trace, to check perfglass against.

using System.Text.Encodings.Web;
using System.Text.Json;
using Peer;

// The class ThreadTimeCommand is the command "thread-time".
Dictionary<string, Func<string, object>> commands = typeof(EventsCommand).Assembly.GetTypes()
    .Where(type => type.Name.EndsWith("Command"))
    .ToDictionary(
        type => JsonNamingPolicy.KebabCaseLower.ConvertName(type.Name[..^"Command".Length]),
        type => type.GetMethod("Run")!.CreateDelegate<Func<string, object>>());

if (args is not [var name, var file] || !commands.TryGetValue(name, out var command))
{
    Console.Error.WriteLine($"usage: dotnet Peer.dll {string.Join('|', commands.Keys)} FILE");
    return 2;
}

try
{
    Console.WriteLine(JsonSerializer.Serialize(command(file), new JsonSerializerOptions
    {
        PropertyNamingPolicy = JsonNamingPolicy.SnakeCaseLower,
        Encoder = JavaScriptEncoder.UnsafeRelaxedJsonEscaping,
    }));
    return 0;
}
catch (Exception error)
{
    // The stack trace tells which of TraceEvent's checks a recording failed.
    Console.Error.WriteLine($"{file}: {error}");
    return 1;
}
