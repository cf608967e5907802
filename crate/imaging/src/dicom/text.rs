//! Text in the character sets of PS3.3 C.12.1.1.2, with or without the code extensions of ISO 2022.

use encoding_rs::*;

const ESCAPE: u8 = 0x1B;

/// The sets for bytes above ASCII: the ISO-IR number, the escape sequence that calls it, and its encoding.
static UPPER_SETS: [(&str, &[u8], &Encoding); 14] = [
    ("100", b"-A", WINDOWS_1252),
    ("101", b"-B", ISO_8859_2),
    ("109", b"-C", ISO_8859_3),
    ("110", b"-D", ISO_8859_4),
    ("126", b"-F", ISO_8859_7),
    ("127", b"-G", ISO_8859_6),
    ("138", b"-H", ISO_8859_8),
    ("144", b"-L", ISO_8859_5),
    ("148", b"-M", WINDOWS_1254),
    ("166", b"-T", WINDOWS_874),
    ("203", b"-b", ISO_8859_15),
    ("13", b")I", SHIFT_JIS),
    ("149", b"$)C", EUC_KR),
    ("58", b"$)A", GBK),
];

/// Decodes one value. `character_set` is the content of Specific Character Set. Control characters become spaces.
pub(super) fn decode(character_set: &[u8], bytes: &[u8]) -> String {
    // Some writers leave the first value empty, or misspell all but the number, and then write no escape.
    let named = String::from_utf8_lossy(character_set);
    let mut upper = named.split(['\\', ' ', '_', '-', '\0']).find_map(by_name).unwrap_or(WINDOWS_1252);
    // While a set of kanji stands in for ASCII: the bytes that lead each of its characters in EUC-JP.
    let mut kanji: Option<&[u8]> = None;
    let mut text = String::new();
    for (at, mut run) in bytes.split(|&byte| byte == ESCAPE).enumerate() {
        if at > 0 {
            let length = run.iter().position(|&byte| byte >= 0x30).map_or(run.len(), |last| last + 1);
            let escape;
            (escape, run) = run.split_at(length);
            kanji = match escape {
                b"$B" => Some(&[]),
                b"$(D" => Some(&[0x8F]),
                _ => None,
            };
            upper = UPPER_SETS.iter().find(|set| set.1 == escape).map_or(upper, |set| set.2);
        }
        if let Some(lead) = kanji {
            let pairs = run.as_chunks().0.iter();
            let euc: Vec<u8> = pairs.flat_map(|&[a, b]| [lead, &[a | 0x80, b | 0x80]].concat()).collect();
            text += &EUC_JP.decode_without_bom_handling(&euc).0;
        } else {
            text += &upper.decode_without_bom_handling(run).0;
        }
    }
    text.replace(char::is_control, " ").trim_matches(' ').to_owned()
}

fn by_name(word: &str) -> Option<&'static Encoding> {
    match word {
        "192" => Some(UTF_8),
        "GB18030" | "GBK" | "GB2312" => Some(GB18030),
        _ => UPPER_SETS.iter().find(|set| set.0 == word).map(|set| set.2),
    }
}
