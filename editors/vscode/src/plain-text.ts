/**
 * Keeps text from a workspace literal in a label or a notification, where VS Code would draw
 * `$(name)` as an icon and `[text](command:name)` as a link. Notifications have no escape
 * character, so an invisible word joiner breaks both patterns.
 */
export function plainText(text: string): string {
  return text.replace(/([$\]])\(/g, "$1\u2060(");
}
