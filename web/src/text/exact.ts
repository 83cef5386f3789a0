// Patterns that match given text and nothing else, whatever characters it has.

function escaped(text: string): string {
  // A semicolon would end the entry of a list.
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replaceAll(";", "\\x3b");
}

export function patternOfWhole(name: string): string {
  return `@^${escaped(name)}$`;
}

export function patternOfPart(text: string): string {
  return /^[@\s]|[*%^|{};]/.test(text) ? `@${escaped(text)}` : text;
}
