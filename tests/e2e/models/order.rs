//! Which documents are embedded first.

use super::*;

#[test]
fn current_pages_are_embedded_before_older_editions_and_copies() {
    let setting = Setting::with(&[]);
    let paths = ["z/pay.md", "v10/pay.md", "v9/pay.md", "beta/pay.md", "Copy of pay.md"];
    // The last is the latest change. Each is known by its number of passages.
    for (count, path) in (2..).zip(paths) {
        let sections = (0..count).map(|number| format!("## Part {number}\n\nSee {path}.\n\n"));
        setting.site.write(path, page("Pay", &sections.collect::<String>()));
    }
    setting.index(MODEL, &[]).ok();
    let file = &files_below(&setting.site.index.join("vectors"))[0];
    let connection = rusqlite::Connection::open(file).unwrap();
    let sql =
        "SELECT count(*) FROM passages GROUP BY document HAVING count(*) > 1 ORDER BY min(vector)";
    let mut select = connection.prepare(sql).unwrap();
    let counts: Vec<u32> = select.query_map([], |row| row.get(0)).unwrap().flatten().collect();
    assert_eq!(counts, [2, 3, 4, 5, 6]);
}
