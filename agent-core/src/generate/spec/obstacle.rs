//! Why an operation cannot be tested, and what would change that.

use super::SAY;
use crate::phrases::Lang;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Obstacle {
    /// A path parameter that nothing creates and that has no example; with the variable that would give it.
    NoId(String),
    /// A required field or parameter that cannot be made up.
    NoValue(String),
    /// It would change something that the case did not create.
    NotOurs,
    /// It creates something that nothing deletes.
    LeavesData(String),
    /// It creates something that cannot be shown not to have been there before.
    MayExist(String),
    NoIdentity,
    NoSigner,
    Excluded,
    MediaType(String),
    /// A file to upload has to be inside the project.
    NoUpload,
}

impl Obstacle {
    /// A stable name, for programs.
    pub(super) fn kind(&self) -> &'static str {
        match self {
            Self::NoId(_) => "no_id",
            Self::NoValue(_) => "no_value",
            Self::NotOurs => "not_ours",
            Self::LeavesData(_) => "leaves_data",
            Self::MayExist(_) => "may_exist",
            Self::NoIdentity => "no_identity",
            Self::NoSigner => "no_signer",
            Self::Excluded => "excluded",
            Self::MediaType(_) => "media_type",
            Self::NoUpload => "no_upload",
        }
    }

    pub(super) fn reason(&self, lang: Lang) -> String {
        self.say(lang, self.kind())
    }

    pub(super) fn remedy(&self, lang: Lang) -> String {
        self.say(lang, &format!("{}_fix", self.kind()))
    }

    fn say(&self, lang: Lang, key: &str) -> String {
        let name = match self {
            Self::NoId(name)
            | Self::NoValue(name)
            | Self::LeavesData(name)
            | Self::MediaType(name)
            | Self::MayExist(name) => name,
            _ => "",
        };
        SAY.say(lang, key, &[("name", &name)])
    }
}
