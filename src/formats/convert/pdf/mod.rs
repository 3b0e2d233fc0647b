//! PDF. `pdf-inspector` finds the text and its layout, and gives lines that resemble Markdown.

mod blocks;
mod covered;
mod drawing;
mod hidden;
mod hyphens;
mod invisible;
mod layers;
mod layout;
mod running;
mod table_pages;
mod widths;

use anydoc::model::Document;
use pdf_inspector::{MarkdownOptions, PdfError, PdfOptions};

use super::outcome::Fault;

/// How many pages a note names.
const NAMED_PAGES: usize = 10;

/// With a note if some pages cannot be read.
pub fn read(bytes: &[u8]) -> Result<(Document, Option<String>), Fault> {
    // `pdf-inspector` would mend some files that fail here, but nobody could say what they hide.
    let mut pdf = lopdf::Document::load_mem(bytes).map_err(PdfError::from)?;
    if pdf.is_encrypted() {
        return Err(Fault::Locked);
    }
    let mut cleaned = Vec::new();
    if hidden::remove(&mut pdf).map_err(Fault::damaged)? {
        pdf.save_to(&mut cleaned).map_err(Fault::damaged)?;
    }
    let (mut pages, doubted) = read_pages(if cleaned.is_empty() { bytes } else { &cleaned })?;
    if pages.is_empty() {
        return Err(Fault::damaged("it has no pages"));
    }
    if pages.iter().all(|page| page.trim().is_empty()) {
        return Err(Fault::Scanned);
    }
    let has_picture = |id| pdf.get_page_images(id).is_ok_and(|images| !images.is_empty());
    let unread = pdf.page_iter().zip(1..).zip(&pages).filter(|((id, number), text)| {
        text.trim().is_empty() && has_picture(*id) || doubted.contains(number)
    });
    let note = note_on(&unread.map(|((_, number), _)| number).collect::<Vec<_>>());
    running::remove(&mut pages, |number| pdf.extract_text(&[number]).unwrap_or_default());
    hyphens::mend(&mut pages);
    Ok((Document { blocks: blocks::of_pages(&pages), ..Document::default() }, note))
}

/// Each page's lines, and the numbers of those whose fonts do not say which letters they draw.
fn read_pages(bytes: &[u8]) -> Result<(Vec<String>, Vec<u32>), PdfError> {
    let markdown = MarkdownOptions {
        include_page_numbers: true,
        detect_code: false,
        detect_italic: false,
        format_urls: false,
        include_links: false,
        // It would also turn "9 am - noon" into "9 am-noon".
        fix_hyphenation: false,
        ..MarkdownOptions::default()
    };
    let whole =
        pdf_inspector::process_pdf_mem_with_options(bytes, PdfOptions::new().markdown(markdown))?;
    let mut pages = vec![String::new(); whole.page_count as usize];
    let mut is_marked = vec![false; pages.len()];
    let mut current = 0;
    for line in whole.markdown.unwrap_or_default().lines() {
        let number = line.strip_prefix("<!-- Page ").and_then(|rest| rest.strip_suffix(" -->"));
        match number.and_then(|number| number.parse::<usize>().ok()) {
            Some(number) if (current + 1..=pages.len()).contains(&number) => {
                current = number - 1;
                is_marked[current] = true;
            }
            _ => pages.get_mut(current).into_iter().for_each(|page| page.extend([line, "\n"])),
        }
    }
    read_unmarked(bytes, &mut pages, &is_marked)?;
    let garbled = whole.ocr_reasons_by_page.iter().filter(|page| {
        page.reasons.iter().any(|reason| reason == pdf_inspector::OCR_REASON_SUSPECTED_GARBLED_TEXT)
    });
    Ok((pages, garbled.map(|page| page.page).collect()))
}

/// Reading the whole file gives the best headings and tables, but leaves some pages unmarked, and
/// gives nothing for a file that is mostly pictures. Those pages are read again, one by one.
fn read_unmarked(bytes: &[u8], pages: &mut [String], is_marked: &[bool]) -> Result<(), PdfError> {
    let is_in_doubt =
        |index: &usize| !is_marked[*index] || is_marked.get(index + 1) == Some(&false);
    let again: Vec<_> = (0..pages.len()).filter(is_in_doubt).map(|index| index as u32).collect();
    if again.is_empty() {
        return Ok(());
    }
    let mut alone = pdf_inspector::extract_pages_markdown_mem(bytes, Some(&again))?.pages;
    // This way of reading takes no options, and fences text in a typewriter's font as code.
    for page in &mut alone {
        page.markdown =
            page.markdown.split_inclusive('\n').filter(|it| it.trim() != "```").collect();
    }
    for run in alone.chunk_by(|_, next| !is_marked[next.page as usize]) {
        let texts: Vec<_> = run.iter().map(|page| page.markdown.as_str()).collect();
        let pages = &mut pages[run[0].page as usize..][..run.len()];
        match pages[0].trim().is_empty() {
            true => pages.iter_mut().zip(texts).for_each(|(page, text)| *page = text.to_owned()),
            false => table_pages::spread(pages, &texts),
        }
    }
    Ok(())
}

fn note_on(unread: &[u32]) -> Option<String> {
    let named: Vec<_> = unread.iter().take(NAMED_PAGES).map(u32::to_string).collect();
    let pages = match unread.len() {
        0 => return None,
        1 => format!("page {} is", named[0]),
        2..=NAMED_PAGES => format!("pages {} are", named.join(", ")),
        all => format!("pages {} and {} more are", named.join(", "), all - NAMED_PAGES),
    };
    Some(format!(
        "{pages} scanned or unreadable, so some text may be missing. Run text recognition (OCR) on it"
    ))
}

impl From<PdfError> for Fault {
    fn from(error: PdfError) -> Self {
        match error {
            PdfError::Encrypted => Self::Locked,
            other => Self::damaged(other),
        }
    }
}
