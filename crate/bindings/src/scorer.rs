//! The tables of one sitting, the study joined from them, and its latest evaluation.

use std::sync::OnceLock;

use cxr_cohort::{Guess, InputError, Inputs, LeakedIds, PredictionSource, Preview, ScoreKind, Source};
use cxr_evaluation::comparison::{Join, Submissions};
use cxr_evaluation::readers::Readings;
use cxr_evaluation::{Depth, Evaluation, Protocol, Refusal, RunRecord, Study};
use serde::{Deserialize, Serialize};
use ts_rs::TS;
use wasm_bindgen::prelude::*;

use crate::boundary::{Answer, ScoringError, receive, send, send_directly};

/// What only the study module can do. The scoring module names none of it, and so is linked without it.
pub struct Abilities {
    pub open: fn(&str, &[u8]) -> Result<Source, InputError>,
    pub open_evaluation: fn(&str, &str) -> Result<Evaluation, Refusal>,
    pub weighted: fn(&Inputs, &Protocol, Option<RunRecord>) -> Result<Study, Refusal>,
    pub of_sample: fn(&Inputs, &Source, &Protocol, Option<RunRecord>) -> Result<Study, Refusal>,
    pub join_submissions: JoinSubmissions,
    pub join_readings: fn(&Study, &Source, &[&Source]) -> Result<Readings, Refusal>,
    pub compare_readers: fn(&Readings, &Study, &mut Evaluation),
    pub add_agreement: fn(&mut Evaluation, &str, &str) -> Result<(), Refusal>,
}

type JoinSubmissions = fn(&Inputs, Vec<InputError>, &Protocol, Join) -> Result<(Study, Submissions), Refusal>;

static ABILITIES: OnceLock<Abilities> = OnceLock::new();

impl Abilities {
    pub(crate) fn grant(self) {
        ABILITIES.get_or_init(|| self);
    }

    fn granted() -> Answer<&'static Self> {
        ABILITIES.get().ok_or_else(ScoringError::needs_study)
    }
}

/// A saved file. `name` is for messages.
#[derive(Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct NamedText {
    name: String,
    text: String,
}

/// Which table is which, by the handles that `Scorer.add` gave.
#[derive(Deserialize, TS)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct TableSelection {
    truth: usize,
    predictions: Vec<PredictionSelection>,
    training: Option<usize>,
    image_index: Option<usize>,
    run: Option<RunRecord>,
    /// Under `comparison.submissions`: the names of the submissions that `add` refused.
    unread: Option<Vec<String>>,
    /// The table that the step `sample` made.
    sample: Option<usize>,
    /// Readers to set the models against.
    readings: Option<Vec<usize>>,
    /// The JSON of the step `agree` that made the truth.
    agreement: Option<NamedText>,
}

/// One table of predictions.
#[derive(Deserialize, TS)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct PredictionSelection {
    table: usize,
    /// What a model run knows about its own outputs. Without it, that is detected.
    stated: Option<StatedScores>,
}

/// What the numbers of a prediction table are.
#[derive(Clone, Copy, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct StatedScores {
    kind: ScoreKind,
    exclusive: bool,
}

/// What a join found. It holds identifiers.
#[derive(Serialize, TS)]
pub struct Joined<'a> {
    guesses: Vec<&'a Guess>,
    /// What became of the readings.
    remarks: &'a [String],
    /// Why each submission that is left out was refused, in full.
    refused: &'a [String],
    /// The columns that can form subgroups.
    columns: Vec<String>,
    classes: &'a [String],
    /// The truth and then each prediction file, with the roles that were really used.
    previews: &'a [Preview],
    leaked_ids: &'a LeakedIds,
}

/// Holds tables, joins them under a protocol, and evaluates. A call that throws loses no table.
#[wasm_bindgen]
#[derive(Default)]
pub struct Scorer {
    tables: Vec<Option<Source>>,
    study: Option<Study>,
    submissions: Submissions,
    readings: Option<Readings>,
    agreement: Option<NamedText>,
    evaluation: Option<Evaluation>,
}

#[wasm_bindgen]
impl Scorer {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    /// Reads a table and returns its handle.
    pub fn add(&mut self, name: &str, bytes: &[u8]) -> Answer<usize> {
        let source = match Abilities::granted() {
            Ok(abilities) => (abilities.open)(name, bytes)?,
            Err(needs_study) => Source::open_plain(name, bytes).ok_or(needs_study)??,
        };
        let held = self.tables.iter().flatten().chain([&source]).map(Source::held_bytes).sum();
        cxr_table::within_memory(name, held)?;
        Ok(self.keep(source))
    }

    /// Makes a truth table of images sorted into one folder for each class, and returns its handle.
    #[wasm_bindgen(js_name = addImageFolders)]
    pub fn add_image_folders(&mut self, name: &str, paths: Vec<String>) -> Answer<usize> {
        Ok(self.keep(Source::from_image_paths(name, &paths)?))
    }

    /// Frees a table. Its handle is not used again.
    pub fn remove(&mut self, table: usize) {
        self.tables.get_mut(table).map(Option::take);
    }

    /// What each of a set of tables seems to be.
    #[wasm_bindgen(unchecked_return_type = "TableRole[]")]
    pub fn roles(&self, #[wasm_bindgen(unchecked_param_type = "number[]")] tables: JsValue) -> Answer {
        let handles: Vec<usize> = receive("list of tables", tables)?;
        let sources = handles.into_iter().map(|table| self.table(table)).collect::<Answer<Vec<_>>>()?;
        send(&cxr_cohort::assign_roles(&sources))
    }

    /// For each of a set of tables, the doubt about its role, if there is one.
    #[wasm_bindgen(js_name = roleDoubts, unchecked_return_type = "(RoleDoubt | null)[]")]
    pub fn role_doubts(&self, #[wasm_bindgen(unchecked_param_type = "number[]")] tables: JsValue) -> Answer {
        let handles: Vec<usize> = receive("list of tables", tables)?;
        let sources = handles.into_iter().map(|table| self.table(table)).collect::<Answer<Vec<_>>>()?;
        send(&cxr_cohort::doubt_roles(&sources))
    }

    /// A table's first rows and the roles of its columns, also when it cannot be joined.
    #[wasm_bindgen(unchecked_return_type = "Preview")]
    pub fn preview(
        &self,
        table: usize,
        #[wasm_bindgen(unchecked_param_type = "TableRole")] role: JsValue,
        #[wasm_bindgen(unchecked_param_type = "Protocol")] protocol: JsValue,
    ) -> Answer {
        let protocol = readable(protocol)?;
        send(&cxr_cohort::preview(self.table(table)?, receive("role", role)?, &protocol.reading))
    }

    /// Joins tables under a protocol. The earlier join and evaluation are dropped, also if this one fails.
    #[wasm_bindgen(unchecked_return_type = "Joined")]
    pub fn join(
        &mut self,
        #[wasm_bindgen(unchecked_param_type = "TableSelection")] selection: JsValue,
        #[wasm_bindgen(unchecked_param_type = "Protocol")] protocol: JsValue,
    ) -> Answer {
        (self.study, self.readings, self.evaluation) = (None, None, None);
        let selection: TableSelection = receive("selection", selection)?;
        let predictions = selection.predictions.iter().map(|chosen| {
            let stated = chosen.stated.map(|scores| (scores.kind, scores.exclusive));
            Ok(PredictionSource { source: self.table(chosen.table)?, stated })
        });
        let inputs = Inputs {
            truth: self.table(selection.truth)?,
            predictions: predictions.collect::<Answer<_>>()?,
            training: selection.training.map(|table| self.table(table)).transpose()?,
            image_index: selection.image_index.map(|table| self.table(table)).transpose()?,
        };
        let protocol = readable(protocol)?;
        if protocol.sample.asks_for_weights() {
            Abilities::granted()?;
        }
        let sample = selection
            .sample
            .map(|table| Answer::Ok((Abilities::granted()?.of_sample, self.table(table)?)))
            .transpose()?;
        let join = |inputs: &Inputs, protocol: &Protocol| match sample {
            Some((of_sample, sample)) => of_sample(inputs, sample, protocol, selection.run.clone()),
            None => match ABILITIES.get() {
                Some(abilities) => (abilities.weighted)(inputs, protocol, selection.run.clone()),
                None => Study::unweighted(inputs, protocol, selection.run.clone()),
            },
        };
        let (study, submissions) = if protocol.comparison.submissions {
            let unread = |name: &String| {
                InputError::new(name, "It cannot be read as a table.", "Check that it is the right file.")
            };
            let unread = selection.unread.iter().flatten().map(unread).collect();
            (Abilities::granted()?.join_submissions)(&inputs, unread, &protocol, &join)?
        } else {
            (join(&inputs, &protocol)?, Submissions::default())
        };
        let readings = selection.readings.into_iter().flatten().map(|table| self.table(table));
        let readings: Vec<&Source> = readings.collect::<Answer<_>>()?;
        if !readings.is_empty() {
            self.readings = Some((Abilities::granted()?.join_readings)(&study, inputs.truth, &readings)?);
        }
        if selection.agreement.is_some() {
            Abilities::granted()?;
        }
        (self.agreement, self.submissions) = (selection.agreement, submissions);
        let cohort = self.study.insert(study).cohort();
        send(&Joined {
            guesses: cohort
                .guesses
                .iter()
                .chain(self.readings.iter().flat_map(|read| &read.guesses))
                .collect(),
            remarks: self.readings.as_ref().map_or(&[], |read| &read.remarks),
            refused: &self.submissions.remarks,
            columns: cohort.column_names(),
            classes: &cohort.classes,
            previews: &cohort.previews,
            leaked_ids: &cohort.leaked_ids,
        })
    }

    /// Evaluates the joined tables: quickly without resampling, or in full with it.
    #[wasm_bindgen(unchecked_return_type = "EvaluationView")]
    pub fn evaluate(&mut self, resample: bool) -> Answer {
        let study = self.study()?;
        let mut evaluation = study.evaluate(if resample { Depth::Full } else { Depth::Points });
        self.submissions.list(&mut evaluation);
        if let Some(readings) = &self.readings {
            (Abilities::granted()?.compare_readers)(readings, study, &mut evaluation);
        }
        if let Some(NamedText { name, text }) = &self.agreement {
            (Abilities::granted()?.add_agreement)(&mut evaluation, name, text)?;
        }
        self.show(evaluation)
    }

    /// Opens a saved evaluation. It has no cases, so `tally`, `cases` and `leftOut` then throw.
    #[wasm_bindgen(js_name = openEvaluation, unchecked_return_type = "EvaluationView")]
    pub fn open_evaluation(&mut self, name: &str, text: &str) -> Answer {
        let evaluation = (Abilities::granted()?.open_evaluation)(name, text)?;
        self.study = None;
        self.show(evaluation)
    }

    /// Gives the evaluation new display names and statements, computing nothing again.
    #[wasm_bindgen(unchecked_return_type = "EvaluationView")]
    pub fn annotate(&mut self, #[wasm_bindgen(unchecked_param_type = "ReportPlan")] plan: JsValue) -> Answer {
        let mut evaluation = self.evaluation()?.clone();
        evaluation.annotate(receive("report plan", plan)?);
        self.show(evaluation)
    }

    /// The evaluation as the report shows it: without file names and small subgroups.
    #[wasm_bindgen(unchecked_return_type = "EvaluationView")]
    pub fn report(&self) -> Answer {
        send(&self.evaluation()?.for_report().view())
    }

    /// The evaluation as a file.
    pub fn export(
        &self,
        #[wasm_bindgen(unchecked_param_type = "ExportForm")] form: JsValue,
    ) -> Answer<String> {
        Ok(self.evaluation()?.export(receive("form", form)?))
    }

    /// Every row that was not scored. It holds identifiers.
    #[wasm_bindgen(js_name = leftOut, unchecked_return_type = "LeftOutRow[]")]
    pub fn left_out(&self, offset: Option<usize>, limit: Option<usize>) -> Answer {
        let rows = self.study()?.cohort().ledger.left_out.iter();
        send_directly(&rows.skip(offset.unwrap_or(0)).take(limit.unwrap_or(usize::MAX)).collect::<Vec<_>>())
    }

    /// The same as CSV.
    #[wasm_bindgen(js_name = leftOutCsv)]
    pub fn left_out_csv(&self) -> Answer<String> {
        Ok(self.study()?.cohort().ledger.left_out_csv())
    }

    /// The joined protocol, with what it chose and fitted written in as numbers.
    #[wasm_bindgen(js_name = lockedProtocol, unchecked_return_type = "Protocol")]
    pub fn locked_protocol(&self) -> Answer {
        send(&self.study()?.locked_protocol())
    }

    /// What each threshold would find, clear and flag, as CSV.
    #[wasm_bindgen(js_name = thresholdTable)]
    pub fn threshold_table(&self) -> Answer<String> {
        Ok(self.study()?.threshold_table())
    }

    /// One class's 2 x 2 table at any threshold.
    #[wasm_bindgen(unchecked_return_type = "TwoByTwo")]
    pub fn tally(&self, #[wasm_bindgen(unchecked_param_type = "CaseQuery")] query: JsValue) -> Answer {
        send(&self.study()?.tally(receive("query", query)?)?)
    }

    /// The cases in one cell of that table, the most confident first. They hold identifiers.
    #[wasm_bindgen(unchecked_return_type = "CaseRow[]")]
    pub fn cases(
        &self,
        #[wasm_bindgen(unchecked_param_type = "CaseQuery")] query: JsValue,
        #[wasm_bindgen(unchecked_param_type = "OutcomeCell")] cell: JsValue,
    ) -> Answer {
        send_directly(&self.study()?.cases(receive("query", query)?, receive("cell", cell)?)?)
    }

    /// Splits a truth table by patient as the protocol says: `id,patient,label,split`.
    #[wasm_bindgen(js_name = splitCsv)]
    pub fn split_csv(
        &self,
        table: usize,
        #[wasm_bindgen(unchecked_param_type = "Protocol")] protocol: JsValue,
    ) -> Answer<String> {
        let protocol = readable(protocol)?;
        Ok(cxr_cohort::split_csv(&cxr_cohort::split(self.table(table)?, &protocol.reading, &protocol.split)?))
    }
}

/// A protocol under which this module can read tables.
fn readable(protocol: JsValue) -> Answer<Protocol> {
    let protocol: Protocol = receive("protocol", protocol)?;
    let reading = &protocol.reading;
    if reading.encoding.is_some() || reading.files.values().any(|file| file.encoding.is_some()) {
        Abilities::granted()?;
    }
    Ok(protocol)
}

impl Scorer {
    fn keep(&mut self, source: Source) -> usize {
        self.tables.push(Some(source));
        self.tables.len() - 1
    }

    fn show(&mut self, evaluation: Evaluation) -> Answer {
        let view = evaluation.view();
        let sent = send(&view);
        self.evaluation = Some(view.evaluation);
        sent
    }

    fn table(&self, table: usize) -> Answer<&Source> {
        let found = self.tables.get(table).and_then(Option::as_ref);
        found.ok_or_else(|| {
            ScoringError::new(format!("There is no table {table}. Use a handle that add gave."))
        })
    }

    fn study(&self) -> Answer<&Study> {
        self.study
            .as_ref()
            .ok_or_else(|| ScoringError::new("No tables are joined. Add truth and predictions first."))
    }

    pub(crate) fn evaluation(&self) -> Answer<&Evaluation> {
        self.evaluation.as_ref().ok_or_else(|| ScoringError::new("There are no results yet. Evaluate first."))
    }
}
