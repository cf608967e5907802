//! Matching two lists of ids: exactly, then apart from folder, extension and letter case.

use std::cell::LazyCell;
use std::collections::{HashMap, HashSet};

use cxr_table::{file_name, normalised, without_extension, without_point_zero};

use crate::terms::IdMatch;

/// The most parts of a path that are compared.
const DEEPEST: usize = 12;

/// What an id found in the other list.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Found {
    Nothing,
    One(u32, IdMatch),
    /// This id could be meant, but the match is not one to one.
    Ambiguous(u32),
}

impl Found {
    /// The match, unless it rests on leading zeros.
    pub fn sure(self) -> Option<u32> {
        match self {
            Self::One(index, by) if by != IdMatch::LeadingZeros => Some(index),
            _ => None,
        }
    }
}

/// How much of an id's spelling is ignored.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Fold {
    Nothing,
    Case,
    CaseAndExtension,
}

/// An id without what Python prints around it, or the address under which Label Studio serves the file.
fn unwrapped(id: &str) -> &str {
    let wrappers = [("b'", "'"), ("('", "',)"), ("['", "']"), ("PosixPath('", "')"), ("WindowsPath('", "')")];
    let id = wrappers.iter().find_map(|(start, end)| id.strip_prefix(start)?.strip_suffix(end)).unwrap_or(id);
    let uploaded = id.split_once("/upload/").map(|_| file_name(id)).and_then(|name| name.split_at_checked(9));
    match uploaded {
        Some((code, name))
            if code.ends_with('-') && code.bytes().take(8).all(|byte| byte.is_ascii_hexdigit()) =>
        {
            name
        }
        _ => id.split_once("/?d=").map_or(id, |(_, path)| path),
    }
}

/// The last `depth` parts of a path, normalised.
pub(crate) fn tail(id: &str, depth: usize, fold: Fold) -> String {
    let id = normalised(unwrapped(id));
    let id = id.trim_end_matches(['/', '\\']);
    let id = if fold == Fold::CaseAndExtension { without_point_zero(without_extension(id)) } else { id };
    let start = id.rmatch_indices(['/', '\\']).nth(depth - 1).map_or(0, |(at, _)| at + 1);
    let tail = id[start..].trim_start_matches("./").replace('\\', "/");
    if fold == Fold::Nothing { tail } else { tail.to_lowercase() }
}

/// The file name in lower case, without its extension.
pub(crate) fn stem(id: &str) -> String {
    // Most ids are bare file names.
    if id.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'_' | b'-')) {
        return without_point_zero(without_extension(id)).to_ascii_lowercase();
    }
    tail(id, 1, Fold::CaseAndExtension)
}

fn depth_of(id: &str) -> usize {
    (unwrapped(id).trim_start_matches("./").matches(['/', '\\']).count() + 1).min(DEEPEST)
}

/// How many parts of the paths it takes to tell these different ids apart.
pub(crate) fn telling_depth(ids: &[&str]) -> usize {
    let deepest = ids.iter().map(|id| depth_of(id)).max().unwrap_or(1);
    let tails = |depth| ids.iter().map(|id| tail(id, depth, Fold::Nothing)).collect::<HashSet<_>>().len();
    (1..deepest).find(|&depth| tails(depth) == ids.len()).unwrap_or(deepest)
}

/// The patient in a CheXpert path: `.../patient64741/study1/...`.
pub(crate) fn patient_in_path(id: &str) -> Option<&str> {
    id.bytes().find(|byte| matches!(byte, b'/' | b'\\'))?;
    let numbered = |part: &str, word: &str| {
        part.split_at_checked(word.len()).is_some_and(|(start, number)| {
            start.eq_ignore_ascii_case(word) && number.starts_with(|c: char| c.is_ascii_digit())
        })
    };
    let parts = id.split(['/', '\\']);
    parts
        .clone()
        .zip(parts.skip(1))
        .find(|(a, b)| numbered(a, "patient") && numbered(b, "study"))
        .map(|pair| pair.0)
}

/// The folder `levels` above a file. MIMIC's `s50414267` and `p10000032` become the bare ids of its tables.
pub(crate) fn parent_folder(id: &str, levels: usize) -> &str {
    let folder = id.rmatch_indices(['/', '\\']).nth(levels - 1).map_or("", |(at, _)| &id[..at]);
    let number = file_name(folder).strip_prefix(['s', 'p']);
    number
        .filter(|number| number.len() == 8 && number.bytes().all(|byte| byte.is_ascii_digit()))
        .unwrap_or(folder)
}

/// For each of the `seeking` ids, what it matches among the `known` ones. Neither list repeats an id,
/// and no known id is matched twice.
pub(crate) fn match_ids(known: &[&str], seeking: &[&str]) -> Vec<Found> {
    let mut index: HashMap<&str, u32, foldhash::fast::RandomState> = known.iter().copied().zip(0..).collect();
    index.remove("");
    let mut matcher = Matcher {
        known,
        seeking,
        taken: vec![false; known.len()],
        found: vec![Found::Nothing; seeking.len()],
    };
    let mut exact = 0;
    for (at, id) in seeking.iter().enumerate() {
        if let Some(&partner) = index.get(id) {
            matcher.pair(partner as usize, at, IdMatch::Exact);
            exact += 1;
        }
    }
    if exact == known.len() || exact == seeking.len() {
        return matcher.found;
    }
    // Paths in different folders may be one file only if the lists never agree on a whole path, and
    // only as far up as the folders play no part in telling ids apart.
    let telling =
        LazyCell::new(
            || if exact > 0 { usize::MAX } else { telling_depth(known).max(telling_depth(seeking)) },
        );
    let everyone = Sides((0..known.len()).collect(), (0..seeking.len()).collect());
    for group in matcher.open_groups(&everyone, &stem) {
        matcher.match_paths(&group, &|| *telling);
    }
    for Sides(known, seeking) in
        matcher.open_groups(&everyone, &|id| stem(id).trim_start_matches('0').to_owned())
    {
        if let ([known], [seeking]) = (&known[..], &seeking[..])
            && stem(matcher.known[*known]) != stem(matcher.seeking[*seeking])
        {
            matcher.pair(*known, *seeking, IdMatch::LeadingZeros);
        }
    }
    matcher.found
}

/// Indices into the known and the seeking ids.
#[derive(Default)]
struct Sides(Vec<usize>, Vec<usize>);

struct Matcher<'a> {
    known: &'a [&'a str],
    seeking: &'a [&'a str],
    taken: Vec<bool>,
    found: Vec<Found>,
}

impl Matcher<'_> {
    fn pair(&mut self, known: usize, seeking: usize, by: IdMatch) {
        self.taken[known] = true;
        self.found[seeking] = Found::One(known as u32, by);
    }

    fn is_open(&self, sides: &Sides) -> bool {
        sides.0.iter().any(|&at| !self.taken[at])
            && sides.1.iter().any(|&at| self.found[at] == Found::Nothing)
    }

    /// Groups by a key, keeping the groups that have an unmatched id on each side. Matched ids stay in
    /// their groups: a key that they share is not unambiguous.
    fn open_groups(&self, sides: &Sides, key: &dyn Fn(&str) -> String) -> Vec<Sides> {
        if !self.is_open(sides) {
            return Vec::new();
        }
        let mut groups: HashMap<String, Sides> = HashMap::new();
        for &at in sides.1.iter().filter(|&&at| !self.seeking[at].is_empty()) {
            groups.entry(key(self.seeking[at])).or_default().1.push(at);
        }
        for &at in sides.0.iter().filter(|&&at| !self.known[at].is_empty()) {
            if let Some(group) = groups.get_mut(&key(self.known[at])) {
                group.0.push(at);
            }
        }
        groups.into_values().filter(|group| self.is_open(group)).collect()
    }

    /// Pairs ids of one stem by the longest and most literal tail that only they two have.
    fn match_paths(&mut self, group: &Sides, telling_depth: &dyn Fn() -> usize) {
        let deepest =
            |ids: &[&str], side: &[usize]| side.iter().map(|&at| depth_of(ids[at])).max().unwrap_or(1);
        for depth in (1..=deepest(self.known, &group.0).min(deepest(self.seeking, &group.1))).rev() {
            for fold in [Fold::Nothing, Fold::Case, Fold::CaseAndExtension] {
                for Sides(known, seeking) in self.open_groups(group, &|id| tail(id, depth, fold)) {
                    let ([known], [seeking]) = (&known[..], &seeking[..]) else { continue };
                    let one_ends_the_other =
                        depth_of(self.known[*known]).min(depth_of(self.seeking[*seeking])) <= depth;
                    if one_ends_the_other || depth >= telling_depth() {
                        self.pair(*known, *seeking, IdMatch::Loose);
                    }
                }
            }
        }
        if self.is_open(group) {
            self.mark_ambiguous(group);
        }
    }

    /// Marks what is left where one path is the end of another.
    fn mark_ambiguous(&mut self, group: &Sides) {
        let ending = |id, depth| tail(id, depth, Fold::CaseAndExtension);
        let (mut wholes, mut endings) = (HashMap::new(), HashMap::new());
        for &at in group.0.iter().filter(|&&at| !self.taken[at]) {
            let id = self.known[at];
            wholes.insert(ending(id, depth_of(id)), at);
            endings.extend((1..=depth_of(id)).map(|depth| (ending(id, depth), at)));
        }
        for &at in &group.1 {
            let id = self.seeking[at];
            let longer = || endings.get(&ending(id, depth_of(id)));
            let candidate =
                (1..=depth_of(id)).find_map(|depth| wholes.get(&ending(id, depth))).or_else(longer);
            if let (Found::Nothing, Some(&known)) = (self.found[at], candidate) {
                self.found[at] = Found::Ambiguous(known as u32);
            }
        }
    }
}
