declare_rule! {
    /// An `allow` comment silences nothing in any build, so it can only hide a later fault.
    SUPPRESSION_UNUSED = "suppression-unused", Hint
}
