//! The page.

use kubecompat::ui::App;

fn main() {
    yew::Renderer::<App>::new().render();
}
