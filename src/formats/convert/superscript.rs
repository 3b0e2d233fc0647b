//! A raised number must not join its neighbour, or 10² would be served as 102.

pub fn raise(text: &str) -> String {
    let raised = |c: char| match c {
        '-' | '−' => Some('⁻'),
        _ => "⁰¹²³⁴⁵⁶⁷⁸⁹".chars().nth(c.to_digit(10)? as usize),
    };
    text.chars().map(|c| raised(c).unwrap_or(c)).collect()
}
