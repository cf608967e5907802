//! The room that text takes, estimated without a font so that every platform lays a figure out alike.

pub(crate) const FONT_SIZE: f64 = 12.0;

fn letter_width(letter: char) -> f64 {
    match letter {
        ' ' | '.' | ',' | ':' | ';' | '\'' | '!' | '|' | 'i' | 'j' | 'l' | 'f' | 't' | 'I' | '/' => 0.28,
        'r' | '(' | ')' | '-' => 0.34,
        'c' | 'k' | 's' | 'v' | 'x' | 'y' | 'z' => 0.5,
        'm' | 'w' | 'M' | 'W' | '%' | '@' | '…' => 0.89,
        '\u{2e80}'.. => 1.0,
        _ if letter.is_uppercase() => 0.72,
        _ => 0.58,
    }
}

/// The width in pixels of `text` in Arial at 12 pixels.
pub fn text_width(text: &str) -> f64 {
    (text.chars().map(letter_width).sum::<f64>() * FONT_SIZE).ceil()
}

/// How many bytes of `letters` fit in `width`.
fn fitting(letters: &mut dyn Iterator<Item = char>, width: f64) -> usize {
    let (mut used, mut bytes) = (0.0, 0);
    for letter in letters {
        used += letter_width(letter) * FONT_SIZE;
        if used > width {
            break;
        }
        bytes += letter.len_utf8();
    }
    bytes
}

/// Cuts the middle, as similar names tend to differ at their ends.
pub(crate) fn shortened(text: &str, width: f64) -> String {
    if text_width(text) <= width {
        return text.into();
    }
    let room = width - text_width("…");
    let tail = &text[text.len() - fitting(&mut text.chars().rev(), room / 3.0)..];
    format!("{}…{tail}", &text[..fitting(&mut text.chars(), room - text_width(tail))])
}

/// Breaks between words, and within one that is wider than a line, so that nothing is lost.
pub fn wrapped(text: &str, width: f64) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for mut word in text.split_whitespace() {
        if let Some(line) = lines.last_mut()
            && text_width(line) + text_width(word) + 3.0 <= width
        {
            line.push(' ');
            line.push_str(word);
            continue;
        }
        while let Some(first) = word.chars().next() {
            let (piece, rest) = word.split_at(fitting(&mut word.chars(), width).max(first.len_utf8()));
            lines.push(piece.into());
            word = rest;
        }
    }
    lines
}
