//! What kind of answer a question asks for, by the words that ask for it in some languages.
//!
//! The lists are in lower case and without accents, with a blank between the characters of scripts
//! that have none.

use crate::search::analysis::folded_words;

const ASKS_FOR_NEWS: &str = "latest|newest|recent|recently|what s new|whats new|what is new|what changed|\
    what has changed|neueste|neuesten|neuester|neuestes|was ist neu|reciente|recientes|novedades|\
    recente|recentes|nouveautes|最 新|最 近";
const ASKS_FOR_TIME: &str = "how long|how old|how often|how fast|how quickly|how soon|how early|how late|\
    how much notice|how much time|wie lange|wie oft|wie alt|cuanto tiempo|combien de temps|\
    quanto tempo|hoe lang|как долго|多 久";
/// These ask for a time only at the start of a sentence.
const WHEN: [&str; 8] = ["when", "wann", "cuándo", "quand", "quando", "wanneer", "когда", "متى"];
const ASKS_FOR_NUMBER: &str = "how much|how many|how big|how large|how far|what year|what percent|\
    what percentage|what age|what time|what day|what date|which year|wie viel|wie viele|\
    welchem jahr|welches jahr|que ano|quelle annee|quale anno|welk jaar|каком году|اي عام|اي سنة|\
    wie hoch|wie gross|cuanto|cuanta|cuantos|cuantas|combien|quanto|quanta|quantos|quantas|quanti|quante|\
    hoeveel|сколько|كم|كم عدد|ما عدد|多 少|い く つ|い く ら";
const TIMES: &str = "deadline";
const AMOUNTS: &str = "maximum|minimum|max|limit";
const NUMBERS: [&str; 14] = [
    "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "twelve",
    "twenty", "half", "twice",
];
/// The starts of words.
const UNITS_OF_TIME: [&str; 29] = [
    "second", "minut", "hour", "day", "week", "month", "year", "sekund", "stunde", "tag", "woche",
    "monat", "jahr", "hora", "día", "dia", "semana", "mes", "año", "ano", "heure", "jour",
    "semaine", "mois", "天", "日", "周", "月", "年",
];
/// A longer opening is part of the question.
const MAX_LEAD_IN_WORDS: usize = 12;

#[derive(Default)]
pub struct Intent {
    pub prefers_recent: bool,
    pub expects: Option<Expected>,
    /// The places of words such as "long" in "how long", and "latest".
    pub asking_words: Vec<u32>,
    /// How many words stand before its first comma or colon. They often name a document.
    pub lead_in: u32,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Expected {
    Number,
    /// A number with a unit of time.
    Time,
}

impl Intent {
    pub fn of(query: &str) -> Self {
        let words = folded_words(query);
        let mut asking_words = Vec::new();
        let mut has = |list: &str| {
            let before = asking_words.len();
            for phrase in list.split('|') {
                if !words.iter().any(|word| phrase.starts_with(word.as_str())) {
                    continue;
                }
                let is_at = |&start: &usize| {
                    phrase
                        .split(' ')
                        .enumerate()
                        .all(|(more, word)| words.get(start + more).is_some_and(|own| own == word))
                };
                let last = |start: usize| (start + phrase.matches(' ').count()) as u32;
                asking_words.extend((0..words.len()).filter(is_at).map(last));
            }
            asking_words.len() > before
        };
        let (prefers_recent, asks_for_time, asks_for_number) =
            (has(ASKS_FOR_NEWS), has(ASKS_FOR_TIME), has(ASKS_FOR_NUMBER));
        // "Deadline" and "limit" ask for a time and a number, but are the subject too.
        let is_subject =
            |list: &str| words.iter().any(|word| list.split('|').any(|own| own == word));
        let (asks_for_time, asks_for_number) =
            (asks_for_time || is_subject(TIMES), asks_for_number || is_subject(AMOUNTS));
        let asks_when = query.to_lowercase().split(['.', ',', ':', '?', '¿']).any(|clause| {
            clause.split_whitespace().next().is_some_and(|first| WHEN.contains(&first))
        });
        let expects = match asks_when || asks_for_time {
            true => Some(Expected::Time),
            false => asks_for_number.then_some(Expected::Number),
        };
        let lead_in = [", ", ": ", "，", "："].iter().filter_map(|mark| query.find(mark)).min();
        let lead_in = lead_in
            .map(|end| folded_words(&query[..end]).len())
            .filter(|&words| words <= MAX_LEAD_IN_WORDS);
        Self { prefers_recent, expects, asking_words, lead_in: lead_in.unwrap_or(0) as u32 }
    }
}

impl Expected {
    /// What a text has of the two: a time counts as a number too.
    pub fn in_text(text: &str) -> Option<Self> {
        let mut found = None;
        let mut words = text.split_ascii_whitespace();
        while let Some(word) = words.next() {
            let Some(after) = after_number(word) else { continue };
            let is_unit = |word: &str| UNITS_OF_TIME.iter().any(|unit| word.starts_with(unit));
            // "14-day", "14天", "14 days" and "14 working days".
            if is_unit(after.trim_start_matches('-')) || words.clone().take(2).any(is_unit) {
                return Some(Self::Time);
            }
            found = Some(Self::Number);
        }
        found
    }
}

/// What follows the number in a word such as "$14," or "two-week". "S3" has no number.
fn after_number(word: &str) -> Option<&str> {
    let start = word.bytes().position(|byte| byte.is_ascii_alphanumeric())?;
    let rest = &word[start..];
    if rest.starts_with(|c: char| c.is_ascii_digit()) {
        return Some(rest.trim_start_matches(|c: char| c.is_ascii_digit()));
    }
    let (letters, after) = rest.split_at(rest.bytes().take_while(u8::is_ascii_alphabetic).count());
    NUMBERS.iter().any(|number| number.eq_ignore_ascii_case(letters)).then_some(after)
}
