//! The body of a reply as the server sends it, to read, copy or download.

use std::rc::Rc;

use kubecompat_scenario::diagnostic::Outcome;
use kubecompat_scenario::question::RawQuery;
use kubecompat_scenario::report::RawPanel;
use yew::prelude::*;

use super::widgets::{CopyButton, callout, command_line};
use crate::bindings::{self, JsonViewer};

/// The answer to `query`, once it has come.
pub fn raw_document(query: &RawQuery, answer: Option<&(RawQuery, Rc<RawPanel>)>) -> Html {
    let Some((_, panel)) = answer.filter(|(answered, _)| answered == query) else { return Html::default() };
    let name = query.path.trim_start_matches('/').replace('/', "_");
    let request = format!("GET {} → {}", query.path, panel.status);
    let title = if panel.stand_in.is_some() { "Made by kubecompat".into() } else { request.clone() };
    html! {
        <>
            if panel.stand_in.is_some() {
                {callout(Outcome::NotChecked, &format!("{request}. This server does not publish the document. Below are its schemas in that form."))}
            }
            <RawJson {title} file_name={format!("{name}.json")} body={panel.stand_in.as_ref().unwrap_or(&panel.body).clone()} />
            {command_line(&panel.command)}
        </>
    }
}

#[derive(PartialEq, Properties)]
pub struct RawJsonProps {
    pub title: AttrValue,
    pub file_name: AttrValue,
    pub body: AttrValue,
}

#[component]
pub fn RawJson(RawJsonProps { title, file_name, body }: &RawJsonProps) -> Html {
    let host = use_node_ref();
    let viewer = use_mut_ref(|| None::<JsonViewer>);
    let slot = viewer.clone();
    use_effect_with(host.clone(), move |host| {
        slot.replace(host.cast().map(|host| JsonViewer::new(&host, "Raw JSON")));
        move || slot.take().iter().for_each(JsonViewer::destroy)
    });
    use_effect_with(body.clone(), move |body| {
        viewer.borrow().iter().for_each(|viewer| viewer.set_text(body))
    });

    let download = {
        let (file_name, body) = (file_name.clone(), body.clone());
        move |_| bindings::download(&file_name, &body)
    };
    html! {
        <div class="card raw">
            <div class="card-head">
                <code>{title}</code>
                <span class="hint">{format!("{} kB", body.len().div_ceil(1000))}</span>
                <CopyButton text={body} what="the JSON" />
                <button type="button" class="button" onclick={download}>{"Download"}</button>
            </div>
            <div class="editor" ref={host}></div>
        </div>
    }
}
