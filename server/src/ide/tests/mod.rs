//! Small shaders with the cursor marked `$0`.
