//! The data that `for_each` goes through: a list in the flow, or a CSV, JSON or YAML file.

use super::arguments::Reader;
use super::source::{Checked, Fault, Place, Source, quote};
use super::tree::{self, Content, Node};
use super::variables::{Syntax, is_name};

/// The variables that one row sets.
pub type Row = Vec<(String, String)>;

/// The rows that `data` gives or names. One that is a single value sets the variable `name`.
pub fn read(data: &Node, name: &str, reader: &mut Reader<'_>) -> Checked<Vec<Row>> {
    let rows = match data.content {
        Content::Text { .. } => {
            let path = reader.folder.join(reader.text(data, Syntax::Plain)?);
            let source = Source::read(&path).map_err(|refusal| refusal.at(data.place))?;
            of_file(&source, name).map_err(|fault| source.refuse(fault).at(data.place))?
        }
        _ => of_list(data, name, |value| reader.text(value, Syntax::Plain))?,
    };
    if rows.is_empty() {
        Err(data.place.fault("there is no row, so these steps would never run"))
    } else {
        Ok(rows)
    }
}

/// The values of a file are data: `${` in one is no variable.
fn of_file(source: &Source, name: &str) -> Checked<Vec<Row>> {
    let ending = source.path.extension().unwrap_or_default().to_ascii_lowercase();
    if ["csv", "tsv", "txt"].iter().any(|it| ending == *it) {
        return of_table(&source.text);
    }
    of_list(&tree::parse(source)?, name, |value| match &value.content {
        Content::Text { text, .. } => Ok(text.clone()),
        Content::Nothing => Ok(String::new()),
        _ => Err(value.place.fault("expected a text or a number")),
    })
}

fn of_list(
    list: &Node,
    name: &str,
    mut text: impl FnMut(&Node) -> Checked<String>,
) -> Checked<Vec<Row>> {
    let Content::List(items) = &list.content else {
        return Err(list.place.fault("expected a list of rows, or the path of a file with one"));
    };
    let row = |item: &Node| match &item.content {
        Content::Map(entries) => {
            entries.iter().map(|it| Ok((variable(&it.key, it.place)?, text(&it.value)?))).collect()
        }
        _ => Ok(vec![(name.to_owned(), text(item)?)]),
    };
    items.iter().map(row).collect()
}

/// A table whose first line names the columns. No name holds a separator, so that line tells it.
fn of_table(text: &str) -> Checked<Vec<Row>> {
    let head = text.lines().find(|line| !line.trim().is_empty()).unwrap_or_default();
    let separator = head.bytes().find(|sign| b",;\t".contains(sign)).unwrap_or(b',');
    let mut table = csv::ReaderBuilder::new().delimiter(separator).from_reader(text.as_bytes());
    let unreadable = |cause: csv::Error| -> Fault {
        let line = cause.position().map_or(1, |position| position.line() as usize);
        Place { line, column: 1 }.fault(match cause.kind() {
            csv::ErrorKind::UnequalLengths { expected_len, len, .. } => {
                format!("this row has {len} cells, and the first has {expected_len}")
            }
            _ => cause.to_string(),
        })
    };
    let mut columns: Vec<(usize, String)> = Vec::new();
    for (index, title) in table.headers().map_err(unreadable)?.iter().enumerate() {
        // A spreadsheet also saves columns and rows that were once in use.
        if title.trim().is_empty() {
            continue;
        }
        let name = variable(title, Place::START)?;
        if columns.iter().any(|(_, known)| *known == name) {
            return Err(
                Place::START.fault(format!("there are two columns called {}", quote(&name)))
            );
        }
        columns.push((index, name));
    }
    let records = table.records().collect::<Result<Vec<_>, _>>().map_err(unreadable)?;
    let row = |record: &csv::StringRecord| {
        columns.iter().map(|(index, name)| (name.clone(), record[*index].to_owned())).collect()
    };
    Ok(records.iter().filter(|record| !record.as_slice().is_empty()).map(row).collect())
}

/// The variable for a column, such as `First_name` for `First name`.
pub fn variable(title: &str, place: Place) -> Checked<String> {
    Some(title.trim().replace([' ', '-'], "_")).filter(|name| is_name(name)).ok_or_else(|| {
        place.fault(format!(
            "{} cannot name a variable, which has letters, digits and _",
            quote(title)
        ))
    })
}
