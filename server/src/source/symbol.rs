//! Spellings as numbers.
//!
//! A symbol is a 64-bit hash of its text, so no table is shared between threads or grows while
//! someone types, and keywords are constants that `match` accepts. The text comes from the token.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Symbol(u64);

impl Symbol {
    pub(crate) const fn of(text: &str) -> Self {
        Self::of_bytes(text.as_bytes())
    }

    /// FNV-1a.
    pub(crate) const fn of_bytes(bytes: &[u8]) -> Self {
        let mut hash = 0xcbf2_9ce4_8422_2325_u64;
        let mut index = 0;
        while index < bytes.len() {
            hash = (hash ^ bytes[index] as u64).wrapping_mul(0x0100_0000_01b3);
            index += 1;
        }
        Self(hash)
    }

    /// A symbol that stands for a hash of several others, and has no spelling.
    pub(crate) const fn from_bits(bits: u64) -> Self {
        Self(bits)
    }

    pub(crate) const fn bits(self) -> u64 {
        self.0
    }
}

/// Folds `value` into a running 64-bit hash.
pub(crate) const fn mix(hash: u64, value: u64) -> u64 {
    let product = (hash ^ 0x9e37_79b9_7f4a_7c15) as u128 * (value ^ 0xd1b5_4a32_d192_ed03) as u128;
    (product >> 64) as u64 ^ product as u64
}

/// Constants for the spellings that the front end looks for.
pub(crate) mod word {
    use super::Symbol;

    macro_rules! words {
        ($($name:ident $text:literal)*) => { $(pub(crate) const $name: Symbol = Symbol::of($text);)* };
    }

    words! {
        OPEN_PAREN "(" CLOSE_PAREN ")" OPEN_BRACKET "[" CLOSE_BRACKET "]" OPEN_BRACE "{" CLOSE_BRACE "}"
        COMMA "," SEMICOLON ";" COLON ":" SCOPE "::" DOT "." ELLIPSIS "..." QUESTION "?" ASSIGN "="
        HASH "#" PASTE "##" PLUS "+" MINUS "-" STAR "*" SLASH "/" PERCENT "%" TILDE "~" NOT "!"
        LESS "<" GREATER ">" LESS_EQUAL "<=" GREATER_EQUAL ">=" EQUAL "==" NOT_EQUAL "!="
        SHIFT_LEFT "<<" SHIFT_RIGHT ">>" AMPERSAND "&" PIPE "|" CARET "^" AND "&&" OR "||"

        DEFINE "define" UNDEF "undef" INCLUDE "include" IF "if" IFDEF "ifdef" IFNDEF "ifndef"
        ELIF "elif" ELSE "else" ENDIF "endif" PRAGMA "pragma" ERROR "error" WARNING "warning"
        INCLUDE_WITH_PRAGMAS "include_with_pragmas"
        LINE "line" DEFINED "defined" TRUE "true" FALSE "false"

        STRUCT "struct" CLASS "class" INTERFACE "interface" UNION "union" ENUM "enum"
        CBUFFER "cbuffer" TBUFFER "tbuffer" NAMESPACE "namespace" TEMPLATE "template"
        TYPENAME "typename" TYPEDEF "typedef" USING "using" OPERATOR "operator" STATIC "static"
        PRECISE "precise" REGISTER "register" PACKOFFSET "packoffset" THIS "this" SIZEOF "sizeof"
        FOR "for" WHILE "while" DO "do" SWITCH "switch" CASE "case" DEFAULT "default"
        BREAK "break" CONTINUE "continue" RETURN "return" DISCARD "discard"
        EXPORT "export" PASS "pass" VK "vk" BINDING "binding"
    }
}
