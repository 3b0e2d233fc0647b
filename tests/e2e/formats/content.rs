//! What a conversion keeps, and what it leaves out. A narwhal is always something hidden.

use super::files::run;
use super::files::*;
use super::*;

#[test]
fn word_keeps_its_title_clause_numbers_and_tables() {
    let styles = "<w:style w:styleId='T'><w:name w:val='Title'/></w:style>\
                  <w:style w:styleId='H'><w:name w:val='heading 1'/></w:style>";
    let level = |level, format, text| {
        format!(
            "<w:lvl w:ilvl='{level}'><w:start w:val='1'/><w:numFmt w:val='{format}'/><w:lvlText w:val='{text}'/></w:lvl>"
        )
    };
    let numbering = format!(
        "<w:abstractNum w:abstractNumId='0'>{}{}{}</w:abstractNum><w:num w:numId='1'><w:abstractNumId w:val='0'/></w:num>",
        level(0, "decimal", "%1."),
        level(1, "decimal", "%1.%2"),
        level(2, "lowerLetter", "(%3)")
    );
    let numbered =
        |level| format!("<w:numPr><w:ilvl w:val='{level}'/><w:numId w:val='1'/></w:numPr>");
    let row = |cells: [&str; 3]| {
        let cells = cells.map(|text| format!("<w:tc>{}</w:tc>", paragraph("", &run("", text))));
        format!("<w:tr>{}</w:tr>", cells.concat())
    };
    let range = run("", "Take 10") + "<w:r><w:noBreakHyphen/></w:r>" + &run("", "15 days.");
    let body = [
        paragraph("<w:pStyle w:val='T'/>", &run("", "Leave")),
        paragraph(&format!("<w:pStyle w:val='H'/>{}", numbered(0)), &run("", "Holidays")),
        paragraph(&numbered(1), &range),
        paragraph(&numbered(2), &(run("<w:b/>", "Ask ") + &run("<w:b/>", "first") + &run("", "."))),
        format!("<w:tbl>{}{}</w:tbl>", row(["Years", "Days", "Pay"]), row(["5", "a|b", "full"])),
    ];
    assert_eq!(
        converted(
            "docx",
            word_with(&body.concat(), &[("styles", styles), ("numbering", &numbering)])
        ),
        "# Leave\n\n## 1. Holidays\n\n- 1.1 Take 10-15 days.\n  - (a) **Ask first**.\n\n\
         | Years | Days | Pay |\n| --- | --- | --- |\n| 5 | a\\|b | full |\n"
    );
}

#[test]
fn word_keeps_its_secrets() {
    let styles = "<w:style w:styleId='Secret'><w:rPr><w:vanish/></w:rPr></w:style>\
                  <w:style w:styleId='Heir'><w:basedOn w:val='Secret'/></w:style>";
    let secret = paragraph("", &run("", "narwhal"));
    let note = |id, text| {
        format!("<w:footnote w:id='{id}'>{}</w:footnote>", paragraph("", &run("", text)))
    };
    let body = [
        paragraph(
            "",
            &(run("", "Shown")
                + "<w:r><w:footnoteReference w:id='2'/></w:r>"
                + &run("<w:vanish/>", "narwhal")),
        ),
        paragraph("", &run("<w:rStyle w:val='Heir'/>", "narwhal")),
        paragraph(
            "<w:pStyle w:val='Heir'/>",
            &(run("", "narwhal") + &run("<w:vanish w:val='0'/>", "Shown too")),
        ),
        paragraph(
            "",
            &format!(
                "<w:del>{0}</w:del><w:moveFrom>{0}</w:moveFrom><w:ins>{1}</w:ins>",
                run("", "narwhal"),
                run("", "Added")
            ),
        ),
        paragraph("", "<w:r><w:rPr><w:vanish/></w:rPr><w:footnoteReference w:id='1'/></w:r>"),
        format!("<w:tbl><w:tr><w:trPr><w:del/></w:trPr><w:tc>{secret}</w:tc></w:tr></w:tbl>"),
        paragraph(
            "",
            &format!(
                "<w:r><w:pict><shape style='visibility: hidden'><w:txbxContent>{secret}</w:txbxContent></shape></w:pict></w:r>"
            ),
        ),
    ];
    let (notes, comment) =
        (note(1, "narwhal") + &note(2, "A note"), format!("<w:comment>{secret}</w:comment>"));
    let parts = [("styles", styles), ("footnotes", &notes), ("comments", &comment)];
    assert_eq!(
        converted("docx", word_with(&body.concat(), &parts)),
        "Shown[^1]\n\nShown too\n\nAdded\n\n[^1]: A note\n"
    );
}

#[test]
fn slides_keep_their_numbers_and_their_secrets() {
    let first =
        shape("", 0, "Welcome") + &shape("hidden='1'", 0, "narwhal") + &shape("", 200, "narwhal");
    let file = slides(
        &[("", first), ("show='0'", shape("", 0, "narwhal")), ("", shape("", 0, "Walrus"))],
        "narwhal",
    );
    assert_eq!(
        converted("pptx", file.clone()),
        "<!-- page 1 -->\n\n## Slide 1\n\nWelcome\n\n<!-- page 2 -->\n\n<!-- page 3 -->\n\n## Slide 3\n\nWalrus\n"
    );
    // Outsiders get no comments, and still learn the page.
    let site = Site::with(&[("a.pptx", file)]);
    site.write(CONFIG, format!("{ALL}[tenants.shop]\npath = \".\"\n"));
    assert_eq!(rows(&search(&mut site.reader(), "walrus"), "page snippet"), ["3 Walrus"]);
}

const PRICES: &str = "| Item | Price |\n| --- | --- |\n| Hose | 12 |\n";

#[test]
fn sheets_keep_their_secrets() {
    let rows = [
        row("", &["Item", "narwhal", "Price"]),
        row("hidden='1'", &["narwhal"]),
        row("ht='0'", &["narwhal"]),
        row("", &["Hose", "narwhal", "12"]),
    ];
    let excel = workbook(&[
        ("name='Prices'", "<col min='2' max='2' hidden='1'/>", rows.concat()),
        ("name='narwhal' state='hidden'", "", row("", &["narwhal"])),
    ]);
    assert_eq!(converted("xlsx", excel), PRICES);

    let row = |attributes: &str, cells: &[&str]| {
        let cell = |text: &&str| {
            format!(
                "<table:table-cell office:value-type='string' office:string-value='{text}'>\
                     <office:annotation><text:p>narwhal</text:p></office:annotation><text:p>{text}</text:p></table:table-cell>"
            )
        };
        format!(
            "<table:table-row {attributes}>{}</table:table-row>",
            cells.iter().map(cell).collect::<String>()
        )
    };
    let style = "<style:style style:name='off'><style:table-properties table:display='false'/></style:style>";
    let tables = format!(
        "<table:table><table:table-column/><table:table-column table:visibility='collapse' \
         table:number-columns-repeated='2'/>{}{}{}</table:table><table:table table:style-name='off'>{}</table:table>",
        row("", &["Item", "narwhal", "narwhal", "Price"]),
        row("table:visibility='filter'", &["narwhal"]),
        row("", &["Hose", "narwhal", "narwhal", "12"]),
        row("", &["narwhal"]),
    );
    assert_eq!(converted("ods", open_document("spreadsheet", style, &tables)), PRICES);
}

#[test]
fn open_document_text_keeps_its_secrets() {
    let style =
        "<style:style style:name='off'><style:text-properties text:display='none'/></style:style>";
    let body = "<text:tracked-changes><text:p>narwhal</text:p></text:tracked-changes>\
        <text:p text:style-name='Title'>Leave</text:p><text:h text:outline-level='1'>Holidays</text:h>\
        <text:p>Shown<text:span text:style-name='off'>narwhal</text:span><text:hidden-text>narwhal</text:hidden-text></text:p>\
        <text:p><text:hidden-paragraph/>narwhal</text:p>\
        <text:section text:display='none'><text:p>narwhal</text:p></text:section>";
    assert_eq!(
        converted("odt", open_document("text", style, body)),
        "# Leave\n\n## Holidays\n\nShown\n"
    );
}

#[test]
fn a_csv_reads_the_same_however_it_was_saved() {
    for bytes in [
        b"Item,Price\nHose,12\n".to_vec(),
        b"\xef\xbb\xbfItem;Price\r\nHose;12\r\n;\r\n".to_vec(),
        b"sep=;\n\"Item\";\"Price\";\n\"Hose\";12;".to_vec(),
        utf16("Item\tPrice\nHose\t12\n", u16::to_le_bytes),
    ] {
        assert_eq!(converted("csv", bytes), PRICES);
    }
    let titled = "Café prices, 2026\n\nItem;Price\nHose;12\n";
    assert_eq!(converted("csv", titled), format!("Café prices, 2026\n\n{PRICES}"));
}

#[test]
fn an_encoding_that_is_not_utf8_is_reported() {
    let russian = encoding_rs::WINDOWS_1251.encode("Товар;Цена\nШланг;12\n").0.into_owned();
    let declared = [&b"<meta charset=windows-1251>"[..], &russian].concat();
    let site = site_with(&[
        ("a.csv", russian.clone()),
        ("b.txt", russian.clone()),
        ("c.html", russian),
        ("d.csv", b"Caf\xe9;12\n".to_vec()),
        ("declared.html", declared),
    ]);
    assert_eq!(site.problems(), ["a.csv", "b.txt", "c.html", "d.csv"]);
    for path in ["a.csv", "b.txt", "c.html"] {
        assert_mentions(problem(&site.status(), path), "its encoding is not UTF-8");
    }
    assert_mentions(site.run("read", &[&uri("d")]).ok(), "Café");
    assert_mentions(site.run("read", &[&uri("declared")]).ok(), "Шланг");
}

#[test]
fn a_row_far_down_a_long_table_is_found_with_its_header() {
    let filler = format!("Hose,{}\n", "12 ".repeat(200)).repeat(2000);
    let site = site_with(&[("a.csv", format!("Item,Price\n{filler}Walrus,7\n").into())]);
    site.run("index", &[]).ok();
    assert_mentions(&search(&mut site.reader(), "walrus")[0]["snippet"], "Price");
}

#[test]
fn a_comma_in_a_price_or_a_title_is_no_delimiter() {
    let table = "| Item | Price, net |\n| --- | --- |\n| Hose | 12,50 |\n";
    let rows = "Item;Price, net\r\nHose;12,50\r\n";
    assert_eq!(converted("csv", rows), table);
    assert_eq!(
        converted("csv", format!("Prices, May;\n{rows}")),
        format!("Prices, May\n\n{table}")
    );
    assert_eq!(converted("csv", "sep=,\na;b,c\n"), "| a;b | c |\n| --- | --- |\n");
    assert_eq!(
        converted("csv", "Item,Note\nHose,a;b\n"),
        "| Item | Note |\n| --- | --- |\n| Hose | a;b |\n"
    );
    assert_eq!(converted("csv", ",May\nHose,12\n"), "|  | May |\n| --- | --- |\n| Hose | 12 |\n");
}

#[test]
fn numbers_keep_their_meaning() {
    let power = run("", "10") + &run("<w:vertAlign w:val='superscript'/>", "-2");
    assert_eq!(converted("docx", word_with(&paragraph("", &power), &[])), "10⁻²\n");
    let power = shape("", 0, "10</a:t></a:r><a:r><a:rPr baseline='30000'/><a:t>2");
    assert_mentions(converted("pptx", slides(&[("", power)], "")), "10²");
    assert_eq!(
        converted("html", "<ol><li>10<sup>2</sup><li value=7>1<sup>st</sup><li>Last</ol>"),
        "1. 10²\n- 7\\. 1st\n- 8\\. Last\n"
    );
}

#[test]
fn a_web_page_loses_scripts_navigation_and_what_is_hidden() {
    let page = b"<meta charset=iso-8859-1><title>Caf\xe9</title><style>/* a */ .x, p[lang=la] { display: none }\
        @media print { .y { display: none } }</style><nav>narwhal</nav><script>narwhal</script><!-- narwhal -->\
        <p class=y>See <a href='https://example.com/a b'>this</a> <a href='javascript:go()'>too</a>.\
        <p class=x>narwhal<p lang=la>narwhal<p hidden>narwhal<p style='DISPLAY: none !important'>narwhal\
        <ol type=a start=2><li>Ask</ol><table><tr><th>Item<th>Price<tr><td>Hose<td>12<tr hidden><td>narwhal</table>";
    assert_eq!(
        converted("html", page),
        format!("# Café\n\nSee [this](https://example.com/a%20b) too.\n\n- b. Ask\n\n{PRICES}")
    );
}

#[test]
fn a_pdf_loses_running_headers_hyphens_and_what_is_hidden() {
    let bodies = [
        line(24, 700, "Travel")
            + &line(11, 650, "Staff who travel for work may ask for the reim-")
            + &line(11, 637, "bursement of their fares, and of their meals on"),
        line(11, 700, "the way, from 9 am - noon.")
            + "/OC /Off BDC "
            + &line(11, 650, "A narwhal on a layer.")
            + "EMC q 3 Tr "
            + &line(11, 600, "A narwhal without ink.")
            + "Q "
            + &line(11, 550, "Trains come first."),
        line(11, 700, "A walrus travels free of charge.") + &line(11, 650, "Seals pay half."),
    ];
    let pages: Vec<_> = (bodies.iter().zip(1..))
        .map(|(body, number)| {
            line(9, 770, "Larkfield handbook")
                + body
                + &line(9, 30, &format!("Spring edition, sheet {number}"))
        })
        .collect();
    assert_eq!(
        converted("pdf", pdf(&pages)),
        "<!-- page 1 -->\n\n# Travel\n\nStaff who travel for work may ask for the reimbursement of their fares, \
         and of their meals on <!-- page 2 -->\nthe way, from 9 am - noon.\n\nTrains come first.\n\n\
         <!-- page 3 -->\n\nA walrus travels free of charge.\n\nSeals pay half.\n"
    );
    let site = site_with(&[("a.pdf", pdf(&pages))]);
    assert_eq!(rows(&search(&mut site.reader(), "walrus"), "title page"), ["Travel 3"]);
}

#[test]
fn a_scan_is_served_only_where_its_text_was_recognised() {
    let words = line(11, 700, "Every walrus has thirty days of leave in a year.");
    let site = site_with(&[
        ("scan.pdf", pdf(&[PICTURE.into()])),
        ("partly.pdf", pdf(&[PICTURE.into(), words.replace("thirty", "forty"), String::new()])),
        ("recognised.pdf", pdf(&[format!("{PICTURE}3 Tr {words}")])),
    ]);
    let status = site.status();
    assert_mentions(problem(&status, "scan.pdf"), "not served, because it is a scan");
    assert_mentions(problem(&status, "partly.pdf"), "page 1 is scanned");
    assert_eq!(site.problems(), ["partly.pdf", "scan.pdf"]);
    let found = rows(&search(&mut site.reader(), "walrus"), "path page");
    assert_eq!(sorted(found), ["partly.pdf 2", "recognised.pdf 1"]);
}

#[test]
fn an_authors_words_never_become_markup() {
    let lines = [
        "---",
        "doc_id: taken",
        "---",
        "walrus <!-- one --> {% two %} {{ three }} %% four %% *five* [six](x)",
        "# seven",
        "<!-- page 9 -->",
    ];
    let site = Site::with(&[
        ("a.docx", word(&lines.join("\n"))),
        ("b.txt", lines.join("\n\n").into_bytes()),
    ]);
    site.write("c.docx", word("Access: staff\nDraft: true\nA seal."));
    site.write(CONFIG, format!("{ALL}[tenants.shop]\npath = \".\"\n"));
    assert_eq!(site.status()["problems"], json!([]));
    let mut outsider = site.reader();
    assert_eq!(
        outsider.list("uri title"),
        ["policy://shop/a a", "policy://shop/b b", "policy://shop/c c"]
    );
    let found = search(&mut outsider, "walrus");
    assert_mentions(&found[0]["snippet"], lines[3]);
    assert_eq!(found[0]["page"], Value::Null);
}

#[test]
fn dialects_of_markdown_are_read_as_they_are() {
    for extension in ["qmd", "mdoc"] {
        let text = "---\ntitle: Leave\n---\n*Ask* first.\n";
        assert_eq!(converted(extension, text), text);
    }
}
