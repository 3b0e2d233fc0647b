//! Other ways to write the same word: licence and license, 5000 and 5.000, login and log in.

/// British and American ends of a word, each with the fewest letters that stand before it: "four"
/// is not "for", nor "filled" "filed".
const ENDINGS: [(&str, &str, usize); 14] = [
    ("our", "or", 3),
    ("ise", "ize", 3),
    ("isation", "ization", 3),
    ("yse", "yze", 3),
    ("ence", "ense", 3),
    ("tre", "ter", 2),
    ("bre", "ber", 2),
    ("ogue", "og", 4),
    ("amme", "am", 4),
    ("elled", "eled", 3),
    ("olment", "ollment", 3),
    ("fil", "fill", 3),
    ("gement", "gment", 3),
    ("ctise", "ctice", 3),
];
const INFLECTIONS: [&str; 8] = ["", "s", "d", "ed", "ing", "al", "able", "ite"];
/// Function words that end a word which is written as one or as two.
const PARTICLES: [&str; 7] = ["in", "on", "up", "out", "off", "over", "down"];

/// Of a folded word. Most are no words at all, and so are in no document.
pub fn spellings(word: &str) -> Vec<String> {
    let mut others = Vec::new();
    for inflection in INFLECTIONS {
        let Some(base) = word.strip_suffix(inflection) else { continue };
        // "organising" has lost the e of "organise".
        let bases = [Some(base.to_owned()), (inflection == "ing").then(|| format!("{base}e"))];
        for base in bases.iter().flatten() {
            for (british, american, least) in ENDINGS {
                for (typed, other) in [(british, american), (american, british)] {
                    let start = base.strip_suffix(typed).filter(|start| start.len() >= least);
                    others.extend(start.map(|start| format!("{start}{other}")));
                }
            }
        }
    }
    if word.len() > 3 && word.bytes().all(|byte| byte.is_ascii_digit()) {
        let groups: Vec<_> =
            word.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
        others.push(groups.join("."));
    }
    others
}

pub fn is_particle(word: &str) -> bool {
    PARTICLES.contains(&word)
}

/// The ways to read a folded word as two.
pub fn splits(word: &str) -> impl Iterator<Item = (&str, &str)> {
    let halves = word.char_indices().skip(3).map(|(at, _)| word.split_at(at));
    halves.filter(|(_, second)| second.chars().count() >= 3 || is_particle(second))
}
