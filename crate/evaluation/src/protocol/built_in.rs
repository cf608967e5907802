//! The built-in protocols, which are files like any user's.

use crate::protocol::Protocol;

const FILES: [&str; 4] = [
    include_str!("../../protocols/clinical.json"),
    include_str!("../../protocols/covid-xray-pilot.json"),
    include_str!("../../protocols/covid-net-cxr-2.json"),
    include_str!("../../protocols/cxr-lt-2026.json"),
];

impl Protocol {
    /// Every built-in protocol, the default (`clinical`) first.
    pub fn built_ins() -> Vec<Self> {
        let open = |text| Self::from_json("built-in protocol", text).expect("a test opens each of them");
        FILES.into_iter().map(open).collect()
    }

    /// The built-in protocol of this name.
    pub fn built_in(name: &str) -> Option<Self> {
        Self::built_ins().into_iter().find(|protocol| protocol.name == name)
    }
}
