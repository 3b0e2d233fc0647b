//! Which parts of a table's style apply to a cell, in Word and in PowerPoint.

/// For rows or for columns, which special ones a table has switched on.
#[derive(Clone, Copy, Default)]
pub struct Switches {
    pub first: bool,
    pub last: bool,
    pub bands: bool,
}

/// A cell's row or column, and how many there are.
pub type Position = (usize, usize);

/// By PowerPoint's names, the strongest first.
pub fn of_cell(
    switches: [Switches; 2],
    positions: [Position; 2],
) -> impl Iterator<Item = &'static str> {
    let names =
        [["firstRow", "lastRow", "band1H", "band2H"], ["firstCol", "lastCol", "band1V", "band2V"]];
    let [rows, columns] = [0, 1].map(|axis| {
        let (Switches { first, last, bands }, (at, count)) = (switches[axis], positions[axis]);
        let edge = (first && at == 0).then_some(0).or((last && at + 1 == count).then_some(1));
        let band = (bands && edge.is_none()).then(|| 2 + (at + usize::from(first)) % 2);
        [edge, band].map(|region| Some(names[axis][region?]))
    });
    [rows[0], columns[0], rows[1], columns[1], Some("wholeTbl")].into_iter().flatten()
}
