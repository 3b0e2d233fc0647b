//! Text that no setting marks as hidden, but that nobody can read. A narwhal is always such text.

use super::files::run;
use super::files::*;
use super::*;

/// The words that a page is served as.
fn served(page: String) -> String {
    served_with(&page, &[])
}

fn served_with(page: &str, objects: &[(&str, &str)]) -> String {
    let text = converted("pdf", pdf_with(&[line(10, 750, "Pay is monthly.") + page], objects));
    let words = text.split_once("monthly.").unwrap().1.split_whitespace();
    words.filter(|word| !word.starts_with('#')).collect::<Vec<_>>().join(" ")
}

/// The narwhal lies between 102 and 144.
const SENTENCE: &str = "BT /Even 10 Tf 72 700 Td (Ask, narwhal, today.) Tj ET\n";
const BOX: &str = "101 697 44 12 re f\n";

#[test]
fn a_box_in_a_pdf_hides_the_words_under_it() {
    let annotation = |keys| format!("{SENTENCE}{ANNOTATIONS} << /Rect [101 697 145 709] {keys} >>");
    for page in [
        format!("{SENTENCE}{BOX}"),
        format!("{BOX}{SENTENCE}"),
        format!("{SENTENCE}1 g {BOX}"),
        format!("{SENTENCE}2 0 0 2 1 0 cm 50 348 m 72 348 l 72 355 l 50 355 l h f"),
        format!("BT /Even 10 Tf 12 TL 72 712 Td (Ask, narwhal, today.) ' ET {BOX}"),
        annotation("/Subtype /Square /IC [0 0 0]"),
        annotation("/Subtype /Redact"),
    ] {
        assert_eq!(served(page.clone()), "Ask,, today.", "{page}");
    }
    assert_eq!(served(line(10, 700, "Ask, narwhal, today.") + BOX), "");
    assert_eq!(served(format!("1 1 1 rg {SENTENCE}")), "");
}

#[test]
fn what_shows_through_or_against_a_box_stays() {
    let band = "60 690 300 30 re";
    for page in [
        format!("{band} f 1 g {SENTENCE}"),
        format!("q 1 1 0 rg {BOX} Q {SENTENCE}"),
        format!("{SENTENCE}/Faint gs {BOX}"),
        format!("{SENTENCE}{band} 61 691 298 28 re f*"),
        format!("{SENTENCE}0 0 9 9 re W n {BOX}"),
        format!("{SENTENCE}/OC /Off BDC {BOX} EMC"),
        format!("30 w 60 703 m 300 703 l S 1 g {SENTENCE}"),
    ] {
        assert_eq!(served(page.replace("narwhal", "walrus")), "Ask, walrus, today.", "{page}");
    }
}

const FORM: &str = "/Subtype /Form /BBox [0 0 612 792]";
const GREY: &str = "/Subtype /Image /Width 1 /Height 1 /ColorSpace /DeviceGray /BitsPerComponent 8";
/// Draws the first object where the box would be.
const PATCH: &str = "q 44 0 0 12 101 697 cm /X0 Do Q ";

#[test]
fn pictures_stamps_and_forms_hide_words_as_a_box_does() {
    let (moved, both) = (format!("{FORM} /Matrix [1 0 0 1 100 0]"), format!("{SENTENCE}{BOX}"));
    let stamp =
        format!("{ANNOTATIONS} << /Subtype /Stamp /Rect [101 697 145 709] /AP << /N 8 0 R >> >>");
    for (page, objects) in [
        (format!("{SENTENCE}{PATCH}"), vec![(GREY, "x")]),
        (
            format!("{SENTENCE}44 0 0 12 101 697 cm BI /W 1 /H 1 /CS /DeviceGray /BPC 8 ID x EI "),
            vec![],
        ),
        (format!("/X0 Do {BOX}"), vec![(FORM, SENTENCE)]),
        (format!("{BOX}/X0 Do"), vec![(FORM, SENTENCE)]),
        (format!("{SENTENCE}/X0 Do"), vec![(&moved, "1 697 44 12 re f")]),
        ("/X0 Do".into(), vec![(FORM, &both)]),
        ("/X0 Do".into(), vec![(FORM, "/X1 Do /X2 Do"), (FORM, SENTENCE), (FORM, BOX)]),
        (format!("{SENTENCE}{stamp}"), vec![(FORM, "0 0 612 792 re f")]),
    ] {
        assert_eq!(served_with(&page, &objects), "Ask,, today.", "{page} {objects:?}");
    }
    assert_eq!(served_with(&(line(10, 700, "Ask, narwhal, today.") + PATCH), &[(GREY, "x")]), "");
}

#[test]
fn what_shows_through_a_picture_or_a_form_stays() {
    let sentence = SENTENCE.replace("narwhal", "walrus");
    let masked = format!("{GREY} /SMask 5 0 R");
    for (page, object) in [
        (format!("{PATCH}{sentence}"), (GREY, "x")),
        (format!("{sentence}{PATCH}"), (&masked, "x")),
        (format!("{sentence}/Faint gs /X0 Do"), (FORM, BOX)),
        (format!("{sentence}/X0 Do"), ("/Subtype /Form /BBox [0 0 9 9]", BOX)),
        (format!("/X0 Do 1 g {sentence}"), (FORM, "60 690 300 30 re f")),
        ("/X0 Do".into(), (FORM, &format!("60 690 300 30 re f 1 g {sentence}"))),
    ] {
        assert_eq!(served_with(&page, &[object]), "Ask, walrus, today.", "{page}");
    }
    // One page covers what another shows.
    let file = pdf_with(&[format!("/X0 Do {BOX}"), "/X0 Do".into()], &[(FORM, &sentence)]);
    assert_mentions(converted("pdf", file), "walrus");
}

#[test]
fn recognised_text_under_its_scan_stays() {
    let lines: String = (0..30)
        .map(|at| line(11, 700 - 14 * at, "Every walrus has thirty days of leave."))
        .collect();
    for mode in ["3 Tr", "0 Tr"] {
        let site = site_with(&[("a.pdf", pdf(&[format!("{mode} {lines}{PICTURE}")]))]);
        assert_mentions(site.run("read", &[&uri("a")]).ok(), "walrus");
    }
}

#[test]
fn a_web_page_that_is_hidden_as_a_whole_is_named() {
    let pages = [
        ("a.html", "<body hidden><main>narwhal</main>"),
        ("b.html", "<style>body { display: none }</style><title>narwhal</title>narwhal"),
        ("c.html", "<html style='visibility: hidden'><p>narwhal"),
    ];
    let site = site_with(&pages.map(|(name, page)| (name, page.into())));
    for (name, _) in pages {
        assert_mentions(
            problem(&site.status(), name),
            "not served, because the whole page is hidden",
        );
    }
    assert_eq!(search(&mut site.reader(), "narwhal"), json!([]));
}

#[test]
fn word_hides_by_its_default_style_and_no_more_than_it_should() {
    let styles = "<w:style w:type='paragraph' w:default='1' w:styleId='N'><w:rPr><w:vanish/></w:rPr></w:style>";
    let shown = "<w:vanish w:val='0'/>";
    let field =
        |style, end| format!("<w:r><w:rPr>{style}</w:rPr><w:fldChar w:fldCharType='{end}'/></w:r>");
    let runs = [
        run("", "narwhal"),
        field(shown, "begin"),
        field("<w:vanish/>", "end"),
        run(shown, "Shown"),
    ];
    let file = word_with(&paragraph("", &runs.concat()), &[("styles", styles)]);
    assert_eq!(converted("docx", file), "Shown\n");
}

#[test]
fn a_group_does_not_bring_a_shape_onto_its_slide() {
    let group = format!(
        "<p:grpSp><p:grpSpPr><a:xfrm><a:off x='0' y='0'/><a:ext cx='200' cy='10'/><a:chOff x='0' y='0'/>\
         <a:chExt cx='2000' cy='10'/></a:xfrm></p:grpSpPr>{}{}</p:grpSp>",
        shape("", 500, "Walrus"),
        shape("", 1500, "narwhal")
    );
    assert_eq!(
        converted("pptx", slides(&[("", group)], "")),
        "<!-- page 1 -->\n\n## Slide 1\n\nWalrus\n"
    );
}

#[test]
fn a_web_page_loses_what_has_no_size_or_is_off_the_screen() {
    let hidden = [
        "font-size: 0px",
        "position: absolute; left: -9999px",
        "opacity: 0.0",
        "height: 0; overflow: hidden",
    ]
    .map(|style| format!("<p style='{style}'>narwhal</p>"));
    let page = hidden.concat()
        + "<style>@media only screen { .a { display: none } }</style><p class=a>narwhal<p popover>narwhal\
           <div style='font-size: 0'><p style='font-size: 9pt; left: -5px; height: 0'>Shown</div>";
    assert_eq!(converted("html", page), "Shown\n");
}
