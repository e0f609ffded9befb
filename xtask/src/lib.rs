//! Builds and tests kubecompat. It links none of the product, so it runs while the product does not compile.

pub mod checks;
pub mod figures;
pub mod package;
pub mod process;
pub mod site;
pub mod tools;
