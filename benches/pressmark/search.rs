//! `search_knowledge`, with each kind of query, filter and caller.

use serde_json::{Value, json};

use crate::corpus::Corpus;
use crate::fixture::Fixture;
use crate::support::Request;
use crate::timing::Suite;

const LONGEST_QUERY_CHARS: usize = 2_000;

pub fn bench(suite: &mut Suite, fixture: &Fixture) {
    let mut search = |name: &str, arguments: &dyn Fn(usize) -> Value| {
        let request = |turn| Request::tool("search_knowledge", arguments(turn));
        suite.time_requests(&format!("search/{name}"), || fixture.serve(), request);
    };
    let question = |turn| fixture.question(turn);

    search("question", &|turn| json!({"query": question(turn)}));
    search("20-matches", &|turn| json!({"query": question(turn), "limit": 20}));
    search("phrase", &|turn| json!({"query": quoted(&fixture.citation(turn).title)}));
    search(
        "word-start",
        &|turn| json!({"query": format!("{}*", fixture.citation(turn).title.chars().take(4).collect::<String>())}),
    );
    search("typo", &|turn| json!({"query": misspelt(question(turn))}));
    search("2000-characters", &|turn| json!({"query": longest_query((turn..).map(question))}));
    search(
        "changed-since",
        &|turn| json!({"query": question(turn), "changed_since": "2020-01-01"}),
    );
    search("folder", &|turn| match fixture.citation(turn).path.split_once('/') {
        Some((folder, _)) => json!({"query": question(turn), "folder": folder}),
        None => json!({"query": question(turn)}),
    });

    // A real folder may have neither tags nor Chinese, and finding nothing is quick.
    if let Corpus::Generated { generator, documents } = fixture.corpus {
        search("where", &|turn| json!({"query": question(turn), "where": ["tags=billing"]}));
        let chinese: Vec<_> = generator.chinese_questions(0..*documents).collect();
        search("chinese", &|turn| json!({"query": chinese[turn % chinese.len()]}));
    }

    suite.time_requests(
        "search/staff-caller",
        || fixture.workspace().serve(&["--role", "staff"]),
        |turn| Request::search(question(turn)),
    );
}

fn quoted(title: &str) -> String {
    format!("\"{}\"", title.replace('"', " "))
}

/// Puts a stray letter in the middle of the longest word.
fn misspelt(question: &str) -> String {
    let word = question.split(' ').max_by_key(|word| word.len()).unwrap_or_default();
    let (start, end) = word.split_at(word.floor_char_boundary(word.len() / 2));
    question.replacen(word, &format!("{start}x{end}"), 1)
}

fn longest_query<'a>(questions: impl Iterator<Item = &'a str>) -> String {
    let characters = questions.flat_map(|question| question.chars().chain([' ']));
    characters.take(LONGEST_QUERY_CHARS).collect()
}
