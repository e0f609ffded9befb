//! Share: the whole scenario as a link, a file, or a snippet for a docs site.

use std::rc::Rc;

use kubecompat_scenario::diagnostic::Outcome;
use kubecompat_scenario::link::{Link, Share};
use kubecompat_scenario::look::Look;
use kubecompat_scenario::{Scenario, file};
use yew::prelude::*;

use crate::bindings;
use crate::components::use_dispatch;
use crate::components::widgets::{CopyButton, button, callout, hint};
use crate::hooks::files::pick_files;
use crate::model::FileKind;

const SECRET: &str = "This holds a Secret. Anybody who gets the link, the file or a snippet can read it.";
const TOO_LARGE: &str =
    "This scenario is too large for a link. Send it as a file, which Share can open again.";

#[derive(PartialEq, Properties)]
pub struct ShareProps {
    pub scenario: Rc<Scenario>,
    pub look: Look,
}

#[component]
pub fn ShareSheet(ShareProps { scenario, look }: &ShareProps) -> Html {
    let dispatch = use_dispatch();
    let Share { link, element, iframe, file, has_secret, omits_flags } =
        Share::new(&bindings::site_url(), scenario, look);
    let download = Callback::from(move |_| bindings::download(file::FILE_NAME, &file));
    html! {
        <div class="sheet-form share">
            if has_secret {
                {callout(Outcome::Warned, SECRET)}
            }
            if let Some(link) = link {
                {offer("Link", "the link", link, "1")}
                {hint("The manifest, the schemas, the steps and the settings are all in the link. No server sees them.")}
            } else {
                {callout(Outcome::NotChecked, TOO_LARGE)}
            }
            {omits_flags.then(|| hint("Flags that change no result are left out, since they may be private."))}
            <div class="bar">
                {button("button", "Download as a file", None, Some(download))}
                {button("button", "Open a file…", None, Some(pick_files(&dispatch, FileKind::Scenario)))}
            </div>
            if let Some((element, iframe)) = element.zip(iframe) {
                <details>
                    <summary>{"Embed in your docs"}</summary>
                    {offer("Element", "the element", element, "5")}
                    {offer("Plain iframe", "the iframe", iframe, "1")}
                </details>
            }
        </div>
    }
}

fn offer(label: &'static str, what: &'static str, text: String, rows: &'static str) -> Html {
    let text = AttrValue::from(text);
    html! {
        <section class="offer">
            <strong>{label}</strong>
            <CopyButton text={&text} {what} />
            <textarea class="flag-text" readonly=true aria-label={label} {rows} wrap="off" value={text} />
        </section>
    }
}

/// An embed's way to the whole page. No chat cuts this link short, so it may be of any length.
#[component]
pub fn PlaygroundLink(ShareProps { scenario, look }: &ShareProps) -> Html {
    playground_link(&Link::to_scenario(Scenario::clone(scenario), look.clone()))
}

pub fn playground_link(link: &Link) -> Html {
    let href = bindings::site_url() + &link.to_fragment();
    html! { <a class="playground-link" {href} target="_blank" rel="noopener">{"Open in the playground"}</a> }
}
