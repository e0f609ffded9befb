//! The menus of examples and of lessons, with what else a workshop needs.

use kubecompat_scenario::lesson::{EXAMPLE_TITLES, EXAMPLES_ID, LESSONS};
use yew::prelude::*;

use crate::bindings::{self, listener};
use crate::components::Dispatch;
use crate::components::widgets::{button, hint};
use crate::hooks::files::pick_files;
use crate::model::{Action, FileKind, LessonAction};

pub fn examples(dispatch: &Dispatch) -> Html {
    let entry = |(index, title): (usize, &&str)| {
        html! { <li>{dispatch.button("item", title, Action::Lesson(LessonAction::Open(EXAMPLES_ID.into(), index)))}</li> }
    };
    html! {
        <>
            <ol class="lessons">{for EXAMPLE_TITLES.iter().enumerate().map(entry)}</ol>
            <a class="item" href="manual/index.html" target="_blank">{"The manual"}</a>
        </>
    }
}

pub fn menu(dispatch: &Dispatch) -> Html {
    let entry = |(id, title): (&str, &str)| {
        html! { <li>{dispatch.button("item", title, Action::Lesson(LessonAction::Open(id.into(), 0)))}</li> }
    };
    html! {
        <>
            <ol class="lessons">{for LESSONS.map(entry)}</ol>
            {button("item", "Open your own lesson file…", None, Some(pick_files(dispatch, FileKind::Lesson)))}
            if bindings::can_work_offline() {
                <Offline />
            }
        </>
    }
}

#[component]
fn Offline() -> Html {
    let progress = use_state(String::new);
    let setter = progress.setter();
    let keep = Callback::from(move |_| {
        setter.set("Downloading…".into());
        let setter = setter.clone();
        bindings::keep_every_release(&listener(move |failure: Option<String>| {
            setter.set(
                failure.map_or("Every release now works offline.".into(), |why| format!("Not kept: {why}.")),
            )
        }));
    });
    html! {
        <>
            {button("item", "Keep every release for offline use", None, Some(keep))}
            <div class="progress" aria-live="polite">{(!progress.is_empty()).then(|| hint(&progress))}</div>
        </>
    }
}
