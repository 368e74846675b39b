//! A trace as text, for an agent.

use std::fmt;

use serde_json::Value;

use super::Trace;
use super::format::TraceStep;
use crate::Result;
use crate::a11y::{Quoted, needs_escape};
use crate::text::{MAX_REPLY_TEXT, shorten};

/// How many lines of each kind a step has in the list.
const BRIEF_LINES: usize = 6;
/// The arguments that a headline leaves out, because the title has them or they say nothing.
const UNSAID: [&str; 10] =
    ["target", "id", "op", "value", "onto", "expect", "expected", "not", "name", "message"];

impl TraceStep {
    /// The action in a line, with what it typed.
    pub(super) fn headline(&self) -> String {
        let is_plain = self.title == self.action || self.action.starts_with("wait");
        let says_more = |(name, value): &(&String, &Value)| match self.action.as_str() {
            "launch" => false,
            "wait_for_element" if name.as_str() == "condition" => **value != "appears",
            _ if name.as_str() == "target" || **value == false || **value == 0 => false,
            _ => is_plain || !UNSAID.contains(&name.as_str()),
        };
        let brief = |value: &Value| match value.as_f64() {
            Some(number) => number.to_string(),
            None => shorten(&value.to_string(), 80),
        };
        let args =
            self.args.iter().filter(says_more).map(|(name, it)| format!("{name}={}", brief(it)));
        let kept = self.content.get("text").or(self.content.get("prefix")).and_then(Value::as_str);
        let typed = match (kept, self.content["length"].as_u64()) {
            (Some(kept), Some(length)) if length > kept.chars().count() as u64 => Some(format!(
                "{} ({length} characters)",
                Quoted(&format!("{}…", shorten(kept, 80)))
            )),
            (Some(kept), _) => Some(Quoted(&shorten(kept, 80)).to_string()),
            _ => self.content.get("secret").map(|_| "(text withheld)".to_owned()),
        };
        let words = [self.title.clone()].into_iter().chain(typed).chain(args);
        words.collect::<Vec<_>>().join(" ")
    }

    /// The step's report, changes and log, with at most `most` lines of each kind.
    pub(super) fn details(&self, most: usize) -> Vec<String> {
        let mut lines = Vec::new();
        for all in self.result.iter().map(|result| &result.report).chain([&self.changes]) {
            lines.extend(all.iter().take(most).cloned());
            lines.extend((all.len() > most).then(|| format!("… {} more lines", all.len() - most)));
        }
        let skipped = self.logs.len().saturating_sub(most);
        if let earlier @ 1.. = self.earlier_logs.saturating_add(skipped as u64) {
            lines.push(format!("… {earlier} earlier log lines"));
        }
        lines.extend_from_slice(&self.logs[skipped..]);
        lines
    }

    fn text(&self, most: usize) -> String {
        let result = match &self.result {
            None => "unfinished".to_owned(),
            Some(result) if result.ok => format!("ok in {} ms", result.duration_ms),
            Some(result) => {
                let code = result.code.as_deref().unwrap_or_default();
                format!("FAILED ({code}) in {} ms", result.duration_ms)
            }
        };
        let seconds = self.start_ms as f64 / 1000.0;
        let head = format!("{} [{seconds:.2}s] {}: {result}", self.number, self.headline());
        let aim = self
            .element
            .as_ref()
            .filter(|_| !self.args.contains_key("target") || self.title.contains('#'));
        let place = self.caller.as_ref().filter(|_| self.has_failed() || most > BRIEF_LINES);
        let leads = [place.map(|it| format!("at {it}")), aim.map(|aim| format!("on {}", aim.line))];
        let details = leads.into_iter().flatten().chain(self.details(most));
        details.fold(one_line(&head), |text, line| text + "\n    " + &one_line(&line))
    }
}

/// Escapes `text` to one line, so that nothing from a file can pass for a line of glass's.
fn one_line(text: &str) -> String {
    let spell = |c: char| if needs_escape(c) { c.escape_default().to_string() } else { c.into() };
    text.chars().map(spell).collect()
}

impl Trace {
    /// Notes on what is missing from the trace.
    pub(super) fn notes(&self) -> Vec<String> {
        let (dropped, damaged) = (self.header.dropped, self.damaged);
        let notes = [
            (dropped > 0).then(|| {
                format!("The first {dropped} steps were dropped to keep within the size limit.")
            }),
            (damaged > 0)
                .then(|| format!("Lines of the file that are damaged, and left out: {damaged}.")),
        ];
        notes.into_iter().flatten().collect()
    }

    fn heading(&self) -> String {
        let (header, failed) =
            (&self.header, self.steps.values().filter(|it| it.has_failed()).count());
        let (run, steps) = (shorten(&header.run.join(" "), 200), self.len());
        let plural = if steps == 1 { "" } else { "s" };
        let crash = self.steps.values().rev().find_map(TraceStep::crash);
        let crash = crash.map(|exit| format!("; the app ended with {exit}")).unwrap_or_default();
        let first = format!(
            "trace of {run} (session {}, {}, {}): {steps} step{plural}, {failed} failed{crash}",
            header.session, header.backend, header.started
        );
        self.notes()
            .into_iter()
            .fold(shorten(&one_line(&first), 1000), |text, note| text + "\n" + &note)
    }

    /// The trace as `Display` prints it, but with only as many of the last steps as fit in a reply
    /// of 25 kB.
    pub(crate) fn summary(&self) -> String {
        let mut room = MAX_REPLY_TEXT - 1500;
        let fits = |text: String| {
            let text = shorten(&text, 8000);
            room = room.checked_sub(text.len() + 1)?;
            Some(text)
        };
        let mut parts: Vec<_> =
            self.steps.values().rev().map(|it| it.text(BRIEF_LINES)).map_while(fits).collect();
        if let earlier @ 1.. = self.len() - parts.len() {
            parts.push(format!("… {earlier} earlier steps; ask for one by its number as step"));
        }
        parts.push(self.heading());
        parts.reverse();
        parts.join("\n")
    }

    /// Describes the step with this number in full: its arguments, changes and log lines, and the
    /// outline.
    ///
    /// # Errors
    ///
    /// `not_found` if there is no such step.
    pub fn step(&self, number: u64) -> Result<String> {
        let step = self.numbered(number)?;
        let arguments = one_line(&Value::Object(step.args.clone()).to_string());
        let mut text = format!("{}\narguments: {arguments}", step.text(usize::MAX));
        let states = [("after", &step.after), ("before", &step.before)];
        let outline = states.into_iter().find_map(|(when, state)| {
            Some((when, self.outlines.get(state.as_ref()?.outline.as_ref()?)?))
        });
        if let Some((when, outline)) = outline {
            text += &format!("\noutline {when}:");
            outline.lines().for_each(|line| text.extend(["\n    ", &one_line(line)]));
        }
        Ok(text)
    }
}

impl fmt::Display for Trace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.heading())?;
        self.steps.values().try_for_each(|step| write!(f, "\n{}", step.text(BRIEF_LINES)))
    }
}
