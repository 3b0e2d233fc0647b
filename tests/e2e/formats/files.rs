//! The smallest files of each format.

use std::io::{Cursor, Write};

use zip::write::SimpleFileOptions;

const OFFICE: &str = "http://schemas.openxmlformats.org";

pub fn archive(parts: &[(&str, &str)]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in parts {
        archive.start_file(*name, SimpleFileOptions::default().compression_level(Some(1))).unwrap();
        archive.write_all(content.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// Links with the IDs `r0`, `r1` and so on, each a type and a target.
fn links(targets: &[(&str, String)]) -> String {
    let link = |(number, (kind, target)): (usize, &(&str, String))| {
        let kind = format!("{OFFICE}/officeDocument/2006/relationships/{kind}");
        format!("<Relationship Id='r{number}' Type='{kind}' Target='{target}'/>")
    };
    let all: String = targets.iter().enumerate().map(link).collect();
    format!("<Relationships xmlns='{OFFICE}/package/2006/relationships'>{all}</Relationships>")
}

fn office(main: &str, parts: Vec<(String, String)>) -> Vec<u8> {
    let root = links(&[("officeDocument", main.into())]);
    let parts = parts.iter().map(|(name, content)| (name.as_str(), content.as_str()));
    archive(&parts.chain([("_rels/.rels", root.as_str())]).collect::<Vec<_>>())
}

/// `parts` are the names and contents of further parts, such as `styles`.
pub fn word_with(body: &str, parts: &[(&str, &str)]) -> Vec<u8> {
    let body = format!("<w:body>{body}</w:body>");
    let part = |&(name, content): &(&str, &str)| {
        let xml =
            format!("<w:{name} xmlns:w='{OFFICE}/wordprocessingml/2006/main'>{content}</w:{name}>");
        (format!("word/{name}.xml"), xml)
    };
    office(
        "word/document.xml",
        parts.iter().chain([&("document", body.as_str())]).map(part).collect(),
    )
}

pub fn word(text: &str) -> Vec<u8> {
    word_with(&text.lines().map(|line| paragraph("", &run("", line))).collect::<String>(), &[])
}

pub fn paragraph(properties: &str, runs: &str) -> String {
    format!("<w:p><w:pPr>{properties}</w:pPr>{runs}</w:p>")
}

pub fn run(properties: &str, text: &str) -> String {
    format!("<w:r><w:rPr>{properties}</w:rPr><w:t>{}</w:t></w:r>", html_escape::encode_text(text))
}

/// A text box on a slide.
pub fn shape(attributes: &str, x: i64, text: &str) -> String {
    format!(
        "<p:sp><p:nvSpPr><p:cNvPr id='1' {attributes}/></p:nvSpPr><p:spPr><a:xfrm><a:off x='{x}' y='0'/>\
         <a:ext cx='10' cy='10'/></a:xfrm></p:spPr><p:txBody><a:p><a:r><a:t>{text}</a:t></a:r></a:p></p:txBody></p:sp>"
    )
}

/// Each slide's attributes and shapes. All have the same speaker notes, and are 100 wide.
pub fn slides(slides: &[(&str, String)], notes: &str) -> Vec<u8> {
    slides_with(slides, notes, "<p:cSld/>")
}

/// The theme's first accent is navy.
fn theme() -> String {
    let colours = [("dk1", "000000"), ("lt1", "FFFFFF"), ("accent1", "000080")]
        .map(|(name, colour)| format!("<{name}><srgbClr val='{colour}'/></{name}>"));
    format!(
        "<theme><themeElements><clrScheme>{}</clrScheme></themeElements></theme>",
        colours.concat()
    )
}

/// `master` is the content of the master that they all follow.
pub fn slides_with(slides: &[(&str, String)], notes: &str, master: &str) -> Vec<u8> {
    let names = format!(
        "xmlns:p='{OFFICE}/presentationml/2006/main' xmlns:a='{OFFICE}/drawingml/2006/main' \
         xmlns:r='{OFFICE}/officeDocument/2006/relationships'"
    );
    let sheet = |kind: &str, attributes: &str, shapes: &str| {
        format!(
            "<p:{kind} {names} {attributes}><p:cSld><p:spTree>{shapes}</p:spTree></p:cSld></p:{kind}>"
        )
    };
    let mut parts = vec![("ppt/notes.xml".into(), sheet("notes", "", &shape("", 0, notes)))];
    let (mut list, mut targets) = (String::new(), Vec::new());
    for (number, (attributes, shapes)) in slides.iter().enumerate() {
        list += &format!("<p:sldId r:id='r{number}'/>");
        targets.push(("slide", format!("{number}.xml")));
        parts.push((format!("ppt/{number}.xml"), sheet("sld", attributes, shapes)));
        parts.push((
            format!("ppt/_rels/{number}.xml.rels"),
            links(&[
                ("notesSlide", "notes.xml".into()),
                ("slideLayout", "layout.xml".into()),
                ("image", "photo.jpeg".into()),
            ]),
        ));
    }
    let main = format!(
        "<p:presentation {names}><p:sldIdLst>{list}</p:sldIdLst><p:sldSz cx='100' cy='100'/></p:presentation>"
    );
    parts.extend([
        ("ppt/main.xml".into(), main),
        ("ppt/layout.xml".into(), sheet("sldLayout", "", "")),
        ("ppt/_rels/layout.xml.rels".into(), links(&[("slideMaster", "/ppt/master.xml".into())])),
        ("ppt/master.xml".into(), format!("<p:sldMaster {names}>{master}</p:sldMaster>")),
        ("ppt/_rels/master.xml.rels".into(), links(&[("theme", "../ppt/theme/1.xml".into())])),
        ("ppt/theme/1.xml".into(), theme()),
        ("ppt/_rels/main.xml.rels".into(), links(&targets)),
    ]);
    office("ppt/main.xml", parts)
}

pub fn row(attributes: &str, cells: &[&str]) -> String {
    let cell = |text: &&str| format!("<c t='inlineStr'><is><t>{text}</t></is></c>");
    format!("<row {attributes}>{}</row>", cells.iter().map(cell).collect::<String>())
}

/// Each sheet's attributes, columns and rows.
pub fn workbook(sheets: &[(&str, &str, String)]) -> Vec<u8> {
    workbook_with(sheets, "", &[])
}

/// Each sheet ends with `settings`. `others` are further parts: a name, a root and its content.
pub fn workbook_with(
    sheets: &[(&str, &str, String)],
    settings: &str,
    others: &[[&str; 3]],
) -> Vec<u8> {
    let names = format!(
        "xmlns='{OFFICE}/spreadsheetml/2006/main' xmlns:r='{OFFICE}/officeDocument/2006/relationships'"
    );
    let (mut parts, mut list, mut targets) = (Vec::new(), String::new(), Vec::new());
    for (number, (attributes, columns, rows)) in sheets.iter().enumerate() {
        list += &format!("<sheet r:id='r{number}' {attributes}/>");
        targets.push(("worksheet", format!("{number}.xml")));
        let sheet = format!(
            "<worksheet {names}><cols>{columns}</cols><sheetData>{rows}</sheetData>{settings}</worksheet>"
        );
        parts.push((format!("xl/{number}.xml"), sheet));
    }
    for [name, root, content] in others {
        targets.push((name, format!("{name}.xml")));
        parts.push((format!("xl/{name}.xml"), format!("<{root} {names}>{content}</{root}>")));
    }
    parts.push(("xl/theme/1.xml".into(), theme()));
    parts.push((
        "xl/workbook.xml".into(),
        format!("<workbook {names}><sheets>{list}</sheets></workbook>"),
    ));
    parts.push(("xl/_rels/workbook.xml.rels".into(), links(&targets)));
    office("xl/workbook.xml", parts)
}

/// `kind` is `text` or `spreadsheet`.
pub fn open_document(kind: &str, styles: &str, body: &str) -> Vec<u8> {
    let names = ["office", "text", "style", "table", "fo", "draw"]
        .map(|name| format!("xmlns:{name}='urn:oasis:names:tc:opendocument:xmlns:{name}:1.0'"));
    let content = format!(
        "<office:document-content {}><office:automatic-styles>{styles}</office:automatic-styles>\
         <office:body><office:{kind}>{body}</office:{kind}></office:body></office:document-content>",
        names.join(" ")
    );
    archive(&[("content.xml", &content)])
}

/// Draws a picture over the whole page.
pub const PICTURE: &str = "q 612 0 0 792 0 0 cm /Scan Do Q\n";

/// Draws a line of text at a height.
pub fn line(size: u32, height: u32, text: &str) -> String {
    format!("BT /Plain {size} Tf 72 {height} Td ({text}) Tj ET\n")
}

/// What follows this in a page's instructions is its annotations.
pub const ANNOTATIONS: &str = "%annotations";

/// Each page's drawing instructions. They may use the layer `/Off`, which is switched off, the font
/// `/Even`, whose letters are 0.6 of its size wide, and the see-through state `/Faint`.
pub fn pdf(pages: &[String]) -> Vec<u8> {
    pdf_with(pages, &[])
}

/// `objects` are the keys and data of forms and pictures, which get the names `/X0`, `/X1` and so
/// on. They follow the pages, so with one page the first is object 8.
pub fn pdf_with(pages: &[String], others: &[(&str, &str)]) -> Vec<u8> {
    let stream = |keys: &str, data: &str| {
        format!("<< {keys} /Length {} >>\nstream\n{data}\nendstream", data.len())
    };
    let kids: String = (0..pages.len()).map(|page| format!("{} 0 R ", 6 + 2 * page)).collect();
    let mut objects = vec![
        "<< /Type /Catalog /Pages 2 0 R /OCProperties << /OCGs [4 0 R] /D << /OFF [4 0 R] >> >> >>"
            .into(),
        format!("<< /Type /Pages /Kids [{kids}] /Count {} >>", pages.len()),
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>".into(),
        "<< /Type /OCG /Name (Draft) >>".into(),
        stream(
            "/Subtype /Image /Width 1 /Height 1 /ColorSpace /DeviceGray /BitsPerComponent 8",
            "x",
        ),
    ];
    let even = format!(
        "<< /Type /Font /Subtype /Type1 /BaseFont /Courier /FirstChar 32 /LastChar 126 /Widths [{}] >>",
        "600 ".repeat(95)
    );
    let named: String =
        (0..others.len()).map(|at| format!("/X{at} {} 0 R ", 6 + 2 * pages.len() + at)).collect();
    let resources = |picture: &str| {
        format!(
            "/Resources << /Font << /Plain 3 0 R /Even {even} >> /ExtGState << /Faint << /ca 0.3 >> >> \
             /Properties << /Off 4 0 R >> /XObject << {named} {picture} >> >>"
        )
    };
    for drawing in pages {
        let annotations = drawing.split_once(ANNOTATIONS).map_or("", |(_, all)| all);
        let drawing = drawing.split(ANNOTATIONS).next().unwrap();
        let picture = if drawing.contains("/Scan") { "/Scan 5 0 R" } else { "" };
        objects.push(format!(
            "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Annots [{annotations}] /Contents {} 0 R {} >>",
 objects.len() + 2, resources(picture)
        ));
        objects.push(stream("", drawing));
    }
    objects.extend(
        others.iter().map(|(keys, data)| stream(&format!("{keys} {}", resources("")), data)),
    );
    let (mut file, size) = ("%PDF-1.5\n".to_owned(), objects.len() + 1);
    let mut table = format!("xref\n0 {size}\n0000000000 65535 f \n");
    for (object, number) in objects.iter().zip(1..) {
        table += &format!("{:010} 00000 n \n", file.len());
        file += &format!("{number} 0 obj\n{object}\nendobj\n");
    }
    format!(
        "{file}{table}trailer\n<< /Size {size} /Root 1 0 R >>\nstartxref\n{}\n%%EOF\n",
        file.len()
    )
    .into()
}
