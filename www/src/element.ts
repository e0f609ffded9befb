/** Strings become text, never markup. Children that are absent are skipped. */
export function element(
  tag: string,
  className: string,
  ...children: (Node | string | false | null | undefined)[]
): HTMLElement {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children.filter((child): child is Node | string => Boolean(child)));
  return made;
}
