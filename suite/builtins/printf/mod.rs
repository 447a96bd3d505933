//! `printf`: what each format writes, and when it reaches the host.

mod formats;
mod output;
mod values;
