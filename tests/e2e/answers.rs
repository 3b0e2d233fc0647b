//! Which passages a match shows, how copies fold, and when a result is weak.

use crate::support::*;

/// Sentences on a topic that answer nothing.
fn padding(topic: &str) -> String {
    (0..12).map(|n| format!("Rule {n} for {topic} is kept by the {topic} desk. ")).collect()
}

fn snippets(found: &Value) -> Vec<String> {
    let more = found["more"].as_array().into_iter().flatten();
    [found].into_iter().chain(more).map(|passage| text(&passage["snippet"])).collect()
}

#[test]
fn words_that_name_the_document_find_it_and_do_not_choose_the_passage() {
    let title = "Fleet Vehicle Manual";
    let body = format!(
        "{title}\n\nThis manual covers every fleet vehicle.\n\n- [Tyres](#tyres)\n- [Fuel](#fuel)\n- [Keys](#keys)\n- [Bikes](bikes.md)\n\n\
         ## Fuel\n\n{}\n\n**Tyres**\n\nChange them in October.\n\n## Keys\n\n{}",
        padding("fuel"),
        padding("keys")
    );
    let site = Site::with(&[
        ("fleet.md", page(title, &body)),
        ("bikes.md", page("Bikes", "Pump the tyres.")),
    ]);
    let mut reader = site.reader();
    for query in ["Fleet Vehicle Manual: tyres?", "In the vehicle manual, what about tyres?"] {
        let best = reader.best(query);
        assert_mentions(&best["snippet"], "Change them in October");
        assert!(text(&best["cite"]).ends_with("/sections/fuel"), "{best}");
    }
    assert!(!mentions(snippets(&reader.best("fleet tyres fuel keys")).concat(), "Bikes"));
    assert_eq!(snippets(&reader.best(title)), ["This manual covers every fleet vehicle."]);
}

#[test]
fn a_question_for_a_time_or_a_number_gets_the_sentence_that_has_one() {
    let body = format!(
        "## Visitors\n\nA badge is valid in every building.\n\n{}\n\n## Staff\n\nEach badge stays valid for two years.\n\n{}",
        padding("forms"),
        padding("forms")
    );
    let site = Site::with(&[("a.md", page("Entry", &body))]);
    let mut reader = site.reader();
    assert_mentions(&reader.best("How long is a badge valid?")["snippet"], "two years");
    assert_mentions(&reader.best("Where is a badge valid?")["snippet"], "every building");
}

/// The snippet of a document in which other text keeps some parts from sharing one.
fn chosen_among(parts: &[&str], query: &str) -> String {
    let body = parts.join(&format!("\n\n{}\n\n", padding("forms")));
    let site = Site::with(&[("a.md", page("Handbook", &body))]);
    text(&site.reader().best(query)["snippet"])
}

#[test]
fn a_question_for_a_date_is_known_in_other_languages() {
    for (plain, dated, query) in [
        (
            "Die Werft wurde von den Fischern der Stadt gegründet, als es an Booten fehlte.",
            "Gegründet wurde die Werft erst 1911, und sie ist bis heute an ihrem Platz.",
            "In welchem Jahr wurde die Werft gegründet?",
        ),
        (
            "تأسست المكتبة بجهود أهل المدينة الذين جمعوا الكتب من بيوتهم.",
            "وقد تأسست المكتبة في 1911 وما زالت قائمة في مكانها إلى اليوم.",
            "متى تأسست المكتبة؟",
        ),
    ] {
        assert_mentions(chosen_among(&[plain, dated], query), "1911");
    }
}

#[test]
fn a_list_item_is_read_with_the_sentence_that_introduces_its_list() {
    let items = "- a warm drink from the machine in the lobby of the main building\n".repeat(9);
    let list = |shift: &str, fare: &str| {
        format!("On the {shift} shift you may claim:\n\n{items}- a taxi of up to {fare} euros")
    };
    let parts = [list("early", "15"), list("night", "40")];
    assert_mentions(chosen_among(&[&parts[0], &parts[1]], "taxi home at night"), "40 euros");
}

#[test]
fn words_in_the_order_of_the_question_count_more() {
    let parts = [
        "## One\n\nA group for each volume is made by the owner of the account at the start.",
        "## Two\n\nEach volume group is made by the storage team at the start of the project.",
    ];
    assert_mentions(chosen_among(&parts, "volume group"), "storage team");
}

#[test]
fn a_sentence_counts_more_in_a_section_that_has_the_rest_of_the_question() {
    let parts = [
        "## One\n\nThe deposit is paid back by the front desk when you hand in the key.",
        "## Two\n\nThe deposit is paid back by the garage when you hand in the lock.",
        "All of this is true of a bicycle that is hired for more than a single day.",
    ];
    let parts = [&parts[..], &["## Three\n\nThe front desk knows of the deposit for all else."]];
    assert_mentions(
        chosen_among(&parts.concat(), "who pays back the deposit, for a bicycle"),
        "garage",
    );
}

#[test]
fn a_passage_with_all_of_the_question_beats_one_that_repeats_half() {
    let parts = [
        "## One\n\nThe ferry is blue. The ferry is slow. The ferry is old.",
        "## Two\n\nThe ferry was built by the yard at the river mouth. Its engine came from Turku.",
        "## Three\n\nThe engine is loud. The engine is warm. The engine is big.",
    ];
    assert_mentions(chosen_among(&parts, "ferry engine"), "Turku");
}

#[test]
fn a_single_word_is_shown_even_if_only_code_has_it() {
    let table = format!("## Sizes\n\n| a | b |\n|-|-|\n{}", "| small | 1 |\n".repeat(12));
    let parts = [&table, "## Usage\n\n```\nrun --frobnicate\n```"];
    assert_mentions(chosen_among(&parts, "frobnicate"), "run --frobnicate");
}

#[test]
fn a_word_that_is_rare_in_the_folder_does_not_outweigh_the_rest_of_the_question() {
    let body = format!(
        "Please reach the lobby by the stairs whenever the lift is being serviced.\n\n{}\n\n\
         Code in the browser has no access to anything but its own sandbox.",
        padding("forms")
    );
    let site = Site::with(&[("a.md", page("Notes", &body))]);
    (0..30).for_each(|n| site.write(format!("{n}.md"), format!("Browser code, part {n}.")));
    assert_mentions(&site.reader().best("what can browser code reach?")["snippet"], "sandbox");
}

#[test]
fn a_row_comes_with_its_header_however_far_down() {
    let rows: String = (0..3000).map(|n| format!("| Depot{n} | {} | vans |\n", n + 7)).collect();
    let site = Site::with(&[(
        "a.md",
        page("Stock", &format!("| Place | Ladders | Fleet |\n|-|-|-|\n{rows}")),
    )]);
    let mut reader = site.reader();
    for n in [40, 2900] {
        let best = reader.best(&format!("ladders at Depot{n}"));
        let snippet = text(&best["snippet"]);
        assert!(snippet.starts_with("Place · Ladders · Fleet; Depot"), "{snippet}");
        assert!(
            snippet.contains(&format!("Depot{n} · {}", n + 7)) && snippet.chars().count() <= 300,
            "{snippet}"
        );
    }
}

#[test]
fn a_passage_knows_its_tab() {
    let tab = |system: &str, tool: &str| {
        format!(
            "<TabItem label=\"{system}\">\n\n{}\n\nInstall it with {tool}.\n\n</TabItem>\n",
            padding(tool)
        )
    };
    let tabs = [tab("Fedora", "dnf"), tab("Alpine", "apk")].concat();
    let site = Site::with(&[("a.mdx", page("Setup", &format!("<Tabs>\n{tabs}</Tabs>")))]);
    let best = site.reader().best("install on alpine");
    assert_mentions(&best["snippet"], "Install it with apk");
    assert_eq!(best["heading"], "Setup > Alpine");
}

#[test]
fn further_passages_add_other_answers_and_only_in_the_first_three_matches() {
    let sections = ["Interns", "Clerks", "Managers"].map(|who| {
        format!("## {who}\n\nThe meal budget for {who} is set yearly.\n\n{}\n\n", padding("forms"))
    });
    let site = Site::new();
    (0..5).for_each(|n| {
        site.write(format!("{n}.md"), page(&format!("Site {n}"), &sections.concat()))
    });
    site.write(
        "one.md",
        page("Parking", &format!("Cars go behind the barn.\n\n## Forms\n\n{}", padding("forms"))),
    );
    let mut reader = site.reader();
    let result = reader.search("meal budget");
    let counts: Vec<_> =
        items(&result["matches"]).iter().map(|found| snippets(found).len()).collect();
    assert_eq!(counts, [3, 3, 3, 1, 1]);
    let best = &result["matches"][0];
    let passages = json!([best, best["more"][0], best["more"][1]]);
    assert_eq!(
        sorted(rows(&passages, "heading line")),
        ["Site 0 > Clerks 11", "Site 0 > Interns 5", "Site 0 > Managers 17"]
    );
    let cited = rows(&passages, "cite").into_iter().map(|cite| reader.read(&cite)[..6].to_owned());
    assert_eq!(sorted(cited), ["## Cle", "## Int", "## Man"]);
    assert_eq!(reader.best("barn").get("more"), None);
}

#[test]
fn a_default_result_stays_within_six_kilobytes_of_text() {
    let sections: String = (0..4)
        .map(|n| format!("## Раздел {n}\n\n{}\n\n", "Пропуск выдают в главном здании. ".repeat(9)))
        .collect();
    let site = Site::new();
    (0..5).for_each(|n| site.write(format!("{n}.md"), page(&format!("Корпус {n}"), &sections)));
    let result = site.reader().call("search_knowledge", json!({"query": "пропуск"}));
    assert!(text(&result["content"][0]["text"]).len() <= 6000);
    let matches = items(&result["structuredContent"]["matches"]);
    assert!(matches.len() == 5 && snippets(&matches[0]).len() > 1, "{result}");
}

#[test]
fn editions_and_duplicates_fold_into_the_current_page_unless_one_is_asked_for() {
    let quota = |size: u32| page("Quotas", &format!("The mailbox quota is {size} GB."));
    let site = Site::with(&[
        ("docs/quotas.md", quota(50)),
        ("wiki/mail/quotas (2).md", quota(50)),
        ("archive/docs/quotas.md", quota(1)),
    ]);
    (1..=40).for_each(|n| {
        site.write(format!("site/versioned_docs/version-{n}.0/quotas.md"), quota(n + 1))
    });
    site.write(
        "errors.md",
        page("Errors", &format!("{} A full mailbox bounces.", "Mail can fail. ".repeat(9))),
    );
    let mut reader = site.reader();
    assert_eq!(
        rows(&reader.search("mailbox quota")["matches"], "path copies"),
        ["docs/quotas.md 42", "errors.md null"]
    );
    for (query, path) in [
        ("mailbox quota in v7", "site/versioned_docs/version-7.0/quotas.md"),
        ("mailbox quota, version 12.0", "site/versioned_docs/version-12.0/quotas.md"),
        ("archived version of the mailbox quota", "archive/docs/quotas.md"),
        ("is my mailbox archived at the quota?", "docs/quotas.md"),
        ("mailbox quota of 7.5 GB", "docs/quotas.md"),
        ("7 mailbox quotas", "docs/quotas.md"),
    ] {
        assert_eq!(reader.found(query)[0], path, "{query}");
    }
    assert_eq!(reader.found("mailbox quota in v7")[1], "docs/quotas.md");
    let in_site = reader.tool("search_knowledge", json!({"query": "mailbox", "folder": "site"}));
    assert_eq!(
        rows(&in_site["matches"], "path copies"),
        ["site/versioned_docs/version-40.0/quotas.md 39"]
    );
}

#[test]
fn an_older_edition_that_says_something_else_comes_after_the_current_one() {
    let site = Site::with(&[
        ("v1/login.md", page("Login", "Sign in with a smartcard reader.")),
        ("v2/login.md", page("Login", "Sign in with a passkey.")),
    ]);
    let mut reader = site.reader();
    assert_eq!(reader.found("smartcard"), ["v1/login.md"]);
    assert_eq!(reader.found("sign in with a smartcard reader"), ["v2/login.md", "v1/login.md"]);
}

#[test]
fn documents_that_share_a_template_or_a_title_do_not_fold() {
    let terms =
        |who: &str| page("Terms", &format!("{who} delivers weekly. {}", padding("deliveries")));
    let paths = [
        "2025/terms.md",
        "2026/terms.md",
        "archive/terms.md",
        "north/terms.md",
        "south/v1/terms.md",
    ];
    let site = Site::with(&paths.map(|path| (path, terms(path))));
    assert_eq!(sorted(site.reader().found("delivers weekly")), paths);
}

#[test]
fn numbered_folders_fold_as_versions_and_not_as_chapters() {
    let limits = |size: u32| page("Limits", &format!("An upload may have up to {size} MB in all."));
    let site = Site::with(&[
        ("course/1.1/exercises.md", page("Exercises", "Homework: add the two fractions.")),
        ("course/1.2/exercises.md", page("Exercises", "Homework: draw a right triangle.")),
        ("course/notes.md", "Homework is due on Mondays.".into()),
        ("course/2.1/notes.md", "Bring a ruler for this homework.".into()),
        ("api/1.9/limits.md", limits(10)),
        ("api/1.10/limits.md", limits(20)),
    ]);
    let mut reader = site.reader();
    assert_eq!(reader.found("homework").len(), 4);
    assert_eq!(reader.found("homework on fractions")[0], "course/1.1/exercises.md");
    assert_eq!(rows(&reader.search("upload")["matches"], "path copies"), ["api/1.10/limits.md 1"]);
}

#[test]
fn an_archived_page_that_folds_into_none_comes_after_the_others() {
    let site = Site::with(&[
        ("archive/payday.md", page("Payday", "Payday is the first.")),
        ("hr/payday.md", page("Payday rules", "Payday is the last.")),
    ]);
    assert_eq!(site.reader().found("when is payday"), ["hr/payday.md", "archive/payday.md"]);
}

#[test]
fn a_wide_header_is_shown_whole_if_the_row_leaves_room() {
    let header = (1..=7).map(|n| format!("| Fee in euros for zone {n} ")).collect::<String>()
        + "| Refund window |";
    let table = format!(
        "{header}\n{}|\n{}| 14 |\n| Gold {}| 30 |",
        "|-".repeat(8),
        "| 1 ".repeat(7),
        "| 2 ".repeat(6)
    );
    let site = Site::with(&[("a.md", page("Rates", &table))]);
    let snippet = text(&site.reader().best("Gold refund window")["snippet"]);
    assert!(snippet.contains("Refund window;") && snippet.ends_with("· 30"), "{snippet}");
}

#[test]
fn hidden_copies_play_no_part() {
    let site = Site::with(&[("v1/pay.md", page("Pay", "Wages come monthly."))]);
    let alone = site.reader().search("wages");
    site.write("v2/pay.md", staff_page("Pay", "Wages come weekly."));
    assert_eq!(site.reader().search("wages"), alone);
    assert_eq!(rows(&site.staff().search("wages")["matches"], "path copies"), ["v2/pay.md 1"]);
}

#[test]
fn among_translations_the_askers_language_comes_first() {
    let site = Site::with(&[
        (
            "en.md",
            page(
                "Nimbus Vault",
                "Nimbus Vault is the place where all of your files are kept for you.",
            ),
        ),
        (
            "fr.md",
            page(
                "Nimbus Vault",
                "Nimbus Vault est le lieu où tous vos fichiers sont gardés pour vous.",
            ),
        ),
        ("ja.md", page("Nimbus Vault", "Nimbus Vault はファイルを保管する場所です。")),
        ("zh.md", page("Nimbus Vault", "Nimbus Vault 是保存文件的地方。")),
    ]);
    let mut reader = site.reader();
    for (query, path) in [
        ("What is Nimbus Vault?", "en.md"),
        ("Où est le Nimbus Vault ?", "fr.md"),
        ("Nimbus Vault とは", "ja.md"),
        ("Nimbus Vault 是什么", "zh.md"),
    ] {
        assert_eq!(reader.found(query)[0], path, "{query}");
    }
}

#[test]
fn a_result_is_weak_when_it_lacks_what_was_asked_and_names_the_unknown_words() {
    let site = Site::new();
    for topic in ["lockers", "printers", "badges"] {
        site.write(
            format!("{topic}.md"),
            page(topic, &format!("Bring it to the office. {}", padding(topic))),
        );
    }
    site.write("secret.md", staff_page("Pets", "No ferret may come."));
    let mut reader = site.reader();
    let result = reader.search("can I bring my ferret?");
    assert_eq!((&result["weak"], items(&result["matches"]).len()), (&json!(true), 3));
    assert_mentions(text(&result["notice"]), "No document has \"ferret\"");
    site.write("slides.md", page("Slides", "Bring animated slides."));
    let result = reader.search("can I bring my dog?");
    assert!(result["weak"] == true && mentions(&result["notice"], "dog"), "{result}");
    for answered in
        ["what's new with lockers", "office", "who keeps the rules for lockers?", "printers"]
    {
        assert_eq!(reader.search(answered).get("weak"), None, "{answered}");
    }
}

#[test]
fn a_question_for_news_prefers_recent_documents() {
    let site = Site::with(&[
        ("2021-03-01-a.md", page("Spring", "This release is the first release.")),
        ("2026-09-01-b.md", page("Autumn", "A release with many smaller changes to the tools.")),
    ]);
    let mut reader = site.reader();
    assert_eq!(reader.found("release")[0], "2021-03-01-a.md");
    assert_eq!(reader.found("what is in the latest release?")[0], "2026-09-01-b.md");
}

#[test]
fn eval_counts_further_passages_and_questions_without_an_answer() {
    let site = Site::with(&[("a.md", page("Desks", "Book a desk at the door."))]);
    let questions = site.root.path().join("questions.jsonl");
    let lines = [
        json!({"query": "book a desk", "relevant": {"a.md": 1}, "answers": ["at the door"]}),
        json!({"query": "desk for my ferret or parrot", "relevant": {}}),
        json!({"query": "desk", "relevant": {}}),
    ];
    std::fs::write(&questions, lines.map(|line| line.to_string()).join("\n")).unwrap();
    let report = site.run("eval", &[questions.to_str().unwrap(), "--json"]).json();
    assert_eq!(rows(&report["misses"], "query"), ["desk"]);
    assert_eq!(rows(&json!([report]), "shown_at_3 warned false_alarm"), ["1.0 0.5 0.0"]);
}

#[test]
fn every_passage_of_any_document_fits_and_is_its_own_words() {
    let mut rng = fastrand::Rng::with_seed(7);
    let marks = [
        " ",
        " ",
        " ",
        " ",
        ". ",
        ", ",
        "\n",
        "\n\n",
        "\n\n## ",
        "\n- ",
        "\n\n| a | b |\n|-|-|\n| ",
        " | ",
        "\n\n**Bold**\n\n",
        "\n```\n",
        "\n\n> [!note] ",
    ];
    let words = [
        "otter",
        "Otter",
        "Weir",
        "14",
        "días",
        "漢字",
        "mmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmm",
    ];
    let site = Site::new();
    let mut reader = site.reader();
    for _ in 0..60 {
        let spread = rng.usize(4..=marks.len());
        let pieces = (0..rng.usize(1..3000))
            .flat_map(|_| [words[rng.usize(..words.len())], marks[rng.usize(..spread)]]);
        let source = format!("otter {}", pieces.collect::<String>());
        site.write("a.md", &source);
        let best = reader.best("how many otter at the weir");
        for passage in [&best].into_iter().chain(best["more"].as_array().into_iter().flatten()) {
            let (snippet, cited) =
                (text(&passage["snippet"]), reader.read(&text(&passage["cite"])));
            assert!((1..=300).contains(&snippet.chars().count()), "{snippet}");
            let missing = ["otter", "Weir", "días"]
                .into_iter()
                .find(|word| snippet.contains(word) && !cited.contains(word));
            assert_eq!(missing, None, "{snippet}");
        }
    }
}
