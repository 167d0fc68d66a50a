//! A folder of files to run the binary in, a protocol client, and shaders that many tests share.

mod client;
mod tree;

pub use client::{Client, position_of};
pub use tree::Tree;

/// An entry point that uses nothing.
pub const MAIN: &str = "float4 main() : SV_Target { return 0; }\n";

/// An entry point that uses the textures `a` and `b`.
pub const USES_BOTH: &str = "float4 main() : SV_Target { return a.Load(0) + b.Load(0); }\n";

/// A `register-syntax` error on line 1, whatever surrounds it.
pub const FAULT: &str = "Texture2D faulty : register(x0);\n";

/// A shader with `a` at `t0` on line 1, and `b` at this register on line 2.
pub fn shader(register: &str) -> String {
    format!("Texture2D a : register(t0);\nTexture2D b : register({register});\n{USES_BOTH}")
}

/// A shader that takes `a` from this header, and has `b` at `t1` on line 2.
pub fn includer(header: &str) -> String {
    format!("#include \"{header}\"\nTexture2D b : register(t1);\n{USES_BOTH}")
}

/// A header for [`includer`] with `a` at this register.
pub fn header(register: &str) -> String {
    format!("Texture2D a : register({register});\n")
}

pub const NONE: [&str; 0] = [];
