//! The questions that search could not answer well, for authors. No line says who asked.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};
use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::Path;

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};

use super::log_file::{LogFile, tame};
use crate::text::Inert;

pub struct QuestionLog(pub LogFile);

#[derive(Serialize, Deserialize)]
struct Line {
    /// A time would lead to the asker's line in the audit log.
    day: Date,
    tenant: String,
    question: String,
}

/// Questions by tenant and by their words, in any order and letter case.
#[derive(Default)]
pub struct Tally(BTreeMap<(String, Vec<String>), Question>);

#[derive(Serialize)]
pub struct Unanswered {
    /// The commonest first.
    questions: Vec<Question>,
}

#[derive(Serialize)]
struct Question {
    question: String,
    tenant: String,
    times: usize,
    last_asked: Date,
}

impl QuestionLog {
    pub fn add(&self, tenant: &str, question: &str) {
        let day = TimeZone::UTC.to_datetime(Timestamp::now()).date();
        let line = Line { day, tenant: tenant.to_owned(), question: tame(question) };
        self.0.write(&line, "no question is logged").ok();
    }
}

impl Tally {
    /// Returns how many lines were no questions, as one that a full disk cut short is not.
    pub fn read(&mut self, log: &Path, since: Option<Date>) -> io::Result<usize> {
        let mut skipped = 0;
        for line in BufReader::new(File::open(log)?).split(b'\n') {
            match serde_json::from_slice::<Line>(&line?) {
                Ok(line) if Some(line.day) >= since => self.add(line),
                Ok(_) => {}
                Err(_) => skipped += 1,
            }
        }
        Ok(skipped)
    }

    fn add(&mut self, Line { day, tenant, question }: Line) {
        let words = question.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        let mut words: Vec<_> = words.map(str::to_lowercase).collect();
        words.sort_unstable();
        let entry = self.0.entry((tenant.clone(), words));
        let known = entry.or_insert(Question { question, tenant, times: 0, last_asked: day });
        known.times += 1;
        known.last_asked = known.last_asked.max(day);
    }

    pub fn commonest(self, tenant: Option<&str>, limit: usize) -> Unanswered {
        let mut questions: Vec<_> = self.0.into_values().collect();
        questions.retain(|question| tenant.is_none_or(|wanted| wanted == question.tenant));
        questions.sort_by_key(|question| Reverse((question.times, question.last_asked)));
        questions.truncate(limit);
        Unanswered { questions }
    }
}

impl Display for Unanswered {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if self.questions.is_empty() {
            return writeln!(f, "No unanswered questions.");
        }
        writeln!(f, "times  last asked  tenant: question")?;
        self.questions.iter().try_for_each(|Question { question, tenant, times, last_asked }| {
            writeln!(
                f,
                "{times:>5}  {last_asked}  {}: {}",
                Inert::line(tenant),
                Inert::line(question)
            )
        })
    }
}
