//! The sample corpus, and its model-labelled questions as a guard on ranking.

use std::path::Path;

use crate::support::*;

const PROJECT: &str = env!("CARGO_MANIFEST_DIR");

fn sample() -> Site {
    let mut site = Site::new();
    site.docs = Path::new(PROJECT).join("corpus");
    site
}

#[test]
fn each_sample_account_lists_its_own_documents() {
    let site = sample();
    for (flags, count) in [
        (["--user", "grace"], 9),
        (["--user", "sam"], 9),
        (["--user", "omar"], 8),
        (["--tenant", "bramble"], 4),
    ] {
        assert_eq!(site.serve(&flags).list("uri").len(), count, "{flags:?}");
    }
    assert_eq!(rows(&json!([site.status()]), "documents staff_only problems"), ["14 2 []"]);
}

#[test]
fn the_sample_questions_find_their_documents_and_answers() {
    let site = sample();
    for tenant in ["larkfield", "bramble"] {
        let file = format!("{PROJECT}/tests/questions/{tenant}.jsonl");
        let args = [&file, "--tenant", tenant, "--role", "staff", "--json"];
        let report = site.run("eval", &args).json();
        let questions = std::fs::read_to_string(&file).unwrap();
        assert_eq!(report["questions"], questions.lines().count());
        for (figure, floor) in [("ndcg_at_10", 0.89), ("answer_at_3", 0.7)] {
            assert!(report[figure].as_f64().unwrap() >= floor, "{tenant}: {report:#}");
        }
    }
}

#[test]
fn everyday_questions_open_with_the_passage_that_answers() {
    let site = sample();
    for user in ["sam", "omar"] {
        let mut reader = site.serve(&["--user", user]);
        for (question, answer) in [
            ("I was charged twice", "pending authorisation"),
            ("how long does a refund take", "working days"),
        ] {
            let best = reader.best(question);
            assert_eq!(best["path"], "refunds-and-payments.md", "{user}: {best}");
            assert_mentions(&best["snippet"], answer);
        }
    }
}
