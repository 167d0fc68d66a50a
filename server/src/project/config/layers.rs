//! The flags that the configuration and the command line lay over a shader's compiles.

use std::path::Path;

use super::{Config, Configs};
use crate::options::{FlagError, Flags, HostRootSignature, Options, Profile};
use crate::project::Variant;
use crate::project::builds::{Build, BuildOrigin, Certainty, Compile, Outputs};

/// Some flags, and the folder where their relative paths start.
type Layer<'a> = (&'a [String], &'a Path);

/// What applies to one shader in one variant.
pub(in crate::project) struct Layers<'a> {
    pub(super) configs: &'a Configs,
    pub(super) config: &'a Config,
    pub(super) variant: Variant,
    /// `args`, `[[shader]]`, `[[variant]]` and the command line. Where two disagree, the later wins.
    pub(super) flags: Vec<Layer<'a>>,
    pub(super) host_root_signature: Option<HostRootSignature>,
}

impl Layers<'_> {
    pub(in crate::project) fn have_profile(&self) -> bool {
        self.read(&self.flags).0.has_profile()
    }

    /// The build that these flags make by themselves. Flags that do not fit together are a problem,
    /// and give the options that come closest.
    pub(in crate::project) fn alone(&self) -> Build {
        let has_profile = |layer| self.read(std::slice::from_ref(layer)).0.has_profile();
        let origin = match self.flags.iter().rposition(has_profile) {
            None => BuildOrigin::Inferred,
            Some(index) if index + 1 == self.flags.len() => BuildOrigin::CommandLine,
            Some(index) => BuildOrigin::Configured(self.config.place_of(self.flags[index].0)),
        };
        let (build, fault) = self.build(&[(self.config.inherited(), self.config.folder())], origin);
        fault.inspect(|error| self.report(error));
        build
    }

    /// `None` if these flags ask for something else than the compile makes.
    pub(in crate::project) fn over(&self, compile: &Compile) -> Option<Build> {
        // `--compiler` wins over the program that a project names.
        let is_program =
            |word: &&String| self.configs.compiler.is_some() && (*word == "dxc" || *word == "fxc");
        let own = (
            &compile.arguments[compile.arguments.iter().take_while(is_program).count()..],
            &*compile.folder,
        );
        if let Some(wanted) = self.read(&self.flags).0.into_options().entry {
            let Options { profile, entry, .. } = self.read(&[own]).0.into_options();
            let is_library = matches!(profile, Some(Profile::Library(_)));
            (profile.is_none() || !is_library && entry.as_deref().unwrap_or("main") == wanted)
                .then_some(())?;
        }
        // `shadertoolsconfig.json` stands in for a build's defines, which are known here.
        let is_row = matches!(compile.origin, BuildOrigin::Configured(_));
        let inherited = self.config.inherited().iter().filter(|it| is_row || it.starts_with("-I"));
        let inherited = Vec::from_iter(inherited.cloned());
        let (build, fault) =
            self.build(&[(&inherited, self.config.folder()), own], compile.origin.clone());
        match fault {
            Some(error) if is_row => self.report(&error),
            Some(_) => return None,
            None => {}
        }
        let sets = compile.unity_program.iter().flat_map(|program| &program.keyword_sets);
        let options = Options {
            engine: self.config.engine().unwrap_or(compile.engine),
            switched: sets.filter_map(|set| Some((set.usual()?.clone(), "1".to_owned()))).collect(),
            unity_program: compile.unity_program.clone(),
            ..build.options
        };
        Some(Build {
            options,
            certainty: compile.certainty.clone(),
            outputs: compile.outputs.clone(),
            ..build
        })
    }

    fn build(&self, below: &[Layer<'_>], origin: BuildOrigin) -> (Build, Option<FlagError>) {
        let layers = [below, &self.flags].concat();
        let (flags, fault) = self.read(&layers);
        let fault = fault.or_else(|| flags.check().err());
        let host_root_signature = self.host_root_signature.clone();
        let build = Build {
            name: None,
            variant: self.variant.clone(),
            is_last_allowed: false,
            arguments: layers
                .iter()
                .flat_map(|(layer, _)| self.config.spelled_out(layer))
                .collect(),
            options: Options {
                host_root_signature,
                engine: self.config.engine().unwrap_or_default(),
                ..flags.into_options()
            },
            origin,
            certainty: Certainty::Certain,
            outputs: Outputs::default(),
        };
        (build, fault)
    }

    fn read(&self, layers: &[Layer<'_>]) -> (Flags, Option<FlagError>) {
        let mut flags = Flags::for_compiler(self.configs.compiler.or(self.config.compiler()));
        let outcome = layers
            .iter()
            .try_for_each(|(layer, folder)| flags.read(&self.config.spelled_out(layer), folder));
        (flags, outcome.err())
    }

    fn report(&self, error: &FlagError) {
        self.configs.report(self.config.problem(error));
    }
}
