//! Measuring search against questions whose answers are known.

use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::api::{Filters, Match, SearchRequest, SearchResult, Shelf};
use crate::formats::markdown::decode;
use crate::formats::tree::Plain;
use crate::model::path;
use crate::search::analysis::folded_words;
use crate::text::{Inert, is_longer};

const RANKS: usize = 10;
/// A question is missed if no right document is among this many.
const TOP: usize = 3;
/// A longer answer cannot stand in a snippet, and is not counted.
const MAX_ANSWER_CHARACTERS: usize = 300;

#[derive(Deserialize)]
pub struct Question {
    #[serde(default, deserialize_with = "text_or_number")]
    id: String,
    query: String,
    /// A grade for each path; higher is better. Empty for a question that has no answer.
    relevant: BTreeMap<String, f64>,
    #[serde(default)]
    answers: Vec<String>,
}

#[derive(Serialize)]
pub struct Evaluation {
    questions: usize,
    ndcg_at_10: Option<f64>,
    /// The share of questions with a right document first.
    right_first: Option<f64>,
    /// Of the questions with answers, the share whose answer is in a right document's snippet among
    /// the first three.
    answer_at_3: Option<f64>,
    /// The same, in any of that document's passages.
    shown_at_3: Option<f64>,
    /// Of the questions that have no answer, the share marked weak or left without matches.
    warned: Option<f64>,
    /// Of the questions with a right document among the first three, the share marked weak.
    false_alarm: Option<f64>,
    misses: Vec<Miss>,
    /// Labelled paths that are no document of this caller's.
    unknown_paths: Vec<String>,
}

#[derive(Serialize)]
struct Miss {
    id: String,
    query: String,
    expected: Vec<String>,
    found: Vec<String>,
}

#[derive(Clone, Copy, Default)]
struct Mean {
    sum: f64,
    count: u32,
}

impl Mean {
    fn add(&mut self, value: impl Into<f64>) {
        (self.sum, self.count) = (self.sum + value.into(), self.count + 1);
    }

    fn get(self) -> Option<f64> {
        (self.count > 0).then(|| self.sum / f64::from(self.count))
    }
}

fn text_or_number<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "id must be a string or a whole number")]
    enum Id {
        Text(String),
        Number(i64),
    }
    Id::deserialize(deserializer).map(|id| match id {
        Id::Text(text) => text,
        Id::Number(number) => number.to_string(),
    })
}

pub fn load(file: &Path) -> Result<Vec<Question>, String> {
    const SHAPE: &str =
        r#"Write one question a line, as {"id": "q1", "query": "…", "relevant": {"path.md": 1}}"#;
    let name = file.display();
    let bytes = std::fs::read(file).map_err(|error| {
        format!("cannot read {name}: {error}. Give the path of a file of questions")
    })?;
    let decoded = decode(&bytes);
    if decoded.is_lossy {
        return Err(format!("{name}: its encoding is not UTF-8. Save it as UTF-8"));
    }
    let parse = |(number, line): (usize, &str)| -> Result<_, String> {
        let mut question: Question = serde_json::from_str(line).map_err(|error| {
            format!(
                "{name}, line {number}: {}. {SHAPE}",
                error.to_string().replace(" at line 1 ", " at ")
            )
        })?;
        question.relevant = question
            .relevant
            .iter()
            .filter(|(_, grade)| **grade > 0.0)
            .map(|(path, grade)| (path::tidy(path), *grade))
            .collect();
        SearchRequest::new(&question.query)
            .checked_limit()
            .map_err(|error| format!("{name}, line {number}: {error}"))?;
        if question.id.is_empty() {
            question.id = format!("line {number}");
        }
        Ok(question)
    };
    let questions = (1..)
        .zip(decoded.text.lines())
        .filter(|(_, line)| !line.trim().is_empty())
        .map(parse)
        .collect::<Result<Vec<_>, _>>()?;
    if questions.is_empty() {
        Err(format!("{name} has no questions. {SHAPE}"))
    } else {
        Ok(questions)
    }
}

pub fn evaluate(shelf: &mut Shelf, questions: &[Question]) -> Result<Evaluation> {
    let [mut gains, mut firsts, mut answered, mut shown, mut warned, mut alarmed] =
        [Mean::default(); 6];
    let mut misses = Vec::new();
    for question in questions {
        let request = SearchRequest { limit: Some(RANKS), ..SearchRequest::new(&question.query) };
        let SearchResult { matches, weak, .. } = shelf.search(&request)?;
        let top = &matches[..matches.len().min(TOP)];
        let right: Vec<_> =
            top.iter().filter(|found| question.relevant.contains_key(&found.path)).collect();
        let is_missed =
            if question.relevant.is_empty() { !weak && !top.is_empty() } else { right.is_empty() };
        if is_missed {
            misses.push(Miss {
                id: question.id.clone(),
                query: question.query.clone(),
                expected: question.relevant.keys().cloned().collect(),
                found: top.iter().map(|found| found.path.clone()).collect(),
            });
        }
        if question.relevant.is_empty() {
            warned.add(!is_missed);
            continue;
        }
        gains.add(ndcg(&matches, &question.relevant));
        firsts.add(top.first().is_some_and(|found| question.relevant.contains_key(&found.path)));
        if !right.is_empty() {
            alarmed.add(weak);
        }
        let answers: Vec<_> = question
            .answers
            .iter()
            .filter(|answer| !is_longer(answer, MAX_ANSWER_CHARACTERS))
            .collect();
        if !answers.is_empty() {
            let is_answer = |snippet: &str| answers.iter().any(|answer| holds(snippet, answer));
            let is_first = right.iter().any(|found| is_answer(&found.snippet));
            answered.add(is_first);
            shown.add(
                is_first
                    || right
                        .iter()
                        .flat_map(|found| &found.more)
                        .any(|more| is_answer(&more.snippet)),
            );
        }
    }
    let mut unknown_paths: std::collections::BTreeSet<_> =
        questions.iter().flat_map(|question| question.relevant.keys().cloned()).collect();
    for document in shelf.list(&Filters::default(), None, usize::MAX)?.documents {
        unknown_paths.remove(&document.path);
    }
    Ok(Evaluation {
        questions: questions.len(),
        ndcg_at_10: gains.get(),
        right_first: firsts.get(),
        answer_at_3: answered.get(),
        shown_at_3: shown.get(),
        warned: warned.get(),
        false_alarm: alarmed.get(),
        misses,
        unknown_paths: unknown_paths.into_iter().collect(),
    })
}

fn ndcg(matches: &[Match], relevant: &BTreeMap<String, f64>) -> f64 {
    let gain = |grades: &[f64]| {
        (2..)
            .zip(grades.iter().take(RANKS))
            .map(|(rank, grade)| grade / f64::from(rank).log2())
            .sum::<f64>()
    };
    let found: Vec<_> = matches
        .iter()
        .map(|found| relevant.get(&found.path).copied().unwrap_or_default())
        .collect();
    let mut ideal: Vec<_> = relevant.values().copied().collect();
    ideal.sort_by(|a, b| b.total_cmp(a));
    gain(&found).abs() / gain(&ideal)
}

/// Whether a snippet has a short answer whole, or four fifths of a longer one's word pairs.
fn holds(snippet: &str, answer: &str) -> bool {
    let have = folded_words(snippet);
    let want: Vec<_> =
        Plain::of_line(answer).blocks().flat_map(|block| folded_words(block.text)).collect();
    let has = |words: &[String]| have.windows(words.len()).any(|run| run == words);
    match want.len() {
        0 => false,
        1..=4 => has(&want),
        length => 5 * want.windows(2).filter(|pair| has(pair)).count() >= 4 * (length - 1),
    }
}

impl Display for Evaluation {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for Miss { id, query, expected, found } in &self.misses {
            writeln!(f, "{}: {}", Inert::line(id), Inert::line(query))?;
            let expected =
                if expected.is_empty() { "no answer".to_owned() } else { expected.join(", ") };
            let found = if found.is_empty() { "nothing".to_owned() } else { found.join(", ") };
            writeln!(
                f,
                "  expected {}\n  found    {}\n",
                Inert::line(&expected),
                Inert::line(&found)
            )?;
        }
        for path in &self.unknown_paths {
            writeln!(
                f,
                "{} is no document of this caller's: check the path, --tenant and --role",
                Inert::line(path)
            )?;
        }
        writeln!(
            f,
            "questions    {}\nmissed       {} (no right document among the first {TOP}, or no warning)",
            self.questions,
            self.misses.len()
        )?;
        let figures = [
            ("right first", self.right_first),
            ("nDCG@10", self.ndcg_at_10),
            ("answer@3", self.answer_at_3),
            ("shown@3", self.shown_at_3),
            ("warned", self.warned),
            ("false alarm", self.false_alarm),
        ];
        figures.iter().try_for_each(|(name, share)| {
            share.iter().try_for_each(|share| writeln!(f, "{name:12} {share:.3}"))
        })
    }
}
