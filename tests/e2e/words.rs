//! The forms in which a word is found, and the words that are left as they were typed.

use crate::support::*;

fn numbered(texts: &[&str]) -> Site {
    let site = Site::new();
    texts.iter().enumerate().for_each(|(n, text)| site.write(format!("{n}.md"), text));
    site
}

#[test]
fn a_word_is_found_however_it_is_written() {
    let cases: [(&str, &[&str]); 16] = [
        ("Both SLAs were met.", &["SLA", "sla", "slas"]),
        ("Read the RFP first.", &["RFPs", "rfps"]),
        ("Pick a colour for the centre.", &["color", "centers"]),
        ("We are organizing a catalog.", &["organised", "catalogue"]),
        ("Child care is free.", &["childcare"]),
        ("The timesheet is due.", &["time sheet", "time-sheet"]),
        ("Check out at noon.", &["checkout"]),
        ("Your logon is private.", &["log on", "log-on"]),
        ("Saw the log.", &[]),
        ("Lift 12,500 crates.", &["12500"]),
        ("Stack 7000 boxes.", &["7,000"]),
        ("Give 7 pens to 1,000 people.", &[]),
        ("Authentication uses PostgreSQL.", &["authent", "postg*"]),
        ("Hand in your resignation.", &["how do I quit?"]),
        ("העובדים מקבלים חופשה בקיץ ובחורף", &["עובדים", "החופשה", "חורף"]),
        ("Ask the WHO about it.", &["WHO"]),
    ];
    let site = numbered(&cases.map(|(text, _)| text));
    let mut reader = site.reader();
    for (n, (_, queries)) in cases.iter().enumerate() {
        for query in *queries {
            assert_eq!(reader.found(query).first(), Some(&format!("{n}.md")), "{query}");
        }
    }
}

#[test]
fn a_real_word_is_never_corrected_and_a_slip_is() {
    let site = numbered(&["Sort the dairy order along the trail to the planet."]);
    let mut reader = site.reader();
    for word in ["diary", "border", "trial", "sore", "plan"] {
        assert_eq!(reader.found(word), NONE, "{word}");
    }
    for slip in ["dariy", "oredr", "plannet"] {
        assert_eq!(reader.found(slip), ["0.md"], "{slip}");
    }
}

#[test]
fn capitals_tell_an_acronym_from_a_function_word() {
    let site = numbered(&[
        "Call it a day, it is late.",
        "For a new mouse, call the people at IT.",
        "Write to us.",
    ]);
    let mut reader = site.reader();
    assert_eq!(reader.found("IT"), ["1.md"]);
    assert_eq!(reader.found("call IT")[0], "1.md");
    assert_eq!(reader.found("CAN I CALL IT A DAY")[0], "0.md");
}

#[test]
fn where_accents_tell_words_apart_the_typed_form_comes_first() {
    let site = numbered(&[
        "Serve the rose cold.",
        "Serve the rosé cold.",
        "Bán nhà ở đây.",
        "Bàn nhà ở đây.",
    ]);
    let mut reader = site.reader();
    for (query, expected) in [("rose", [0, 1]), ("Rosé", [1, 0]), ("bán", [2, 3]), ("bàn", [3, 2])]
    {
        assert_eq!(reader.found(query), expected.map(|n| format!("{n}.md")), "{query}");
    }
}
