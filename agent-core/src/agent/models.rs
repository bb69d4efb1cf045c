//! The models of a run, and which of them may review.

use std::sync::Arc;

use tokio::sync::OnceCell;

use super::stop::Stop;
use crate::error::Error;
use crate::llm::{Model, ModelConfig, ModelError};
use crate::options::Planner;
use crate::outcome::{ModelUsage, ReadBy};
use crate::project::Project;
use crate::review::{Qualification, Retake, qualification};
use crate::runner::Runner;

/// The configured models. Settled before a run begins, so that half a configuration leaves nothing behind.
#[derive(Clone, Default)]
pub(crate) struct Models {
    /// The main model, and then the fallback.
    configs: Vec<ModelConfig>,
    /// The first of them that qualifies, once that has been asked. Clones share it.
    reviewer: Arc<OnceCell<Option<(usize, Qualification)>>>,
}

/// The same, bound to one run's journal and count of calls.
#[derive(Clone)]
pub(super) struct Connected {
    settings: Models,
    models: Vec<Model>,
    runner: Runner,
}

pub(super) struct Reviewer {
    pub model: Model,
    qualification: Qualification,
}

impl Models {
    pub(crate) fn configured(project: &Project, planner: Planner) -> Result<Self, Error> {
        if planner == Planner::Offline {
            return Ok(Self::default());
        }
        let main = ModelConfig::main(project).map_err(Error::usage)?;
        if main.is_none() && planner != Planner::Auto {
            return Err(Error::usage(
                "this planner needs a model: set LLM_BASE_URL and LLM_MODEL (and LLM_API_KEY), or use --planner offline",
            ));
        }
        let fallback = ModelConfig::fallback(project).map_err(Error::usage)?.filter(|_| main.is_some());
        Ok(Self { configs: main.into_iter().chain(fallback).collect(), ..Self::default() })
    }

    pub(super) fn main(&self) -> Option<&ModelConfig> {
        self.configs.first()
    }

    pub(super) fn connect(self, runner: &Runner) -> Result<Connected, ModelError> {
        let models = self.configs.iter().map(|config| Model::new(config, runner.handle())).collect::<Result<_, _>>()?;
        Ok(Connected { settings: self, models, runner: runner.clone() })
    }
}

impl Connected {
    pub(super) fn main(&self) -> Option<&Model> {
        self.models.first()
    }

    pub(super) fn fallback(&self) -> Option<&Model> {
        self.models.get(1)
    }

    /// For one task, whose budget counts its own tokens alone.
    pub(super) fn metered(&self) -> Self {
        Self { models: self.models.iter().map(Model::metered).collect(), ..self.clone() }
    }

    pub(super) fn fingerprint(&self) -> String {
        self.settings.configs.iter().map(ModelConfig::fingerprint).collect::<Vec<_>>().join("\n")
    }

    pub(super) fn usage(&self) -> ModelUsage {
        let mut sum = ModelUsage::default();
        self.models.iter().for_each(|model| sum.add(model.usage()));
        sum
    }

    /// The first model that qualifies. A model that is not known yet takes its qualification now.
    pub(super) async fn reviewer(&self) -> Result<Reviewer, Stop> {
        let chosen = self.settings.reviewer.get_or_try_init(|| self.choose()).await?;
        let reviewer = chosen.and_then(|(index, qualification)| {
            Some(Reviewer { model: self.models.get(index)?.clone(), qualification })
        });
        reviewer.ok_or_else(|| Stop::TooWeak(self.models.iter().map(Model::name).collect::<Vec<_>>().join(", ")))
    }

    async fn choose(&self) -> Result<Option<(usize, Qualification)>, ModelError> {
        let mut failure = None;
        for (index, config) in self.settings.configs.iter().enumerate() {
            match qualification(config, &self.runner, Retake::Never).await {
                Ok(result) if result.passed => return Ok(Some((index, result))),
                Ok(_) => {}
                Err(error) => failure = failure.or(Some(error)),
            }
        }
        failure.map_or(Ok(None), Err)
    }
}

impl Reviewer {
    pub(super) fn read_by(&self) -> ReadBy {
        let Qualification { right, asked, .. } = self.qualification;
        ReadBy::Review { model: self.model.name().to_owned(), right, asked }
    }
}
