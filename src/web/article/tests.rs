use proptest::prelude::*;

use super::parts::PART_BYTES;
use super::{Parts, Passage, Setting, cues, locate};
use crate::formats::markdown::Markdown;
use crate::formats::tree::{BlockKind, Plain, Tree};
use crate::search::analysis::Highlighter;
use crate::text::count_lines;
use crate::web::writing::Writing;

fn tree(text: &str) -> Tree {
    Markdown::new(text).tree()
}

fn pages(text: &str) -> Vec<String> {
    pages_with(text, None)
}

fn pages_with(text: &str, passage: Option<&Passage>) -> Vec<String> {
    let tree = tree(text);
    let parts = Parts::new(&tree);
    let mut setting = Setting {
        link: &|target| Some(format!("/to/{}", target.address)),
        picture: &mut |_| None,
        part: &|part| format!("?part={part}"),
        passage,
        writing: Writing::of(""),
    };
    (0..parts.count()).filter_map(|part| parts.html(part, &mut setting)).collect()
}

#[test]
fn a_snippet_is_highlighted_where_it_stands() {
    for (text, line, snippet, expected) in [
        ("Fees apply. Late fees are £5. Ask.", 1, "Late fees are £5.", "Late fees are £5."),
        (
            "Fees.\n\nFees *are* due.\n\n- By May\n- Or",
            3,
            "Fees are due. By May",
            "Fees |are| due.|By May",
        ),
        ("| A | B |\n|-|-|\n| x | y |\n| z | w |", 4, "A · B; z · w", "z|w"),
        ("```\none\ntwo\nthree\n```", 3, "two", "two"),
    ] {
        let [first, last] = cues(snippet);
        let extent = locate(&tree(text), line, [&first, &last]).unwrap();
        let html = pages_with(text, Some(&Passage { extent, highlighter: Highlighter::default() }));
        let spans = html[0].split("class=\"passage\"").skip(1);
        let spans: Vec<_> = spans.filter_map(|rest| rest.split(['<', '>']).nth(1)).collect();
        assert_eq!(spans.join("|"), expected);
    }
    assert_eq!(locate(&tree("---\ndescription: Fees\n---\nOther"), 2, ["Fees", "Fees"]), None);
}

#[test]
fn a_footnote_in_another_part_is_linked_there() {
    let pages = pages(&format!("a[^n]\n\n{}[^n]: b", "Some words.\n\n".repeat(PART_BYTES / 10)));
    assert!(pages[0].contains("href=\"?part=1#_note-1\"") && pages[1].contains("id=\"_note-1\""));
}

#[test]
fn markdown_becomes_html() {
    for (text, expected) in [
        ("# A {#x}\n# A", r#"<h1 id="a">A</h1><h1 id="a-2">A</h1>"#),
        ("<h2 id=\"own\" class=\"c\">B</h2>", r#"<h2 id="b">B</h2>"#),
        ("[a](b.md) [[C]]", r#"<a href="/to/b.md">a</a> <a href="/to/C">C</a>"#),
        (
            "(See https://a.test/b_(c).)",
            r#"<a href="https://a.test/b_(c)">https://a.test/b_(c)</a>.)"#,
        ),
        ("| a |\n|--:|\n| 1 |", r#"<td align="right">1</td>"#),
        ("> [!WARNING]\n> Hot", r#"alert-warning"><p class="label">Warning</p><p>Hot</p>"#),
        (
            "<Tab label=\"A\">\nb\n</Tab>",
            r#"<section class="panel"><p class="label">A</p><p>b</p>"#,
        ),
        ("- [x] ~~done~~", r#"<span class="task done">☑</span><del>done</del>"#),
        ("a[^n]\n\n[^n]: b", r##"<a href="#_note-1">1</a>"##),
        ("![A plan](plan.png)", r#"<span class="image">A plan</span>"#),
        ("<img src=a.png alt='A <plan>'>", r#"<span class="image">A &lt;plan&gt;</span>"#),
        ("The <style> tag.\n\nMore", "The &lt;style&gt; tag.</p><p>More"),
    ] {
        let html = pages(text).concat();
        assert!(html.contains(expected), "{html}");
    }
}

#[test]
fn a_long_table_has_its_head_in_each_part_and_each_row_once() {
    let rows = PART_BYTES / 12;
    let pages = pages(&format!("| head |\n|---|\n{}\n[r]: b.md", "| [row][r] |\n".repeat(rows)));
    assert!(pages.len() > 1 && pages.iter().all(|page| page.contains("<th>head</th>")));
    assert_eq!(pages.concat().matches(r#"<a href="/to/b.md">row</a>"#).count(), rows);
}

#[test]
fn a_long_list_counts_on_in_its_next_part() {
    let pages = pages(&"1. some words\n".repeat(PART_BYTES / 10));
    assert!(pages[1].contains(&format!("start=\"{}\"", pages[0].matches("<li>").count() + 1)));
}

#[test]
fn a_list_keeps_its_authors_numbers() {
    for (text, expected) in [
        ("<ol><li value=7>a<li>b</ol>", r#"<ol start="1"><li value="7">a</li><li>b"#),
        ("<ol type=a start=3><li>a</ol>", r#"<ol start="3" type="a">"#),
        ("<ol type=I start=-2 reversed><li>a</ol>", r#"<ol start="-2" type="I" reversed>"#),
        ("<ol reversed><li>a<ul><li>b</ul><li>c</ol>", r#"<ol start="2" reversed>"#),
        ("<ol type='x\"'><li value='x\"'>a</ol>", r#"<ol start="1"><li>a"#),
    ] {
        let html = pages(text).concat();
        assert!(html.contains(expected), "{html}");
    }
    let items = format!("<li>{}\n", "word ".repeat(200)).repeat(PART_BYTES / 900);
    let pages = pages(&format!("<ol type=i reversed><li value=9000>a\n{items}</ol>"));
    let next = 9000 - pages[0].matches("<li").count();
    assert!(pages[1].contains(&format!(r#"<ol start="{next}" type="i" reversed>"#)));
}

#[test]
fn nesting_is_bounded() {
    let html = pages(&format!("{} a\n\n{}", ">".repeat(9000), "<ul><li>".repeat(9000))).concat();
    assert!(html.matches("<blockquote").count() < 100);
    assert!(html.split("</ul>").all(|opening| opening.matches("<ul").count() < 100));
}

#[test]
fn code_and_lists_keep_their_shape_where_indentation_is_no_code() {
    let body = "- x\n  - y\n\n    ```\n    if a:\n      b\n    \tc\n    ```\n\nz\n\n```\nd:\n     e\n```\n";
    let indented: String = body.lines().map(|line| format!("    {line}\n")).collect();
    for text in [
        format!("import A from 'a';\n\n{indented}"),
        format!("<Tabs>\n  <Tab>\n{indented}  </Tab>\n</Tabs>"),
        format!("!!! note\n\n{indented}"),
    ] {
        assert!(pages(&text)[0].contains(&pages(body)[0]), "{text}");
    }
}

#[test]
fn no_markup_makes_a_page_far_larger_than_its_text() {
    let reopened = |tag: fn(usize) -> String, count| {
        format!("<p>{}{}", (0..count).map(tag).collect::<String>(), "<p>x".repeat(5000))
    };
    for text in [
        reopened(|n| format!("<b title={n}>"), 190),
        reopened(|n| format!("<b title=\"{n}</b>\">"), 900),
        format!("{}\n{}\n{}", "|a".repeat(2000), "|-".repeat(2000), "|x\n".repeat(200)),
    ] {
        assert!(pages(&text).concat().len() < 10 * text.len(), "{}", &text[..40]);
    }
}

/// Pieces of every dialect, to be joined at random. `@` becomes a word that occurs once.
const PIECES: &[&str] = &[
    "@ ",
    "@ ",
    "@\n",
    "\n",
    "\n\n",
    "\n\n",
    "    ",
    "# ",
    "\n## @\n",
    "\n---\n",
    "- ",
    "1. ",
    "> ",
    "**",
    "`",
    "```",
    "| @ | |\n|-|-|\n",
    "|",
    "[@](#a)",
    "[",
    "](b.md)",
    "[[",
    "]]",
    "é",
    "「",
    "\\",
    "==",
    "^a1b2c3",
    "{#a}",
    "<h2>",
    "</h2>",
    "<div>",
    "</div>",
    "<table>",
    "<tr>",
    "<td>",
    "</table>",
    "<ul>",
    "<li>",
    "<details>",
    "<summary>",
    "</details>",
    "<sup>",
    "</sup>",
    "<pre>",
    "<br>",
    "<a href=\"c\">",
    "</a>",
    "<your-name>",
    "<",
    "<script>",
    "</script>",
    "<svg onload=x>",
    "<iframe src=x>",
    "<p onclick=x>",
    "\"",
    "&lt;script&gt;",
    "{{ @ }}",
    "{{",
    "}}",
    "{%",
    "%}",
    "{% if a %}",
    "{% endif %}",
    "{% tab \"@\" %}",
    "{% endtab %}",
    "{{< note >}}",
    "{{< /note >}}",
    "{% raw %}",
    "{% endraw %}",
    "{% page \"a\" %}",
    "<Tab label=\"@\">",
    "</Tab>",
    "<Card title=\"@\" />",
    "<Tip a={1}>",
    "</Tip>",
    "\nimport A from 'a.mdx';\n",
    "<A />",
    "\n:::tip @\n",
    "\n:::\n",
    "\n!!! note\n",
    "\n> [!NOTE] @\n",
    "\n```{note}\n",
    "\n```\n",
    "\n(a)=\n",
    "{doc}`@`",
    "id:: a\n",
    "<!--",
    "-->",
    "%%",
    "{/*",
    "*/}",
    "\u{2e00}0\u{2e01}",
    "\u{a0}",
];

fn documents() -> impl Strategy<Value = String> {
    prop::collection::vec(prop::sample::select(PIECES), 0..30).prop_map(|pieces| {
        let numbered = pieces.iter().enumerate();
        numbered.map(|(number, piece)| piece.replace('@', &format!("w{number}x"))).collect()
    })
}

fn words(text: &str) -> Vec<&str> {
    let starts = text.match_indices('w').map(|(at, _)| &text[at + 1..]);
    let numbers = starts.filter_map(|rest| Some(rest.split_once('x')?.0));
    numbers.filter(|number| number.parse::<u8>().is_ok()).collect()
}

proptest! {
    #![proptest_config(proptest::test_runner::Config { cases: 20_000, ..crate::testing::seeded() })]

    #[test]
    fn search_text_sections_and_the_page_agree(text in documents()) {
        let (tree, html) = (tree(&text), pages(&text).concat());
        let (plain, sections) = (Plain::of(&tree), tree.outline(&text));
        let tags = || html.split('<').filter_map(|rest| rest.split_once('>'));

        let shown: String = tags().map(|(_, after)| after).collect();
        let searched: String = plain.blocks().map(|block| block.text).collect();
        prop_assert_eq!(words(&shown), words(&searched), "{}", html);

        let names: Vec<_> = sections.iter().map(|section| section.name.as_str()).collect();
        let ids = tags().filter_map(|(tag, _)| tag.split_once(" id=\"")?.1.strip_suffix('"'));
        prop_assert_eq!(&ids.collect::<Vec<_>>(), &names);
        prop_assert_eq!(&plain.blocks().filter_map(|block| block.section).collect::<Vec<_>>(), &names);

        let (mut section, mut labels) = (None, 0);
        for block in plain.blocks() {
            section = sections.iter().find(|own| Some(&*own.name) == block.section).or(section);
            labels += i32::from(block.kind == BlockKind::Label) - i32::from(block.kind == BlockKind::LabelEnd);
            prop_assert!(labels >= 0 && block.text.is_empty() == (block.kind == BlockKind::LabelEnd));
            prop_assert!(!block.text.contains("  ") && block.line <= count_lines(&text) + 1);
            // A section is whole lines, and tags may put words before its heading on the first.
            let lines = block.line..=block.line + count_lines(block.text);
            let shares_line = plain.blocks().any(|other| other.section.is_some() && other.section != block.section && lines.contains(&other.line));
            let cited = section.filter(|_| !shares_line).map_or(&*text, |own| &text[own.bytes.clone()]);
            prop_assert!(words(block.text).iter().all(|word| words(cited).contains(word)), "{:?} in {:?}", block.text, cited);
        }
        prop_assert!(labels == 0 && plain.blocks().map(|block| block.line).is_sorted());

        for (tag, _) in tags() {
            // What stands in quotes is only a value.
            let bare: String = tag.split('"').step_by(2).collect();
            prop_assert!(!["script", "svg", "iframe", "src", " on"].iter().any(|word| bare.contains(word)), "{}", html);
        }
    }
}
