using System.ComponentModel.Composition;
using Microsoft.VisualStudio.LanguageServer.Client;
using Microsoft.VisualStudio.Utilities;

namespace HlslBindings;

/// <summary>
/// A language client serves only content types with the base below. These are the names of
/// Visual Studio's own types for HLSL, which gain that base and keep their editor.
/// </summary>
public static class ContentTypes
{
    public const string Shader = "HLSL";
    public const string Header = "HLSLHeader";

    [Export]
    [Name(Shader)]
    [BaseDefinition(CodeRemoteContentDefinition.CodeRemoteContentTypeName)]
    public static ContentTypeDefinition? ShaderDefinition { get; set; }

    [Export]
    [Name(Header)]
    [BaseDefinition(CodeRemoteContentDefinition.CodeRemoteContentTypeName)]
    public static ContentTypeDefinition? HeaderDefinition { get; set; }
}
