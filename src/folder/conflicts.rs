//! The copies that sync tools make when two people save one file.
//!
//! Such a copy has a document's text under a name that the rules for that document do not match.

/// What a tool puts in brackets, in lower case: Dropbox in its languages, Nextcloud, Obsidian,
/// Seafile, Proton Drive and Unison.
const NOTES: [&str; 19] = [
    "conflicted copy",
    "case conflict",
    "selective sync conflict",
    "in konflikt stehende kopie",
    "copie en conflit",
    "copia en conflicto",
    "copia in conflitto",
    "cópia em conflito",
    "conflicterende kopie",
    "kopia powodująca konflikt",
    "конфликтующая копия",
    "競合コピー",
    "冲突副本",
    "충돌된 사본",
    "sfconflict ",
    "# edit conflict ",
    "# name clash ",
    "conflict_on_",
    "conflict #",
];

/// Marks in a name. `9` stands for a digit, and `X` for a digit or a capital.
const MARKS: [&str; 7] = [
    ".sync-conflict-99999999-999999", // Syncthing
    "_conflict-99999999-999999",      // ownCloud
    "-999999-9999_Conflict",          // Synology Drive
    "[Conflict]",                     // Google Drive
    "[conflicted]",                   // pCloud
    "(conflicted)",
    "(conflicted 9)",
];

/// OneDrive adds the computer's name, which can be told only where Windows chose it.
const COMPUTERS: [&str; 2] = ["-DESKTOP-XXXXXXX", "-LAPTOP-XXXXXXXX"];

/// Whether a file or folder of this name is a conflict copy.
pub fn is_conflict_copy(name: &str) -> bool {
    let has_note = |bracket: &str| {
        let inside = crate::model::path::caseless(bracket);
        NOTES.iter().any(|note| inside.contains(note))
    };
    let is_computer = |shape: &&str| {
        places_of(shape, name).any(|(found, rest)| {
            // Without a digit it may be a word, as in SETUP-DESKTOP-WINDOWS.md.
            found.iter().any(u8::is_ascii_digit) && matches!(rest, [] | [b'.' | b'-', ..])
        })
    };
    name.split_once('(')
        .and_then(|(_, rest)| rest.rsplit_once(')'))
        .is_some_and(|(inside, _)| has_note(inside))
        || name.contains("onflict")
            && MARKS.iter().any(|shape| places_of(shape, name).next().is_some())
        || name.contains("TOP-") && COMPUTERS.iter().any(is_computer)
}

/// Each part of a name that has a shape, and what follows it.
fn places_of<'a>(shape: &'a str, name: &'a str) -> impl Iterator<Item = (&'a [u8], &'a [u8])> {
    let fits = |(wanted, byte): (u8, &u8)| match wanted {
        b'9' => byte.is_ascii_digit(),
        b'X' => byte.is_ascii_digit() || byte.is_ascii_uppercase(),
        _ => *byte == wanted,
    };
    (0..name.len())
        .filter_map(|start| name.as_bytes()[start..].split_at_checked(shape.len()))
        .filter(move |(part, _)| shape.bytes().zip(*part).all(fits))
}
