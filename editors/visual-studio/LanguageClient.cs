using System;
using System.Collections.Generic;
using System.ComponentModel.Composition;
using System.Diagnostics;
using System.Threading;
using System.Threading.Tasks;
using Microsoft.VisualStudio.LanguageServer.Client;
using Microsoft.VisualStudio.Threading;
using Microsoft.VisualStudio.Utilities;

namespace HlslBindings;

/// <summary>Starts the hlsl-bindings that is on PATH. Visual Studio's own LSP client does the rest.</summary>
[Export(typeof(ILanguageClient))]
[ContentType(ContentTypes.Shader)]
[ContentType(ContentTypes.Header)]
public sealed class LanguageClient : ILanguageClient
{
    public event AsyncEventHandler<EventArgs>? StartAsync;

    public event AsyncEventHandler<EventArgs>? StopAsync { add { } remove { } }

    public string Name => "HLSL Bindings";

    public IEnumerable<string>? ConfigurationSections => null;

    public object? InitializationOptions => null;

    // The server polls the disk.
    public IEnumerable<string>? FilesToWatch => null;

    public bool ShowNotificationOnInitializeFailed => true;

    public Task OnLoadedAsync() => StartAsync?.InvokeAsync(this, EventArgs.Empty) ?? Task.CompletedTask;

    public Task<Connection?> ActivateAsync(CancellationToken token)
    {
        Process server = Process.Start(new ProcessStartInfo("hlsl-bindings.exe", "server")
        {
            UseShellExecute = false,
            CreateNoWindow = true,
            RedirectStandardInput = true,
            RedirectStandardOutput = true,
        });
        return Task.FromResult<Connection?>(new Connection(server.StandardOutput.BaseStream, server.StandardInput.BaseStream));
    }

    public Task OnServerInitializedAsync() => Task.CompletedTask;

    public Task<InitializationFailureContext?> OnServerInitializeFailedAsync(ILanguageClientInitializationInfo initializationState) =>
        Task.FromResult<InitializationFailureContext?>(new InitializationFailureContext
        {
            FailureMessage = $"hlsl-bindings.exe did not start. Is it on PATH? {initializationState.StatusMessage}",
        });
}
