//! `oracle` and `damage` also run in a browser, through tests/browser_imaging.rs.

mod damage;
mod display;
mod files;
mod film;
mod headers;
mod hugging_face;
mod limits;
mod oracle;
mod real_data;
mod recipes;
