//! Runs tree-sitter on text with one token on each line, so that a node's row names its token.

use std::cell::RefCell;

use tree_sitter::{Node, Parser, Tree};

#[derive(Clone, Copy)]
pub(super) enum Grammar {
    Declarations,
    Bodies,
}

pub(super) fn parse(grammar: Grammar, text: &str) -> Option<Tree> {
    thread_local! {
        static PARSERS: RefCell<[Option<Parser>; 2]> = const { RefCell::new([None, None]) };
    }
    // The parser is taken out, so that one which a panic interrupts is not used again.
    let kept = PARSERS.with_borrow_mut(|parsers| parsers[grammar as usize].take());
    let mut parser = kept.or_else(|| {
        let language = match grammar {
            Grammar::Declarations => tree_sitter_hlsl_declarations::LANGUAGE,
            Grammar::Bodies => tree_sitter_hlsl::LANGUAGE_HLSL,
        };
        let mut parser = Parser::new();
        parser.set_language(&language.into()).ok().map(|()| parser)
    })?;
    // Statements that need recovery are never used, and recovery from garbage is very slow.
    let mut errors = 0;
    let patience = match grammar {
        Grammar::Declarations => 50,
        Grammar::Bodies => 0,
    };
    let mut progress = |state: &tree_sitter::ParseState| {
        errors += usize::from(state.has_error());
        if errors > patience {
            std::ops::ControlFlow::Break(())
        } else {
            std::ops::ControlFlow::Continue(())
        }
    };
    let options = tree_sitter::ParseOptions::new().progress_callback(&mut progress);
    let tree = parser.parse_with_options(
        &mut |offset, _| text.as_bytes().get(offset..).unwrap_or_default(),
        None,
        Some(options),
    );
    if tree.is_none() {
        parser.reset();
    }
    PARSERS.with_borrow_mut(|parsers| parsers[grammar as usize] = Some(parser));
    tree
}

pub(super) fn named_children(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk()).collect()
}

/// The row of the first thing that the parser skipped or missed.
pub(super) fn first_error(mut node: Node<'_>) -> Option<usize> {
    if !node.has_error() {
        return None;
    }
    while let Some(child) = node.children(&mut node.walk()).find(Node::has_error) {
        node = child;
    }
    Some(node.start_position().row)
}
