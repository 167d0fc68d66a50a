//! Reads ShaderMake's `.cfg` files, with the options of the command that runs them if one is known.

use std::path::PathBuf;
use std::sync::Arc;

use super::command::{self, Site};
use super::reader::{Reader, folder_of, lines, locate, path_parts};
use super::scan;
use super::unknown::{self, Truth};
use crate::project::builds::rows::{self, MAX_BUILDS};
use crate::source::{Location, SourceFile};

const DEFAULT_MODEL: &str = "6_5";
const DEFAULT_SHIFTS: [(&str, &str); 4] = [("s", "100"), ("t", "200"), ("b", "300"), ("u", "400")];
/// ShaderMake shifts the registers of this many spaces.
const SHIFTED_SPACES: u32 = 8;

const SHORT_NAMES: [(&str, &str); 12] = [
    ("T", "profile"),
    ("E", "entryPoint"),
    ("D", "define"),
    ("I", "include"),
    ("O", "optimization"),
    ("X", "compilerOptions"),
    ("c", "config"),
    ("m", "shaderModel"),
    ("o", "out"),
    ("p", "platform"),
    ("s", "outputSuffix"),
    ("o", "output"),
];

/// The options that take a value and have no short name.
const WITH_VALUE: [&str; 16] = [
    "bRegShift",
    "sRegShift",
    "tRegShift",
    "uRegShift",
    "compiler",
    "compilerOptionsDXIL",
    "compilerOptionsSPIRV",
    "outputExt",
    "project",
    "relaxedInclude",
    "retryCount",
    "sourceDir",
    "spirvExt",
    "vulkanMemoryLayout",
    "vulkanVersion",
    "jobs",
];

/// The options of a command or of a row, by their long names. An operand's name is empty.
#[derive(Default)]
struct Settings(Vec<(String, String)>);

impl Settings {
    fn parse(words: &[String]) -> Self {
        let mut settings = Vec::new();
        let mut words = words.iter();
        while let Some(word) = words.next() {
            let plain = unknown::plain(word);
            let short = SHORT_NAMES.iter().find_map(|(short, long)| {
                Some((*long, plain.strip_prefix('-')?.strip_prefix(short)?))
            });
            let long = plain.strip_prefix("--").map(|it| it.split_once('=').unwrap_or((it, "")));
            settings.push(match long.or(short) {
                Some((name, ""))
                    if WITH_VALUE.contains(&name) || SHORT_NAMES.iter().any(|it| it.1 == name) =>
                {
                    (name.to_owned(), words.next().cloned().unwrap_or_default())
                }
                Some((name, value)) => (name.to_owned(), unknown::map(word, |_| value.to_owned())),
                None => (String::new(), word.clone()),
            });
        }
        Self(settings)
    }

    fn all<'a>(&'a self, name: &'a str) -> impl DoubleEndedIterator<Item = &'a str> {
        self.0.iter().filter(move |(it, _)| it == name).map(|(_, value)| value.as_str())
    }

    fn get<'a>(&'a self, name: &'a str) -> Option<&'a str> {
        self.all(name).next_back()
    }
}

/// One run of ShaderMake over a `.cfg`.
struct Run {
    settings: Settings,
    platform: String,
    source_folder: PathBuf,
    site: Site,
    /// No command is known, so neither are its defines.
    is_alone: bool,
}

pub(super) fn run(reader: &mut Reader, arguments: &[String], mut site: Site) {
    let settings = Settings::parse(arguments);
    let (Some(config), Some(platform)) = (settings.get("config"), settings.get("platform")) else {
        return;
    };
    let found = reader.locate(&site.folder, config).filter(|_| !unknown::has_hole(platform));
    let Some(file) = found.and_then(|found| reader.load(&found.path).ok()) else { return };
    [config, platform].into_iter().chain(settings.all("")).for_each(|it| site.doubt_if_unsure(it));
    if settings.get("ignoreConfigDir").is_none() {
        site.folder = folder_of(&file).to_owned();
    }
    let source_folder = reader.locate(&site.folder, settings.get("sourceDir").unwrap_or("."));
    let Some(source_folder) = source_folder.filter(|_| settings.get("slang").is_none()) else {
        return;
    };
    reader.note_invoked(&file);
    let platform = unknown::plain(platform).to_uppercase();
    read(
        reader,
        &file,
        &Run { settings, platform, source_folder: source_folder.path, site, is_alone: false },
    );
}

pub(super) fn read_alone(reader: &mut Reader, file: &Arc<SourceFile>) {
    let doubt = Some("the command that runs ShaderMake was not found".to_owned());
    let folder = folder_of(file).to_owned();
    let site = Site { folder: folder.clone(), place: locate(file, 0..0), doubt };
    let (settings, platform) = (Settings::default(), "DXIL".to_owned());
    read(reader, file, &Run { settings, platform, source_folder: folder, site, is_alone: true });
}

fn read(reader: &mut Reader, file: &Arc<SourceFile>, run: &Run) {
    let mut conditions: Vec<Truth> = Vec::new();
    let mut fault = None;
    for (line, place) in lines(file) {
        let words = scan::windows_words(line);
        match Vec::from_iter(words.iter().map(String::as_str)).as_slice() {
            _ if !reader.spend(line.len()) => return,
            [] => {}
            [comment, ..] if comment.starts_with("//") || *comment == "#" => {}
            ["#ifdef", name, ..] => conditions.push(run.defines(name)),
            ["#if", value, ..] => conditions.push(Some(*value != "0")),
            ["#else", ..] => {
                conditions.last_mut().into_iter().for_each(|it| *it = unknown::not(*it))
            }
            ["#endif", ..] => _ = conditions.pop(),
            _ if conditions.contains(&Some(false)) => {}
            _ => {
                let outcome = run.row(reader, &words, &place);
                fault = fault.or(outcome.err().map(|reason| (place, reason)));
            }
        }
    }
    // A `.cfg` in which no row names a shader belongs to some other program.
    if let Some((place, reason)) = fault.filter(|_| reader.has_compiles()) {
        reader.note_damage(file, place.range.start().into(), &reason);
    }
}

impl Run {
    fn defines(&self, name: &str) -> Truth {
        let is_defined = self.settings.all("define").any(|it| unknown::plain(it) == name);
        (!self.is_alone).then_some(is_defined)
    }

    fn row(&self, reader: &mut Reader, words: &[String], place: &Location) -> Result<(), String> {
        let too_many = || format!("this row makes more builds than the limit of {MAX_BUILDS}");
        for words in rows::multiply(words).ok_or_else(too_many)? {
            let row = Settings::parse(&words);
            let (source, stage) = row
                .all("")
                .next()
                .zip(row.get("profile"))
                .ok_or("this row needs a file and `-T`")?;
            if words.iter().any(|word| word.matches('{').count() != word.matches('}').count()) {
                return Err("a list in this row is not closed".to_owned());
            }
            let is_for_fxc = self.platform == "DXBC";
            let Some(file) = reader.locate(&self.source_folder, source) else { continue };
            if is_for_fxc && matches!(stage, "lib" | "ms" | "as") || source.ends_with(".slang") {
                continue;
            }
            let mut arguments = self.arguments(&row, source, stage);
            arguments.push(super::reader::spell(&file.path));
            let site = Site { place: place.clone(), ..self.site.clone() };
            command::compile(reader, !is_for_fxc, &arguments, site);
        }
        Ok(())
    }

    /// What ShaderMake passes to the compiler.
    fn arguments(&self, row: &Settings, source: &str, stage: &str) -> Vec<String> {
        let get = |name| row.get(name).or(self.settings.get(name));
        let all = |name| row.all(name).chain(self.settings.all(name));
        let model = match get("shaderModel").filter(|model| !unknown::has_hole(model)) {
            _ if self.platform == "DXBC" => "5_0",
            model => model.unwrap_or(DEFAULT_MODEL),
        };
        // Earlier releases took a whole profile.
        let profile =
            if stage.contains('_') { stage.to_owned() } else { format!("{stage}_{model}") };
        let has_16_bit_types = !stage.contains('_') && !matches!(model, "5_0" | "6_0" | "6_1");
        let entry = get("entryPoint").unwrap_or("main");
        let suffix = if entry == "main" { String::new() } else { format!("_{entry}") };
        let (folder, stem, _) = path_parts(source);
        let output = format!("{folder}{stem}{suffix}{}.bin", get("outputSuffix").unwrap_or(""));

        let mut words = vec!["-T", &profile, "-E", entry, "-Fo", &output];
        words.extend(get("shaderModel").filter(|model| unknown::has_hole(model)));
        words.extend(all("define").flat_map(|define| ["-D", define]));
        words.extend(all("include").flat_map(|folder| ["-I", folder]));
        words.extend(has_16_bit_types.then_some("-enable-16bit-types"));
        words.extend((get("optimization") == Some("0")).then_some("-Od"));
        words.extend(get("allResourcesBound").map(|_| "-all_resources_bound"));
        words.extend(get("matrixRowMajor").map(|_| "-Zpr"));
        words.extend(get("hlsl2021").into_iter().flat_map(|_| ["-HV", "2021"]));
        let own_options = format!("compilerOptions{}", self.platform);
        words.extend(
            all("compilerOptions").chain(all(&own_options)).flat_map(str::split_whitespace),
        );
        let mut arguments = Vec::from_iter(words.into_iter().map(str::to_owned));
        if self.platform == "SPIRV" {
            arguments.extend(self.vulkan_arguments());
        }
        arguments
    }

    fn vulkan_arguments(&self) -> Vec<String> {
        let version = self.settings.get("vulkanVersion").unwrap_or("1.3");
        let mut arguments = vec!["-spirv".to_owned(), format!("-fspv-target-env=vulkan{version}")];
        let layout = self.settings.get("vulkanMemoryLayout");
        arguments.extend(layout.map(|layout| format!("-fvk-use-{layout}-layout")));
        for (letter, default) in
            DEFAULT_SHIFTS.iter().filter(|_| self.settings.get("noRegShifts").is_none())
        {
            let option = format!("{letter}RegShift");
            let amount = self.settings.get(&option).unwrap_or(default);
            for space in 0..SHIFTED_SPACES {
                arguments.extend([
                    format!("-fvk-{letter}-shift"),
                    amount.to_owned(),
                    space.to_string(),
                ]);
            }
        }
        arguments
    }
}
