//! The parts of DXC's preprocessor that differ between its releases, and which of them a text asks for.

use super::Preprocessor;
use crate::options::{DxcVersion, Options, Release, Toolchain};
use crate::source::{Symbol, Token, word};

const MACROS: [&str; 5] = [
    "__DXC_VERSION_MINOR",
    "__DXC_VERSION_RELEASE",
    "__DXC_VERSION_COMMITS",
    "__SPIRV_MAJOR_VERSION__",
    "__SPIRV_MINOR_VERSION__",
];
const SYMBOLS: [Symbol; 5] = [
    Symbol::of(MACROS[0]),
    Symbol::of(MACROS[1]),
    Symbol::of(MACROS[2]),
    Symbol::of(MACROS[3]),
    Symbol::of(MACROS[4]),
];

/// The headers that come with DXC. They declare no resource and leave no macro that a binding needs.
const HEADERS: [&str; 10] = [
    "dx/linalg.h",
    "enable_if",
    "enable_if.h",
    "type_traits",
    "vector_utils",
    "vector_utils.h",
    "vk/khr/cooperative_matrix.h",
    "vk/khr/cooperative_matrix.impl",
    "vk/opcode_selector.h",
    "vk/spirv.h",
];
/// Earlier releases have the headers in a folder that `-I` must name.
const HEADERS_BUILT_IN: Release = Release::V1_9_2607;

/// What a text has asked that releases answer differently.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct VersionQuestions {
    macros: [bool; MACROS.len()],
    has_header: bool,
}

impl VersionQuestions {
    pub(super) fn add(&mut self, other: Self) {
        self.macros = std::array::from_fn(|index| self.macros[index] || other.macros[index]);
        self.has_header |= other.has_header;
    }

    /// Whether both versions give the same answers, and so the same text.
    pub(crate) fn agree(self, options: &Options, one: DxcVersion, other: DxcVersion) -> bool {
        let mut answers = values(options, one).into_iter().zip(values(options, other));
        let has_headers = |version: DxcVersion| version.release >= HEADERS_BUILT_IN;
        self.macros.iter().zip(&mut answers).all(|(is_asked, (a, b))| !is_asked || a == b)
            && (!self.has_header || has_headers(one) == has_headers(other))
    }
}

/// In the order of [`MACROS`]. `None` is not defined.
fn values(options: &Options, version: DxcVersion) -> [Option<u32>; MACROS.len()] {
    let [minor, release, commits] = version.numbers().map(Some);
    let spirv = options.toolchain.vulkan().filter(|_| version.release >= Release::V1_8_2502);
    [minor, release, commits, spirv.map(|_| 1), spirv.map(|flags| flags.spirv_minor_version)]
}

pub(super) fn macros(options: &Options) -> impl Iterator<Item = (&'static str, u32)> {
    let values = values(options, options.dxc_version());
    MACROS.into_iter().zip(values).filter_map(|(name, value)| Some((name, value?)))
}

impl Preprocessor<'_> {
    pub(super) fn note_version_macro(&mut self, name: &Token) {
        if let Some(index) = SYMBOLS.iter().position(|symbol| *symbol == name.symbol) {
            self.output.version_questions.macros[index] |= self.is_dxc();
        }
    }

    /// A directive may test a macro without expanding it, and a release may not define it.
    pub(super) fn note_version_macros_in(&mut self, directive: &[Token]) {
        let defines = directive.get(1).is_some_and(|name| name.symbol == word::DEFINE);
        for token in directive.iter().skip(if defines { 3 } else { 2 }) {
            self.note_version_macro(token);
        }
    }

    /// Whether DXC has this header, so that the project need not.
    pub(super) fn is_header_of_dxc(&self, name: &str, angled: bool) -> bool {
        let name = name.replace('\\', "/");
        self.is_dxc() && HEADERS.contains(&name.as_str()) && (angled || name.contains('/'))
    }

    /// The answer of `__has_include` for a header that the project does not have.
    pub(super) fn has_built_in_header(&mut self, name: &str, angled: bool) -> bool {
        let is_known = angled && self.is_header_of_dxc(name, angled);
        self.output.version_questions.has_header |= is_known;
        is_known && self.options.dxc_version().release >= HEADERS_BUILT_IN
    }

    fn is_dxc(&self) -> bool {
        match self.options.toolchain {
            Toolchain::Dxil | Toolchain::Spirv(_) => true,
            Toolchain::Fxc => false,
        }
    }
}
