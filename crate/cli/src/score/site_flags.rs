//! The flags of `score` for a site that takes part in pooling.

use std::path::PathBuf;

use cxr_evaluation::Protocol;

use crate::flag_values::{set, set_list};

#[derive(clap::Args)]
pub struct SiteFlags {
    /// Write a summary without cases, for `pool`
    #[arg(long, value_name = "FILE")]
    pub site_summary: Option<PathBuf>,
    /// The name of this site in that summary
    #[arg(long, value_name = "NAME")]
    site: Option<String>,
    /// The model and its version, so that `pool` can check that all sites tested the same
    #[arg(long, value_name = "TEXT")]
    site_product: Option<String>,
    /// Hide counts below this in the summary; 0 hides nothing [default: the report's minimum, 10]
    #[arg(long, value_name = "N")]
    site_minimum: Option<u32>,
    /// Which of several models the summary is about, counted from 1
    #[arg(long, value_name = "N")]
    site_model: Option<u32>,
    /// Send only this finding; repeat for more
    #[arg(long, value_name = "NAME")]
    site_class: Vec<String>,
}

impl SiteFlags {
    pub fn apply(&self, protocol: &mut Protocol) {
        let plan = &mut protocol.pool;
        set(&mut plan.site, self.site.clone());
        set(&mut plan.product, self.site_product.clone());
        set(&mut plan.minimum, self.site_minimum);
        set(&mut plan.model, self.site_model);
        set_list(&mut plan.classes, self.site_class.clone());
    }
}
