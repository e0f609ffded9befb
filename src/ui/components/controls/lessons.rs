//! The menu of lessons.

use yew::prelude::*;

use crate::scenario::lesson::LESSONS;
use crate::ui::components::Dispatch;
use crate::ui::components::widgets::button;
use crate::ui::hooks::files::{open_lesson, pick_files};
use crate::ui::model::{Action, LessonAction};

pub fn menu(dispatch: &Dispatch) -> Html {
    let entry = |(id, title): (&str, &str)| {
        html! { <li>{dispatch.button("item", title, Action::Lesson(LessonAction::Open(Some(id.into()), 0)))}</li> }
    };
    html! {
        <>
            <ol class="lessons">{for LESSONS.map(entry)}</ol>
            {button("item", "Open your own lesson file…", None, Some(pick_files(dispatch, false, open_lesson)))}
        </>
    }
}
