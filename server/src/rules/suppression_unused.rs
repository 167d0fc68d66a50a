declare_rule! {
    /// An `allow` comment silences nothing in any build, so it can only hide a later fault.
    ///
    /// ```hlsl
    /// Texture2D albedo : register(t0); // hlsl-bindings: allow(register-overlap)
    /// float4 main() : SV_Target { return albedo.Load(0); }
    /// ```
    ///
    /// Remove it, or let `check --fix` do so. A comment is left alone if no known build compiles its
    /// code, or if a shader around it was read only in part.
    SUPPRESSION_UNUSED = "suppression-unused", Hint
}
