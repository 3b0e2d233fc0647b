//! Bold in languages without spaces. By CommonMark, `**「設定」**を` is not bold, since the closing
//! stars stand between punctuation and a letter. A filler beside them makes it so.

use memchr::memmem;

use super::marks::FILLER;
use super::scanner::{Rule, Scanner};

pub const RULES: &[Rule] = &[Rule { start: Some("**"), may_apply, read }];

fn may_apply(source: &str) -> bool {
    let mut stars = memmem::find_iter(source.as_bytes(), "**");
    !source.is_ascii() && stars.any(|at| mended(&source[..at], &source[at + 2..]).is_some())
}

fn read(scanner: &mut Scanner) -> Option<()> {
    let parts = mended(&scanner.source[..scanner.at], &scanner.rest()[2..])?;
    scanner.replace(2, &parts.concat());
    Some(())
}

fn mended(before: &str, after: &str) -> Option<[&'static str; 2]> {
    let (before, after) = (before.chars().next_back()?, after.chars().next()?);
    let is_sign = |c: char| !c.is_alphanumeric() && !c.is_whitespace() && c != '*';
    match (before, after) {
        // `f(x)**2` is a power.
        _ if before.is_ascii() && after.is_ascii() => None,
        _ if before.is_alphanumeric() && is_sign(after) => Some(["**", FILLER]),
        _ if is_sign(before) && after.is_alphanumeric() => Some([FILLER, "**"]),
        _ => None,
    }
}
