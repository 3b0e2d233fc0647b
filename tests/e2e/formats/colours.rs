//! Text in the colour of its background. A narwhal is always such text, and a walrus can be read.

use super::files::run;
use super::files::*;
use super::*;

/// `source` is the part of the file that has the animals.
#[track_caller]
fn assert_only_walruses(extension: &str, source: &str, file: impl Into<Vec<u8>>) {
    let text = converted(extension, file);
    assert!(!text.contains("narwhal"), "{text}");
    assert_eq!(text.matches("walrus").count(), source.matches("walrus").count(), "{text}");
}

#[test]
fn word_loses_text_in_the_colour_of_its_background() {
    let white = "<w:color w:val='ffffff'/>";
    let dark = "<w:shd w:val='clear' w:fill='000000'/>";
    let body = [
        paragraph("", &(run("", "Pay") + &run("<w:highlight w:val='black'/>", "narwhal"))),
        paragraph("", &run(white, "narwhal")),
        paragraph(dark, &(run(white, "Banner") + &run("<w:color w:val='000000'/>", "narwhal"))),
        paragraph("", &run("<w:highlight w:val='yellow'/>", "Marked")),
    ];
    assert_eq!(converted("docx", word_with(&body.concat(), &[])), "Pay\n\nBanner\n\nMarked\n");
}

#[test]
fn word_follows_styles_tables_and_floating_pictures() {
    let (white, dark) = ("<w:color w:val='FFFFFF'/>", "<w:shd w:val='clear' w:fill='000080'/>");
    let styles = format!(
        "<w:style w:styleId='Pale'><w:rPr>{white}</w:rPr></w:style>\
         <w:style w:styleId='Banner'><w:basedOn w:val='Pale'/><w:pPr>{dark}</w:pPr></w:style>\
         <w:style w:styleId='Grid'><w:tblStylePr w:type='firstRow'><w:tcPr>{dark}</w:tcPr></w:tblStylePr></w:style>"
    );
    let pale = |text| paragraph("", &run(white, text));
    let row =
        |cell, text| format!("<w:tr><w:tc><w:tcPr>{cell}</w:tcPr>{}</w:tc></w:tr>", pale(text));
    let page_with = |behind| {
        format!(
            "<w:p><w:r><w:br w:type='page'/><w:drawing><anchor behindDoc='{behind}'><pic/></anchor></w:drawing></w:r></w:p>"
        )
    };
    let body = [
        paragraph("<w:pStyle w:val='Pale'/>", &run("", "narwhal")),
        paragraph("<w:pStyle w:val='Banner'/>", &run("", "walrus")),
        "<w:tbl><w:tblPr><w:tblStyle w:val='Grid'/></w:tblPr>".into(),
        row("", "walrus") + &row("", "narwhal") + &row(dark, "walrus") + "</w:tbl>",
        page_with(1) + &pale("walrus"),
        page_with(0) + &pale("narwhal"),
    ]
    .concat();
    assert_only_walruses("docx", &body, word_with(&body, &[("styles", &styles)]));
}

#[test]
fn excel_compares_each_run_with_its_cell() {
    let styles = "<numFmts><numFmt numFmtId='164' formatCode=';;;'/><numFmt numFmtId='165' formatCode='[White]@'/></numFmts>\
        <fonts><font/><font><color theme='0'/></font><font><color rgb='FF000080'/></font><font><color indexed='9'/></font></fonts>\
        <fills><fill><patternFill/></fill><fill><patternFill patternType='solid'><fgColor theme='4'/></patternFill></fill></fills>\
        <cellXfs><xf/><xf fontId='1'/><xf fontId='1' fillId='1'/><xf fontId='2' fillId='1'/><xf fontId='3'/>\
        <xf numFmtId='164'/><xf numFmtId='165'/></cellXfs>";
    let strings =
        "<si><r><t>walrus</t></r><r><rPr><color rgb='FFFFFFFF'/></rPr><t>narwhal</t></r></si>";
    let cells = [
        (1, "narwhal"),
        (1, "walrus"),
        (2, "walrus"),
        (3, "narwhal"),
        (4, "narwhal"),
        (5, "narwhal"),
        (6, "narwhal"),
    ];
    let rows = cells.iter().zip(1..).map(|((style, text), row)| {
        format!("<row><c r='A{row}' s='{style}' t='inlineStr'><is><t>{text}</t></is></c></row>")
    });
    let rows = rows.collect::<String>() + "<row><c r='A8' t='s'><v>0</v></c></row>";
    let file = workbook_with(
        &[("name='Pay'", "", rows.clone())],
        "<conditionalFormatting sqref='A2:B2'/>",
        &[["styles", "styleSheet", styles], ["sharedStrings", "sst", strings]],
    );
    assert_only_walruses("xlsx", &(rows + strings), file);
}

fn fill(colour: &str) -> String {
    format!("<a:solidFill><a:schemeClr val='{colour}'/></a:solidFill>")
}

fn written(ink: &str, x: i64, text: &str) -> String {
    shape("", x, text).replace("<a:r>", &format!("<a:r><a:rPr>{}</a:rPr>", fill(ink)))
}

fn filled(colour: &str, shape: String) -> String {
    shape.replace("</p:spPr>", &(fill(colour) + "</p:spPr>"))
}

#[test]
fn a_slide_compares_text_with_the_shapes_beneath_and_above_it() {
    let cell = |properties: &str, text| {
        format!(
            "<a:tc><a:txBody><a:p><a:r><a:rPr>{}</a:rPr><a:t>{text}</a:t></a:r></a:p></a:txBody><a:tcPr>{properties}</a:tcPr></a:tc>",
            fill("bg1")
        )
    };
    let table = format!(
        "<p:graphicFrame><a:graphic><a:graphicData><a:tbl><a:tr>{}{}</a:tr></a:tbl></a:graphicData></a:graphic></p:graphicFrame>",
        cell("", "narwhal"),
        cell(&fill("accent1"), "walrus")
    );
    let photo = "<p:pic><p:blipFill><a:blip r:embed='r2'/></p:blipFill><p:spPr><a:xfrm><a:off x='0' y='0'/>\
                 <a:ext cx='10' cy='10'/></a:xfrm></p:spPr></p:pic>";
    let panel = filled("accent1", shape("", 0, ""));
    let all = [
        written("bg1", 0, "narwhal") + &filled("accent1", written("bg1", 20, "walrus")),
        filled("accent1", written("accent1", 0, "narwhal")),
        panel.clone() + &written("bg1", 0, "walrus") + &written("bg1", 50, "narwhal"),
        shape("", 0, "narwhal") + &shape("", 5, "walrus") + &panel,
        shape("", 0, "narwhal") + photo + &written("bg1", 0, "walrus"),
        table,
    ];
    assert_only_walruses("pptx", &all.concat(), slides(&all.map(|it| ("", it)), ""));
}

#[test]
fn a_slide_takes_its_colours_from_its_master() {
    let shapes =
        shape("", 0, "walrus") + &written("lt1", 20, "walrus") + &written("dk1", 40, "narwhal");
    let dark = format!(
        "<p:cSld><p:bg><p:bgPr>{}</p:bgPr></p:bg></p:cSld><p:clrMap bg1='dk1' tx1='lt1'/>",
        fill("bg1")
    );
    assert_only_walruses("pptx", &shapes, slides_with(&[("", shapes.clone())], "", &dark));
    let shapes = written("bg1", 0, "walrus") + &written("bg1", 20, "narwhal");
    let banded =
        format!("<p:cSld><p:spTree>{}</p:spTree></p:cSld>", filled("accent1", shape("", 0, "")));
    assert_only_walruses("pptx", &shapes, slides_with(&[("", shapes.clone())], "", &banded));
}

#[test]
fn open_document_compares_text_with_its_paragraph_and_cell() {
    let style = |family: &str, name: &str, content: &str| {
        format!("<style:style style:family='{family}' style:name='{name}'>{content}</style:style>")
    };
    let white = "<style:text-properties fo:color='#ffffff'/>";
    let dark = |family| format!("<style:{family}-properties fo:background-color='#000080'/>");
    let styles = [
        style("text", "pale", white),
        style("paragraph", "dark", &dark("paragraph")),
        style("table-cell", "pale", white),
        style("table-cell", "dark", &(dark("table-cell") + white)),
    ]
    .concat();
    let pale = |text| format!("<text:span text:style-name='pale'>{text}</text:span>");
    let body = format!(
        "<text:p>walrus{}</text:p><text:p text:style-name='dark'>{}</text:p>",
        pale("narwhal"),
        pale("walrus")
    );
    assert_only_walruses("odt", &body, open_document("text", &styles, &body));
    let body = "<table:table><table:table-column table:default-cell-style-name='pale'/><table:table-row>\
        <table:table-cell office:value-type='string' office:string-value='narwhal'><text:p>narwhal</text:p></table:table-cell>\
        <table:table-cell table:style-name='dark'><text:p>walrus</text:p></table:table-cell>\
        <table:table-cell><text:p>walrus</text:p></table:table-cell></table:table-row></table:table>";
    assert_only_walruses("ods", body, open_document("spreadsheet", &styles, body));
}

#[test]
fn a_web_page_compares_colours_by_the_cascade() {
    for page in [
        "<p style='color: #FFF'>narwhal <b style='color: navy'>walrus</b> <a href=x>walrus</a>\
         <p style='color: transparent'>narwhal<p style='background: black'>narwhal\
         <table bgcolor=navy><tr><td><font color=white>walrus</font><font color=#000080>narwhal</font></table>",
        "<style>:root { --paper: hsl(0 0% 100%) } #a { color: red } p { color: var(--paper) } .b { background: url(b.png) }\
         @media (min-width: 9em) { .c { background: #000 } }</style><p>narwhal<p id=a>walrus<p class=b>walrus<p class=c>walrus",
        "<body style='background: rgb(17, 17, 17); color: white'>walrus<p style='color: #111'>narwhal",
        "<div><img src=a.png><p style='position: absolute; color: white'>walrus</div><p style='color: white'>narwhal\
         <p style='color: white; text-shadow: 0 0 2px black'>walrus",
        "<link rel=stylesheet href=dark.css><p style='color: white'>walrus<p style='color: white; background: white'>narwhal",
    ] {
        assert_only_walruses("html", page, page);
    }
}
