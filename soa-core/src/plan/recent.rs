//! The plans of a device's latest launches, which a launch that is repeated replays.

use std::sync::{Arc, Mutex};

use super::call::Call;
use super::value::Plan;
use crate::compiler::ir::Target;
use crate::lock::lock;

/// Enough for the kernels of a long chain.
const MOST_KEPT: usize = 64;

#[derive(Default)]
pub(crate) struct RecentPlans {
    pub target: Target,
    /// The latest is last.
    plans: Mutex<Vec<(Call, Arc<Plan>)>>,
}

impl RecentPlans {
    pub(crate) fn new(target: Target) -> Self {
        Self { target, plans: Mutex::default() }
    }

    /// The plan whose only launch is `call`.
    pub(crate) fn of(&self, call: Call) -> Arc<Plan> {
        if let Some((_, plan)) = lock(&self.plans).iter().rfind(|(known, _)| *known == call) {
            return Arc::clone(plan);
        }
        // This may record a kernel, which runs the user's code, so it holds no lock.
        let plan = Plan::of_call(self.target, &call);
        let mut recent = lock(&self.plans);
        if recent.len() == MOST_KEPT {
            recent.remove(0);
        }
        Arc::clone(&recent.push_mut((call, plan.into())).1)
    }
}
