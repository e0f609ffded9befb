//! The lesson beside the workspace: a step's text, its prediction or fix, and the way on.

use gloo::events::{EventListener, EventListenerOptions};
use kubecompat_scenario::diagnostic::Outcome;
use kubecompat_scenario::lesson::{Challenge, LessonError, LessonStep, runs};
use kubecompat_scenario::link::{LessonSource, MAX_LINK_LENGTH};
use kubecompat_scenario::report::counted;
use wasm_bindgen::JsCast;
use yew::prelude::*;

use super::widgets::{CopyButton, button, hint, outcome_class, symbol, toggle};
use super::{Dispatch, StateProps, use_dispatch};
use crate::bindings::{self, listener};
use crate::model::{Action, LessonAction, State};

#[component]
pub fn LessonPanel(StateProps { state }: &StateProps) -> Html {
    let dispatch = use_dispatch();
    let open = state.lesson.as_ref();
    let wanted = open.filter(|open| open.text.is_none()).map(|open| open.source.clone());
    use_effect_with((wanted, dispatch.clone()), |(wanted, dispatch)| {
        if let Some(LessonSource::Shipped(id)) = wanted {
            download(id, dispatch.clone());
        }
    });
    let (index, count) =
        open.and_then(|open| Some((open.index, open.lesson.as_ref()?.steps.len()))).unwrap_or_default();
    use_effect_with(
        (state.presenting, index, count, dispatch.clone()),
        |(presenting, index, count, dispatch)| {
            let clicker = presenting.then(|| clicker(*index, *count, dispatch.clone()));
            move || drop(clicker)
        },
    );

    let answer = state.workspace.choice.filter(|_| !state.workspace.checked.is_empty());
    let link = use_memo(state.address(), |address| bindings::site_url() + &address.to_fragment());
    use_effect_with((index, count, answer), |(.., answer)| {
        let news = if answer.is_some() { ".challenge .outcome" } else { "#lesson-step" };
        if let Ok(Some(news)) = gloo::utils::document().query_selector(news) {
            bindings::reveal(&news, "nearest");
        }
    });

    let Some((open, lesson, step)) = open.and_then(|open| Some((open, open.lesson.as_ref()?, open.step()?)))
    else {
        return html! { <aside class="lesson" aria-label="Lesson">{hint("Loading the lesson…")}</aside> };
    };
    let is_whole = state.embed.is_none();
    let dot = |(number, step): (usize, &LessonStep)| {
        let is_done = state.has_finished_step(number);
        html! {
            <button type="button" aria-label={format!("Step {}: {}{}", number + 1, step.title, if is_done { " (done)" } else { "" })}
                class={is_done.then_some("done")} title={step.title.clone()}
                aria-current={(number == index).then_some("step")} onclick={dispatch.on_click(go_to(number))}>
                {number + 1}
            </button>
        }
    };
    let turn = |class, label: &str, action: Option<Action>| {
        let dispatch = dispatch.clone();
        // The second half of a double click would land on the next step's button.
        let once = move |action: Action| {
            Callback::from(move |event: MouseEvent| {
                if event.detail() <= 1 {
                    dispatch.send(action.clone());
                }
            })
        };
        button(class, label, None, action.map(once))
    };
    html! {
        <aside class="lesson" aria-label="Lesson">
            <header>
                <p><strong>{&lesson.title}</strong></p>
                {is_whole.then(|| dispatch.named_button("tool", "×", "Close the lesson".into(), Some(Action::EndVisit)))}
                <nav aria-label="Steps of the lesson">{for lesson.steps.iter().enumerate().map(dot)}</nav>
            </header>
            <div class="lesson-body" aria-live="polite" tabindex="0" role="group" aria-labelledby="lesson-step">
                <div>
                    {open.faults.as_deref().filter(|faults| !faults.is_empty()).map(faults)}
                    <h2 id="lesson-step">{&step.title}</h2>
                    {for step.paragraphs.iter().map(|paragraph| prose(paragraph))}
                    {for step.challenge.iter().map(|one| challenge(one, state, &dispatch))}
                </div>
            </div>
            <footer>
                <div class="bar">
                    {turn("button", "Previous", index.checked_sub(1).map(go_to))}
                    {turn("button", "Reset", Some(Action::Lesson(LessonAction::Reset)))}
                    if is_whole && index + 1 == count {
                        {turn("button primary last", "Finish", Some(Action::EndVisit))}
                    } else {
                        {turn("button primary last", "Next", (index + 1 < count).then(|| go_to(index + 1)))}
                    }
                </div>
                if is_whole {
                    <div class="bar extras">
                        if link.len() <= MAX_LINK_LENGTH {
                            <CopyButton text={String::clone(&link)} label="Copy a link to this step" what="" />
                        } else {
                            {hint("Too long for a link; send the file.")}
                        }
                        if state.workspace.is_at_risk() {
                            {dispatch.button("button quiet", "Make it my draft", Action::AdoptVisit)}
                        }
                        {toggle("Presenter mode", state.presenting, dispatch.on_click(Action::Lesson(LessonAction::Present(!state.presenting))))}
                    </div>
                }
            </footer>
        </aside>
    }
}

fn go_to(index: usize) -> Action {
    Action::Lesson(LessonAction::GoTo(index))
}

fn download(id: &str, dispatch: Dispatch) {
    let asked = id.to_owned();
    bindings::fetch_lesson(
        id,
        &listener(move |file| dispatch.send(Action::Lesson(LessonAction::Receive(asked.clone(), file)))),
    );
}

/// A presenter's remote control sends Page Down and Page Up.
fn clicker(index: usize, count: usize, dispatch: Dispatch) -> EventListener {
    let options = EventListenerOptions::enable_prevent_default();
    EventListener::new_with_options(&gloo::utils::window(), "keydown", options, move |event| {
        let next = match event.unchecked_ref::<KeyboardEvent>().key().as_str() {
            "PageDown" => index + 1,
            "PageUp" => index.wrapping_sub(1),
            _ => return,
        };
        // A select would take the key for its own, also on the last step.
        event.prevent_default();
        if next < count {
            dispatch.send(go_to(next));
        }
    })
}

fn inline(text: &str) -> Html {
    runs(text)
        .map(|(run, is_code)| {
            if is_code {
                html! { <code>{run}</code> }
            } else {
                run.into()
            }
        })
        .collect()
}

fn prose(text: &str) -> Html {
    html! { <p>{inline(text)}</p> }
}

fn faults(faults: &[LessonError]) -> Html {
    let entry = |fault: &LessonError| html! { <li><strong>{format!("Line {}: ", fault.line)}</strong>{inline(&fault.message)}</li> };
    html! {
        <details class="faults" open=true>
            <summary>{format!("The engine finds {} in this lesson", counted(faults.len(), "fault"))}</summary>
            <ul aria-label="Faults of the lesson">{for faults.iter().map(entry)}</ul>
        </details>
    }
}

fn challenge(challenge: &Challenge, state: &State, dispatch: &Dispatch) -> Html {
    let (open, is_fix) = (&state.workspace, challenge.choices.is_empty());
    let has_one_answer = open.checked.iter().filter(|result| result.holds).count() == 1
        && !state.lesson.as_ref().is_some_and(|lesson| lesson.has_faulty_choice());
    let result = open.checked.get(if is_fix { 0 } else { open.choice.unwrap_or(usize::MAX) });
    let outcome = result.map(|result| match (is_fix, result.holds) {
        (true, true) => (Outcome::Accepted, "Done. ", &challenge.explanation),
        (true, false) => (Outcome::NotChecked, "Not yet: ", &result.why),
        _ if !has_one_answer => {
            (Outcome::Warned, "Not marked, since the question has a fault. ", &challenge.explanation)
        }
        (false, true) => (Outcome::Accepted, "Right. ", &challenge.explanation),
        (false, false) => (Outcome::Refused, "Not quite. ", &challenge.explanation),
    });
    let choice = |(index, text): (usize, &String)| {
        let holds = open.checked.get(index).is_some_and(|result| result.holds);
        let is_chosen = open.choice == Some(index);
        let outcome = result.filter(|_| has_one_answer).and((holds || is_chosen).then_some(if holds {
            Outcome::Accepted
        } else {
            Outcome::Refused
        }));
        html! {
            <button type="button" class={classes!("choice", outcome.map(outcome_class))} aria-pressed={is_chosen.to_string()}
                onclick={dispatch.on_click(Action::Lesson(LessonAction::Choose(index)))}>
                <span>{inline(text)}</span>
                {outcome.map(symbol)}
                <span class="unseen">{(outcome == Some(Outcome::Accepted)).then_some(" (the right answer)")}</span>
            </button>
        }
    };
    html! {
        <section class="challenge" aria-label={if is_fix { "Fix" } else { "Prediction" }}>
            <h3>{if is_fix { "Your turn" } else { "Predict" }}</h3>
            {prose(&challenge.prompt)}
            {for challenge.choices.iter().enumerate().map(choice)}
            if let Some((outcome, word, text)) = outcome {
                <p class="note-line outcome">{symbol(outcome)}<span><strong>{word}</strong>{inline(text)}</span></p>
            }
            if is_fix {
                {dispatch.button("button remedy", "Show me", Action::Lesson(LessonAction::ShowSolution))}
            }
        </section>
    }
}
