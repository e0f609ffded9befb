// Reads a manifest out of what a docs generator made of a code block.

/** Line numbers of Chroma and Pygments, and the notes and buttons that themes put among the code. */
const DECORATION = ".ln, .linenos, aside, button";

/**
 * Python-Markdown gives each of the element's tags a paragraph, so the parser ends the element before its code
 * block. The paragraph of the end tag is left behind, empty.
 */
export function reclaimCodeBlock(element: Element): void {
  const block = element.closest("p")?.nextElementSibling;
  const wasCutOff = !element.nextSibling && block?.nextElementSibling?.matches("p:empty");
  if (wasCutOff && block?.matches("pre, :has(pre)") && !element.querySelector("pre")) element.append(block);
}

export function manifestIn(element: Element): string | null {
  // A highlighter may put line numbers in an earlier `pre`, and a button beside the `code`.
  const pre = [...element.querySelectorAll("pre")].pop();
  return pre ? dedent(textOf(pre.querySelector("code") ?? pre)) : null;
}

/** What a reader would copy. `innerText` keeps line numbers, and depends on the block being drawn. */
function textOf(code: Element): string {
  const selection = (element: Element) =>
    window.getComputedStyle(element).getPropertyValue("-webkit-user-select");
  const isSelectable = selection(code) !== "none";
  let text = "";
  const read = (node: Node) => {
    if (node.nodeType === node.TEXT_NODE) text += node.nodeValue;
    if (node.nodeType !== node.ELEMENT_NODE) return;
    const element = node as Element;
    if (element.matches(DECORATION) || (isSelectable && selection(element) === "none")) return;
    const start = text.length;
    element.childNodes.forEach(read);
    const endsLine = text.length > start && text.endsWith("\n");
    if (element.matches("br, div") && !endsLine) text += "\n";
  };
  code.childNodes.forEach(read);
  return text;
}

/** YAML bears an indented document, but not an indented `---`. */
function dedent(text: string): string {
  const indents = text.match(/^[ \t]*(?=\S)/gm) ?? [];
  const margin = indents.reduce((least, { length }) => Math.min(least, length), text.length);
  return text.replace(new RegExp(`^[ \\t]{0,${margin}}`, "gm"), "");
}
