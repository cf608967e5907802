//! The bindings that the scoring and study modules share. Errors are thrown as plain `ScoringError` objects.

pub mod boundary;
pub mod figures;
mod numbers;
pub mod protocols;
pub mod scorer;

/// Call it as a module starts.
pub fn start(abilities: Option<scorer::Abilities>) {
    abilities.into_iter().for_each(scorer::Abilities::grant);
    if cfg!(debug_assertions) {
        return console_error_panic_hook::set_once();
    }
    // A panic's message can quote a cell.
    std::panic::set_hook(Box::new(|panic| {
        let place = panic.location().map_or_else(String::new, |place| format!(" at {place}"));
        web_sys::console::error_1(&format!("cxr-eval's scoring stopped{place}").into());
    }));
}
