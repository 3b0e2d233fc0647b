//! A bad file costs only itself.

use super::files::*;
use super::*;

fn samples() -> [(&'static str, Vec<u8>); 6] {
    [
        ("pdf", pdf(&[line(11, 700, "Every seal has thirty days of leave in a year.")])),
        ("docx", word("A seal.")),
        ("pptx", slides(&[("", shape("", 0, "A seal."))], "")),
        ("xlsx", workbook(&[("name='A'", "", row("", &["A seal."]))])),
        ("odt", open_document("text", "", "<text:p>A seal.</text:p>")),
        ("ods", open_document("spreadsheet", "", "<table:table/>")),
    ]
}

#[test]
fn truncated_files_are_named_and_scrambled_ones_stop_nothing() {
    let mut rng = fastrand::Rng::with_seed(16);
    let site = site_with(&[("good.md", "A walrus.".into())]);
    let (mut cut, mut scrambled) = (Vec::new(), Vec::new());
    for ((extension, whole), round) in samples().iter().flat_map(|sample| [sample; 3]).zip(0..) {
        cut.push(format!("cut{round}.{extension}"));
        site.write(&cut[round], &whole[..rng.usize(..whole.len() / 2)]);
        let mut bytes = whole.clone();
        (0..4).for_each(|_| bytes[rng.usize(..whole.len())] = rng.u8(..));
        scrambled.push(format!("scrambled{round}.{extension}"));
        site.write(&scrambled[round], bytes);
    }
    let status = site.status();
    let problems = rows(&status["problems"], "path");
    cut.iter().for_each(|path| assert_mentions(problem(&status, path), "damaged"));
    let served = site.reader().list("path");
    assert!(served.contains(&"good.md".to_owned()));
    assert!(scrambled.iter().all(|path| served.contains(path) || problems.contains(path)));
}

#[test]
fn files_over_a_limit_are_named() {
    let site = site_with(&[]);
    let mut paths = Vec::new();
    for extension in
        samples().map(|(extension, _)| extension).into_iter().chain(["csv", "html", "txt"])
    {
        paths.push(format!("large.{extension}"));
        std::fs::File::create(site.place(format!("large.{extension}")))
            .unwrap()
            .set_len(129 << 20)
            .unwrap();
    }
    let repeated = "<table:table><table:table-row table:number-rows-repeated='900000'><table:table-cell \
        table:number-columns-repeated='9000'><text:p>a</text:p></table:table-cell></table:table-row></table:table>";
    for (path, bytes) in [
        ("packed.docx", archive(&[("word/document.xml", &" ".repeat(129 << 20))])),
        ("deep.docx", word_with(&"<w:sdt>".repeat(100_000), &[])),
        ("deep.html", "<b>".repeat(2000).into_bytes()),
        ("repeated.ods", open_document("spreadsheet", "", repeated)),
    ] {
        site.write(path, bytes);
        paths.push(path.to_owned());
    }
    let status = site.status();
    paths.iter().for_each(|path| assert_mentions(problem(&status, path), "limit"));
}

#[test]
fn locked_files_are_named() {
    let manifest = "<m:manifest xmlns:m='m'><m:encryption-data/></m:manifest>";
    let stream = utf16("EncryptedPackage", u16::to_le_bytes);
    let site = site_with(&[
        ("a.docx", [b"\xd0\xcf\x11\xe0", &stream[..]].concat()),
        ("b.odt", archive(&[("META-INF/manifest.xml", manifest), ("content.xml", "scrambled")])),
    ]);
    let status = site.status();
    ["a.docx", "b.odt"].iter().for_each(|path| assert_mentions(problem(&status, path), "password"));
}

#[test]
fn a_file_that_breaks_is_withheld_until_it_is_mended() {
    let site = site_with(&[("a.docx", word("A walrus."))]);
    let mut client = site.reader();
    assert_eq!(rows(&search(&mut client, "walrus"), "version"), ["1"]);
    site.write("a.docx", "broken");
    assert_eq!(search(&mut client, "walrus"), json!([]));
    site.write("a.docx", word("A mended walrus."));
    assert_eq!(rows(&search(&mut client, "walrus"), "uri version"), ["policy://docs/a 2"]);
}
