//! A selector's one printed form.

use std::fmt;

use super::{Engine, Filter, Key, Selector, SelectorStep, word_for};
use crate::a11y::text::Quoted;

impl fmt::Display for Selector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, step) in self.steps.iter().enumerate() {
            if index > 0 {
                f.write_str(if step.is_child { " > " } else { " >> " })?;
            }
            step.fmt(f)?;
        }
        Ok(())
    }
}

impl fmt::Debug for Selector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Selector({self})")
    }
}

impl fmt::Display for SelectorStep {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let id = self.id.map(|id| match self.revision {
            Some(revision) => format!("r{revision}:b{}", id.0),
            None => format!("#{}", id.0),
        });
        let engine = self.engine.as_ref().map(|(engine, query)| {
            format!("{}={}", word_for(&Engine::ALL, *engine), Quoted(query))
        });
        let prefix = if self.is_text { "text=" } else { "" };
        let name = self.name.as_ref().map(|name| format!("{prefix}{name}"));
        let sides = Vec::from_iter(self.alternatives.iter().map(|side| format!("({side})")));
        let derived = match self.is_parent {
            true => Some("..".to_owned()),
            false => Some(sides.join(" or ")).filter(|it| !it.is_empty()),
        };
        let role = self.role.map(|role| role.to_string());
        let head = [id, engine, derived, role, name].into_iter().flatten();
        let parts: Vec<_> = head.chain(self.filters.iter().map(Filter::to_string)).collect();
        if parts.is_empty() { f.write_str("*") } else { f.write_str(&parts.join(" ")) }
    }
}

impl fmt::Display for Filter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::State(state, true) => write!(f, "[{}]", state.as_str()),
            Self::State(state, false) => write!(f, "[!{}]", state.as_str()),
            Self::Property(key, pattern) if pattern.is_part() => {
                write!(f, "[{}*={}]", word_for(&Key::ALL, *key), Quoted(&pattern.source))
            }
            Self::Property(key, pattern) => write!(f, "[{}={pattern}]", word_for(&Key::ALL, *key)),
            Self::Has(inner) => write!(f, "[has=({inner})]"),
            Self::HasNot(inner) => write!(f, "[has_not=({inner})]"),
            Self::HasText(text, true) => write!(f, "[has_text={text}]"),
            Self::HasText(text, false) => write!(f, "[has_not_text={text}]"),
            Self::Nth(index) => write!(f, "[nth={index}]"),
        }
    }
}
