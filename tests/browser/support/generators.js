// The element around a manifest, in the shape that each docs generator gives it. The shapes are those of
// Docusaurus 3.5 and 3.10, Hugo 0.111 and MkDocs Material 9.8, without the tokens' colours.

const [START, END] = ["<kubecompat-playground>", "</kubecompat-playground>"];

function lines(text, write) {
  const escaped = text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").trimEnd();
  return escaped
    .split("\n")
    .map((line, index) => write(line, index + 1))
    .join("");
}

function docusaurus(writeLine) {
  return (text) => `${START}<div><div>pod.yaml</div><div>
    <pre class="prism-code"><code>${lines(text, writeLine)}</code></pre><div><button>Copy</button></div>
    </div></div>${END}`;
}

function hugoCode(text, writeNumber = () => "") {
  const writeLine = (line, number) => `<span>${writeNumber(number)}<span>${line}\n</span></span>`;
  return `<pre class="chroma"><code>${lines(text, writeLine)}</code></pre>`;
}

function mkdocsCode(text, writeNumber = () => "") {
  const writeLine = (line, number) => `<span><a href="#${number}">${writeNumber(number)}</a>${line}\n</span>`;
  return `<pre><span></span><nav><button>Copy</button></nav><code>${lines(text, writeLine)}</code></pre>`;
}

function besideNumbers(text, code) {
  const numbers = lines(text, (_, number) => `<span>${number}\n</span>`);
  return `<table><tr><td><pre><code>${numbers}</code></pre></td><td>${code}</td></tr></table>`;
}

const hugo = (block) => `${START}\n<div class="highlight">${block}</div>${END}`;
const mkdocs = (block) => `<p>${START}</p>\n<div class="highlight">${block}</div>\n<p>${END}</p>`;
const indented = (margin) => (text) =>
  `${START}\n${margin}<pre>\n${lines(text, (line) => `${line && margin + margin}${line}\n`)}${margin}</pre>${END}`;

export const GENERATORS = {
  "Docusaurus 3.5": docusaurus((line) => `<span class="token-line"><span>${line}</span><br></span>`),
  "Docusaurus 3.10 with line numbers": docusaurus(
    (line) => `<div class="token-line"><span></span><span><span>${line}</span></span><br></div>`,
  ),
  Hugo: (text) => hugo(hugoCode(text)),
  "Hugo with line numbers in a table": (text) => hugo(besideNumbers(text, hugoCode(text))),
  "Hugo with line numbers by class": (text) =>
    hugo(hugoCode(text, (number) => `<span class="ln">${number}</span>`)),
  "Hugo with line numbers by style": (text) =>
    hugo(hugoCode(text, (number) => `<span class="unselectable"><a href="#${number}">${number}</a></span>`)),
  "MkDocs Material": (text) => mkdocs(mkdocsCode(text)),
  "MkDocs Material with line numbers in a table": (text) => mkdocs(besideNumbers(text, mkdocsCode(text))),
  "MkDocs Material with line numbers inline": (text) =>
    mkdocs(mkdocsCode(text, (number) => `<span class="linenos">${number}</span>`)),
  "a page that forbids selecting": (text) => `<div class="unselectable">${hugo(hugoCode(text))}</div>`,
  "HTML that is indented with spaces": indented("  "),
  "HTML that is indented with tabs": indented("\t"),
};
