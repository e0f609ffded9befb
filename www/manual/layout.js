// What surrounds the text of each page of the manual.

function contents(current, pages) {
  const sections = current.sections.map(({ id, text }) => `<li><a href="#${id}">${text}</a></li>`).join("");
  const entry = (page) =>
    page === current
      ? `<a href="${page.name}" aria-current="page">${page.label}</a>${sections && `<ul>${sections}</ul>`}`
      : `<a href="${page.name}">${page.label}</a>`;
  const heading = ({ group }, index) =>
    group === pages[index - 1]?.group ? "" : `<li class="group">${group}</li>`;
  return pages.map((page, index) => `${heading(page, index)}<li>${entry(page)}</li>`).join("\n");
}

function neighbour(page, relation, word) {
  return page ? `<a rel="${relation}" href="${page.name}"><small>${word}</small> ${page.label}</a>` : "";
}

export function layOut(page, pages) {
  const index = pages.indexOf(page);
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>${page.label} · kubecompat manual</title>
<link rel="icon" href="../icon.svg" type="image/svg+xml">
<link rel="stylesheet" href="manual.css">
</head>
<body>
<header>
<a class="name" href="index.html"><img src="../icon.svg" alt="" width="22" height="22">kubecompat <span>manual</span></a>
<a class="to-contents" href="#manual-contents">Contents</a>
<a class="to-playground" href="../index.html">Playground</a>
</header>
<main>
${page.body}
<nav class="neighbours" aria-label="Previous and next page">
${neighbour(pages[index - 1], "prev", "Previous")}
${neighbour(pages[index + 1], "next", "Next")}
</nav>
</main>
<nav id="manual-contents" class="contents" aria-label="Contents"><ul>
${contents(page, pages)}
</ul></nav>
</body>
</html>
`;
}
