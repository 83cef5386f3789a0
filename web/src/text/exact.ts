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

/** For reading only: each pattern of a list that stands for one name is that name in quotes. */
export function readablePatterns(list: string): string {
  const start = String.raw`@(?:\(\?-i\))?(?:\^|\(\?:\^\|\[/\\\\\]\))`;
  const literal = String.raw`(?:[^\\^$.*+?()[{|;]|\\\W)+`;
  const name = new RegExp(String.raw`(?<=^|;)${start}(${literal})(?:\\z|\$)(?=;|$|[-=]>)`, "g");
  const module = new RegExp(String.raw`(?<=^|;)${start}\((${literal})\)!(?=[-=]>)`, "g");
  const quoted = (_: string, text: string) => `“${text.replace(/\\(.)/g, "$1")}”`;
  return list.replace(name, quoted).replace(module, quoted);
}
