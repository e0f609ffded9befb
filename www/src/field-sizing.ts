// Stands in for `field-sizing: content`. Only a browser that lacks it downloads this.

/** One that is not wrapped keeps its rows. */
const GROWING = 'textarea[rows="1"]:not([wrap="off"])';

const fields = new Set<HTMLTextAreaElement>();
/** A field wraps anew when its width changes, and has no size until it is shown. */
const sizes = new ResizeObserver(fitSoon);
let frame = 0;

function fitSoon(): void {
  cancelAnimationFrame(frame);
  frame = requestAnimationFrame(fitAll);
}

function fitAll(): void {
  for (const field of fields) {
    if (field.isConnected) continue;
    sizes.unobserve(field);
    fields.delete(field);
  }
  for (const field of document.querySelectorAll<HTMLTextAreaElement>(GROWING)) {
    if (!fields.has(field)) sizes.observe(field);
    fields.add(field);
    field.style.height = "";
    const hidden = field.scrollHeight - field.clientHeight;
    if (hidden > 0) field.style.height = `${field.offsetHeight + hidden}px`;
  }
}

// Yew sets the text as a property, which no event or observer tells of.
const value = Object.getOwnPropertyDescriptor(HTMLTextAreaElement.prototype, "value");
Object.defineProperty(HTMLTextAreaElement.prototype, "value", {
  ...value,
  set(text: string) {
    value?.set?.call(this, text);
    fitSoon();
  },
});
addEventListener("input", ({ target }) => target instanceof HTMLTextAreaElement && fitSoon());
fitAll();

export {};
