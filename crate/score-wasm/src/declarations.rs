//! The TypeScript declarations of every value that crosses the boundary.

use std::collections::BTreeMap;

use cxr_cohort::{LeftOutRow, TableRole};
use cxr_evaluation::{CaseQuery, CaseRow, EvaluationView, ExportForm, OutcomeCell};
use cxr_stats::TwoByTwo;
use ts_rs::{Config, TS, TypeVisitor};
use wasm_bindgen::prelude::*;

use crate::boundary::ScoringError;
use crate::protocols::MetricInfo;
use crate::scorer::{Joined, TableSelection};

/// Declarations by type name.
#[derive(Default)]
struct Declared(BTreeMap<String, String>);

impl TypeVisitor for Declared {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        let config = Config::default();
        // Only our own types have a path; containers and numbers need no declaration.
        if T::output_path().is_some() && !self.0.contains_key(&T::ident(&config)) {
            self.0.insert(
                T::ident(&config),
                format!("{}export {}\n", T::docs().unwrap_or_default(), T::decl(&config)),
            );
            T::visit_dependencies(self);
        }
        T::visit_generics(self);
    }
}

/// The TypeScript declarations of the values that cross the boundary.
#[wasm_bindgen]
pub fn declarations() -> String {
    let mut declared = Declared::default();
    declared.visit::<(EvaluationView, Joined<'static>, TableSelection, TableRole, LeftOutRow, ExportForm)>();
    declared.visit::<(CaseQuery, CaseRow, OutcomeCell, TwoByTwo, MetricInfo, ScoringError)>();
    declared.0.into_values().collect()
}
