//! The codes of diagnostics. `docs/reference/codes.md` explains each.

use serde::Serialize;

/// How much a diagnostic weighs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Severity {
    /// It fails the job.
    Error,
    /// It fails the job only if warnings are denied.
    Warning,
    /// It never does.
    Note,
}

macro_rules! codes {
    ($($(#[$doc:meta])* $variant:ident = $name:literal, $severity:ident;)*) => {
        /// The kind of a diagnostic.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
        pub enum Code {
            $($(#[$doc])* #[serde(rename = $name)] $variant,)*
        }

        impl Code {
            pub const ALL: &[Code] = &[$(Code::$variant),*];

            pub fn name(self) -> &'static str {
                match self {
                    $(Code::$variant => $name,)*
                }
            }

            pub fn severity(self) -> Severity {
                match self {
                    $(Code::$variant => Severity::$severity,)*
                }
            }
        }
    };
}

codes! {
    /// The command line asks for something that cannot be done.
    Usage = "usage", Error;
    /// A file cannot be read or written.
    Io = "io", Error;
    /// wgpu finds nothing to draw with.
    NoAdapter = "no-adapter", Error;
    /// A file is not UTF-8.
    Encoding = "encoding", Error;
    /// A project, patch or library manifest has a wrong key or value.
    Config = "config", Error;
    /// The library cannot be loaded, or does not behave as a library must.
    Library = "library", Error;
    /// A variant names a feature that the library does not have.
    UnknownFeature = "unknown-feature", Error;
    UnknownChunk = "unknown-chunk", Error;
    /// A chunk includes itself, or a patch requires itself.
    Cycle = "cycle", Error;
    AnchorNotFound = "anchor-not-found", Error;
    AnchorAmbiguous = "anchor-ambiguous", Error;
    PatchConflict = "patch-conflict", Error;

    Syntax = "syntax", Error;
    Undeclared = "undeclared", Error;
    Redefinition = "redefinition", Error;
    TypeMismatch = "type-mismatch", Error;
    Link = "link", Error;
    Untranslatable = "untranslatable", Error;
    Limit = "limit", Error;

    /// `build --verify` finds files that a build would change.
    Stale = "stale", Error;
    /// A file that shadergraft did not make is in the way of its output.
    WouldOverwrite = "would-overwrite", Error;

    /// `import` cannot run a hook, or make a patch of it.
    Import = "import", Error;
    /// A replace of an imported hook matches nothing.
    UnmatchedReplace = "unmatched-replace", Warning;
    /// A hook does something that its patch does not.
    PartialImport = "partial-import", Warning;

    /// A scene cannot be drawn.
    Render = "render", Error;
    PixelMismatch = "pixel-mismatch", Error;

    Unchecked = "unchecked-code", Warning;
    UnwrittenVarying = "unwritten-varying", Warning;
    UnfedUniform = "unfed-uniform", Warning;
    /// The proof over every variant stopped at a limit.
    Unproved = "unproved", Warning;
    /// A library chunk that own sources include fails under a feature that the material did not ask for.
    UnhandledFeature = "unhandled-feature", Warning;
    StaleShadow = "stale-shadow", Warning;
    /// Nothing of what a patch assigns to a variable of the library reaches an output.
    DeadWrite = "dead-write", Warning;
    /// A shader goes round a feature that a listed variant has.
    DroppedFeature = "dropped-feature", Warning;
    /// A linear colour reaches the output without being converted.
    LateColor = "late-color", Warning;
    /// A listed variant needs more than WebGL 2 promises.
    PortableLimit = "portable-limit", Warning;
    /// A condition tests a macro that only other releases have.
    UnknownMacro = "unknown-macro", Warning;
    /// An argument reaches outside a function's domain.
    UndefinedMath = "undefined-math", Warning;
    MissingReturn = "missing-return", Warning;
    UnsetVariable = "unset-variable", Warning;
    /// A derivative is taken in code that neighbouring pixels may skip.
    DivergentDerivative = "divergent-derivative", Warning;
    /// A constant is too large for arithmetic at 16 bits.
    LowPrecision = "low-precision", Warning;
    /// A scene shows only its background.
    BlankScene = "blank-scene", Warning;
    /// A patch changes no pixel of any scene that uses it.
    IdlePatch = "idle-patch", Warning;
    /// A part of an effect does nothing on any base of its material.
    IdleSlot = "idle-slot", Warning;

    LibraryFault = "library-fault", Note;
    /// A variant has features that exclude each other, such as instancing and skinning.
    ImpossibleVariant = "impossible-variant", Note;
}

impl Code {
    /// Whether this says that the command could not run (exit status 2), and not that its input is wrong.
    pub fn prevents_running(self) -> bool {
        matches!(self, Code::Usage | Code::Io | Code::NoAdapter)
    }
}

impl std::fmt::Display for Code {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(self.name())
    }
}

/// The code of a warning that is not to be given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(try_from = "String")]
pub struct Allowed(pub Code);

impl Allowed {
    pub fn codes() -> impl Iterator<Item = &'static Code> {
        Code::ALL.iter().filter(|code| code.severity() != Severity::Error)
    }
}

impl TryFrom<String> for Allowed {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        let names = crate::base::suggest::listed(Allowed::codes());
        let found = Allowed::codes().find(|code| code.name() == name);
        // These are serde's own words, to which `config` adds the nearest name.
        found.map(|code| Allowed(*code)).ok_or(format!("unknown variant `{name}`, expected one of {names}"))
    }
}
