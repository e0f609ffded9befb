pub mod check;
pub mod error;
pub mod http;
pub mod server;
