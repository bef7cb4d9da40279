//! What the comparison of common causes with interaction comes to.

use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Conclusion {
    /// Neither an edge nor a factor was found, and there are no covariates.
    Independent,
    /// No edge remains beside the common causes.
    CommonCauses,
    /// Common causes alone predict about as well as interaction alone, though some edges remain.
    MostlyCommonCauses,
    /// Edges remain beside the common causes.
    Both,
    /// There are edges, and no factor or covariate.
    Interaction,
    /// Hidden factors and dense interaction explain the same patterns.
    CannotTell,
}

impl Conclusion {
    pub fn sentence(self) -> &'static str {
        match self {
            Self::Independent => {
                "These rows show neither interaction nor a hidden factor: the players seem to act \
                 independently."
            }
            Self::CommonCauses => {
                "Common causes explain the data as well as interaction does: once they are allowed \
                 for, no edge remains."
            }
            Self::MostlyCommonCauses => {
                "Common causes explain the data as well as interaction does, or nearly so, though \
                 some edges remain beside them."
            }
            Self::Both => "Edges remain once the common causes are allowed for.",
            Self::Interaction => {
                "The players' actions are linked by edges, and no hidden factor was found."
            }
            Self::CannotTell => {
                "Edges and hidden factors cannot be told apart in these data: common causes explain \
                 them as well as interaction does, so neither is claimed. Covariates that record the \
                 common causes could settle it."
            }
        }
    }
}

/// Nats per held-out action, each predicted from the rest of its row.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct HeldOutLoss {
    /// Each player's own shares, and nothing else.
    pub neither: f64,
    /// The covariates and the chosen number of factors, with no edge.
    pub common_causes: f64,
    /// The logistic estimator's fit, with no covariate or factor.
    pub interaction: f64,
    pub both: f64,
}

impl HeldOutLoss {
    /// Whether common causes alone gain at least 95% of what interaction gains, with them or without.
    pub(super) fn common_causes_suffice(&self) -> bool {
        self.neither - self.common_causes >= 0.95 * (self.neither - self.interaction.min(self.both))
    }
}
