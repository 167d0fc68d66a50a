//! The flags that only mean something with `-spirv`.

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct VulkanOptions {
    /// `-fvk-{b,s,t,u}-shift`, in order.
    pub(crate) shifts: Vec<Shift>,
    /// `-fvk-auto-shift-bindings`
    pub(crate) auto_shift: bool,
    /// `-fvk-bind-globals`
    pub(crate) globals: Option<SetBinding>,
    /// `-fvk-bind-register`
    pub(crate) mappings: Vec<RegisterMapping>,
    /// `-fvk-bind-resource-heap`
    pub(crate) resource_heap: Option<SetBinding>,
    /// `-fvk-bind-sampler-heap`
    pub(crate) sampler_heap: Option<SetBinding>,
    /// `-fvk-bind-counter-heap`
    pub(crate) counter_heap: Option<SetBinding>,
    /// `-fspv-use-descriptor-heap`: heaps take no binding.
    pub(crate) native_heaps: bool,
    /// `-fspv-flatten-resource-arrays`
    pub(crate) flatten_arrays: bool,
    /// `-fspv-preserve-bindings`
    pub(crate) preserve_bindings: bool,
    /// `-fspv-preserve-interface`
    pub(crate) preserve_interface: bool,
    /// `-fspv-debug=vulkan`, `rich`, or either with the source.
    pub(crate) describes_variables: bool,
    /// `-fspv-use-unknown-image-format`
    pub(crate) unknown_image_format: bool,
    /// `-fspv-target-env` is `vulkan1.1spirv1.4` or later, so storage blocks have their own class.
    pub(crate) storage_buffer_class: bool,
    /// The minor version of the SPIR-V that `-fspv-target-env` implies.
    pub(crate) spirv_minor_version: u32,
    /// `-fspv-target-env=universal1.5`: Vulkan's own restrictions are not checked.
    pub(crate) universal: bool,
    pub(crate) layout: VulkanLayout,
}

/// The `-fvk-use-*-layout` flag.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum VulkanLayout {
    #[default]
    Default,
    DirectX,
    OpenGl,
    Scalar,
}

/// A place in Vulkan's descriptor sets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct SetBinding {
    pub(crate) set: u32,
    pub(crate) binding: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Shift {
    /// `b`, `s`, `t` or `u`.
    pub(crate) letter: char,
    pub(crate) amount: u32,
    /// `None` for `all`.
    pub(crate) space: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct RegisterMapping {
    pub(crate) letter: char,
    pub(crate) register: u32,
    pub(crate) space: u32,
    pub(crate) target: SetBinding,
}

impl VulkanOptions {
    /// What is added to registers with this letter in this space. The last flag for it wins.
    pub(crate) fn shift(&self, letter: char, space: u32) -> u32 {
        let applies =
            |shift: &&Shift| shift.letter == letter && shift.space.is_none_or(|s| s == space);
        self.shifts.iter().rfind(applies).map_or(0, |shift| shift.amount)
    }
}
