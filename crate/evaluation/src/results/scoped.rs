//! Looking up and listing values by scope and metric.

use std::collections::BTreeMap;

use cxr_stats::{Metric, Scope};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// One value for each metric at each scope. A metric that does not apply is absent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct Scoped<T> {
    /// Follows `CohortSummary::classes`.
    pub classes: Vec<BTreeMap<Metric, T>>,
    /// The mean over classes (scope `macro`). Empty in a binary task, unless the protocol leads with mAP.
    pub mean: BTreeMap<Metric, T>,
    /// All classes pooled (scope `micro`). Empty in a binary task.
    pub pooled: BTreeMap<Metric, T>,
    /// Follows `Evaluation::groups`.
    pub groups: Vec<BTreeMap<Metric, T>>,
}

/// Which scopes an evaluation reports.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Scopes {
    pub classes: usize,
    pub groups: usize,
    /// A mean over one class is reported only for a protocol that defines its own.
    pub always_mean: bool,
}

impl Scopes {
    /// Where the headlines come from: the only class, or else the mean over classes.
    pub fn leading(classes: usize) -> Scope {
        if classes == 1 { Scope::Class(0) } else { Scope::Macro }
    }

    pub fn all(self) -> Vec<Scope> {
        let mut all: Vec<Scope> = (0..self.classes).map(Scope::Class).collect();
        all.extend((self.classes > 1 || self.always_mean).then_some(Scope::Macro));
        all.extend((self.classes > 1).then_some(Scope::Micro));
        all.extend((0..self.groups).map(Scope::Group));
        all
    }

    /// Asks for every metric at every scope, and keeps the answers.
    pub fn collect<T>(self, mut value: impl FnMut(Scope, Metric) -> Option<T>) -> Scoped<T> {
        let mut scoped = Scoped {
            classes: Vec::new(),
            mean: BTreeMap::new(),
            pooled: BTreeMap::new(),
            groups: Vec::new(),
        };
        for scope in self.all() {
            let mut values = BTreeMap::new();
            for metric in Metric::ALL {
                if let Some(found) = value(scope, metric) {
                    values.insert(metric, found);
                }
            }
            match scope {
                Scope::Class(_) => scoped.classes.push(values),
                Scope::Macro => scoped.mean = values,
                Scope::Micro => scoped.pooled = values,
                Scope::Group(_) => scoped.groups.push(values),
            }
        }
        scoped
    }
}

impl<T> Scoped<T> {
    /// The value of one metric at one scope.
    pub fn get(&self, scope: Scope, metric: Metric) -> Option<&T> {
        match scope {
            Scope::Class(class) => self.classes.get(class)?,
            Scope::Macro => &self.mean,
            Scope::Micro => &self.pooled,
            Scope::Group(group) => self.groups.get(group)?,
        }
        .get(&metric)
    }

    /// Every value: classes, mean, pooled, groups, each in the order of the metrics.
    pub fn iter(&self) -> impl Iterator<Item = (Scope, Metric, &T)> {
        let classes = self.classes.iter().enumerate().map(|(class, values)| (Scope::Class(class), values));
        let groups = self.groups.iter().enumerate().map(|(group, values)| (Scope::Group(group), values));
        classes
            .chain([(Scope::Macro, &self.mean), (Scope::Micro, &self.pooled)])
            .chain(groups)
            .flat_map(|(scope, values)| values.iter().map(move |(&metric, value)| (scope, metric, value)))
    }
}
