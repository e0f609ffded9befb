// Markdown as HTML, with the anchors that GitHub gives to headings.

import { Marked } from "marked";
import { getHeadingList, gfmHeadingId } from "marked-gfm-heading-id";

const OUTSIDE = /^([a-z]+:|#)/;

/** `relink` gives the new address of a relative path. All text in the result is HTML. */
export function render(markdown, relink) {
  const walkTokens = (token) => {
    if ((token.type === "link" || token.type === "image") && !OUTSIDE.test(token.href))
      token.href = token.href.replace(/^[^#]+/, relink);
  };
  // What may scroll sideways must take the keyboard's focus.
  const body = new Marked(gfmHeadingId(), { walkTokens })
    .parse(markdown)
    .replaceAll("<pre>", '<pre tabindex="0">')
    .replaceAll("<table>", '<div class="table" tabindex="0"><table>')
    .replaceAll("</table>", "</table></div>");
  const headings = getHeadingList().map(({ level, id, text }) => ({
    level,
    id,
    text: text.replace(/<.*?>/g, ""),
  }));
  return { body, title: headings[0].text, sections: headings.filter(({ level }) => level === 2) };
}
