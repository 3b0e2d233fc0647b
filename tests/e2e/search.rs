//! Ranking, snippets, analysis, typos, phrases, synonyms and filters.

use crate::support::*;

/// A folder with `0.md`, `1.md` and so on, so that no path helps a query.
fn numbered<'a>(texts: impl IntoIterator<Item = &'a str>) -> Site {
    let site = Site::new();
    for (n, text) in texts.into_iter().enumerate() {
        site.write(format!("{n}.md"), text);
    }
    site
}

/// Puts all the texts in one folder, and expects each of a text's queries to find it first,
/// with no spelling correction to help.
#[track_caller]
fn assert_each_found_first(cases: &[(&str, &[&str])]) {
    let site = numbered(cases.iter().map(|(text, _)| *text));
    let mut reader = site.reader();
    for (n, (_, queries)) in cases.iter().enumerate() {
        for query in *queries {
            let result = reader.search(query);
            assert_eq!(result["matches"][0]["path"], format!("{n}.md"), "{query}: {result}");
            assert_eq!(result.get("notice"), None, "{query}");
        }
    }
}

#[test]
fn plain_questions_titles_and_nearby_words_find_the_right_document() {
    assert_each_found_first(&[
        ("# Bicycles\n\nEmployees park bicycles in the cellar.", &["Where can I park my bicycle?"]),
        ("# Questions\n\nWhere can I? How do I? What is it? Ask at the desk.", &["desk"]),
        ("# Costs\n\nTravel expenses, travel expenses: see the travel expenses page.", &["costs"]),
        (
            "# Travel expenses\n\nKeep every receipt and hand it in.",
            &["Travel expenses", "receipts"],
        ),
        ("The fire is lit in winter, when the hall is cold, so use the side door.", &["winters"]),
        ("The hall is cold in autumn, when it is lit, so use the side fire door.", &["fire door"]),
    ]);
}

#[test]
fn a_document_matches_once_by_any_word_or_its_path_and_ties_go_by_id() {
    let twin = "## One\n\nA ladder.\n\n## Two\n\nA ladder.\n";
    let site = Site::with(&[("tools/saw.md", "Sharp.")]);
    let mut reader = site.reader();
    for path in ["k.md", "z.md", "b.md"] {
        site.write(path, page(&path.replace(".md", " twin"), twin));
        assert_eq!(reader.found("sharp"), ["tools/saw.md"]);
    }
    assert_eq!(reader.found("ladder xylophone"), ["b.md", "k.md", "z.md"]);
    assert_eq!(reader.found("tools"), ["tools/saw.md"]);
    let first = reader.tool("search_knowledge", json!({"query": "ladder", "limit": 1}));
    assert_eq!(rows(&first["matches"], "path"), ["b.md"]);
}

#[test]
fn a_match_places_its_snippet_and_cites_its_section() {
    let text = "---\ntitle: Leave\n---\n## Holidays\n\nAsk early.\n\n### Notes\n\nNone in May.\n\n\
        ## Illness\n\n### Notes\n\nBring a **doctor's** [certificate](https://example.com/form).\n";
    let site = Site::with(&[("people/leave.md", text)]);
    let mut reader = site.reader();
    let best = reader.best("certificate");
    let expected = json!({
        "uri": uri("people-leave"), "title": "Leave", "version": 1, "path": "people/leave.md",
        "line": 16, "heading": "Illness > Notes", "snippet": "Bring a doctor's certificate.",
    });
    for (key, value) in expected.as_object().unwrap() {
        assert_eq!(&best[key], value, "{key}");
    }
    let cite = best["cite"].as_str().unwrap();
    assert!(cite.starts_with(&uri("people-leave/versions/1-")), "{cite}");
    site.write("people/leave.md", "Gone.");
    let section = &text[text.rfind("### Notes").unwrap()..];
    assert_eq!(reader.read(cite).trim_end(), section.trim_end());
}

#[test]
fn a_snippet_holds_the_answer_in_at_most_300_characters_of_the_documents_own_words() {
    let cases = [
        (
            "The office is quiet today. ",
            "The boiler is serviced each October. ",
            "When is the boiler serviced?",
        ),
        ("В конторе сегодня тихо. ", "Котёл проверяют в октябре. ", "котёл"),
        ("今天办公室很安静。", "锅炉每年十月检修。", "锅炉"),
        ("🌿 and on ", "turbine ", "turbine"),
    ];
    let texts = cases
        .map(|(filler, answer, _)| [&filler.repeat(200), answer, &filler.repeat(200)].concat());
    let site = numbered(texts.iter().map(String::as_str));
    let mut reader = site.reader();
    for ((filler, answer, query), whole) in cases.iter().zip(&texts) {
        let snippet = text(&reader.best(query)["snippet"]);
        assert!(snippet.chars().count() <= 300, "{snippet}");
        assert_mentions(&snippet, answer.trim());
        let words = snippet.trim_matches(['…', ' ']);
        assert!(whole.contains(words), "{snippet}");
        if answer.contains(['.', '。']) {
            assert!(words.starts_with(filler) || words.starts_with(answer.trim()), "{snippet}");
        }
    }
}

#[test]
fn identifiers_match_whole_and_in_parts() {
    assert_each_found_first(&[
        ("Set max_retry_count here.", &["max_retry_count", "retry", "MAX_RETRY_COUNT"]),
        (
            "Call parseInvoiceHeader first.",
            &["parseInvoiceHeader", "invoice", "parseinvoiceheader"],
        ),
        ("Import std::collections now.", &["std::collections", "collections"]),
        ("Ticket 0419 was for FAC staff.", &[]),
        ("Ticket FAC-0419 was closed by the staff.", &["FAC-0419", "fac-0419"]),
        ("Release 3.1.12 is out.", &["3.1.12"]),
        ("Release 3.12.1 is out.", &["3.12.1"]),
        ("Written in C.", &[]),
        ("Written in C++ long ago.", &["C++"]),
        ("Written in C# last year.", &["C#"]),
        ("Pass `--skip-hooks` to it.", &["--skip-hooks", "hooks"]),
    ]);
}

#[test]
fn case_accents_and_unicode_forms_do_not_matter() {
    assert_each_found_first(&[
        ("Meet at the café.", &["cafe", "CAFÉ", "cafe\u{301}"]),
        ("Send your re\u{301}sume\u{301}.", &["résumé", "resume"]),
        ("The ﬁnance team has ＷＩＤＥ desks.", &["finance", "wide"]),
        ("It is on the Hauptstraße.", &["hauptstrasse"]),
    ]);
}

/// A text in each language, and queries in other word forms or from inside unspaced text.
const LANGUAGES: [(&str, &[&str]); 10] = [
    (
        "The libraries are closing early because the staff are painting all of the walls.",
        &["library", "painted"],
    ),
    (
        "Die Rechnungen werden am Ende des Monats geprüft, und die Bücher sind dann mit der Post zu senden.",
        &["Rechnung", "Buch"],
    ),
    (
        "Les chevaux sont dans les écuries et nous devons les nourrir avant que les visiteurs arrivent.",
        &["cheval", "ecurie"],
    ),
    (
        "Las canciones se escuchan en la plaza y los vecinos bailaban con sus hijos durante toda la noche.",
        &["canción", "bailar"],
    ),
    (
        "Сотрудники получают новые пропуска в главном здании, если они заранее отправили свои заявления.",
        &["сотрудник", "заявление"],
    ),
    (
        "يجب على الموظفين تقديم الطلبات إلى المكتبة في بداية كل شهر من أجل الحصول على الموافقة.",
        &["مكتبة", "طلبات"],
    ),
    ("员工可以在每个月的第一周申请报销差旅费用。", &["报销", "如何申请差旅费用"]),
    ("図書館の利用者はカウンターで会員証を提示してください。", &["会員証", "カウンター"]),
    ("직원들은 매월 첫째 주에 휴가를 신청할 수 있습니다.", &["휴가", "직원"]),
    ("พนักงานสามารถขอคืนเงินค่าเดินทางได้ทุกสิ้นเดือน", &["คืนเงิน", "พนักงาน"]),
];

#[test]
fn each_language_is_searched_in_its_own_way_with_no_configuration() {
    LANGUAGES.chunks(1).for_each(assert_each_found_first);
}

#[test]
fn languages_mix_in_one_folder() {
    assert_each_found_first(&LANGUAGES);
}

#[test]
fn only_a_word_that_occurs_nowhere_is_corrected_and_the_notice_says_so() {
    let site = numbered(["The calendar is shared.", "The colander is steel."]);
    let mut reader = site.reader();
    for typo in ["calendr", "claendar", "calenddar", "shared kalendar"] {
        let result = reader.search(typo);
        assert_eq!(rows(&result["matches"], "path"), ["0.md"], "{typo}");
        assert_mentions(&result["notice"], "calendar");
    }
    assert_eq!(reader.found("colander"), ["1.md"]);
    assert_eq!(reader.search("colander").get("notice"), None);
    let nothing = reader.search("xylophone");
    assert_eq!(nothing["matches"], json!([]));
    assert!(nothing["notice"].is_string(), "{nothing}");
}

#[test]
fn quoted_words_must_occur_as_a_phrase_and_other_words_are_optional() {
    let site = numbered([
        "The night shift starts late.",
        "Shift the night lamp.",
        "A night in the shift hut.",
    ]);
    let mut reader = site.reader();
    for (query, expected) in [
        ("night shift", &["0.md", "1.md", "2.md"][..]),
        ("\"night shift\"", &["0.md"]),
        ("\"Night Shift\" lamp", &["0.md"]),
        ("\"shift the night\"", &["1.md"]),
        ("\"lamp\" night", &["1.md"]),
        ("\"night shift\" \"night lamp\"", &[]),
    ] {
        assert_eq!(sorted(reader.found(query)), expected, "{query}");
    }
}

#[test]
fn a_query_is_never_a_syntax_error() {
    let site = numbered(["A lamp."]);
    let mut reader = site.reader();
    let longest = "lamp ".to_owned() + &"é".repeat(1_995);
    for query in [
        "\"lamp",
        "lamp AND (",
        "-lamp",
        "title:lamp",
        "lamp^2~",
        "[lamp TO *]",
        "lamp\\",
        "\"\" lamp\0",
        &longest,
    ] {
        assert_eq!(reader.found(query), ["0.md"], "{query}");
    }
    for query in ["*", "???", "\u{200b}🌿"] {
        assert_eq!(reader.found(query), NONE, "{query}");
    }
}

#[test]
fn synonyms_work_both_ways_for_the_folder_or_one_tenant_and_apply_live() {
    let tenants = "[tenants.east]\npath = 'east'\n[tenants.west]\npath = 'west'\n";
    let site = Site::with(&[(CONFIG, tenants)]);
    for tenant in ["east", "west"] {
        site.write(format!("{tenant}/a.md"), "Remote working needs approval.");
        site.write(format!("{tenant}/b.md"), "The lorry leaves early.");
    }
    let [mut east, mut west] = ["east", "west"].map(|name| site.serve(&["--tenant", name]));
    assert_eq!(east.found("rwa hgv"), NONE);
    let (shared, own) = ("[['rwa', 'remote working']]", "[['lorry', 'hgv']]");
    site.write(CONFIG, format!("synonyms = {shared}\n{tenants}synonyms = {own}\n"));
    assert_eq!(east.found("RWA hgv"), ["a.md"]);
    assert_eq!(sorted(west.found("RWA hgv")), ["a.md", "b.md"]);
    site.write("east/c.md", "RWA on Fridays.");
    assert_eq!(sorted(east.found("remote working")), ["a.md", "c.md"]);
}

#[test]
fn filters_apply_in_both_tools_before_the_best_matches_are_chosen() {
    let site = Site::new();
    for n in 0..60 {
        site.write(format!("loud/{n}.md"), page("Budget", &format!("Budget, budget {n}.")));
    }
    for (path, head) in [
        ("hr/a.md", "---\nTeam: people\ntags: [pay, annual review]\nyear: 2025\n---"),
        ("hr/old/b.md", "+++\nteam = 'people'\ntags = ['pay']\nfinal = true\n+++"),
        ("hr-extra/c.md", "---\nteam: people-ops\n---"),
    ] {
        site.write(path, format!("{head}\nA long line that names the budget only once.\n"));
    }
    let mut reader = site.reader();
    for (mut filter, expected) in [
        (json!({"folder": "hr"}), "hr/a.md hr/old/b.md"),
        (json!({"folder": "hr/old/"}), "hr/old/b.md"),
        (json!({"folder": "h"}), ""),
        (json!({"where": ["team=people"]}), "hr/a.md hr/old/b.md"),
        (json!({"where": ["tags=annual review"]}), "hr/a.md"),
        (json!({"where": ["tags=pay", "year=2025"]}), "hr/a.md"),
        (json!({"where": ["FINAL=true"]}), "hr/old/b.md"),
        (json!({"where": ["colour=red"]}), ""),
        (json!({"where": ["tags=pay"], "folder": "hr-extra"}), ""),
    ] {
        assert_eq!(reader.list_where(filter.clone(), "path").join(" "), expected, "{filter}");
        filter["query"] = json!("budget");
        let matches = reader.tool("search_knowledge", filter.clone())["matches"].take();
        assert_eq!(sorted(rows(&matches, "path")).join(" "), expected, "{filter}");
    }
}

#[test]
fn what_a_reader_sees_is_searched_and_shown_but_markup_is_not() {
    // "unseen" stands wherever a reader sees nothing.
    let cases = [
        (
            "mdx.mdx",
            "import Unseen from './unseen.js'\n\n<Unseen kind=\"unseen\">\nPeel the apricot.\n</Unseen>\n\n{/* unseen */}",
            "Peel the apricot.",
        ),
        (
            "hugo.md",
            "{{% unseen kind=\"x\" %}}\nSlice the banana.\n{{% /unseen %}}\n\n{{/* unseen */}}",
            "Slice the banana.",
        ),
        (
            "liquid.md",
            "{% assign a = unseen %}\n\nStone the cherry.\n\n{% comment %}unseen{% endcomment %}",
            "Stone the cherry.",
        ),
        ("wikilink.md", "See [[Unseen page|the damson]].", "See the damson."),
        ("callout.md", "> [!warning]\n> Cook the elderberry.", "Cook the elderberry."),
        (
            "html.md",
            "<div class=\"unseen\"><b>Salt</b> &amp; grapefruit.</div>\n\n<!-- unseen -->\n\n<script>unseen()</script>",
            "Salt & grapefruit.",
        ),
        (
            "links.md",
            "Try [this](https://example.com/unseen) *ripe* [kumquat][ref].\n\n[ref]: /unseen",
            "Try this ripe kumquat.",
        ),
        ("escapes.md", "Add 2 \\* 3 `cups` of lychee\\.", "Add 2 * 3 cups of lychee."),
        ("table.md", "| Price | Fruit |\n|---|---|\n| 4 | **mango** |", "4 · mango"),
        ("code.md", "```sh\necho nectarine\n```", "echo nectarine"),
    ];
    let site = Site::with(&cases.map(|(path, source, _)| (path, source)));
    let mut reader = site.reader();
    for (path, _, shown) in cases {
        let best = reader.best(shown.rsplit(' ').next().unwrap());
        assert_eq!(best["path"], path);
        // A snippet may start at a table's header row, or at a callout's label.
        let snippet = text(&best["snippet"]);
        assert!(
            snippet == shown
                || (matches!(path, "table.md" | "callout.md") && snippet.ends_with(shown)),
            "{best}"
        );
    }
    assert_eq!(reader.found("unseen"), NONE);
}

#[test]
fn descriptive_front_matter_is_searched_and_other_keys_are_not() {
    let head =
        "description: apricot\ntags: [banana]\naliases: [cherry]\nkeywords: damson\nlayout: unseen";
    let site = Site::with(&[("a.md", format!("---\n{head}\n---\nFruit.\n"))]);
    let mut reader = site.reader();
    for word in ["apricot", "banana", "cherry", "damson"] {
        assert_eq!(reader.found(word), ["a.md"], "{word}");
    }
    assert_eq!(reader.found("unseen layout"), NONE);
}

#[test]
fn a_foreign_document_takes_no_word_from_an_english_query() {
    let german = "Der Antrag wird von der Abteilung geprüft und dann an die Kasse geschickt, wenn er gültig ist.";
    let site = numbered(["Hard disks are hard.", "Wear a hard hat on the site.", german]);
    assert_eq!(site.reader().found("hard hat"), ["1.md", "0.md"]);
}

#[test]
fn short_texts_inch_marks_and_compounds_are_found() {
    assert_each_found_first(&[
        ("Zürich office opening hours: 9–5", &["open"]),
        ("Order a 27 inch monitor.", &["24\" or 27\" monitor"]),
        (
            "Der Urlaubsantrag wird von der Leitung geprüft, bevor er in die Akte kommt.",
            &["Urlaub"],
        ),
        (
            "Die Kosten für die Reise werden am Ende des Monats von der Kasse erstattet.",
            &["Reisekosten"],
        ),
    ]);
}

#[test]
fn the_answer_at_the_end_of_a_very_long_line_is_embedded_in_the_prompt() {
    let line = "Nothing to see here. ".repeat(3000) + "The heron limit is 43.";
    let arguments =
        json!({ "name": "answer_from_docs", "arguments": { "question": "heron limit" } });
    let site = numbered([line.as_str()]);
    let prompt = site.reader().result("prompts/get", arguments);
    assert_mentions(&prompt["messages"][0]["content"]["resource"]["text"], "heron limit is 43");
}
