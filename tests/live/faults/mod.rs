//! When something is broken, cinfo names it, prints no table and leaves nothing behind.

mod configuration;
mod controller;
mod installation;
