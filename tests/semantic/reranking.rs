//! `--rerank`, with the real cross-encoder.

use crate::*;

const RERANK: &str = "--rerank";

fn handbook() -> String {
    page(
        "Handbook",
        "## Dogs\n\nPeople often ask whether a dog may come to the office, and we hear that a lot.\n\n\
         ## Animals\n\nPets, dogs included, are not allowed in the office, except for guide dogs.\n\n\
         ## Lunch\n\nThe canteen opens at noon.",
    )
}

#[test]
fn the_second_model_puts_the_passage_that_answers_first_and_sees_only_current_readable_text() {
    let site = Site::with(&[
        ("handbook.md", handbook()),
        ("hr.md", staff_page("Dogs", "Yes, a dog may come to the office.")),
    ]);
    site.run("index", &[RERANK]).ok();
    let question = "May a dog come to the office?";
    assert_mentions(&site.reader().best(question)["snippet"], "People often ask");
    let mut reader = site.serve(&[RERANK]);
    let result = reader.search(question);
    assert_eq!(
        (rows(&result["matches"], "path"), result.get("notice")),
        (vec!["handbook.md".to_owned()], None)
    );
    assert_mentions(&result["matches"][0]["snippet"], "not allowed");
    assert_eq!(reader.search("Does the office have a sauna?")["weak"], true);

    site.write("handbook.md", handbook().replace("are not allowed", "are welcome"));
    assert!(!mentions(reader.search(question), "not allowed"));
}

#[test]
fn without_the_second_model_search_goes_on_and_says_so() {
    let site = shop();
    site.write(CONFIG, "[semantic]\nrerank = true\nrerank_model = 'no-such-folder'\n");
    site.run("index", &[]).fails(1, "no-such-folder");
    assert_mentions(&site.status()["problems"], "no-such-folder");
    let result = site.reader().search(MONEY_BACK);
    assert_eq!(result["matches"][0]["path"], "refunds.md");
    assert_mentions(&result["notice"], "Reranking has failed");
}
