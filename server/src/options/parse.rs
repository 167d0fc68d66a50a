//! Reads the compiler's flags into [`Options`].
//!
//! Flags arrive in layers: the configuration, a shader's block, a variant, the command line. Each
//! layer is checked on its own as it is read, and how they fit together only at the end.

use std::path::Path;

use super::flags::{self, Flag, Program};
use super::{
    Compiler, Linkage, Options, Profile, RegisterMapping, RootSignatureVersion, SetBinding,
    ShaderModel, Shift, Toolchain, VulkanLayout, VulkanOptions,
};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{}` {fault}", flag.escape_debug())]
pub(crate) struct FlagError {
    pub(crate) flag: String,
    fault: String,
}

impl FlagError {
    pub(super) fn new(name: &str, fault: impl Into<String>) -> Self {
        Self::at(&format!("-{name}"), fault)
    }

    pub(super) fn at(word: &str, fault: impl Into<String>) -> Self {
        Self { flag: word.to_owned(), fault: fault.into() }
    }
}

/// The flags read so far. Where two disagree, the later one wins.
#[derive(Clone, Debug, Default)]
pub(crate) struct Flags {
    options: Options,
    spirv: bool,
    vulkan: VulkanOptions,
    /// The compiler that a whole command line starts with.
    program: Option<Program>,
    has_flag_of_dxc: bool,
}

impl Flags {
    /// No flags yet, under the `compiler` setting.
    pub(crate) fn for_compiler(compiler: Option<Compiler>) -> Self {
        Self { options: Options { compiler, ..Options::default() }, ..Self::default() }
    }

    /// Adds a layer whose relative paths start from `folder`.
    pub(crate) fn read(&mut self, arguments: &[String], folder: &Path) -> Result<(), FlagError> {
        let line = flags::split(arguments)?;
        self.program = line.program.or(self.program);
        self.has_flag_of_dxc |= line.has_flag_of_dxc;
        line.flags.iter().try_for_each(|flag| {
            self.apply(flag, folder).map_err(|expected| {
                let given = flag.values.join(" ");
                let fault = format!("takes {expected}, not `{}`", given.escape_debug());
                FlagError::new(flag.name, fault)
            })
        })
    }

    pub(crate) fn has_profile(&self) -> bool {
        self.options.profile.is_some() || self.options.is_effect
    }

    /// Refuses the combinations that the compiler refuses.
    pub(crate) fn check(&self) -> Result<(), FlagError> {
        if self.is_for_fxc() {
            return self.check_for_fxc();
        }
        let shifts = &self.vulkan.shifts;
        for shift in shifts {
            let rivals = shifts.iter().filter(|other| other.letter == shift.letter).count();
            let fault = if !self.spirv {
                "needs `-spirv`"
            } else if !self.vulkan.mappings.is_empty() {
                "cannot be used with `-fvk-bind-register`"
            } else if shift.space.is_none() && rivals > 1 {
                "cannot be repeated when one use of it says `all`"
            } else {
                continue;
            };
            return Err(FlagError::new(&format!("fvk-{}-shift", shift.letter), fault));
        }
        if self.options.backward_compatible && self.options.language_version > Some(2016) {
            return Err(FlagError::new("Gec", "needs `-HV 2016`, or no `-HV`"));
        }
        Ok(())
    }

    /// The program that the command line names decides, then the setting, then the profile.
    fn is_for_fxc(&self) -> bool {
        let by_setting = self.options.compiler.map(|compiler| compiler == Compiler::Fxc);
        let by_program = self.program.map(|program| program == Program::Fxc);
        let model = self.options.profile.and_then(Profile::model);
        let has_old_profile =
            self.options.is_effect || model.is_some_and(ShaderModel::is_before_dxil);
        by_program.or(by_setting).unwrap_or(has_old_profile && !self.has_flag_of_dxc)
    }

    fn check_for_fxc(&self) -> Result<(), FlagError> {
        let model = self.options.profile.and_then(Profile::model);
        match model.filter(|model| !model.is_before_dxil()) {
            Some(model) => Err(FlagError::new(
                "T",
                format!("names shader model {model}, but the compiler is FXC, which ends at 5.1"),
            )),
            None if self.spirv => {
                Err(FlagError::new("spirv", "needs DXC, but the compiler is FXC"))
            }
            None => Ok(()),
        }
    }

    pub(crate) fn into_options(self) -> Options {
        let is_for_fxc = self.is_for_fxc() && self.check_for_fxc().is_ok();
        let toolchain_is_chosen = self.has_profile()
            || self.has_flag_of_dxc
            || self.program.is_some()
            || self.options.compiler.is_some();
        let mut options = Options { toolchain_is_chosen, ..self.options };
        if is_for_fxc {
            return options.for_fxc();
        }
        options.toolchain =
            if self.spirv { Toolchain::Spirv(self.vulkan) } else { Toolchain::Dxil };
        options.is_effect = false;
        // DXC raises an older model to its own first.
        if let Some(Profile::Shader(_, model) | Profile::Library(model)) = &mut options.profile {
            *model = (*model).max(ShaderModel::new(6, 0));
        }
        if options.backward_compatible {
            options.language_version.get_or_insert(2016);
        }
        options
    }

    fn apply(&mut self, flag: &Flag<'_>, folder: &Path) -> Result<(), Expected> {
        let options = &mut self.options;
        match (flag.name, flag.values.as_slice()) {
            ("D", [definition]) => options.defines.push(define(definition)?),
            ("E", [name]) => options.entry = (!name.is_empty()).then(|| (*name).to_owned()),
            ("I", [path]) => {
                let path = path.trim_matches('"').replace('\\', "/");
                options.include_folders.push(folder.join(path));
            }
            ("T", ["fx_2_0" | "fx_4_0" | "fx_4_1" | "fx_5_0"]) => {
                (options.profile, options.is_effect) = (None, true);
            }
            ("T", [name]) => {
                let profile = Profile::named(name).ok_or("a profile such as `ps_6_6`")?;
                (options.profile, options.is_effect) = (Some(profile), false);
            }
            ("HV", [year]) => options.language_version = Some(language_version(year)?),
            ("Gec", _) => options.backward_compatible = true,
            ("Gis", _) => options.strict_floats = true,
            ("O0" | "Od" | "fcgl", _) => options.unoptimized = true,
            ("Oconfig", [passes]) => {
                options.unoptimized = !passes.split(',').any(|pass| matches!(pass, "-O" | "-Os"));
            }
            ("O1" | "O2" | "O3", _) => options.unoptimized = false,
            ("Vd", _) => options.skip_validation = true,
            ("Zpc" | "Zpr", _) => options.row_major = flag.name == "Zpr",
            ("Qstrip_rootsignature", _) => options.strip_root_signature = true,
            ("auto-binding-space", [space]) => {
                options.auto_binding_space = Some(space.parse().map_err(|_| "a space's number")?);
            }
            ("binding-table-define" | "import-binding-table", _) => options.binding_table = true,
            ("default-linkage", [linkage]) => {
                options.default_linkage = Some(match linkage.to_lowercase().as_str() {
                    "internal" => Linkage::Internal,
                    "external" => Linkage::External,
                    _ => return Err("`internal` or `external`"),
                });
            }
            ("enable-16bit-types", _) => options.native_16_bit_types = true,
            ("enable_unbounded_descriptor_tables", _) => options.unbounded_tables = true,
            ("export-shaders-only", _) => options.export_shaders_only = true,
            ("exports", [list]) => options.exports.extend(exported_functions(list)),
            ("flegacy-macro-expansion", _) => options.legacy_macro_expansion = true,
            ("flegacy-resource-reservation", _) => options.legacy_resource_reservation = true,
            ("force-rootsig-ver" | "force_rootsig_ver", [name]) => {
                options.root_signature_version =
                    RootSignatureVersion::named(name).ok_or("a version such as `rootsig_1_1`")?;
            }
            ("matchUAVs" | "mergeUAVs", _) => options.uavs_follow_template = true,
            ("precise-output", [semantic]) => options.precise_outputs.push((*semantic).to_owned()),
            ("rootsig-define", [name]) => options.root_signature_define = Some((*name).to_owned()),
            ("spirv", _) => self.spirv = true,
            _ => apply_to_vulkan(flag, &mut self.vulkan)?,
        }
        Ok(())
    }
}

/// What a flag takes, said when it was given something else.
type Expected = &'static str;

fn apply_to_vulkan(flag: &Flag<'_>, vulkan: &mut VulkanOptions) -> Result<(), Expected> {
    let place = |binding, set| set_binding(binding, set).map(Some).ok_or("a binding and a set");
    match (flag.name, flag.values.as_slice()) {
        ("fspv-flatten-resource-arrays", _) => vulkan.flatten_arrays = true,
        ("fspv-preserve-bindings", _) => vulkan.preserve_bindings = true,
        ("fspv-preserve-interface", _) => vulkan.preserve_interface = true,
        ("fspv-debug", [kind]) => {
            vulkan.describes_variables |= kind.starts_with("vulkan") || kind.starts_with("rich");
        }
        ("fspv-target-env", [name]) => {
            let version = name.strip_prefix("vulkan1.").or(name.strip_prefix("universal1."));
            let version = version.ok_or("an environment such as `vulkan1.3`")?;
            vulkan.storage_buffer_class = !matches!(version, "0" | "1");
            vulkan.spirv_minor_version = match version {
                "0" => 0,
                "1" => 3,
                "1spirv1.4" => 4,
                "2" | "5" => 5,
                _ => 6,
            };
            vulkan.universal = name.starts_with("universal");
        }
        ("fspv-use-descriptor-heap", _) => vulkan.native_heaps = true,
        ("fspv-use-unknown-image-format", _) => vulkan.unknown_image_format = true,
        ("fvk-auto-shift-bindings", _) => vulkan.auto_shift = true,
        ("fvk-bind-counter-heap", [binding, set]) => vulkan.counter_heap = place(binding, set)?,
        ("fvk-bind-globals", [binding, set]) => vulkan.globals = place(binding, set)?,
        ("fvk-bind-resource-heap", [binding, set]) => vulkan.resource_heap = place(binding, set)?,
        ("fvk-bind-sampler-heap", [binding, set]) => vulkan.sampler_heap = place(binding, set)?,
        ("fvk-bind-register" | "vkbr", [register, space, binding, set]) => {
            let mapping = register_mapping(register, space, binding, set)
                .ok_or("a register, a space, a binding and a set, such as `t0 0 5 1`")?;
            let source = |it: &RegisterMapping| (it.letter, it.register, it.space);
            vulkan.mappings.retain(|earlier| source(earlier) != source(&mapping));
            vulkan.mappings.push(mapping);
        }
        ("fvk-b-shift" | "fvk-s-shift" | "fvk-t-shift" | "fvk-u-shift", [amount, space]) => {
            let shift = shift(flag.name, amount, space);
            vulkan.shifts.push(shift.ok_or("a decimal shift, then a space or `all`")?);
        }
        ("fvk-use-dx-layout", _) => vulkan.layout = VulkanLayout::DirectX,
        ("fvk-use-scalar-layout", _) => vulkan.layout = VulkanLayout::Scalar,
        ("fvk-use-gl-layout", _) => vulkan.layout = VulkanLayout::OpenGl,
        (name, _) => tracing::error!("`-{name}` is listed as meaningful but has no effect"),
    }
    Ok(())
}

fn define(definition: &str) -> Result<(String, String), Expected> {
    let (head, replacement) = definition.split_once('=').unwrap_or((definition, "1"));
    let head = head.trim();
    let name = head.split_once('(').map_or(head, |(name, _)| name);
    let is_identifier = name.starts_with(|c: char| !c.is_ascii_digit())
        && name.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '$'));
    if !is_identifier {
        return Err("`NAME` or `NAME=VALUE`");
    }
    Ok((head.to_owned(), replacement.to_owned()))
}

fn language_version(year: &str) -> Result<u32, Expected> {
    match year.parse() {
        Ok(year @ (2016..=2018 | 2021)) => Ok(year),
        _ if year == "202x" => Ok(2029),
        _ => Err("2016, 2017, 2018, 2021 or 202x"),
    }
}

/// `a;b,c=d` exports the functions `a` and `d`.
fn exported_functions(list: &str) -> impl Iterator<Item = String> {
    let names = list.split(';').filter_map(|export| export.rsplit('=').next());
    names.map(str::trim).filter(|name| !name.is_empty()).map(str::to_owned)
}

/// DXC reads Vulkan's numbers as signed, and refuses negative ones.
fn number(text: &str) -> Option<u32> {
    text.parse::<i32>().ok()?.try_into().ok()
}

fn set_binding(binding: &str, set: &str) -> Option<SetBinding> {
    Some(SetBinding { set: number(set)?, binding: number(binding)? })
}

fn shift(flag: &str, amount: &str, space: &str) -> Option<Shift> {
    let letter = flag.strip_prefix("fvk-")?.chars().next()?;
    let space = if space == "all" { None } else { Some(number(space)?) };
    Some(Shift { letter, amount: number(amount)?, space })
}

fn register_mapping(from: &str, space: &str, binding: &str, set: &str) -> Option<RegisterMapping> {
    let mut characters = from.chars();
    Some(RegisterMapping {
        letter: characters.next().filter(char::is_ascii_alphabetic)?,
        register: number(characters.as_str())?,
        space: number(space)?,
        target: set_binding(binding, set)?,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::options::Stage;

    /// Splits at spaces; `~` stands for a space inside an argument.
    fn parse(line: &str) -> Result<Options, String> {
        parse_for(None, line)
    }

    fn parse_for(compiler: Option<Compiler>, line: &str) -> Result<Options, String> {
        let arguments: Vec<_> = line.split(' ').map(|word| word.replace('~', " ")).collect();
        let mut flags = Flags::for_compiler(compiler);
        let read = flags.read(&arguments, Path::new("base")).and_then(|()| flags.check());
        read.map(|()| flags.into_options()).map_err(|error| error.to_string())
    }

    #[test]
    fn every_spelling_means_the_same() {
        let expected = Options {
            profile: Some(Profile::Shader(Stage::Pixel, ShaderModel::new(6, 6))),
            entry: Some("Main".into()),
            defines: vec![("A".into(), "2".into())],
            include_folders: vec!["base/a/b".into()],
            language_version: Some(2018),
            toolchain_is_chosen: true,
            ..Options::default()
        };
        for line in [
            "-T ps_6_6 -E Main -D A=2 -I a/b -HV 2018",
            r"/Tps_6_6 /EMain /DA=2 /Ia\b /HV2018",
            "/T:ps_6_6 /E:Main /D:A=2 /I:a/b /HV2018",
            "-T=ps_6_6 -E=Main -D=A=2 -I=a/b -HV=2018",
            "-T~ps_6_6 -E~Main -D~A=2 -I~a/b -HV~2018",
            "-T vs_6_0 -E -O3 -T ps_6_6 -E Main -DA=2 -Ia/b -HV 2018",
        ] {
            assert_eq!(parse(line), Ok(expected.clone()), "{line}");
        }
    }

    #[test]
    fn what_does_not_affect_bindings_leaves_no_trace() {
        let line = "dxc.exe /Data/sky.hlsl sky.hlsl -Fo /Tmp/a.cso -Fda.pdb -Vn g_sky -Zi -WX \
                    -Wno-conversion -denorm ftz -Qstrip_debug -fspv-reflect -fvk-use-dx-layout \
                    -opt-select a b -encoding utf8 -external-fn f -from-a-later-release 3 -Od -O3";
        assert_eq!(parse(line), Ok(Options { toolchain_is_chosen: true, ..Options::default() }));
    }

    #[test]
    fn an_empty_value_is_no_value() {
        for line in ["-E ", "-E Other -E  sky.hlsl", "-E=", "-I  -D  -Fo  -Zi", " -E  main"] {
            assert_eq!(parse(line), Ok(Options::default()), "{line}");
        }
        assert_eq!(parse("-E  -T lib_6_3"), parse("-T lib_6_3"));
    }

    #[test]
    fn flags_that_run_together_are_noticed() {
        let count = |argument: &str| flags::run_together(&[argument.to_owned()]).count();
        assert_eq!(["-DA=1 -DB=2", "-I inc -D B=2", "/DA=1 /DB", "A=1 -spirv"].map(count), [1; 4]);
        assert_eq!(
            ["-D A=1", "-DA=B - D", "-DA=1 -1", "-Ia - Copy", "-DA=B /D"].map(count),
            [0; 5]
        );
    }

    #[test]
    fn defines_keep_parameters_and_empty_values() {
        let defines = parse("-DA -DB= -DF(x)=x==1").unwrap().defines;
        let defines: Vec<_> = defines.iter().map(|(a, b)| (a.as_str(), b.as_str())).collect();
        assert_eq!(defines, [("A", "1"), ("B", ""), ("F(x)", "x==1")]);
    }

    #[test]
    fn the_program_then_the_setting_then_the_profile_choose_the_compiler() {
        use Compiler::*;
        for (setting, line, expected) in [
            (None, "", "DXC"),
            (None, "-T ps_6_0", "DXC 6_0"),
            (None, "/T ps_5_1 /Zi /Ges /Fo a.cso /Fl a.lib /Qstrip_debug /WX /O3", "FXC 5_1"),
            (None, "-T vs_4_0_level_9_3", "FXC 4_0_level_9_3"),
            (None, "-T ps_2_b", "FXC 2_0"),
            (None, "-T fx_5_0", "FXC"),
            (None, "-T ps_5_0 -T ps_6_1", "DXC 6_1"),
            (None, "-T ps_5_0 -spirv", "DXC 6_0"),
            (None, "-T ps_5_0 -HV 2021", "DXC 6_0"),
            (None, "-T ps_5_0 -Wno-conversion", "DXC 6_0"),
            (None, "-T ps_5_0 -Qembed_debug", "DXC 6_0"),
            (None, "dxc.exe -T ps_5_0", "DXC 6_0"),
            (Some(Dxc1_9), "-T ps_5_0", "DXC 6_0"),
            (Some(Dxc1_9), r"bin\FXC.exe -T ps_5_0", "FXC 5_0"),
            (Some(Fxc), "", "FXC"),
        ] {
            let Options { toolchain, profile, .. } = parse_for(setting, line).unwrap();
            let model = profile.and_then(Profile::model).map(ShaderModel::suffix);
            let found = format!("{} {}", toolchain.compiler_name(), model.unwrap_or_default());
            assert_eq!(found.trim(), expected, "{line}");
        }
        for line in ["-T ps_6_0", "-spirv"] {
            assert!(parse_for(Some(Fxc), line).unwrap_err().contains("the compiler is FXC"));
        }
    }

    #[test]
    fn flags_imply_others() {
        assert!(parse("-T ps_5_0").unwrap().legacy_macro_expansion);
        assert_eq!(parse("-Gec").unwrap().language_version, Some(2016));
        assert_eq!(parse("-exports a;b,c=d").unwrap().exports, ["a", "d"]);
    }

    #[test]
    fn vulkan_flags_may_precede_spirv() {
        let line = "-fvk-t-shift 10 all -fvk-u-shift 20 1 -fvk-bind-globals 3 4 -spirv";
        let vulkan = parse(line).unwrap().toolchain.vulkan().unwrap().clone();
        assert_eq!([vulkan.shift('t', 7), vulkan.shift('u', 1), vulkan.shift('u', 0)], [10, 20, 0]);
        assert_eq!(vulkan.globals, Some(SetBinding { set: 4, binding: 3 }));

        let vulkan = parse("-spirv -vkbr t1 0 1 1 -vkbr t1 0 2 3")
            .unwrap()
            .toolchain
            .vulkan()
            .unwrap()
            .clone();
        let target = SetBinding { set: 3, binding: 2 };
        assert_eq!(
            vulkan.mappings,
            [RegisterMapping { letter: 't', register: 1, space: 0, target }]
        );
    }

    #[test]
    fn a_malformed_flag_is_named() {
        for (line, message) in [
            ("-D", "`-D` needs a value"),
            ("-I -T ps_6_0", "`-I` needs a value"),
            ("-D 1x", "`-D` takes `NAME` or `NAME=VALUE`, not `1x`"),
            ("-T ms_6_0", "`-T` takes a profile such as `ps_6_6`, not `ms_6_0`"),
            ("-HV 2019", "`-HV` takes 2016, 2017, 2018, 2021 or 202x, not `2019`"),
            ("-spirv -fvk-t-shift 1", "`-fvk-t-shift` needs 2 values"),
            ("-fvk-t-shift 1 0", "`-fvk-t-shift` needs `-spirv`"),
            ("-fvk-t-shift -1 0", "takes a decimal shift, then a space or `all`, not `-1 0`"),
            ("-spirv -fvk-b-shift 1 all -fvk-b-shift 2 0", "when one use of it says `all`"),
            ("-spirv -fvk-b-shift 1 0 -vkbr t0 0 0 0", "used with `-fvk-bind-register`"),
            ("-fvk-t-shfit 1 0", "did you mean `-fvk-t-shift`?"),
            ("--spirv", "did you mean `-spirv`?"),
            ("-t ps_6_0", "did you mean `-T`?"),
            ("-fvk-t-shift~1~0", "give each on its own"),
            ("-D A B", "`B` is neither a flag nor the value of one"),
            ("\u{2013}spirv", "write `-`"),
        ] {
            let error = parse(line).unwrap_err();
            assert!(error.ends_with(message), "{line}: {error}");
        }
    }
}
