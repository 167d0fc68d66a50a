//! Evaluates a project in one configuration, in MSBuild's order: properties and imports, then item
//! definitions, then items.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use super::condition::{self, Facts, QUOTING};
use super::xml::{self, Element};
use crate::project::builds::readers::fx_compile::Metadata;
use crate::project::builds::readers::reader::{Reader, folder_of, has_wildcard, path_parts, spell};
use crate::project::builds::readers::scan::name_and_rest;
use crate::project::builds::readers::script::MAX_DEPTH;
use crate::project::builds::readers::unknown::{self, Truth};
use crate::project::builds::readers::variables::{Variables, append};
use crate::source::{Location, SourceFile};

/// Each file is parsed once for all configurations. `None` for a damaged one.
pub(super) type Documents = BTreeMap<PathBuf, Option<Rc<Element>>>;

/// The imports of Visual Studio itself, whose defaults are known.
const TOOLSET_FOLDERS: [&str; 5] = [
    "$(vctargetspath",
    "$(userrootdir",
    "$(msbuildtoolspath",
    "$(msbuildextensionspath",
    "$(msbuildbinpath",
];

/// The import that runs this program. It sets nothing for shaders, wherever it is installed.
const OWN_TARGETS: &str = "hlsl-bindings.targets";

/// Metadata that comes from an item's path, so that a definition cannot expand it yet.
const FROM_PATH: [&str; 7] =
    ["filename", "extension", "fullpath", "identity", "relativedir", "rootdir", "directory"];

pub(super) struct Item {
    pub(super) kind: String,
    /// As the project spells it.
    pub(super) identity: String,
    pub(super) metadata: Metadata,
    pub(super) place: Location,
    pub(super) is_doubtful: bool,
}

/// What a project holds in one configuration.
pub(super) struct Evaluated {
    pub(super) items: Vec<Item>,
    /// The settings for all items of a type.
    pub(super) definitions: BTreeMap<String, Metadata>,
    /// An import that could not be read may hold more settings.
    pub(super) doubt: Option<String>,
}

pub(super) struct Evaluation<'a> {
    reader: &'a mut Reader,
    documents: &'a mut Documents,
    project: Arc<SourceFile>,
    /// The file whose text is being expanded.
    this_file: Arc<SourceFile>,
    properties: Variables,
    /// What `%(Name)` stands for.
    metadata: Metadata,
    imported: BTreeSet<PathBuf>,
    /// The groups for the later passes, and whether each may not apply.
    groups: Vec<(Rc<Element>, bool)>,
    doubt: Option<String>,
}

impl<'a> Evaluation<'a> {
    /// `configuration` is such as `Debug|x64`.
    pub(super) fn run(
        reader: &'a mut Reader,
        documents: &'a mut Documents,
        project: &Arc<SourceFile>,
        configuration: Option<&str>,
    ) -> Evaluated {
        let mut evaluation = Self {
            reader,
            documents,
            project: Arc::clone(project),
            this_file: Arc::clone(project),
            properties: Variables::default(),
            metadata: Metadata::new(),
            imported: BTreeSet::new(),
            groups: Vec::new(),
            doubt: None,
        };
        if let Some((configuration, platform)) = configuration.and_then(|it| it.split_once('|')) {
            evaluation.properties.set("configuration", configuration);
            evaluation.properties.set("platform", platform);
        }
        evaluation.import_nearest("Directory.Build.props");
        evaluation.import(project, false, 0);
        evaluation.import_nearest("Directory.Build.targets");
        let definitions = evaluation.definitions();
        let items = evaluation.items(&definitions);
        Evaluated { items, definitions, doubt: evaluation.doubt }
    }

    fn import_nearest(&mut self, name: &str) {
        let folders = self.reader.folders_up_from(folder_of(&self.project));
        if let Some(file) = folders.iter().find_map(|folder| self.reader.open(folder, name)) {
            self.import(&file, false, 0);
        }
    }

    fn import(&mut self, file: &Arc<SourceFile>, is_doubtful: bool, depth: usize) {
        if !self.imported.insert(file.path().to_owned()) {
            return;
        }
        match parse(self.reader, self.documents, file) {
            Some(root) => self.walk(&root, is_doubtful, depth + 1),
            None => self.doubt = Some("a file that the project imports is damaged".to_owned()),
        }
    }

    fn walk(&mut self, parent: &Element, is_doubtful: bool, depth: usize) {
        for element in parent.children.iter().filter(|_| depth <= MAX_DEPTH) {
            if matches!(element.name.as_str(), "itemgroup" | "itemdefinitiongroup") {
                self.groups.push((Rc::clone(element), is_doubtful));
                continue;
            }
            let Some(is_doubtful) = self.applies(element, is_doubtful) else { continue };
            match element.name.as_str() {
                "propertygroup" => {
                    element.children.iter().for_each(|it| self.set_property(it, is_doubtful))
                }
                "importgroup" => self.walk(element, is_doubtful, depth + 1),
                "import" => self.follow_import(element, is_doubtful, depth),
                "choose" => self.choose(element, is_doubtful, depth + 1),
                _ => {}
            }
        }
    }

    fn choose(&mut self, choice: &Element, mut is_doubtful: bool, depth: usize) {
        for case in &choice.children {
            let Some(is_undecided) = self.applies(case, false) else { continue };
            is_doubtful |= is_undecided;
            self.walk(case, is_doubtful, depth);
            if !is_undecided {
                return;
            }
        }
    }

    fn follow_import(&mut self, import: &Element, is_doubtful: bool, depth: usize) {
        let written = import.attribute("project").unwrap_or_default().trim();
        let folded = written.to_lowercase();
        if TOOLSET_FOLDERS.iter().any(|it| folded.starts_with(it)) || folded.ends_with(OWN_TARGETS)
        {
            return;
        }
        let spelled = self.expand(written);
        let folder = folder_of(&import.place.file);
        let paths = match has_wildcard(&spelled) {
            true => self.reader.glob(folder, &spelled, false),
            false => self.reader.find(folder, &spelled).map(|path| vec![path]),
        };
        if paths.is_none() {
            self.doubt.get_or_insert(format!("the import `{written}` was not found"));
        }
        for path in paths.unwrap_or_default() {
            match self.reader.load(&path) {
                Ok(file) => self.import(&file, is_doubtful || !unknown::is_sure(&spelled), depth),
                Err(_) => {
                    _ = self.doubt.get_or_insert(format!("the import `{written}` cannot be read"))
                }
            }
        }
    }

    fn set_property(&mut self, property: &Element, is_doubtful: bool) {
        let name = &property.name;
        let condition = property.attribute("condition").unwrap_or_default().replace(' ', "");
        // This is how a project gives a default.
        let is_default = self.properties.get(name).is_none()
            && condition.eq_ignore_ascii_case(&format!("'$({name})'==''"));
        let applies =
            if is_default { Some(is_doubtful) } else { self.applies(property, is_doubtful) };
        if let Some(is_doubtful) = applies.filter(|_| name != "configuration" && name != "platform")
        {
            let value = self.value(&property.text, is_doubtful);
            self.properties.set(name, value);
        }
    }

    fn value(&mut self, text: &str, is_doubtful: bool) -> String {
        let value = self.expand(text.trim());
        if is_doubtful { unknown::guessed(&value) } else { value }
    }

    /// `None` if the element's condition is false, or else whether it or its parent's is in doubt.
    fn applies(&mut self, element: &Element, is_doubtful: bool) -> Option<bool> {
        self.this_file = Arc::clone(&element.place.file);
        let condition = element.attribute("condition").unwrap_or_default();
        if !self.reader.spend(condition.len()) {
            return None;
        }
        condition::evaluate(condition, self)
            .map_or(Some(true), |holds| holds.then_some(is_doubtful))
    }

    /// The members of the groups with this name that apply, and whether each is in doubt.
    fn members(&mut self, group_name: &str) -> Vec<(Rc<Element>, bool)> {
        let mut members = Vec::new();
        for (group, is_doubtful) in self.groups.clone() {
            if group.name == group_name
                && let Some(is_doubtful) = self.applies(&group, is_doubtful)
            {
                let applying = group
                    .children
                    .iter()
                    .filter_map(|it| Some((Rc::clone(it), self.applies(it, is_doubtful)?)));
                members.extend(applying);
            }
        }
        members
    }

    fn definitions(&mut self) -> BTreeMap<String, Metadata> {
        let mut definitions = BTreeMap::new();
        for (definition, is_doubtful) in self.members("itemdefinitiongroup") {
            let metadata = definitions.entry(definition.name.clone()).or_default();
            self.apply_metadata(&definition, metadata, is_doubtful);
        }
        definitions
    }

    fn items(&mut self, definitions: &BTreeMap<String, Metadata>) -> Vec<Item> {
        let mut items = Vec::<Item>::new();
        for (element, is_doubtful) in self.members("itemgroup") {
            let [included, excluded, updated, removed] =
                ["include", "exclude", "update", "remove"].map(|name| self.paths(&element, name));
            let folder = folder_of(&self.project).to_owned();
            let is_in = |list: &[String], identity: &str| {
                list.iter().any(|it| same_path(&folder, it, identity))
            };
            if !updated.is_empty() || !removed.is_empty() {
                self.reader.spend(items.len() * (updated.len() + removed.len()) * 64);
                items.retain(|it| it.kind != element.name || !is_in(&removed, &it.identity));
                for item in items
                    .iter_mut()
                    .filter(|it| it.kind == element.name && is_in(&updated, &it.identity))
                {
                    self.apply_metadata(&element, &mut item.metadata, is_doubtful);
                }
            }
            for identity in included.into_iter().filter(|it| !is_in(&excluded, it)) {
                let mut metadata = definitions.get(&element.name).cloned().unwrap_or_default();
                metadata.extend(path_metadata(&folder, &identity));
                self.apply_metadata(&element, &mut metadata, false);
                let (kind, place) = (element.name.clone(), element.place.clone());
                items.push(Item { kind, identity, metadata, place, is_doubtful });
            }
        }
        for item in &mut items {
            self.metadata = item.metadata.clone();
            item.metadata.values_mut().for_each(|value| *value = unescape(&self.expand(value)));
            item.identity = unescape(&item.identity);
        }
        items
    }

    fn paths(&mut self, item: &Element, attribute: &str) -> Vec<String> {
        self.this_file = Arc::clone(&item.place.file);
        let list = self.expand(item.attribute(attribute).unwrap_or_default());
        let mut paths = Vec::new();
        for spelled in list.split(';').map(str::trim).filter(|it| !it.is_empty()) {
            if has_wildcard(spelled) {
                let files = self.reader.glob(folder_of(&self.project), spelled, false);
                paths.extend(files.iter().flatten().map(|file| spell(file)));
            } else {
                paths.push(spelled.to_owned());
            }
        }
        paths
    }

    fn apply_metadata(&mut self, element: &Element, metadata: &mut Metadata, is_doubtful: bool) {
        self.metadata = std::mem::take(metadata);
        for (name, text) in element.attributes().iter().filter(|(name, _)| name != "condition") {
            let value = self.value(text, is_doubtful);
            self.metadata.insert(name.clone(), value);
        }
        for child in &element.children {
            if let Some(is_doubtful) = self.applies(child, is_doubtful) {
                let value = self.value(&child.text, is_doubtful);
                self.metadata.insert(child.name.clone(), value);
            }
        }
        *metadata = std::mem::take(&mut self.metadata);
    }

    fn property(&mut self, written: &str) -> String {
        let name = written.trim().to_ascii_lowercase();
        if let Some(value) = self.properties.get(&name) {
            return value.to_owned();
        }
        let (project, this) = (spell(self.project.path()), spell(self.this_file.path()));
        let (project_folder, project_name, _) = path_parts(&project);
        match name.as_str() {
            "projectdir" => project_folder.to_owned(),
            "msbuildprojectdirectory" => project_folder.trim_end_matches('/').to_owned(),
            "projectname" | "msbuildprojectname" | "targetname" => project_name.to_owned(),
            "projectpath" | "msbuildprojectfullpath" => project,
            "msbuildthisfiledirectory" => path_parts(&this).0.to_owned(),
            "msbuildthisfilefullpath" => this,
            "configurationname" => self.properties.value("configuration"),
            "platformname" => self.properties.value("platform"),
            "solutiondir" => self.solution_folder().unwrap_or_else(|| unknown::hole(written)),
            _ => self.function(written).unwrap_or_else(|| unknown::hole(written)),
        }
    }

    fn solution_folder(&mut self) -> Option<String> {
        let folders = self.reader.folders_up_from(folder_of(&self.project));
        let mut has_solution = |folder| {
            self.reader.glob(folder, "*.{sln,slnx}", false).is_some_and(|it| !it.is_empty())
        };
        let folder = spell(folders.iter().find(|folder| has_solution(folder))?) + "/";
        self.properties.set("solutiondir", &folder);
        Some(folder)
    }

    /// The property functions by which projects find their own files.
    fn function(&mut self, written: &str) -> Option<String> {
        let (name, rest) = name_and_rest(written.split_once("]::")?.1);
        let arguments = QUOTING.split(QUOTING.bracketed(rest)?.0, |letter| letter == ',');
        if written.matches('(').count() > MAX_DEPTH {
            return None;
        }
        let arguments = Vec::from_iter(
            arguments.iter().map(|it| self.expand(it.trim_matches(['\'', '"', '`']))),
        );
        let this_folder = spell(folder_of(&self.this_file));
        let mut above = |start: &str, name: &str| {
            let start = self.reader.find(Path::new(&this_folder), start)?;
            let folders = self.reader.folders_up_from(&start);
            folders
                .iter()
                .find(|folder| self.reader.find(folder, name).is_some())
                .map(|it| spell(it))
        };
        match (name.to_ascii_lowercase().as_str(), arguments.as_slice()) {
            ("getdirectorynameoffileabove", [start, name]) => above(start, name),
            ("getpathoffileabove", [name, start @ ..]) => {
                Some(format!("{}/{name}", above(start.first().unwrap_or(&this_folder), name)?))
            }
            ("getfullpath" | "combine" | "normalizepath", parts) => Some(parts.join("/")),
            ("normalizedirectory" | "ensuretrailingslash", parts) => Some(parts.join("/") + "/"),
            _ => None,
        }
    }
}

impl Facts for Evaluation<'_> {
    fn expand(&mut self, text: &str) -> String {
        let (mut expanded, mut rest) = (String::new(), text);
        while let Some(open) = ["$(", "%(", "@("].iter().filter_map(|it| rest.find(it)).min()
            && self.reader.spend(rest.len())
            && let Some((inner, after)) = QUOTING.bracketed(&rest[open + 1..])
        {
            expanded += &rest[..open];
            let name = inner.rsplit('.').next().unwrap_or(inner).to_ascii_lowercase();
            let value = match (&rest[open..=open], self.metadata.get(&name)) {
                ("$", _) => self.property(inner),
                ("%", Some(value)) => value.clone(),
                ("%", None) if FROM_PATH.contains(&name.as_str()) => format!("%({name})"),
                ("%", None) => String::new(),
                _ => unknown::hole(inner),
            };
            self.reader.spend(value.len());
            append(&mut expanded, &value);
            rest = after;
        }
        expanded + rest
    }

    /// Imports of packages are guarded so, and one that is absent is not imported.
    fn exists(&mut self, path: &str) -> Truth {
        let folder = folder_of(&self.this_file);
        Some(!path.is_empty() && self.reader.find(folder, unknown::sure(path)?).is_some())
    }
}

pub(super) fn parse(
    reader: &mut Reader,
    documents: &mut Documents,
    file: &Arc<SourceFile>,
) -> Option<Rc<Element>> {
    let parsed = documents.entry(file.path().to_owned()).or_insert_with(|| {
        let parsed =
            xml::parse(file).inspect_err(|(at, fault)| reader.note_damage(file, *at, fault));
        parsed.ok().map(Rc::new)
    });
    parsed.clone()
}

fn path_metadata(folder: &Path, identity: &str) -> impl Iterator<Item = (String, String)> {
    let full = full_path(folder, identity);
    let (full_folder, stem, extension) = path_parts(&full);
    let values = [stem, extension, &full, identity, path_parts(identity).0, "", full_folder]
        .map(str::to_owned);
    FROM_PATH.map(str::to_owned).into_iter().zip(values)
}

fn full_path(folder: &Path, identity: &str) -> String {
    let path = crate::project::builds::readers::reader::join(folder, identity);
    path.map_or_else(|| identity.to_owned(), |path| spell(&path))
}

fn same_path(folder: &Path, a: &str, b: &str) -> bool {
    full_path(folder, a).eq_ignore_ascii_case(&full_path(folder, b))
}

/// MSBuild writes the characters that are special to it as `%28`.
fn unescape(text: &str) -> String {
    percent_encoding::percent_decode_str(text).decode_utf8().map_or(text.into(), Into::into)
}
