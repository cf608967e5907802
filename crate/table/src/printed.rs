//! Numbers as Python and R print them into a cell: `tensor([0.2, 0.8], device='cuda:0')`, `np.float32(0.5)`,
//! `[0.2 0.8]` or `c(0.2, 0.8)`.

const WRAPPERS: [&str; 9] = ["tensor", "array", "float", "int", "uint", "bool", "decimal", "matrix", "c"];

/// The numbers in a cell that holds nothing else but their wrapping.
pub(crate) fn printed_numbers(cell: &str) -> Option<Vec<&str>> {
    let inner = match cell.strip_prefix("[1] ") {
        Some(numbers) => numbers,
        None if is_bare_vector(cell) => cell,
        None if cell.starts_with(['[', '(']) => cell.strip_suffix([']', ')'])?,
        None => cell.strip_suffix(')').filter(|_| is_wrapper(cell.split('(').next().unwrap_or("")))?,
    };
    // What follows the numbers, such as `, dtype=float32`, starts at the comma before the first `=`.
    let values = match inner.split_once('=') {
        Some((before, _)) => before.rsplit_once(',')?.0,
        None => inner,
    };
    let words = values.split(|c: char| c.is_whitespace() || "[](),;".contains(c));
    let words: Vec<&str> = words.filter(|word| !word.is_empty() && !is_wrapper(word)).collect();
    let is_number = |word: &&str| {
        word.parse::<f64>().is_ok() || ["True", "False", "TRUE", "FALSE", "NA", "None"].contains(word)
    };
    (!words.is_empty() && words.iter().all(is_number)).then_some(words)
}

/// `0.2,0.8`, as `",".join` and `paste` write it.
pub(crate) fn is_bare_vector(cell: &str) -> bool {
    cell.contains([',', ';'])
        && cell.split([',', ';']).all(|part| part.contains('.') && part.trim().parse::<f64>().is_ok())
}

/// `tensor`, `np.float32` and their like.
fn is_wrapper(word: &str) -> bool {
    let name =
        word.rsplit('.').next().unwrap_or(word).trim_end_matches(|c: char| c.is_ascii_digit() || c == '_');
    WRAPPERS.iter().any(|wrapper| wrapper.eq_ignore_ascii_case(name))
}

/// How many numbers stand between the words and brackets of a cell. A box or a mask has four or more.
pub fn count_numbers(cell: &str) -> usize {
    cell.split(|c: char| c.is_whitespace() || "[]{}(),:".contains(c))
        .filter(|word| word.parse::<f64>().is_ok())
        .count()
}
