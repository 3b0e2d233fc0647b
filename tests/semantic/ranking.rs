//! What is found by meaning, and what still goes by words.

use crate::*;

#[test]
fn a_question_finds_the_policy_with_which_it_shares_no_word() {
    let site = shop();
    let search = ["--json", MONEY_BACK];
    assert_eq!(run(&mut plain(&site, "search", &search)).json()["matches"], json!([]));
    assert!(!site.index.join("vectors").exists() && !site.root.path().join("home").exists());

    let printed = site.run("search", &search).json();
    assert_eq!(rows(&printed["matches"], "path snippet"), [format!("refunds.md {REFUNDS}")]);
    assert_eq!(site.reader().search(MONEY_BACK), printed);
}

#[test]
fn a_match_by_meaning_shows_and_cites_its_own_passage_however_far_down() {
    let listing = "```\n".to_owned() + &"let total = first + second;\n".repeat(2000) + "```";
    let body = format!(
        "Welcome aboard.\n\n## Sample\n\n{listing}\n\n## Illness\n\n\
        Employees who are unwell should rest at home and phone their manager.\n\n\
        ## Parking\n\nCars go behind the depot."
    );
    let site = Site::with(&[("handbook.md", page("Handbook", &body))]);
    let best = site.reader().best("calling in sick");
    assert_mentions(&best["snippet"], "Employees who are unwell");
    assert!(text(&best["cite"]).ends_with("/sections/illness"), "{best}");
}

#[test]
fn nonsense_finds_nothing() {
    let site = shop();
    site.write("codes.md", page("Codes", "qzx vbnk 7731 wrrt xqzv"));
    let mut reader = site.reader();
    for query in ["zxqvbk wrtpl", "asdfghjkl", "qq-99817", "medieval falconry", "???", "🙂", "ฟหกด"]
    {
        let result = reader.search(query);
        assert_eq!(result["matches"], json!([]), "{query}");
        assert_mentions(&result["notice"], "nothing matched");
    }
}

#[test]
fn identifiers_phrases_titles_and_filters_keep_their_force() {
    let site = shop();
    site.write("errors.md", page("Error codes", "What each error code means, such as ERR_4013."));
    site.write("garden/pump.md", page("Pond pump", "Clean the filter when it shows ERR_4012."));
    site.write("garden/returns.md", page("Plants", "Dead seedlings are reimbursed on request."));
    let mut reader = site.reader();
    for query in ["ERR_4012", "what is ERR_4012?"] {
        assert_eq!(reader.found(query)[0], "garden/pump.md", "{query}");
    }
    assert_eq!(reader.found("Can I get my \"money back\"?"), NONE);
    assert_eq!(reader.found("money back \"dead seedlings\""), ["garden/returns.md"]);
    assert_eq!(reader.found("plants")[0], "garden/returns.md");
    let in_garden =
        json!({"query": "refund for a plant that died", "folder": "garden", "limit": 1});
    let matches = reader.tool("search_knowledge", in_garden)["matches"].take();
    assert_eq!(rows(&matches, "path"), ["garden/returns.md"]);
}

#[test]
fn slips_are_corrected_and_real_words_are_not() {
    let site = shop();
    site.write("shelf.md", page("Shelf", "Jars of honey stand here."));
    let mut reader = site.reader();
    let result = reader.search(MONEY_BACK);
    assert_eq!((result.get("notice"), &result["matches"][0]["path"]), (None, &json!("refunds.md")));
    assert_eq!(reader.found("warehuose")[0], "delivery.md");
    assert_eq!(reader.found("money back 2024"), ["refunds.md"]);
}

#[test]
fn documents_in_a_language_that_the_model_lacks_are_ranked_by_words_and_counted() {
    let site = shop();
    let german = "Wir erstatten den Kaufpreis, wenn die Ware nicht beschädigt ist und Sie uns \
        innerhalb von zwei Wochen schreiben.";
    site.write("de.md", page("Erstattung", german));
    site.write("zh.md", page("退款", "我们会在五个工作日内退还货款。"));
    let mut reader = site.reader();
    assert_eq!(reader.found("Wann erstatten Sie den Kaufpreis?"), ["de.md"]);
    assert_eq!(reader.found("退还货款"), ["zh.md"]);
    assert_eq!(rows(&site.status()["semantic"], "embedded foreign pending"), ["3 2 0"]);
}

#[test]
fn english_with_foreign_names_or_a_foreign_line_is_embedded() {
    let site = Site::with(&[
        (
            "refunds.md",
            page("Refunds", "Purchases reimbursed within 30 days. Contact: José García."),
        ),
        ("wifi.md", page("Wi-Fi", "SSID: guest. Password: hunter.")),
        ("tips.md", page("Résumé tips", "Keep résumés short. List recent jobs first.")),
        ("office.md", page("Los Angeles office", "La Brea Avenue, Los Angeles. Near El Segundo.")),
        ("mixed.md", page("Привет", &format!("Добро пожаловать.\n\n## Terms\n\n{REFUNDS}"))),
    ]);
    assert_eq!(sorted(site.reader().found(MONEY_BACK)), ["mixed.md", "refunds.md"]);
    assert_eq!(rows(&site.status()["semantic"], "embedded foreign"), ["5 0"]);
}

#[test]
fn meaning_finds_nothing_that_the_caller_may_not_read() {
    let rules = "[tenants.shop]\npath = 'shop'\n[tenants.farm]\npath = 'farm'\n";
    let site = Site::with(&[(CONFIG, rules)]);
    site.write("shop/refunds.md", staff_page("Refunds", REFUNDS));
    site.write("farm/hens.md", page("Hens", "Eggs are gathered at dawn."));
    let found = |flags: &[&str]| site.serve(flags).found(MONEY_BACK);
    assert_eq!(found(&["--tenant", "shop", "--role", "staff"]), ["refunds.md"]);
    assert_eq!(found(&["--tenant", "shop"]), NONE);
    assert_eq!(found(&["--tenant", "farm", "--role", "owner"]), NONE);
}

#[test]
fn more_similar_documents_that_are_hidden_or_filtered_out_crowd_out_nothing() {
    const QUESTION: &str = "How soon is my money repaid for goods sent back?";
    let site = Site::with(&[("help/refunds.md", page("Refunds", REFUNDS))]);
    let alone = site.reader().search(QUESTION);
    assert_eq!(rows(&alone["matches"], "path"), ["help/refunds.md"]);
    // More than have their vectors read.
    for number in 0..80 {
        site.write(format!("cash/{number}.md"), staff_page("Cash", QUESTION));
    }
    let mut staff = site.staff();
    assert_eq!(site.reader().search(QUESTION), alone);
    let in_help = json!({"query": QUESTION, "folder": "help"});
    assert_eq!(
        rows(&staff.tool("search_knowledge", in_help)["matches"], "path"),
        ["help/refunds.md"]
    );
}
