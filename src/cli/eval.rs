//! Measuring search against questions whose answers are known.

use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::api::{Filters, Match, SearchRequest, Shelf};
use crate::formats::markdown::decode;
use crate::formats::tree::Plain;
use crate::model::path;
use crate::search::analysis::folded_words;
use crate::text::Inert;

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
    /// A grade for each path; higher is better.
    relevant: BTreeMap<String, f64>,
    #[serde(default)]
    answers: Vec<String>,
}

#[derive(Serialize)]
pub struct Evaluation {
    questions: usize,
    ndcg_at_10: f64,
    /// The share of questions with a right document first.
    right_first: f64,
    /// Of the questions with answers, the share whose answer is in a right document's snippet among
    /// the first three.
    answer_at_3: Option<f64>,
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
    let parse = |(number, line): (usize, &str)| {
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
        if question.relevant.is_empty() {
            return Err(format!(
                "{name}, line {number}: `relevant` names no document with a grade above 0. {SHAPE}"
            ));
        }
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
    let (mut gains, mut firsts, mut answered, mut misses) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for question in questions {
        let request = SearchRequest {
            query: question.query.clone(),
            limit: Some(RANKS),
            ..SearchRequest::default()
        };
        let matches = shelf.search(&request)?.matches;
        let is_right = |found: &&Match| question.relevant.contains_key(&found.path);
        let top = &matches[..matches.len().min(TOP)];
        gains.push(ndcg(&matches, &question.relevant));
        firsts.push(f64::from(u8::from(matches.iter().take(1).any(|found| is_right(&found)))));
        let answers: Vec<_> = question
            .answers
            .iter()
            .filter(|answer| answer.chars().count() <= MAX_ANSWER_CHARACTERS)
            .collect();
        if !answers.is_empty() {
            let is_answered = top
                .iter()
                .filter(is_right)
                .any(|found| answers.iter().any(|answer| holds(&found.snippet, answer)));
            answered.push(f64::from(u8::from(is_answered)));
        }
        if !top.iter().any(|found| is_right(&found)) {
            let (expected, found) = (
                question.relevant.keys().cloned().collect(),
                top.iter().map(|found| found.path.clone()).collect(),
            );
            misses.push(Miss {
                id: question.id.clone(),
                query: question.query.clone(),
                expected,
                found,
            });
        }
    }
    let mut unknown_paths: std::collections::BTreeSet<_> =
        questions.iter().flat_map(|question| question.relevant.keys().cloned()).collect();
    for document in shelf.list(&Filters::default(), None, usize::MAX)?.documents {
        unknown_paths.remove(&document.path);
    }
    let mean = |values: &[f64]| {
        (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64)
    };
    Ok(Evaluation {
        questions: questions.len(),
        ndcg_at_10: mean(&gains).unwrap_or_default(),
        right_first: mean(&firsts).unwrap_or_default(),
        answer_at_3: mean(&answered),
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
            let found = if found.is_empty() { "nothing".to_owned() } else { found.join(", ") };
            writeln!(
                f,
                "  expected {}\n  found    {}\n",
                Inert::line(&expected.join(", ")),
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
            "questions    {}\nmissed       {} (no right document among the first {TOP})",
            self.questions,
            self.misses.len()
        )?;
        writeln!(f, "right first  {:.3}\nnDCG@10      {:.3}", self.right_first, self.ndcg_at_10)?;
        self.answer_at_3.iter().try_for_each(|share| writeln!(f, "answer@3     {share:.3}"))
    }
}
