//! One folder for each analysis: `result` holds its saved types, `measure` computes them, and `section` and
//! `rows` give its part of the document and of the results CSV.

pub mod agree;
pub mod comparison;
pub mod monitor;
pub mod pool;
pub mod readers;
pub mod sample;

pub(crate) mod decide {
    pub mod combined;
    pub mod lock;
    pub mod measure;
    pub mod plan;
    pub mod result;
    pub mod rows;
    pub mod section;
    pub mod table;
}

pub(crate) mod failures {
    pub mod measure;
    pub mod result;
    pub mod rows;
    pub mod section;
}

pub(crate) mod plan {
    mod measure;
    pub mod pilot;
    pub mod request;
    pub mod result;
    pub mod rows;
    mod section;
}

pub(crate) mod subgroups {
    pub mod labels;
    pub mod levels;
    pub mod measure;
    pub mod result;
    pub mod rows;
    pub mod section;
}
