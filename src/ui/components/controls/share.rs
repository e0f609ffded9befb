//! Share: the whole scenario as a link, a file, or a snippet for a docs site.

use std::rc::Rc;

use yew::prelude::*;

use crate::scenario::link::{Link, Share, View};
use crate::scenario::{Scenario, file};
use crate::ui::bindings;
use crate::ui::components::use_dispatch;
use crate::ui::components::widgets::{CopyButton, button, callout, hint};
use crate::ui::hooks::files::{open_scenario, pick_files};
use crate::ui::model::verdict::Tone;

const SECRET: &str = "This holds a Secret. Anybody who gets the link, the file or a snippet can read it.";
const TOO_LARGE: &str =
    "This scenario is too large for a link. Send it as a file, which Share can open again.";

#[derive(PartialEq, Properties)]
pub struct ShareProps {
    pub scenario: Rc<Scenario>,
    pub view: View,
    pub step: Option<usize>,
}

#[component]
pub fn ShareSheet(ShareProps { scenario, view, step }: &ShareProps) -> Html {
    let dispatch = use_dispatch();
    let Share { link, element, iframe, file, has_secret, omits_flags } =
        Share::new(&bindings::site_url(), scenario, *view, *step);
    let download = Callback::from(move |_| bindings::download(file::FILE_NAME, &file));
    html! {
        <div class="sheet-form share">
            if has_secret {
                {callout(Tone::Warning, SECRET)}
            }
            if let Some(link) = link {
                {offer("Link", "the link", link, "1")}
                {hint("The manifest, the schemas, the steps and the settings are all in the link. No server sees them.")}
            } else {
                {callout(Tone::Neutral, TOO_LARGE)}
            }
            {omits_flags.then(|| hint("Flags that have no control are left out, since they may be private."))}
            <div class="bar">
                {button("button", "Download as a file", None, Some(download))}
                {button("button", "Open a file…", None, Some(pick_files(&dispatch, false, open_scenario)))}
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
pub fn PlaygroundLink(ShareProps { scenario, view, step }: &ShareProps) -> Html {
    let link =
        Link { scenario: Some(Scenario::clone(scenario)), step: *step, ..Link::to_settings(scenario, *view) };
    playground_link(&link)
}

pub fn playground_link(link: &Link) -> Html {
    let href = bindings::site_url() + &link.to_fragment();
    html! { <a class="playground-link" {href} target="_blank" rel="noopener">{"Open in the playground"}</a> }
}
