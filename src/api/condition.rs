//! One `where` condition, such as `status=current` or `date>=2026-01`.

use std::cmp::Ordering;

use jiff::civil::Date;

use crate::model::dating::day_at_start;
use crate::model::{Document, path};
use crate::{Error, Result};

type Relation = fn(Ordering) -> bool;

/// Each with the orderings that it looks for; `!=` holds where none is found. Longer ones come first.
const OPERATORS: [(&str, Relation); 7] = [
    ("!=", Ordering::is_eq),
    ("<=", Ordering::is_le),
    (">=", Ordering::is_ge),
    ("==", Ordering::is_eq),
    ("=", Ordering::is_eq),
    ("<", Ordering::is_lt),
    (">", Ordering::is_gt),
];
/// Every document has it, whatever its front matter says.
const DATE: &str = "date";

pub struct Condition {
    /// In lower case.
    pub key: String,
    holds: Relation,
    /// No value of the key may meet it.
    is_negated: bool,
    value: Value,
}

enum Value {
    Text(String),
    Number(f64),
    /// The first and last day of a year, a month or a day.
    Period(Date, Date),
}

impl Condition {
    pub fn parse(written: &str) -> Result<Self> {
        let refuse = |cause: &str| {
            Error::invalid(format!("{written:?} is not a `where` condition. {cause}"))
        };
        let (key, rest) = written.split_at(written.find(['=', '!', '<', '>']).unwrap_or(0));
        let operator = OPERATORS
            .iter()
            .find_map(|&(sign, holds)| Some((sign, holds, rest.strip_prefix(sign)?)));
        let Some((sign, holds, value)) =
            operator.filter(|(.., value)| !key.trim().is_empty() && !value.starts_with(['<', '>']))
        else {
            return Err(refuse(
                "Write key=value, or use != < <= > >=, as in status=current or date>=2026-01-01.",
            ));
        };
        let (key, text) = (path::caseless(key.trim()), path::caseless(value.trim()));
        let unquoted =
            ['"', '\''].iter().find_map(|&quote| text.strip_prefix(quote)?.strip_suffix(quote));
        let text = unquoted.unwrap_or(&text);
        let value = if key == DATE {
            period(text).ok_or_else(|| refuse("Write the date as 2026-03-01, 2026-03 or 2026."))?
        } else if sign.contains(['<', '>']) {
            let number = text.parse().ok().filter(|number: &f64| number.is_finite());
            number
                .map(Value::Number)
                .or_else(|| period(text))
                .ok_or_else(|| refuse("Only numbers and dates can be compared with < and >."))?
        } else {
            Value::Text(text.to_owned())
        };
        Ok(Self { key, holds, is_negated: sign == "!=", value })
    }

    pub fn admits(&self, document: &Document) -> bool {
        let is_met = |ordering: Option<Ordering>| ordering.is_some_and(self.holds);
        self.is_negated
            != match self.key == DATE {
                true => is_met(self.value.compare_day(document.date())),
                false => document
                    .facts
                    .fields
                    .values(&self.key)
                    .any(|own| is_met(self.value.compare(own))),
            }
    }

    pub fn applies_to(&self, document: &Document) -> bool {
        self.key == DATE || document.facts.fields.values(&self.key).next().is_some()
    }
}

impl Value {
    /// How a document's value stands to this one, if they are of one kind.
    fn compare(&self, own: &str) -> Option<Ordering> {
        match self {
            // `updated=2026` is met by a day in that year.
            Self::Text(text) if own != text && day_at_start(own).is_some() => {
                period(text)?.compare(own)
            }
            Self::Text(text) => Some(own.cmp(text)),
            // 2026 may be meant as a year.
            Self::Number(number) => match day_at_start(own) {
                Some(day) => f64::from(day.year()).partial_cmp(number),
                None => own.parse::<f64>().ok()?.partial_cmp(number),
            },
            Self::Period(..) => self.compare_day(day_at_start(own)?),
        }
    }

    fn compare_day(&self, day: Date) -> Option<Ordering> {
        let Self::Period(first, last) = *self else { return None };
        Some(day.cmp(&day.clamp(first, last)))
    }
}

fn period(text: &str) -> Option<Value> {
    match text.len() {
        4 => {
            day_at_start(&format!("{text}-01-01")).map(|day| Value::Period(day, day.last_of_year()))
        }
        7 => day_at_start(&format!("{text}-01")).map(|day| Value::Period(day, day.last_of_month())),
        _ => day_at_start(text).map(|day| Value::Period(day, day)),
    }
}
