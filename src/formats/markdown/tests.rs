//! What a reader sees of each dialect: text in, blocks out.

use super::Markdown;
use crate::formats::tree::{Anchors, BlockKind, Plain, Tree};

fn tree(text: &str) -> Tree {
    Markdown::new(text).tree()
}

/// Each block as its line, a sign for its kind, and its text.
fn seen(text: &str) -> String {
    let sign = |kind| match kind {
        BlockKind::Heading(_) => '#',
        BlockKind::BoldHeading => '*',
        BlockKind::Label => '(',
        BlockKind::LabelEnd => ')',
        BlockKind::Paragraph => ':',
        BlockKind::ListItem => '-',
        BlockKind::TableHeader => '^',
        BlockKind::TableRow => '=',
        BlockKind::Code => '`',
        BlockKind::Contents => '@',
    };
    let plain = Plain::of(&tree(text));
    let blocks = plain.blocks().map(|block| match block.kind {
        BlockKind::LabelEnd => ")".to_owned(),
        kind => format!("{}{}{}", block.line, sign(kind), block.text),
    });
    blocks.collect::<Vec<_>>().join("|")
}

#[track_caller]
fn check(read: impl Fn(&str) -> String, cases: &[(&str, &str)]) {
    let results = cases.iter().map(|&(text, expected)| (text, expected, read(text)));
    let wrong: Vec<_> = results.filter(|(_, expected, got)| expected != got).collect();
    assert!(wrong.is_empty(), "text, expected, got: {wrong:#?}");
}

#[test]
fn markdown_shows_its_words() {
    check(
        seen,
        &[
            ("See **the** [heron](x)<!-- no --> <b>now</b>\\.", "1:See the heron now."),
            ("| a | b |\n|---|---|\n| 1<br>2 | |\n| | y |\n| | |", "1^a · b|3=1 2 · –|4=– · y"),
            ("- [x] done\n  - inner\n\n![alt](a.png)", "1-done|2-inner"),
            (
                "```\n\n\"[Name](#name)\": f(x)\n```\n```md\n[a](#b)\n```",
                "3`\"Name\": f(x)|6`[a](#b)",
            ),
            (
                "**Fees**\n\n**Note:**\nPay now\n\n**Pay\nnow** or\n\n**Stop.**",
                "1*Fees|3*Note:|4:Pay now|6:Pay\nnow or|9:Stop.",
            ),
            ("1. [A](#a)\n   - [B](#b)\n\ntext\n\n- [A](#a) too", "1@A|2@B|4:text|6-A too"),
        ],
    );
}

#[test]
fn the_meaning_is_kept() {
    check(
        seen,
        &[
            ("are ~~not~~ given within <del>30</del> 14 days", "1:are given within 14 days"),
            ("<s>\n\nOld rule\n\n</s>\n\nNew rule", "7:New rule"),
            ("## ~~Old~~ New\n\nabout ~5~ days", "1#~~Old~~ New|3:about ~5~ days"),
            (
                "10<sup>3</sup> on the 1<sup>st</sup>, H<sub>2</sub>O, 11<sub>2</sub>",
                "1:10^3 on the 1st, H2O, 11_2",
            ),
            (
                "Dear {{name}}, use <tenant-id> or Vec<String>.",
                "1:Dear [name], use <tenant-id> or Vec<String>.",
            ),
            ("{% if a %}14{% else %}30{% endif %} days", "1:[if a]14[else]30[end] days"),
            (
                "まず**「設定」**を開く。f(x)**2 + g(x)**2",
                "1:まず「設定」を開く。f(x)**2 + g(x)**2",
            ),
            ("\u{2e00}0\u{2e01} {{a}}", "1:\u{2e00}0\u{2e01} [a]"),
        ],
    );
}

#[test]
fn html_shows_what_a_browser_would() {
    check(
        seen,
        &[
            ("<div>\n<STYLE>p{}</STYLE>\nA &amp; **B**\n</div>", "3:A & B"),
            ("<h1 align=\"center\">Project</h1>\n<p>\n<img>\nAbout", "1#Project|4:About"),
            ("<table>\n<tr><th>a<th>b\n\n    <tr><td class=\"no\"><p>c<td>", "2^a · b|4=c · –"),
            (
                "<table>\n<tr><td rowspan=2>a<td>b\n<tr><td>c\n<tr><td colspan=2>d",
                "2=a · b|3=– · c|4=d · –",
            ),
            (
                "<table>\n  <tr><td>\n    {% x \"a\" %}\n    b\n    <!-- no -->\n    </td><td>c</td></tr>",
                "3=a\nb ·\n\nc",
            ),
            ("<div>\n<!-- no\n\nno\n-->\nyes", "6:yes"),
            ("One <script>no()</script> two", "1:One two"),
            (
                "<details><summary>More</summary>\n\nText\n</details>\n\nOut",
                "1(More|3:Text|)|6:Out",
            ),
        ],
    );
}

#[test]
fn a_tag_keeps_its_words_or_leaves_a_mark() {
    check(
        seen,
        &[
            (
                "{{< note\n title=\"Mind\" >}}\nKept\n{{< /note >}}\nOut",
                "1(Note: Mind|3:Kept|)|5:Out",
            ),
            ("[link]({{ \"/a\" | url }}) {%- comment %}\n\nno{% endcomment %} yes", "1:link|3:yes"),
            (
                "Ask in {% channel \"ops\" \"Operations\" %}, see [this][r].\n\n[r]: {% page \"/a\" %}",
                "1:Ask in ops Operations, see this.",
            ),
            ("Version {{% param vers.java %}}.", "1:Version [param vers.java]."),
            ("> ```\n> a\n\n{% comment %}no{% endcomment %}b", "2`a|4:b"),
            ("{% raw %}Write {{ name }}{% endraw %}", "1:Write {{ name }}"),
            ("{% highlight sh %}\n# comment\n{% endhighlight %}", "2`# comment"),
            ("| a |\n|---|\n{% if x %}\n| b |", "1^a|3=[if x]|4=b"),
            ("- ```\n  {{ kept }}\n  ```\n{{/* no */}}", "2`{{ kept }}"),
            (
                "{% image \"a/b.png\" \"A door\" %}\n{{< figure src=\"a.png\" caption=\"The hall\" >}}",
                "2:The hall",
            ),
        ],
    );
}

#[test]
fn tabs_and_callouts_have_their_labels() {
    check(
        seen,
        &[
            (
                "{% tab title=\"A\" %}\n- a\n{% endtab %}\n{% tab title=\"B\" %}\n- b\n{% endtab %}\n\nc",
                "1(A|2-a|)|4(B|5-b|)|8:c",
            ),
            (
                "{{< tabpane >}} {{% tab Go %}}\n\na\n\n{{% /tab %}} {{% tab C %}} b {{% /tab %}} {{< /tabpane >}}",
                "1(Go|3:a|)|5(C|5:b|)",
            ),
            (":::tip[Use `x`]\nText\n:::\n\n## Setup {#setup}", "1(Tip: Use x|2:Text|)|5#Setup"),
            ("{% hint style=\"danger\" %}\nHot\n{% endhint %}", "1(Danger|2:Hot|)"),
            ("!!! note \"Mind\"\n\n    The **gap**\n\nOut", "1(Note: Mind|3:The gap|)|5:Out"),
            (
                "> [!WARNING]- Mind\n> the gap\n\n> [!NOTE]\n\nOut",
                "1(Warning: Mind|2:the gap|)|4(Note|)|6:Out",
            ),
            (
                "(a)=\n```{note}\n:class: wide\nBays are **free**.\n# No section\n```\n# Out",
                "2(Note|4:Bays are free.|5*No section|)|7#Out",
            ),
            (
                "```js title=\"a.js\"\nb\n```\n```{code-block} c\n:caption: d.c\ne\n```",
                "1(a.js|2`b|)|4(d.c|6`e|)",
            ),
        ],
    );
}

#[test]
fn mdx_shows_its_labels_and_content() {
    check(
        seen,
        &[
            (
                "import {\n  Tabs } from 'x';\nexport const a = {\n\n  b: 1 };\n\n<Tabs on={() => 1}>\n    <Tab value=\"x\" label=\"a>b\">\n        **Run**{' '}it {/* no */}\n    </Tab>\n</Tabs>",
                "8(a>b|9:Run it|)",
            ),
            (
                "<ParamField path=\"limit\" default=\"5\">How often.</ParamField>",
                "1(limit|1:default: 5|1:How often.|)",
            ),
            ("<Card title=\"A\" description=\"B\" href=\"c\" />\n\n<Stub />", "1(A|1:B|)|3:[Stub]"),
            ("An <Tip text=\"interface\">API</Tip> call", "1:An API (interface) call"),
        ],
    );
}

#[test]
fn marks_of_note_apps_are_not_shown() {
    check(
        seen,
        &[
            ("[[Page|this]] and [[That#Part]] %% no %% 5%% off", "1:this and That > Part 5%% off"),
            ("[[_TOC_]]\n\nIt is ==vital== if a == b ^a1b2c3", "3:It is vital if a == b"),
            (
                "title:: T\n\n- a\n  id:: 64f1\n  owner:: Sam\n  :LOGBOOK:\n  CLOCK: x\n  :END:\n- b",
                "3-a|5-owner: Sam|9-b",
            ),
        ],
    );
}

#[test]
fn no_comment_is_shown() {
    check(
        seen,
        &[
            ("a {# no #}\n\n{#\n## No\n#}\n\nb", "1:a|7:b"),
            ("a.%%no%% b\n\n%% no\n\nno %%\n\n%%\nno", "1:a. b"),
            ("a { /* no */ } b", "1:a b"),
            ("a {{!-- no }} no --}} b {{! no\n\nno }}", "1:a b"),
            ("a {>>no<<}\n\n{::comment}\nno\n{:/comment}\n\nb", "1:a|7:b"),
            ("- a\n  #+BEGIN_COMMENT\n  no\n  #+END_COMMENT\n- b", "1-a|5-b"),
            (":::note Mind <!-- no -->\na\n[//]: # (no)\n:::", "1(Note: Mind|2:a|)"),
            (
                "% no\n```{note} Mind <!-- no -->\n% no\na\n```\n```\n% b\n```",
                "2(Note: Mind|4:a|)|7`% b",
            ),
            ("| a |\n|---|\n<!-- no -->\n| b |\n\n| c |\n|---|", "1^a|4=b|6^c"),
        ],
    );
}

#[test]
fn arguments_and_options_keep_their_words() {
    check(
        seen,
        &[
            ("Call {{< endpoint \"GET\" >}} or {% endorse \"Sam\" %}", "1:Call GET or Sam"),
            ("Hi {{ name | default: \"friend\" }}", "1:Hi [name | default: \"friend\"]"),
            ("{% set wait = \"14 days\" %}{% set a = 1 %}", "1:[set wait = \"14 days\"]"),
            (
                "<ParamField query=\"limit\" required default={20}>\nMost\n</ParamField>",
                "1(limit|1:required; default: 20|2:Most|)",
            ),
            ("<Card title={<b>Don't go</b>} cols={2}>\na\n</Card>", "1(Don't go|2:a|)"),
            ("Up to <Limit size=\"10 GB\" />", "1:Up to [Limit 10 GB]"),
            (
                "<Tabs values={[{label: 'Red Hat', value: 'a'}, {label: 'Arch', value: 'b'}]}>\n\nc\n\n</Tabs>",
                "3:c|5:values: Red Hat, Arch",
            ),
            (
                "| <Icon icon=\"xmark\" /> | <Icon icon=\"circle-check\" /> | <Icon icon=\"gear\" /> a |\n|-|-|-|",
                "1^[xmark] · [circle-check] · a",
            ),
            (
                "```bash Red Hat wrap\na\n```\n```js {1} showLineNumbers\nb\n```",
                "1(Red Hat|2`a|)|5`b",
            ),
            (
                "```{csv-table} Prices\n:header: Plan, Cost\na,b\n```",
                "1(Prices; Plan, Cost|3`a,b|)",
            ),
            (":::{card} 2026\n:footer: Closed\na\n:::", "1(2026|1:Closed|3:a|)"),
            ("```{note}\n---\nclass: wide\n---\na {del}`not`\n```", "1(Note|5:a ~~not~~|)"),
            (
                ":::security Keys\na\n:::\n\n::: shop.orders",
                "1(Security: Keys|2:a|)|5(shop.orders|)",
            ),
            ("!!! tip \"Say \"hi\"\"", "1(Tip: Say \"hi\"|)"),
        ],
    );
}

#[test]
fn signs_of_further_dialects_are_not_shown() {
    check(
        seen,
        &[
            ("/// warning | Mind\na\n///\n\n/// b", "1(Warning: Mind|2:a|)|5:/// b"),
            ("- a\n  #+BEGIN_TIP\n  b\n  #+END_TIP", "1-a|2(Tip|3-b|)"),
            ("[a](b){ .md-button } ![c](d){ width=\"3\" } f(x){y}", "1:a f(x){y}"),
            ("import A from 'a' // no\n\nb", "3:b"),
            ("<table><tr><td>~~30~~ 14, ~5~ `a`</td></tr></table>", "1=14, ~5~ a"),
            ("In <span style=\"text-decoration: line-through\">30</span> 14 days", "1:In 14 days"),
        ],
    );
}

#[test]
fn prose_that_only_resembles_markup_stays() {
    check(
        seen,
        &[
            (
                "Type {{ to open.\n\n## Two\n\nType }} to close.",
                "1:Type {{ to open.|3#Two|5:Type }} to close.",
            ),
            ("Run %%time, not %%bash", "1:Run %%time, not %%bash"),
            ("The <style> tag holds rules.", "1:The <style> tag holds rules."),
            ("So:\n\n    <!-- {{ kept }}\n\nA --> B", "1:So:|3`<!-- {{ kept }}|5:A --> B"),
            ("Use %% for percent.", "1:Use %% for percent."),
            (
                "It gives {:ok, result} or {:name \"Sam\"}.",
                "1:It gives {:ok, result} or {:name \"Sam\"}.",
            ),
            ("if x ==1 or y==2", "1:if x ==1 or y==2"),
            ("It is 2 ^1000", "1:It is 2 ^1000"),
            ("```\nrun[i](http_client)\n```", "2`run[i](http_client)"),
            ("export default is what (most) use.", "1:export default is what (most) use."),
            ("Ship\nheading:: North\nid:: Form 12", "1:Ship\nheading: North\nid: Form 12"),
            ("% of sales", "1:% of sales"),
            (
                "import duties from \"third countries\" are paid",
                "1:import duties from \"third countries\" are paid",
            ),
            ("export default rules apply.", "1:export default rules apply."),
            ("`a\nb` and `{{ c }}`", "1:a b\nand {{ c }}"),
            ("[[ -f x ]] [[1, 2], [3, 4]] [[1]](b.md)", "1:[[ -f x ]] [[1, 2], [3, 4]] [1]"),
        ],
    );
}

#[test]
fn links_are_found_with_their_lines() {
    let links = |text: &str| {
        let links = tree(text).links().into_iter();
        let shown = links.map(|link| {
            format!("{} {} {:?} {}", link.line, link.text, link.target.kind, link.target.address)
        });
        shown.collect::<Vec<_>>().join("|")
    };
    check(
        links,
        &[
            (
                "---\na: b\n---\n[a](a.md) `[no](b.md)` ![no](c.png)\n<!-- [no](x.md) -->",
                "4 a Url a.md",
            ),
            ("[b][r]\n<a href=\"d&amp;e.md\">d</a>\n\n[r]: b.md", "1 b Url b.md|2 d Url d&e.md"),
            (
                "[a]({% page\n\"/a/\" %}#b)\n[c]({{< ref \"c.md\" >}})",
                "1 a Page /a/#b|3 c Page c.md",
            ),
            ("[a]({{ site.baseurl }}/a) [no](https://a.test/{{ b }})", "1 a File /a"),
            (
                "| a |\n|-|\n| [[Rota \\|b]] ![[Keys]] ![[c.png]] |",
                "3 b Name Rota|3 Keys Name Keys",
            ),
            (
                "--8<-- \"a.md\"\n\n<Snippet file=\"b.mdx\" />",
                "1 a.md File a.md|3 b.mdx File b.mdx",
            ),
            ("{% content-ref url=\"a.md\" %}\n[A](a.md)\n{% endcontent-ref %}", "2 A Url a.md"),
            ("import Intro from './_a.mdx';\n\n<Intro />", "3 Intro File ./_a.mdx"),
        ],
    );
}

/// Citations hold these names.
#[test]
fn a_section_is_named_after_its_headings_own_words() {
    let names = |text: &str| {
        let sections = tree(text).outline(text).into_iter();
        sections.map(|section| section.name).collect::<Vec<_>>().join(" ")
    };
    check(
        names,
        &[
            ("# GET /users/{id}\n# GET /users\n# GET /users", "get-users-id get-users get-users-2"),
            ("import A from 'a';\n\n# GET /users/{id}", "get-users-id"),
            ("# Dear {{name}}\n# {{ title }}\n# ~~Old~~ New", "dear old-new"),
            ("# A {:ok, b}\n# x ==1 or y==2\n# [B](c){ .d }", "a x-1-or-y2 b-d"),
            ("# 10<sup>3</sup> <tenant-id> ![a](b.png) {#c}", "103"),
            (
                "# Ask {% channel \"ops\" %}\n# A <Badge text=\"new\" />\n# B {.wide #c}",
                "ask-ops a b-wide-c",
            ),
        ],
    );
}

#[test]
fn a_section_runs_to_the_next_heading_of_its_rank() {
    let text = "---\na: b\n---\n# A\n\n## B\n{{< note\n x >}}\n### C\nc\n\nB\n-\nlast";
    let sections = tree(text).outline(text).into_iter();
    let sections: Vec<_> = sections.map(|section| (section.name, &text[section.bytes])).collect();
    let expected = [
        ("a", &text[13..]),
        ("b", "## B\n{{< note\n x >}}\n### C\nc\n\n"),
        ("c", "### C\nc\n\n"),
        ("b-2", "B\n-\nlast"),
    ];
    assert_eq!(sections, expected.map(|(name, text)| (name.to_owned(), text)));
}

#[test]
fn anchors_of_any_site_find_their_sections() {
    let text = "# What's new?\n## Fees {#cost}\n### Tax\nSee ^a1b2c3\n\n<a id=\"above\"></a>\n\n(myst)=\n## Fees\n### Tax\n\
        ## Größe\n<a name=\"Size_2\"></a>";
    let tree = tree(text);
    let anchors = Anchors::new(&tree, &tree.outline(text));
    check(
        |anchor| anchors.section_name(anchor).unwrap_or_default(),
        &[
            ("what-s-new", "what-s-new"),
            ("whats-new", "what-s-new"),
            ("cost", "fees"),
            ("^a1b2c3", "tax"),
            ("above", "fees-2"),
            ("myst", "fees-2"),
            ("fees-1", "fees-2"),
            ("myst#Tax", "tax-2"),
            ("gr%C3%B6%C3%9Fe", "grosse"),
            ("Size_2", "grosse"),
            ("absent", ""),
        ],
    );
}

#[test]
fn a_block_at_the_edge_of_a_piece_stays_whole() {
    let paragraphs = (1 << 20) / 16 - 1;
    let text =
        "word word word\n\n".repeat(paragraphs) + "```\none\n\ntwo\n\n# not a heading\n```\n";
    let plain = Plain::of(&tree(&text));
    let last = plain.blocks().nth(paragraphs).unwrap();
    assert_eq!(
        (last.kind, last.line as usize, last.text),
        (BlockKind::Code, 2 * paragraphs + 2, "one\n\ntwo\n\n# not a heading")
    );
    assert_eq!(plain.blocks().count(), paragraphs + 1);
}
