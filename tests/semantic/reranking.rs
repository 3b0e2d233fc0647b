//! `--rerank`, with the real cross-encoder.

use crate::*;

const RERANK: &str = "--rerank";

const QUESTION: &str = "Where is the first aid kit?";

fn safety(place: &str) -> String {
    let checks = "## Checks\n\nThe first aid kit is checked monthly.";
    let kitchen = format!("## Kitchen\n\nThe first aid kit hangs on the wall beside the {place}.");
    page("Safety", &format!("{checks}\n\n{kitchen}\n\n## Lunch\n\nThe canteen serves soup."))
}

#[test]
fn the_second_model_puts_the_passage_that_answers_first_and_sees_only_current_readable_text() {
    let hidden = staff_page("Kit", "The first aid kit is in the safe.");
    let site = Site::with(&[("safety.md", safety("fridge")), ("kit.md", hidden)]);
    site.run("index", &[RERANK]).ok();
    assert_mentions(&site.reader().best(QUESTION)["snippet"], "checked monthly");
    let mut reader = site.serve(&[RERANK]);
    let result = reader.search(QUESTION);
    assert_eq!(rows(&result["matches"], "path"), ["safety.md"]);
    assert_mentions(&result["matches"][0]["snippet"], "beside the fridge");
    assert_eq!(reader.search("Does the kitchen have a sauna?")["weak"], true);

    site.write("safety.md", safety("sink"));
    let result = reader.search(QUESTION);
    assert!(mentions(&result, "sink") && !mentions(&result, "fridge"), "{result}");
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
