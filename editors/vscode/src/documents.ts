// Which documents the server is told about.

import * as vscode from "vscode";

const SHADERS = [
  ...["file", "untitled"].map((scheme) => ({ scheme, language: "hlsl" })),
  { scheme: "file", pattern: "**/*.shader" },
];
const CONFIGURATIONS = [
  { scheme: "file", pattern: "**/{hlsl-bindings.toml,shadertoolsconfig.json}" },
];
/** C++ builds layouts, and shaders include its headers, so the server needs its unsaved text. */
const SHARED = [
  { scheme: "file", language: "c" },
  { scheme: "file", language: "cpp" },
  { scheme: "file", pattern: "**/*.{h,hpp,inc,inl}" },
];

export const SYNCHRONIZED = [...SHADERS, ...CONFIGURATIONS, ...SHARED];

export function isShader(document: vscode.TextDocument): boolean {
  return vscode.languages.match(SHADERS, document) > 0;
}

/** C++ alone is no reason to start the server. */
export function needsServer(document: vscode.TextDocument): boolean {
  return vscode.languages.match([...SHADERS, ...CONFIGURATIONS], document) > 0;
}

/** Whether a file of the workspace, open or not, is a reason to. */
export async function workspaceNeedsServer(): Promise<boolean> {
  const files =
    "**/{*.hlsl,*.hlsli,*.fx,*.usf,*.compute,hlsl-bindings.toml,shadertoolsconfig.json}";
  return (await vscode.workspace.findFiles(files, "**/node_modules", 1)).length > 0;
}

/** The active document, if it is a shader or a file that one may include. */
export function activeSource(): vscode.TextDocument | undefined {
  const document = vscode.window.activeTextEditor?.document;
  return document && vscode.languages.match([...SHADERS, ...SHARED], document) > 0
    ? document
    : undefined;
}

export function activeShader(): vscode.TextDocument | undefined {
  const document = activeSource();
  return document && isShader(document) ? document : undefined;
}
