//! What the name of a column or class says about it.

use crate::spelling::normalised;

/// What a word around a class name says of its column. Earlier marks are preferred as scores.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mark {
    Probability,
    Logit,
    Score,
    Prediction,
    Truth,
    /// A word such as "class", which says nothing either way.
    Filler,
}

/// What an id column identifies. Earlier kinds are tried first in a join.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum IdKind {
    Image,
    Case,
    Series,
    Study,
    Accession,
    Unknown,
    Patient,
}

const MARKS: [(Mark, &str); 6] = [
    (
        Mark::Probability,
        "prob probs proba probability probabilities p conf confidence softmax sigmoid likelihood logp logprob logprobs",
    ),
    (Mark::Logit, "logit logits"),
    (Mark::Score, "score scores"),
    (Mark::Prediction, "pred preds predicted prediction predictions ypred yhat hat output outputs decision"),
    (
        Mark::Truth,
        "true ytrue truth ground groundtruth gt label labels target targets actual reference ref y",
    ),
    (Mark::Filler, "class of value log"),
];

const IDS: [(IdKind, &str); 6] = [
    (
        IdKind::Image,
        "imageid imageindex image imagename imagefile imagepath imagefilename imageuid img imgid imgname imgpath \
         filename file fileid filepath fname path dicomid sopinstanceuid sopuid",
    ),
    (IdKind::Case, "id ids caseid case casenumber caseno uid sampleid sample identifier key"),
    (IdKind::Series, "seriesinstanceuid seriesuid seriesid"),
    (IdKind::Study, "study studyid studyuid studyinstanceuid exam examid"),
    (IdKind::Accession, "accession accessionnumber accessionno accessionid accno"),
    (
        IdKind::Patient,
        "patientid patient patientnumber patientno patientkey patid ptid pid subjectid subject mrn personid \
         participantid",
    ),
];

const LABEL_COLUMNS: &str = "outcome finding findings findinglabels findinglabel diagnosis diagnoses class \
    classes classname pathology disease category condition abnormality observation variable result \
    referencestandard goldstandard choice choices";
const MASK_COLUMNS: &str = "encodedpixels rle mask masks maskrle rlemask segmentation boxes";
const CALL_WORDS: &str = "flagged flag called call alert detected binary result";
const MODEL_COLUMNS: &str = "model modelname method algorithm architecture";
const RUN_COLUMNS: &str = "run runid seed fold resample";
const READER_COLUMNS: &str = "radid reader readerid rater raterid annotator annotatorid radiologist";
const BOX_COLUMNS: &str = "xmin xmax ymin ymax bbox bboxx";
const DESCRIPTIVE_COLUMNS: &str = "age patientage sex gender patientsex patientgender view viewposition projection \
    frontallateral appa modality site centre center hospital institution manufacturer source split subset \
    index level0 row epoch offset followup width height classid date studydate year month time \
    threshold weight leadtime notes note comment comments";

/// Names by which one finding goes. They are only ever suggested.
const SYNONYMS: &[&str] = &[
    "effusion pleuraleffusion",
    "covid covid19 sarscov2 coronavirus",
    "normal nofinding healthy",
    "edema oedema pulmonaryedema pulmonaryoedema",
    "opacity lungopacity airspaceopacity",
    "infiltration infiltrate infiltrates",
    "cardiomegaly enlargedheart",
    "fibrosis pulmonaryfibrosis",
    "tuberculosis tb",
    "pneumothorax ptx",
];

/// Findings that some tell apart and others do not.
const LESIONS: &str = "nodule mass nodulemass lunglesion";

/// The classes of the CheXpert labeller, which also labelled MIMIC-CXR.
const LABELLER_CLASSES: &str = "nofinding enlargedcardiomediastinum cardiomegaly lungopacity lunglesion edema \
    consolidation pneumonia atelectasis pneumothorax pleuraleffusion pleuralother fracture supportdevices \
    airspaceopacity";

fn among(word: &str, words: &str) -> bool {
    words.split(' ').any(|listed| listed == word)
}

/// A name taken apart.
#[derive(Debug, Clone, Default)]
pub struct Name {
    /// Lower-case letters and digits only.
    pub flat: String,
    /// The class that the name holds, as spelt; empty for a name such as `y_pred`.
    pub class: String,
    /// The flat form of `class`.
    pub key: String,
    pub mark: Option<Mark>,
}

impl Name {
    pub fn new(name: &str) -> Self {
        let separator = |c: char| !c.is_alphanumeric() && c != '+';
        let normal = normalised(name);
        let mut class = tick_box(&normal).unwrap_or(&normal);
        let mut marks = Vec::new();
        loop {
            let rest = class.trim_start_matches(separator);
            let first = rest.split(separator).next().unwrap_or("");
            let first =
                Some(first.trim_end_matches(|c: char| c.is_ascii_digit())).filter(|word| !word.is_empty());
            let Some((word, mark)) = first.and_then(|word| Some((word, mark_of(word)?))) else { break };
            // Ground glass is a finding.
            if word.eq_ignore_ascii_case("ground") && !flat(rest).starts_with("groundtruth") {
                break;
            }
            marks.push(mark);
            class = rest[word.len()..].trim_matches(separator);
        }
        loop {
            let rest = class.trim_end_matches(separator);
            let last = rest.rsplit(separator).next().unwrap_or("");
            let Some(mark) = mark_of(last).filter(|_| last.len() > 1) else { break };
            marks.push(mark);
            class = rest[..rest.len() - last.len()].trim_end_matches(separator);
        }
        let mark = marks.into_iter().min().filter(|&mark| mark != Mark::Filler);
        Self { flat: flat(name), class: class.to_owned(), key: flat(class), mark }
    }

    pub fn is_score(&self) -> bool {
        self.mark.is_some_and(|mark| mark < Mark::Truth)
    }

    /// For a column such as `Effusion_flag` or `y_pred`, the key of the class that it says yes or no to.
    pub fn called_class(&self) -> Option<&str> {
        let without = |word| self.key.strip_suffix(word).or_else(|| self.key.strip_prefix(word));
        (CALL_WORDS.split(' ').find_map(without))
            .or((self.mark == Some(Mark::Prediction)).then_some(&self.key))
    }

    pub fn id_kind(&self) -> Option<IdKind> {
        IDS.iter().find(|(_, names)| among(&self.flat, names)).map(|&(kind, _)| kind)
    }

    /// For a column that holds labels without naming a class: 0 for `label`, 1 for `finding`.
    pub fn label_rank(&self) -> Option<u8> {
        if self.key.is_empty() && self.mark == Some(Mark::Truth) {
            return Some(0);
        }
        (!self.is_score() && (among(&self.flat, LABEL_COLUMNS) || among(&self.key, LABEL_COLUMNS)))
            .then_some(1)
    }

    /// Whether the name says what the column holds but not of which class.
    pub fn is_generic(&self) -> bool {
        self.key.is_empty() || among(&self.key, LABEL_COLUMNS) || among(&self.flat, "present presence")
    }

    pub fn is_model(&self) -> bool {
        among(&self.flat, MODEL_COLUMNS)
    }

    pub fn is_run(&self) -> bool {
        among(&self.flat, RUN_COLUMNS)
    }

    pub fn is_reader(&self) -> bool {
        among(&self.flat, READER_COLUMNS)
    }

    /// Whether a column of yes and no under this name could be the reference standard.
    pub fn is_verdict(&self) -> bool {
        let words = [
            "consensus",
            "final",
            "adjudicat",
            "gold",
            "truth",
            "reference",
            "expert",
            "panel",
            "radiologist",
        ];
        self.is_finding() || self.is_reader() || words.iter().any(|word| self.flat.contains(word))
    }

    pub fn is_box(&self) -> bool {
        among(self.flat.trim_end_matches(['0', '1', '2', '3']), BOX_COLUMNS)
    }

    /// Whether the column would hold outlines of findings, each in one cell.
    pub fn is_mask(&self) -> bool {
        among(&self.flat, MASK_COLUMNS)
    }

    /// Whether the name says that scores are logarithms of probabilities.
    pub fn says_log(&self) -> bool {
        ["logprob", "logsoftmax", "logsigmoid"].iter().any(|word| self.flat.contains(word))
            || (self.flat.starts_with("logp") && self.is_score())
    }

    /// Whether this could be part of a box, if the table has boxes.
    pub fn is_coordinate(&self) -> bool {
        self.is_box() || among(&self.flat, "x y w h width height x1 x2 y1 y2")
    }

    /// Whether the column describes the case, and so is never taken for labels or scores unasked.
    pub fn is_descriptive(&self) -> bool {
        let listed = [DESCRIPTIVE_COLUMNS, MODEL_COLUMNS, RUN_COLUMNS, READER_COLUMNS];
        listed.iter().any(|names| among(&self.flat, names))
            || self.is_box()
            || self.flat.starts_with("originalimage")
    }

    pub fn is_labeller_class(&self) -> bool {
        among(&self.key, LABELLER_CLASSES)
    }

    /// Whether this is the name of a common finding.
    pub fn is_finding(&self) -> bool {
        self.is_labeller_class()
            || among(&self.key, LESIONS)
            || SYNONYMS.iter().any(|names| among(&self.key, names))
    }
}

/// The choice in the name of one of REDCap's tick boxes: `findings___edema` or `Findings (choice=Edema)`.
pub fn tick_box(name: &str) -> Option<&str> {
    let labelled = || name.strip_suffix(')')?.split_once("(choice=");
    name.split_once("___").or_else(labelled).map(|(_, choice)| choice).filter(|choice| !choice.is_empty())
}

fn mark_of(word: &str) -> Option<Mark> {
    let word = word.to_ascii_lowercase();
    MARKS.iter().find(|(_, words)| among(&word, words)).map(|&(mark, _)| mark)
}

/// Lower-case letters, digits and plus signs only.
pub fn flat(name: &str) -> String {
    normalised(name)
        .chars()
        .filter(|&c| c.is_alphanumeric() || c == '+')
        .flat_map(char::to_lowercase)
        .collect()
}

/// The form by which class names match: without letter case, separators, or words such as `prob` and
/// `label` at either end.
///
/// ```
/// # use cxr_table::class_key;
/// assert_eq!(class_key("prob_Pleural_Thickening"), class_key("pleural thickening"));
/// assert_ne!(class_key("Effusion"), class_key("Pleural Effusion"));
/// ```
pub fn class_key(name: &str) -> String {
    let Name { flat, key, .. } = Name::new(name);
    [key, flat].into_iter().find(|key| !key.is_empty()).unwrap_or_else(|| name.to_owned())
}

/// Whether a key in a list of findings says that there is none.
pub fn is_no_finding(key: &str) -> bool {
    among(key, "nofinding nofindings none")
}

/// Whether an output with this key stands for the absence of whatever the other outputs name.
pub fn is_negative_output(key: &str) -> bool {
    is_no_finding(key) || among(key, "negative neg 0 false no absent normal healthy noncovid")
}

pub fn is_positive_output(key: &str) -> bool {
    among(key, "positive pos 1 yes present")
}

/// Whether two keys are known names of one finding.
pub fn are_synonyms(a: &str, b: &str) -> bool {
    SYNONYMS.iter().any(|names| among(a, names) && among(b, names))
}

/// Whether two different keys probably mean one class: known synonyms, one within the other, or a slip.
pub fn resembles(a: &str, b: &str) -> bool {
    let shorter = a.len().min(b.len());
    are_synonyms(a, b)
        || (among(a, LESIONS) && among(b, LESIONS))
        || (shorter >= 4 && (a.contains(b) || b.contains(a)))
        || ((4..64).contains(&shorter) && a.len().abs_diff(b.len()) <= 2 && edits(a, b) <= 1 + shorter / 6)
}

/// Whether two different keys are one keystroke apart, and not just numbered differently.
pub fn is_slip(a: &str, b: &str) -> bool {
    let is_word = |key: &str| (6..64).contains(&key.len()) && !key.contains(|c: char| c.is_ascii_digit());
    is_word(a) && is_word(b) && a.len().abs_diff(b.len()) <= 1 && edits(a, b) == 1
}

/// The Levenshtein distance in bytes.
fn edits(a: &str, b: &str) -> usize {
    let mut row: Vec<usize> = (0..=b.len()).collect();
    for (i, from) in a.bytes().enumerate() {
        let mut diagonal = std::mem::replace(&mut row[0], i + 1);
        for (j, to) in b.bytes().enumerate() {
            let best = (diagonal + usize::from(from != to)).min(row[j] + 1).min(row[j + 1] + 1);
            diagonal = std::mem::replace(&mut row[j + 1], best);
        }
    }
    row[b.len()]
}
