//! The root component: the one reducer, and the page's regions from top to bottom.

use std::rc::Rc;

use yew::prelude::*;

use crate::bindings::EngineClient;
use crate::components::{Dispatch, LessonPanel, Panes, controls, notices};
use crate::hooks::{files, first_state, use_address, use_draft, use_engine};
use crate::model::{Action, State};

pub type Store = UseReducerHandle<State>;

impl Reducible for State {
    type Action = Action;

    fn reduce(mut self: Rc<Self>, action: Action) -> Rc<Self> {
        Rc::make_mut(&mut self).apply(action);
        self
    }
}

#[component]
pub fn App() -> Html {
    let store = use_reducer(first_state);
    let engine = use_engine(&store);
    use_draft(&store);
    use_address(&store);
    let dispatcher = store.dispatcher();
    let dispatch = use_memo((), |()| {
        let dispatch = Dispatch::new(move |action| dispatcher.dispatch(action));
        files::accept_drops(&dispatch);
        dispatch
    });
    let state = Rc::new(store.shown());
    html! {
        <ContextProvider<Dispatch> context={Dispatch::clone(&dispatch)}>
            <div class={classes!("page", state.presenting.then_some("presenting"), state.is_readonly().then_some("readonly"), state.is_predicting().then_some("predicting"))}>
                {controls(&state, &dispatch)}
                {notices(&state, &dispatch)}
                <div class="stage">
                    if state.lesson.is_some() {
                        <LessonPanel state={state.clone()} />
                    }
                    <ContextProvider<EngineClient> context={engine}>
                        <Panes {state} />
                    </ContextProvider<EngineClient>>
                </div>
            </div>
        </ContextProvider<Dispatch>>
    }
}
