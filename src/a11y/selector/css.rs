//! A check of CSS selectors, so that a bad one is refused before there is a page.
//!
//! `cssparser` reads the tokens and blocks, and this is the grammar of selectors over them. It
//! refuses only what a browser does. Which pseudo-classes exist is for the browser to say.

use cssparser::{ParseError, ParseErrorKind, Parser, Token};

use super::MAX_NESTING;
use crate::text::quote;

/// Pseudo-classes that Playwright or jQuery add, and what glass has in their place.
const FOREIGN: &[(&[&str], &str)] = &[
    (&["contains", "has-text", "text", "text-is", "text-matches"], "add `>> text=…`"),
    (&["eq", "first", "last", "nth-match"], "add `>> nth=N`"),
    (&["hidden", "visible"], "add `>> :scope [visible]` or `[!visible]`"),
];

const COMBINATORS: [Token<'_>; 3] = [Token::Delim('>'), Token::Delim('+'), Token::Delim('~')];
/// The ways to compare an attribute with a value.
const OPERATORS: [Token<'_>; 6] = [
    Token::Delim('='),
    Token::IncludeMatch,
    Token::DashMatch,
    Token::PrefixMatch,
    Token::SuffixMatch,
    Token::SubstringMatch,
];
const NAME: &str = "a name that starts with no digit";

enum Fault {
    /// What should have come, and at which byte.
    Expected(&'static str, usize),
    /// A message about one of `FOREIGN`.
    Foreign(String),
}

type Checked = Result<(), ParseError<Fault>>;

/// Checks a list of selectors. The error says what is wrong.
pub(super) fn check(css: &str) -> Result<(), String> {
    list(&mut Parser::new(css), false, 0).map_err(|error| match error.kind {
        ParseErrorKind::Custom(Fault::Foreign(message)) => message,
        ParseErrorKind::Custom(Fault::Expected(what, at)) => match css.get(at..) {
            Some("") | None => format!("expected {what} at its end"),
            Some(rest) => format!("expected {what} at {}", quote(rest)),
        },
        ParseErrorKind::Basic(kind) => kind.to_string(),
    })
}

/// Selectors with commas between. In a relative list, as in `:has`, a combinator may come first.
fn list(input: &mut Parser<'_>, is_relative: bool, depth: usize) -> Checked {
    loop {
        if is_relative {
            space(input);
            eat(input, |token| COMBINATORS.contains(token));
        }
        loop {
            space(input);
            compound(input, depth)?;
            let is_spaced = space(input);
            if input.is_exhausted() {
                return Ok(());
            } else if eat(input, |token| *token == Token::Comma) {
                break;
            } else if !eat(input, |token| COMBINATORS.contains(token)) && !is_spaced {
                return expected(input, "a space, `>`, `+`, `~` or `,`");
            }
        }
    }
}

/// What describes one element, such as `a.big[href]:hover`.
fn compound(input: &mut Parser<'_>, depth: usize) -> Checked {
    let start = input.position();
    namespace(input);
    eat(input, |token| matches!(token, Token::Ident(_) | Token::Delim('*')));
    loop {
        let before = input.state();
        match input.next_including_whitespace().cloned() {
            Ok(Token::IDHash(_)) => {}
            Ok(Token::Delim('.')) => require(input, is_name, NAME)?,
            Ok(Token::Delim('&')) => _ = eat(input, is_name),
            Ok(Token::SquareBracketBlock) => input.parse_nested_block(attribute)?,
            Ok(Token::Colon) => pseudo(input, depth)?,
            _ if input.slice_from(before.position()).starts_with(['#', '.']) => {
                let at = before.position().byte_index() + 1;
                return Err(ParseError::custom(Fault::Expected(NAME, at)));
            }
            _ => {
                input.reset(&before);
                return match before.position() == start {
                    true => expected(input, "a tag, #id, .class, [attribute] or :pseudo-class"),
                    false => Ok(()),
                };
            }
        }
    }
}

/// Passes `*|` or `|`. Any other namespace would have to be declared.
fn namespace(input: &mut Parser<'_>) {
    let before = input.state();
    eat(input, |token| *token == Token::Delim('*'));
    if !eat(input, |token| *token == Token::Delim('|')) {
        input.reset(&before);
    }
}

/// What stands between `[` and `]`.
fn attribute(input: &mut Parser<'_>) -> Checked {
    space(input);
    namespace(input);
    require(input, is_name, NAME)?;
    space(input);
    if eat(input, |token| OPERATORS.contains(token)) {
        space(input);
        let is_value =
            |token: &Token<'_>| matches!(token, Token::Ident(_) | Token::QuotedString(_));
        require(input, is_value, "a name, or a value in quotes")?;
        space(input);
        eat(
            input,
            |it| matches!(it, Token::Ident(flag) if matches!(&**flag, "i" | "I" | "s" | "S")),
        );
    }
    if input.is_exhausted() { Ok(()) } else { expected(input, "`]`") }
}

/// A pseudo-class or pseudo-element, after its first colon.
fn pseudo(input: &mut Parser<'_>, depth: usize) -> Checked {
    eat(input, |token| *token == Token::Colon);
    let before = input.state();
    let (name, has_arguments) = match input.next_including_whitespace() {
        Ok(Token::Ident(name)) => (name.to_ascii_lowercase(), false),
        Ok(Token::Function(name)) => (name.to_ascii_lowercase(), true),
        _ => {
            input.reset(&before);
            return expected(input, "a name");
        }
    };
    if let Some((_, instead)) = FOREIGN.iter().find(|(names, _)| names.contains(&&*name)) {
        let message = format!("browsers have no :{name}; {instead}");
        return Err(ParseError::custom(Fault::Foreign(message)));
    }
    if !has_arguments {
        return Ok(());
    }
    input.parse_nested_block(|arguments| {
        if matches!(&*name, "not" | "has") && depth < MAX_NESTING {
            return list(arguments, name == "has", depth + 1);
        }
        while arguments.next().is_ok() {}
        Ok(())
    })
}

fn is_name(token: &Token<'_>) -> bool {
    matches!(token, Token::Ident(_))
}

/// Passes white space and comments, and says whether there was white space.
fn space(input: &mut Parser<'_>) -> bool {
    let is_spaced = eat(input, |token| matches!(token, Token::WhiteSpace(_)));
    input.skip_whitespace();
    is_spaced
}

/// Takes the next token if `accepts` holds for it.
fn eat<'i>(input: &mut Parser<'i>, accepts: impl Fn(&Token<'i>) -> bool) -> bool {
    let taken = |input: &mut Parser<'i>| input.next_including_whitespace().is_ok_and(&accepts);
    input.try_parse(|input| taken(input).then_some(()).ok_or(())).is_ok()
}

fn require(input: &mut Parser<'_>, accepts: fn(&Token<'_>) -> bool, what: &'static str) -> Checked {
    if eat(input, accepts) { Ok(()) } else { expected(input, what) }
}

fn expected(input: &Parser<'_>, what: &'static str) -> Checked {
    Err(ParseError::custom(Fault::Expected(what, input.position().byte_index())))
}

#[cfg(test)]
mod tests {
    use super::check;

    #[test]
    fn what_a_browser_takes_passes() {
        for css in [
            "ul > li + li ~ a, form .total#sum",
            r#"a[href^="http://x]" i][ lang |= en ]:not([hidden], .b):nth-child(2n + 1 of .c)"#,
            r"#\31 23 .md\:flex .-a .--b .åäö",
            "div:has(> img, + p)::before",
            ":is(,1):where() *|a |b & c",
            "a /* > */ b",
            "a[href='open",
            ":some-later-addition(a(b) ')')",
            &":not(".repeat(800),
        ] {
            assert_eq!(check(css), Ok(()), "{css}");
        }
    }

    #[test]
    fn a_fault_is_named() {
        for (css, fault) in [
            ("", "expected a tag"),
            ("a[", "expected a name that starts with no digit at its end"),
            ("#1", "no digit at \"1\""),
            ("a..b", "at \".b\""),
            ("> a", "expected a tag"),
            ("a >", "expected a tag"),
            ("a,", "expected a tag"),
            ("a)", "at \")\""),
            ("a/**/b", "expected a space"),
            ("a.5", "no digit at \"5\""),
            ("a!", "expected a space"),
            ("//div", "expected a tag"),
            ("[width=5]", "a value in quotes"),
            ("[a=b c]", "expected `]`"),
            (":not(> a)", "expected a tag"),
            ("a:has-text('b')", "text="),
            ("a:not(:VISIBLE)", "[visible]"),
        ] {
            assert!(check(css).is_err_and(|it| it.contains(fault)), "{css}: {:?}", check(css));
        }
    }
}
