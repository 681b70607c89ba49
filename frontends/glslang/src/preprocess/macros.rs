//! `#define`, and the expansion of macros as in C, within a budget.

use std::rc::Rc;

use lunargoo_lang::{Diagnostic, Result, Span};
use rustc_hash::FxHashMap;

use super::lexer::first_token;
use super::{Author, Preprocessor};
use crate::guard::{MAX_EXPRESSION_TOKENS, MAX_TOKENS, long_expression};
use crate::tokens::{Kind, Token, Word};

/// Tokens read or copied, in one shader.
const MAX_STEPS: usize = 8 * MAX_TOKENS;
const MAX_DEPTH: usize = 256;

struct Definition {
    /// How many it takes. `None` if it has no parentheses.
    parameters: Option<usize>,
    body: Vec<Part>,
}

#[derive(Clone, Copy)]
struct Part {
    token: Token,
    /// Which of them it names.
    parameter: Option<usize>,
    /// Whether `##` stands before it.
    is_pasted: bool,
    /// Whether `#` does.
    is_quoted: bool,
}

#[derive(Default)]
struct Entry {
    definition: Option<Rc<Definition>>,
    /// A macro is not expanded within itself.
    is_expanding: bool,
}

/// Tokens that are to be read before any more of the text.
struct Pending {
    tokens: std::vec::IntoIter<Token>,
    origin: Origin,
}

#[derive(Clone, Copy, PartialEq)]
enum Origin {
    Macro(Word),
    /// It was read in search of a parenthesis.
    Lookahead,
    /// An argument or a directive. Reading stops at its end.
    Enclosed,
}

#[derive(Default)]
pub struct Macros {
    /// By word.
    entries: Vec<Entry>,
    pending: Vec<Pending>,
    /// The macro in the text, or the directive, that is being expanded, and how many tokens came before it.
    outermost: Option<(Token, usize)>,
    pub is_in_directive: bool,
}

impl Macros {
    pub fn has(&self, name: Word) -> bool {
        self.definition(name).is_some()
    }

    fn definition(&self, name: Word) -> Option<&Rc<Definition>> {
        self.entries.get(name.index())?.definition.as_ref()
    }

    fn entry(&mut self, name: Word) -> &mut Entry {
        if self.entries.len() <= name.index() {
            self.entries.resize_with(name.index() + 1, Entry::default);
        }
        &mut self.entries[name.index()]
    }
}

impl Definition {
    fn is_like(&self, other: &Self) -> bool {
        let meaning = |part: &Part| (part.parameter.ok_or(part.token.word), part.is_pasted, part.is_quoted);
        self.parameters == other.parameters && self.body.iter().map(meaning).eq(other.body.iter().map(meaning))
    }
}

impl Preprocessor<'_> {
    /// Gives each of them the same value.
    pub(super) fn define_number(&mut self, names: &[Word], value: &str) {
        let token = self.words.token(value, Kind::Number, Span::default());
        let body = vec![Part { token, parameter: None, is_pasted: false, is_quoted: false }];
        let definition = Rc::new(Definition { parameters: None, body });
        names.iter().for_each(|&name| self.macros.entry(name).definition = Some(Rc::clone(&definition)));
    }

    pub(super) fn define(&mut self, directive: Token) -> Result<()> {
        let tokens = self.rest_of_line()?;
        let Some((&name, rest)) = tokens.split_first().filter(|(name, _)| name.kind == Kind::Name) else {
            return Err(self.error(directive, "must be followed by the name of a macro"));
        };
        self.check_name(name)?;
        let (parameters, body) = match rest {
            [open, rest @ ..] if self.text(*open) == "(" && !open.follows_space => {
                self.parameters(name, rest).map(|(parameters, body)| (Some(parameters), body))?
            }
            _ => (None, rest),
        };
        let body = self.parts(body, parameters.as_ref())?;
        let definition = Definition { parameters: parameters.map(|all| all.len()), body };
        let is_changed = self.macros.definition(name.word).is_some_and(|earlier| !earlier.is_like(&definition));
        // What the device or the target defines is only a default.
        if is_changed && !self.text(name).starts_with("GL_") && self.text(name) != "VULKAN" {
            return Err(self.error(name, "the macro is redefined, with different substitutions"));
        }
        self.macros.entry(name.word).definition = Some(Rc::new(definition));
        Ok(())
    }

    /// The position of each, and what follows the closing parenthesis.
    fn parameters<'t>(&self, name: Token, tokens: &'t [Token]) -> Result<(FxHashMap<Word, usize>, &'t [Token])> {
        let close = tokens.iter().position(|&token| self.text(token) == ")");
        let close = close.ok_or_else(|| self.error(name, "its parameters have no closing parenthesis"))?;
        let mut positions = FxHashMap::default();
        for parameter in tokens[..close].split(|&token| self.text(token) == ",").filter(|_| close > 0) {
            match *parameter {
                [one] if one.kind == Kind::Name && positions.insert(one.word, positions.len()).is_none() => {}
                _ => return Err(self.error(name, "its parameters must be different names, with commas between")),
            }
        }
        Ok((positions, &tokens[close + 1..]))
    }

    fn parts(&self, body: &[Token], parameters: Option<&FxHashMap<Word, usize>>) -> Result<Vec<Part>> {
        let (mut parts, mut is_pasted, mut is_quoted) = (Vec::new(), false, false);
        for (index, &token) in body.iter().enumerate() {
            let parameter = parameters.and_then(|all| all.get(&token.word)).copied();
            let is_last = index + 1 == body.len();
            match self.text(token) {
                _ if is_quoted && parameter.is_none() => {
                    return Err(self.error(token, "only a parameter may follow `#`"));
                }
                "##" if is_last || index == 0 => return Err(self.error(token, "needs a token on each side")),
                "#" if is_last => return Err(self.error(token, "must be followed by a parameter")),
                "#" if self.version.is_es() || self.version.number < 130 => {
                    return Err(self.error(token, "only desktop GLSL from 1.30 can make a string of a parameter"));
                }
                "##" => is_pasted = true,
                "#" => is_quoted = true,
                _ => {
                    parts.push(Part { token, parameter, is_pasted, is_quoted });
                    (is_pasted, is_quoted) = (false, false);
                }
            }
        }
        Ok(parts)
    }

    pub(super) fn undefine(&mut self, directive: Token) -> Result<()> {
        let name = self.only_name(directive)?;
        self.check_name(name)?;
        self.macros.entry(name.word).definition = None;
        Ok(())
    }

    /// The user may say what the device defines, though a shader may not.
    fn check_name(&mut self, name: Token) -> Result<()> {
        self.note_choice(name);
        match self.text(name) {
            _ if self.author == Author::User => {}
            text if text.starts_with("GL_") => {
                return Err(self.error(name, "names beginning with \"GL_\" can't be (un)defined"));
            }
            "defined" => self.object(name, "can't be (un)defined")?,
            "__LINE__" | "__FILE__" | "__VERSION__" if self.version.is_es() && self.version.number >= 300 => {
                return Err(self.error(name, "predefined names can't be (un)defined"));
            }
            text if text.contains("__") => self.warn(name, "names with two underscores in a row are reserved"),
            _ => {}
        }
        Ok(())
    }

    /// The rest of the line, with `defined` answered and macros expanded.
    pub(super) fn expanded_line(&mut self, directive: Token) -> Result<Vec<Token>> {
        let tokens = self.rest_of_line()?;
        // A directive may stand among the arguments of a macro.
        let outer = self.macros.outermost.replace((directive, 0));
        self.macros.is_in_directive = true;
        let expanded = self.expand_enclosed(tokens)?;
        (self.macros.outermost, self.macros.is_in_directive) = (outer, false);
        if expanded.len() > MAX_EXPRESSION_TOKENS { Err(long_expression(directive.span)) } else { Ok(expanded) }
    }

    #[inline(always)]
    pub(super) fn next_expanded(&mut self) -> Result<Option<Token>> {
        loop {
            let next = if self.macros.pending.is_empty() { self.next_in_files() } else { self.next_unexpanded() };
            let Some(token) = next? else { return Ok(None) };
            if token.kind != Kind::Name || token.is_final || self.is_plain(token) {
                return Ok(Some(token));
            }
            if let Some(token) = self.expand(token)? {
                return Ok(Some(token));
            }
        }
    }

    /// Whether a name stands for itself, as nearly all do.
    fn is_plain(&self, name: Token) -> bool {
        !(self.macros.is_in_directive
            || self.macros.has(name.word)
            || self.is_kept(name)
            || self.text(name).starts_with("__"))
    }

    /// The token that a name comes to, or `None` if its expansion is to be read instead.
    #[inline(never)]
    fn expand(&mut self, name: Token) -> Result<Option<Token>> {
        if self.macros.is_in_directive {
            if self.text(name) == "defined" {
                return self.answer_defined(name).map(Some);
            }
            if self.is_open(name) {
                return Ok(Some(Token { is_final: true, ..name }));
            }
            self.note_test(name);
        }
        let Some(definition) = self.macros.definition(name.word).cloned() else {
            self.check_use(name)?;
            return Ok(Some(self.built_in_value(name).unwrap_or(name)));
        };
        if self.macros.pending.iter().all(|pending| pending.origin == Origin::Lookahead) {
            self.macros.outermost = Some((name, self.spent.tokens));
        }
        let arguments = match definition.parameters {
            Some(_) if !self.takes_parenthesis()? => return Ok(Some(name)),
            Some(count) => self.arguments(name, count)?,
            None => Vec::new(),
        };
        let tokens = self.substitute(name, &definition, &arguments)?;
        self.push(tokens, Origin::Macro(name.word))?;
        self.macros.entry(name.word).is_expanding = true;
        Ok(None)
    }

    fn next_unexpanded(&mut self) -> Result<Option<Token>> {
        while let Some(pending) = self.macros.pending.last_mut() {
            match (pending.tokens.next(), pending.origin) {
                (Some(token), _) => {
                    let is_expanding = self.macros.entries.get(token.word.index()).is_some_and(|it| it.is_expanding);
                    return Ok(Some(Token { is_final: token.is_final || is_expanding, ..token }));
                }
                (None, Origin::Enclosed) => return Ok(None),
                (None, Origin::Macro(name)) => self.macros.entry(name).is_expanding = false,
                (None, Origin::Lookahead) => {}
            }
            self.macros.pending.pop();
        }
        self.next_in_files()
    }

    fn push(&mut self, tokens: Vec<Token>, origin: Origin) -> Result<()> {
        if self.macros.pending.len() >= MAX_DEPTH {
            return Err(self.excess(&format!("through more than the limit of {MAX_DEPTH} macros")));
        }
        self.macros.pending.push(Pending { tokens: tokens.into_iter(), origin });
        Ok(())
    }

    fn expand_enclosed(&mut self, tokens: Vec<Token>) -> Result<Vec<Token>> {
        self.push(tokens, Origin::Enclosed)?;
        let mut expanded = Vec::new();
        while let Some(token) = self.next_expanded()? {
            expanded.push(token);
        }
        self.macros.pending.pop();
        Ok(expanded)
    }

    fn built_in_value(&mut self, name: Token) -> Option<Token> {
        let value = match self.text(name) {
            "__LINE__" => name.span.line.into(),
            "__FILE__" => self.current.number.max(0),
            "__VERSION__" => self.version.number.into(),
            _ => return None,
        };
        Some(self.words.token(&value.to_string(), Kind::Number, name.span))
    }

    fn answer_defined(&mut self, keyword: Token) -> Result<Token> {
        let has_parentheses = self.takes_parenthesis()?;
        let name = self.next_unexpanded()?.filter(|name| name.kind == Kind::Name);
        let is_closed = !has_parentheses || self.next_unexpanded()?.is_some_and(|close| self.text(close) == ")");
        let name = name.filter(|_| is_closed).ok_or_else(|| self.error(keyword, "must be followed by one name"))?;
        // The rest of the condition may make the question needless.
        if self.is_open(name) {
            return Ok(Token { kind: Kind::Defined, ..name });
        }
        let answer = if self.ask_if_defined(name) { "1" } else { "0" };
        Ok(self.words.token(answer, Kind::Number, keyword.span))
    }

    /// Reads a `(` if one comes next.
    fn takes_parenthesis(&mut self) -> Result<bool> {
        match self.next_unexpanded()? {
            Some(token) if self.text(token) == "(" => Ok(true),
            Some(token) => self.push(vec![token], Origin::Lookahead).map(|()| false),
            None => Ok(false),
        }
    }

    /// Reads up to the closing parenthesis.
    fn arguments(&mut self, name: Token, count: usize) -> Result<Vec<Vec<Token>>> {
        let (mut arguments, mut current, mut depth) = (Vec::new(), Vec::new(), 0_usize);
        loop {
            let token = self.next_unexpanded()?.ok_or_else(|| self.error(name, "the macro's arguments never end"))?;
            self.spend(1)?;
            match (self.text(token), depth) {
                (")", 0) => break,
                (",", 0) if arguments.len() <= count => arguments.push(std::mem::take(&mut current)),
                (text, _) => {
                    depth = depth + usize::from(text == "(") - usize::from(text == ")");
                    current.push(token);
                }
            }
        }
        if count > 0 || !current.is_empty() {
            arguments.push(current);
        }
        if arguments.len() != count {
            let amount = if arguments.len() < count { "few" } else { "many" };
            return Err(self.error(name, &format!("too {amount} arguments for a macro that takes {count}")));
        }
        Ok(arguments)
    }

    fn substitute(&mut self, name: Token, definition: &Definition, arguments: &[Vec<Token>]) -> Result<Vec<Token>> {
        let mut expanded: Vec<Option<Vec<Token>>> = vec![None; arguments.len()];
        let mut result: Vec<Token> = Vec::new();
        // An empty argument leaves nothing to paste to.
        let mut has_left = false;
        for (index, part) in definition.body.iter().enumerate() {
            let mut own = [Token { span: name.span, ..part.token }];
            let is_beside_paste = part.is_pasted || definition.body.get(index + 1).is_some_and(|next| next.is_pasted);
            let mut tokens: &[Token] = match part.parameter {
                None => &own,
                Some(position) if is_beside_paste => &arguments[position],
                Some(position) => match &mut expanded[position] {
                    Some(known) => known,
                    unknown => unknown.insert(self.expand_enclosed(arguments[position].clone())?),
                },
            };
            self.spend(tokens.len() + 1)?;
            if part.is_quoted {
                own = [self.quote(tokens, name)?];
                tokens = &own;
            }
            let (start, is_empty) = (result.len(), tokens.is_empty());
            if let (true, Some(left), [right, rest @ ..]) = (part.is_pasted && has_left, result.last_mut(), tokens) {
                (*left, tokens) = (self.paste(*left, *right)?, rest);
            }
            result.extend(tokens);
            if let Some(first) = result.get_mut(start) {
                first.follows_space = if index == 0 { name.follows_space } else { part.token.follows_space };
            }
            has_left = !is_empty || (part.is_pasted && has_left);
        }
        self.spend(1).map(|()| result)
    }

    fn paste(&mut self, left: Token, right: Token) -> Result<Token> {
        if let Some(open) = [left, right].into_iter().find(|&token| token.is_final && self.is_open(token)) {
            return Err(self.error(open, "its value is not known, so it cannot be pasted; give it with -D or -U"));
        }
        let text = [self.text(left), self.text(right)].concat();
        self.spend(text.len())?;
        match first_token(&text) {
            Some((kind, length)) if length == text.len() => {
                Ok(Token { word: self.words.add(&text), kind, is_final: false, ..left })
            }
            _ => Err(self.error(left, &format!("pasting `{:.80}` to it gives no single token", self.text(right)))),
        }
    }

    fn quote(&mut self, tokens: &[Token], name: Token) -> Result<Token> {
        self.spend(tokens.iter().map(|&token| self.text(token).len()).sum())?;
        let text = format!("\"{}\"", self.words.join(tokens).replace('\\', "\\\\").replace('"', "\\\""));
        Ok(Token { word: self.words.add(&text), kind: Kind::String, ..name })
    }

    pub(super) fn spend(&mut self, steps: usize) -> Result<()> {
        self.spent.steps += steps;
        if self.spent.steps > MAX_STEPS {
            return Err(self.excess(&format!("to more than the limit of {MAX_TOKENS} tokens")));
        }
        Ok(())
    }

    /// For a shader that is past `limit`, if one macro has made most of it.
    pub(super) fn blame_expansion(&self, limit: &str) -> Option<Diagnostic> {
        let (_, start) = self.macros.outermost.filter(|_| !self.macros.pending.is_empty())?;
        (start < self.spent.tokens / 2).then(|| self.excess(&format!("to more than the limit of {limit}")))
    }

    fn excess(&self, how: &str) -> Diagnostic {
        let (span, name) = self.macros.outermost.map_or((Span::default(), ""), |(it, _)| (it.span, self.text(it)));
        if self.macros.is_in_directive {
            return Diagnostic::error(span, format!("the directive expands {how}"));
        }
        Diagnostic::error(span, format!("`{name:.80}` expands {how}")).at_token(name)
    }
}
